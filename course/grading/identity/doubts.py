"""Flags on students who may have been mixed up. They are worked out afresh, never stored."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from course.grading.identity.names import id_key, name_key, same_name
from course.grading.identity.roster import RosterEntry
from course.grading.identity.students import Student, Students

Flags = Iterator[tuple[Student, str]]
_MOST_NAMED = 3


def kept_apart(students: Students, handed_in: Mapping[Student, set[str]]) -> Flags:
    """Those who share a folder's name, a name, an id or a number, and may yet be one person."""
    marks = [
        *((("folder", alias), s) for s in students if not s.accounts for alias in s.aliases),
        *((("name", name_key(s.name or "".join(s.aliases[:1]))), s) for s in students),
        *((("id", id_key(typed)), s) for s in students for typed in s.ids),
        *((("number", a.lms, a.number, a.assignment), s) for s in students for a in s.accounts),
    ]
    found: dict[Student, dict[Student, None]] = defaultdict(dict)
    for mark, sharing in _shared(marks):
        for student in sharing:
            for other in sharing[:20]:
                # Two who hand in the same assignment side by side are plainly two.
                are_two = mark[0] in ("name", "id") and handed_in[student] & handed_in[other]
                if mark[0] == "id" and same_name(student.name, other.name):
                    are_two = False  # their work of different weeks may be mixed
                if other is not student and not are_two:
                    found[student][other] = None
    for student, others in found.items():
        yield (
            student,
            f"Kept apart from {_named(list(others))}, on conflicting evidence. See `course merge`.",
        )


def shared_ids(used: Mapping[Student, Sequence[str]]) -> Flags:
    """`used` has the ids whose numbers each student's answers to one assignment rest on."""
    marks = (((typed,), student) for student, ids in used.items() for typed in ids if typed)
    for (typed,), sharing in _shared(marks):
        for student in sharing:
            others = [other for other in sharing[: _MOST_NAMED + 2] if other is not student]
            yield student, f"The id {typed!r} is shared with {_named(others)}."


def against_roster(
    used: Mapping[Student, Sequence[str]], entries: Mapping[Student, RosterEntry]
) -> Flags:
    for student, ids in used.items():
        typed, entry = "".join(ids[:1]), entries.get(student)
        if entry is None:
            yield student, "No row of the roster is clearly this student's."
        elif typed and entry.ids and id_key(typed) not in map(id_key, entry.ids + entry.logins):
            yield student, f"The typed id {typed!r} is not the roster's {entry.ids[0]!r}."


def _shared(
    marks: Iterable[tuple[tuple[Hashable, ...], Student]],
) -> Iterator[tuple[tuple[Hashable, ...], list[Student]]]:
    holders: dict[tuple[Hashable, ...], dict[Student, None]] = defaultdict(dict)
    for mark, student in marks:
        if all(mark[:2]):
            holders[mark][student] = None
    return ((mark, list(sharing)) for mark, sharing in holders.items() if len(sharing) > 1)


def _named(students: list[Student]) -> str:
    labels = ", ".join(student.label for student in students[:_MOST_NAMED])
    return labels + " and others" * (len(students) > _MOST_NAMED)
