"""Match students with a roster, and find the number under which an LMS knows each of them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from course.grading.identity.lms_names import GROUP_DOUBT
from course.grading.identity.names import id_key, name_key, related_names, spellings
from course.grading.identity.pairing import Evidence, pair
from course.grading.identity.roster import RosterEntry
from course.grading.identity.students import Account, Student, Students


@dataclass
class Rosters:
    """The latest roster, and each assignment's Moodle worksheet."""

    latest: list[RosterEntry] = field(default_factory=list)
    worksheets: dict[str, list[RosterEntry]] = field(default_factory=dict)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Rosters":
        def entries(listed: list[dict[str, Any]]) -> list[RosterEntry]:
            return [RosterEntry(**entry) for entry in listed]

        worksheets = {name: entries(listed) for name, listed in data["worksheets"].items()}
        return cls(entries(data["latest"]), worksheets)

    def place_worksheet(self, students: Students, given_with: Collection[str] = ()) -> None:
        """If the latest roster is a Moodle worksheet, find the assignment whose numbers it has."""
        rows = {entry.lms_id: entry for entry in self.latest if entry.lms == "moodle"}
        agreeing: Counter[str] = Counter()
        numbered: Counter[str] = Counter()
        named: set[str] = set()
        names = {key for entry in rows.values() for key in spellings(entry.name)}
        for student in students if rows else []:
            for account in (account for account in student.accounts if account.lms == "moodle"):
                entry = rows.get(account.number)
                numbered[account.assignment] += 1
                agreeing[account.assignment] += bool(
                    entry and related_names(entry.name, student.name)
                )
                named.update([account.assignment] * bool(names & spellings(student.name)))
        # The worksheet of one section lists none of the other's numbers, so some agreement will do.
        fitting = [
            name for name, count in agreeing.items() if count > min(numbered[name], len(rows)) / 2
        ]
        # With none of a download's names on it, it is the worksheet of a group assignment.
        if rows and not fitting and len(given_with) == 1 and not named.intersection(given_with):
            fitting = list(given_with)
        for name in fitting:
            kept = [entry for entry in self.worksheets.get(name, []) if entry.lms_id not in rows]
            self.worksheets[name] = kept + list(rows.values())

    def lists(self, label: str) -> bool:
        rosters = (self.latest, *self.worksheets.values())
        return any(entry.label == label for entries in rosters for entry in entries)

    def forget(self, student: Student, students: Students) -> None:
        for name, entries in [("", self.latest), *self.worksheets.items()]:
            if entry := match_roster(entries, name, [], students).get(student):
                entries.remove(entry)


def match_roster(
    roster: Sequence[RosterEntry], assignment: str, present: Sequence[Student], students: Students
) -> dict[Student, RosterEntry]:
    """Those who are `present`, having handed in, get the first pick of the rows."""

    def numbers(student: Student) -> list[tuple[str, str]]:
        accounts = student.accounts
        return [
            (a.lms, a.number)
            for a in accounts
            if not assignment or a.assignment in ("", assignment)
        ]

    def ids(position: int) -> list[str]:
        return [id_key(value) for value in (*roster[position].ids, *roster[position].logins)]

    def labels(student: Student) -> list[str]:
        return [student.label, *student.aliases]

    def names(student: Student) -> set[str]:
        return spellings(student.name or "".join(student.aliases[:1]))

    def typed(student: Student) -> list[str]:
        return [id_key(text) for text in student.ids]

    def name_fits(student: Student, position: int) -> bool:
        return related_names(student.name, roster[position].name)

    rounds: list[Evidence[Student, int]] = [
        Evidence(numbers, lambda k: [(roster[k].lms, roster[k].lms_id)], name_fits),
        Evidence(labels, lambda k: [roster[k].label if roster[k].lms else ""], name_fits),
        Evidence(lambda student: map(id_key, labels(student)), ids),
        Evidence(typed, ids, lambda student, k: bool(names(student) & spellings(roster[k].name))),
        Evidence(names, lambda k: spellings(roster[k].name)),
        Evidence(typed, ids),  # last, since anyone can type any id
    ]
    first = set(present)
    pairs = pair(present, range(len(roster)), rounds)
    free = sorted(set(range(len(roster))) - set(pairs.values()))
    pairs |= pair([student for student in students if student not in first], free, rounds[:-1])
    return {student: roster[position] for student, position in pairs.items()}


@dataclass
class Enrolment:
    """For one assignment: where each student's mark goes, or why it goes nowhere."""

    accounts: dict[Student, Account] = field(default_factory=dict)
    left_out: dict[Student, str] = field(default_factory=dict)


def lms_accounts(
    assignment: str, present: Sequence[Student], students: Students, rosters: Rosters
) -> Enrolment:
    canvas = [entry for entry in rosters.latest if entry.lms == "canvas"]
    listed = rosters.worksheets.get(assignment) or canvas
    entries = match_roster(listed, assignment, present, students)
    by_number = {(entry.lms, entry.lms_id): entry for entry in listed}
    of_groups = assignment in rosters.worksheets and any(e.name for e in listed) and not entries
    misplaced = _numbers_of_other_assignments(assignment, present, rosters)
    found = Enrolment()
    for student in present:
        own = student.account("moodle", assignment) or student.account("canvas", assignment)
        entry = entries.get(student)
        holder = by_number.get((own.lms, own.number)) if own else None
        if own and holder and not related_names(holder.name, student.name) and holder is not entry:
            found.left_out[student] = f"the roster gives the number {own.number} to someone else"
        elif own and (own.doubt or of_groups) and not (holder and holder.name and holder is entry):
            found.left_out[student] = own.doubt or GROUP_DOUBT
        elif own and listed and not holder and entry and own.lms == entry.lms == "moodle":
            found.left_out[student] = (
                f"the worksheet has the number {entry.lms_id}, not {own.number}"
            )
        elif own and not holder and (own.number, name_key(student.name)) in misplaced:
            found.left_out[student] = (
                f"the number {own.number} is on another assignment's worksheet"
            )
        elif own:
            found.accounts[student] = own
        elif entry:
            found.accounts[student] = Account(entry.lms, entry.lms_id, assignment)

    holders = defaultdict(list)
    for student, account in found.accounts.items():
        holders[account.lms, account.number].append(student)
    for (_, number), sharing in holders.items():
        for student in sharing if len(sharing) > 1 else []:
            if (entry := entries.get(student)) is None or entry.lms_id != number:
                del found.accounts[student]
                found.left_out[student] = f"another student has the number {number} too"

    if listed or any(student.accounts for student in students):
        for student in set(present) - found.accounts.keys() - found.left_out.keys():
            found.left_out[student] = "the LMS's number for this student is not known"
    return found


def _numbers_of_other_assignments(
    assignment: str, present: Sequence[Student], rosters: Rosters
) -> set[tuple[str, str]]:
    """Those few among this assignment's that another one's worksheet lists, with their names."""
    others = (entries for name, entries in rosters.worksheets.items() if name != assignment)
    listed = {(entry.lms_id, name_key(entry.name)) for entries in others for entry in entries}
    own = {(a.number, name_key(s.name)) for s in present if (a := s.account("moodle", assignment))}
    return own & listed if 2 * len(own & listed) <= len(own) else set()
