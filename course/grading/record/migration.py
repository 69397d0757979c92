"""Bring a gradebook of format 1 to format 2. No mark changes, and no file moves.

Format 1 kept an author with each submission, and no list of students.
"""

import json
import sqlite3
from collections import defaultdict
from dataclasses import asdict, fields
from typing import Any

from course.grading.identity.enrolment import Rosters
from course.grading.identity.lms_names import moodle_origin
from course.grading.identity.names import id_key, name_key
from course.grading.identity.roster import RosterEntry
from course.grading.identity.students import Account, Student, Students, sighting
from course.grading.record.nbgrader_tables import hand_entries
from course.grading.results import Submission
from course.notebook_format import points_cell
from helpers.selfcheck.personal import normalised_id

_KEPT = [field.name for field in fields(Submission)]
# These are now worked out afresh for each report.
_IDENTITY_FLAGS = ("so it was graded apart.", "so each was graded apart.")


def migrate_format_1(db: sqlite3.Connection) -> None:
    """The caller holds a transaction, so the gradebook is in one format or the other."""
    by_key: dict[str, Student] = {}
    handed_in: dict[Student, set[str]] = defaultdict(set)
    for (place,) in db.execute("SELECT rowid FROM course_submission ORDER BY 1").fetchall():
        query = "SELECT submission, result FROM course_submission WHERE rowid = ?"
        old, result = (
            json.loads(text or "null") for text in db.execute(query, (place,)).fetchone()
        )
        student = by_key.setdefault(old["key"], Student(old["author"]["label"], [old["key"]]))
        # Format 1 misread some ids before running a notebook, but not after.
        old["typed_id"] = normalised_id((result and result["student_ids"] or [old["typed_id"]])[0])
        _learn(student, old)
        handed_in[student].add(old["assignment"])
        _copy_work(db, old, result)
    students = Students(by_key.values())
    relabelled = _join_moodle_numbers(students, handed_in)

    settings = {name: json.loads(text) for name, text in db.execute("SELECT * FROM course_setting")}
    is_canvas = any(a.lms == "canvas" for student in students for a in student.accounts)
    lms = "canvas" if is_canvas else "moodle"
    listed = [{**e, "lms": lms if e["lms_id"] else ""} for e in settings.get("roster", [])]
    rosters = Rosters([RosterEntry(**entry) for entry in listed])
    rosters.place_worksheet(students)
    files = settings.get("files", [])
    for entry in files:
        entry["status"] = entry.pop("fate")
        entry["student"] = relabelled.get(entry["student"], entry["student"])
    new = {"students": [asdict(s) for s in students], "rosters": asdict(rosters), "files": files}
    db.executemany(
        "REPLACE INTO course_setting VALUES (?, ?)", [(k, json.dumps(v)) for k, v in new.items()]
    )
    db.execute("DELETE FROM course_setting WHERE name = 'roster'")
    db.execute("DROP TABLE course_submission")


def _learn(student: Student, old: dict[str, Any]) -> None:
    author = old["author"]
    label = author["label"]
    if any(flag.endswith(_IDENTITY_FLAGS) for flag in old["flags"]):
        label = label.rpartition(" - ")[0] or label
    origin = moodle_origin(f"{author['name']}_{author['lms_id']}_assignsubmission_file")
    moodle = origin if author["lms"] == "moodle" else None
    student.name = (moodle.name if moodle else author["name"]) or student.name
    student.aliases = list(dict.fromkeys([*student.aliases, label]))
    student.ids = list(dict.fromkeys(filter(None, [*student.ids, old["typed_id"]])))
    student.seen += [sighting(label, digest) for digest in (old["digest"], *old["superseded"])]
    student.seen += [sighting(f"#{old['upload']}", old["digest"])] * bool(old["upload"])
    is_stray = moodle and any(" came in a download of " in flag for flag in old["flags"])
    if author["lms"] and not is_stray:
        where = (old["assignment"], moodle.doubt, old["typed_id"]) if moodle else ()
        account = Account(author["lms"], author["lms_id"], *where)
        student.accounts = list(dict.fromkeys([*student.accounts, account]))


def _copy_work(db: sqlite3.Connection, old: dict[str, Any], result: dict[str, Any] | None) -> None:
    submission = Submission(**{name: old[name] for name in _KEPT})
    submission.flags = [flag for flag in submission.flags if not flag.endswith(_IDENTITY_FLAGS)]
    changed = result.pop("changed") if result else []
    stale = {
        name: entry.content
        for name, entry in hand_entries(db, submission).items()
        if {points_cell(name, True), points_cell(name, False)}.intersection(changed)
    }
    db.execute(
        "INSERT INTO course_work VALUES (?, ?, ?, ?, NULL, 0, ?, ?)",
        (
            *(submission.key, submission.assignment, json.dumps(asdict(submission))),
            *(result and submission.digest, json.dumps(stale), result and json.dumps(result)),
        ),
    )


def _join_moodle_numbers(students: Students, handed_in: dict[Student, set[str]]) -> dict[str, str]:
    """Format 1 made a new student of each Moodle number. Returns the labels that give way."""
    first: dict[tuple[str, ...], Student] = {}
    relabelled = {}
    for student in list(students):
        on_moodle = any(account.lms == "moodle" for account in student.accounts)
        if on_moodle and student.name and len(student.ids) == 1:
            known = first.setdefault((name_key(student.name), id_key(student.ids[0])), student)
            if not handed_in[known] & handed_in[student]:
                students.merge(student, known)
                handed_in[known] |= handed_in[student]
                relabelled[student.label] = known.label
    return relabelled
