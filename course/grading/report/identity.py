"""Match submissions with the roster, and flag doubtful ids. No score changes here."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from course.grading.report.marks import Row
from course.grading.results import UNKNOWN_ASSIGNMENT, Author, Enrolled


def flag_shared_ids(rows: list[Row]) -> None:
    holders: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        for student_id in filter(None, row.student_ids):
            holders[student_id].append(row)
    for student_id, sharing in holders.items():
        for row in sharing if len(sharing) > 1 else []:
            others = [other.author.label for other in sharing[:4] if other is not row][:3]
            more = " and others" if len(sharing) > 4 else ""
            row.flags.append(f"The id {student_id!r} is shared with {', '.join(others)}{more}.")


def apply_roster(rows: list[Row], roster: list[Enrolled]) -> list[Row]:
    """Name the rows of one assignment. Returns a row for each student who handed in nothing."""
    free, unmatched = dict(enumerate(roster)), list(rows)
    # The surest evidence first. What a student typed comes last, since anyone can type any id.
    rounds: list[tuple[Callable[[Enrolled], Iterable[str]], Callable[[Row], str]]] = [
        (lambda entry: [entry.lms_id], lambda row: row.author.lms_id),
        (_ids, lambda row: _folded(row.author.label)),
        (_spellings, lambda row: _letters(row.author.name or row.author.label)),
        (_ids, lambda row: _folded("".join(row.student_ids[:1]))),
    ]
    for keys_of, key_of in rounds:
        index: dict[str, set[int]] = defaultdict(set)
        for position, entry in free.items():
            for key in filter(None, keys_of(entry)):
                index[key].add(position)
        claims = Counter(map(key_of, unmatched))
        remaining = []
        for row in unmatched:
            found = index[key_of(row)] & free.keys()
            if len(found) == 1 and claims[key_of(row)] == 1:
                _name(row, free.pop(found.pop()))
            else:
                remaining.append(row)
        unmatched = remaining
    for row in unmatched if roster else []:
        row.flags.append("No row of the roster is clearly this student's.")
    if rows[0].assignment == UNKNOWN_ASSIGNMENT:
        return []
    note = "Handed in nothing" + (" that could be matched with the roster." if unmatched else ".")
    return [
        Row(Author(entry.label), rows[0].assignment, notes=[note], name=entry.name)
        for entry in free.values()
    ]


def _name(row: Row, entry: Enrolled) -> None:
    row.name = entry.name or row.name
    typed = "".join(row.student_ids[:1])
    if typed and entry.ids and _folded(typed) not in _ids(entry):
        row.flags.append(f"The typed id {typed!r} is not the roster's {entry.ids[0]!r}.")


def _folded(text: str) -> str:
    """Spreadsheets drop leading zeros, so they tell nobody apart."""
    return unicodedata.normalize("NFKC", text).casefold().lstrip("0")


def _ids(entry: Enrolled) -> list[str]:
    return [_folded(value) for value in (*entry.ids, *entry.logins)]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def _spellings(entry: Enrolled) -> list[str]:
    """The name with the family name first or last, run together as Canvas writes it."""
    words = entry.name.split()
    return [_letters("".join(words[k:] + words[:k])) for k in range(len(words))]
