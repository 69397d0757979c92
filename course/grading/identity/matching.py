"""Decide which student each file that arrives belongs to."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from course.errors import CourseError
from course.grading.identity.authors import Arrival, Author, authors_of
from course.grading.identity.downloads import (
    assignments_of,
    downloads_in,
    learn_accounts,
    most_answered,
)
from course.grading.identity.lms_names import Origin
from course.grading.identity.names import id_key, name_key, related_names, same_name, spellings
from course.grading.identity.pairing import Evidence, pair
from course.grading.identity.roster import RosterEntry
from course.grading.identity.students import Student, Students
from course.grading.results import UNKNOWN_ASSIGNMENT


def identify(arrivals: Sequence[Arrival], students: Students) -> dict[Arrival, Author]:
    """Find or add the student of each file."""
    authors = list(authors_of(arrivals))
    for download in downloads_in([author for author in authors if author.origin.lms]):
        readable = [author for author in download if author.answered]
        usual = most_answered(readable)
        for author in readable:
            author.numbered_for = usual or author.assignments
        _match(readable, students)
        learn_accounts(readable, intended := assignments_of(readable, students))
        # A file that cannot be read says nothing of its assignment, so its neighbours decide.
        rest = [author for author in download if not author.answered]
        if not readable:
            intended = set().union(*(author.assignments for author in rest))
        for author in rest:
            author.numbered_for = intended
        _match(rest, students)
        learn_accounts(rest, intended)
    _match([author for author in authors if not author.origin.lms], students)
    return {file: author for author in authors for file in author.files}


def identify_as(
    name: str, arrivals: Sequence[Arrival], students: Students, roster: Sequence[RosterEntry]
) -> dict[Arrival, Author]:
    """The instructor names the student. Anything less than a label must leave no doubt."""
    author = Author(list(arrivals))
    if len(author.ids) > 1:
        raise CourseError("--student names one person, but these notebooks hold several ids.")
    student = students.find(name)
    if not (student and student.is_labelled(name)):
        namesakes = [repr(entry.label) for entry in roster if same_name(name, entry.name)]
        if len(namesakes) > 1:
            raise CourseError(
                f"{name!r} could be any of {', '.join(namesakes)}. Give one of those."
            )
        if student and _ids_conflict(author, student):
            raise CourseError(
                f"{student.label!r} has typed another id than {author.ids[0]!r}. If this is their "
                "work, give that label as --student. If it is a namesake's, give a new one."
            )
    author.student = student or _add_named(name, students)
    author.student.ids += [new for new in author.ids if new not in author.student.ids]
    return dict.fromkeys(arrivals, author)


def _match(authors: list[Author], students: Students) -> None:
    _undo_blind_matches(authors, students)
    known = pair(authors, students, _rounds(students)) if authors else {}
    for author in authors:
        if student := known.get(author):
            author.flags += _doubts(author, student)
            origin = author.origin
            is_new = not any(student.account(origin.lms, name) for name in author.numbered_for)
            if origin.anonymous and origin.lms and is_new:
                author.key = students.add_key(student, origin.label)
        author.student = student or _add(author, students)
        _learn(author)


def _undo_blind_matches(authors: list[Author], students: Students) -> None:
    """A match by id under blind marking stands only until the name is revealed."""
    blind = {(a.lms, a.number, a.assignment): (s, a) for s in students for a in s.accounts if a.key}
    for author in authors:
        for student, account in (blind[key] for key in _account_keys(author) if key in blind):
            if account in student.accounts and not related_names(author.origin.name, student.name):
                students.split_off(student, account, author.origin.label)


def _doubts(author: Author, student: Student) -> Iterator[str]:
    origin = author.origin
    has_the_number = any(account.number == origin.number for account in student.accounts)
    is_renamed = origin.name and student.name and not same_name(origin.name, student.name)
    if is_renamed and not (has_the_number and related_names(origin.name, student.name)):
        yield f"{origin.name} was taken to be {student.name}, by the typed id."
    if origin.anonymous and _ids_conflict(author, student):
        yield f"The name is hidden, and the id is no longer {student.ids[-1]!r}."


def _rounds(students: Students) -> list[Evidence[Author, Student]]:
    """The same account; the same file; the name and the id; the id; and last the name."""
    known_names = {key for student in students for key in spellings(student.name)}

    def by_id_alone(author: Author, student: Student) -> bool:
        # Anyone can type any id, so the name must allow it, and be no other student's.
        origin, name = author.origin, _name_of(author.origin)
        return (
            bool(origin.lms or origin.anonymous or student.accounts)
            and (related_names(name, _known_as(student)) or id_key(name) in _id_keys(student))
            and name_key(name) not in known_names
            and not _has_another_number(author, student)
        )

    def by_name_alone(author: Author, student: Student) -> bool:
        is_against = (author.ids and student.ids) or _has_another_number(author, student)
        return not is_against and _same_name(author, student)

    return [
        Evidence(
            _account_keys,
            lambda student: [(a.lms, a.number, a.assignment) for a in student.accounts],
            _may_hold_the_account,
        ),
        Evidence(
            lambda author: author.sightings,
            lambda student: student.seen,
            lambda author, student: not _ids_conflict(author, student),
        ),
        Evidence(_id_keys, _id_keys, lambda a, s: _same_name(a, s) and _may_be_renumbered(a, s)),
        Evidence(_id_keys, _id_keys, by_id_alone),
        Evidence(
            lambda author: [author.origin.label, *spellings(_name_of(author.origin))],
            lambda student: [*student.aliases, *spellings(_known_as(student))],
            by_name_alone,
        ),
    ]


def _id_keys(person: Author | Student) -> set[str]:
    return set(map(id_key, person.ids))


def _ids_conflict(author: Author, student: Student) -> bool:
    return bool(author.ids and student.ids) and not _id_keys(author) & _id_keys(student)


def _account_keys(author: Author) -> list[tuple[str, str, str]]:
    assignments = ("", UNKNOWN_ASSIGNMENT, *author.numbered_for)
    return [(author.origin.lms, author.origin.number, name) for name in assignments]


def _name_of(origin: Origin) -> str:
    return origin.name if origin.lms or origin.anonymous else origin.label


def _known_as(student: Student) -> str:
    """A folder's name stands in for a student's own, unless an LMS has hidden that."""
    is_hidden = student.accounts or student.label.startswith("anon (")
    return student.name or ("" if is_hidden else student.aliases[0])


def _same_name(author: Author, student: Student) -> bool:
    origin = author.origin
    if origin.label in student.aliases and not (origin.lms and origin.anonymous):
        return True
    # Two folders are one student's only if they are spelt alike, since they can stand side by side.
    return bool(origin.lms or student.name) and same_name(_name_of(origin), _known_as(student))


def _may_hold_the_account(author: Author, student: Student) -> bool:
    """A name can change, and an id can be corrected. Another name with another id is a stranger."""
    name, ours, theirs = author.origin.name, _id_keys(author), _id_keys(student)
    if ours & theirs or not name or not student.name or same_name(name, student.name):
        return True
    # Canvas never gives a user's number to another, whereas two Moodle sites use the same ones.
    is_against = bool(ours and theirs) and author.origin.lms == "moodle"
    return related_names(name, student.name) and not is_against


def _may_be_renumbered(author: Author, student: Student) -> bool:
    """Two Moodle numbers for one assignment are one person's only if both came with the same id."""
    others = [name for name in author.numbered_for if author.is_renumbered(student, name)]
    accounts = filter(None, (student.account(author.origin.lms, name) for name in others))
    return all(a.lms == "moodle" and id_key(a.typed_id) in _id_keys(author) for a in accounts)


def _has_another_number(author: Author, student: Student) -> bool:
    return any(author.is_renumbered(student, name) for name in author.numbered_for)


def _add(author: Author, students: Students) -> Student:
    label, typed = author.origin.label, "".join(author.ids[:1])
    return students.add(f"{label} - {typed or 'no id'}" if author.shares_a_label else label, typed)


def _add_named(label: str, students: Students) -> Student:
    student = students.add(unicodedata.normalize("NFC", label))
    student.aliases.append(student.label)
    if numbered := re.fullmatch(r"(.+) \(\d+\)", student.label):  # as a roster's row is labelled
        student.name = numbered[1]
    return student


def _learn(author: Author) -> None:
    student, origin = author.student, author.origin
    student.name = origin.name or student.name
    student.aliases = list(
        dict.fromkeys([*student.aliases, *(f.origin.label for f in author.files)])
    )
    student.ids = list(dict.fromkeys(student.ids + author.ids))
    student.seen = list(dict.fromkeys(student.seen + author.sightings))
