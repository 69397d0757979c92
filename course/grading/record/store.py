"""Read and write gradebook.db.

Our tables sit beside nbgrader's, so a submission's marks and its record change in one transaction.
"""

import contextlib
import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import asdict, astuple, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from course.errors import CourseError
from course.grading.identity.enrolment import Rosters
from course.grading.identity.students import Student, Students
from course.grading.record import nbgrader_tables
from course.grading.record.changes import Cause, Change, changes_between
from course.grading.record.marks import HandEntry, Mark, marks_of
from course.grading.record.migration import migrate_format_1
from course.grading.results import FileStatus, Submission, SubmissionResult

FORMAT = 2
_TABLES = """
CREATE TABLE IF NOT EXISTS course_setting (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS course_work (
    student TEXT, assignment TEXT, submission TEXT NOT NULL,
    graded_digest TEXT, fingerprint TEXT, provisional INTEGER, stale_entries TEXT, result TEXT,
    PRIMARY KEY (student, assignment));
CREATE TABLE IF NOT EXISTS course_regrade (
    student TEXT, assignment TEXT, fingerprint TEXT, provisional INTEGER, result TEXT,
    notebook BLOB, PRIMARY KEY (student, assignment));
CREATE TABLE IF NOT EXISTS course_change (
    time TEXT, student TEXT, assignment TEXT, question TEXT,
    before REAL, after REAL, points_before REAL, points_after REAL, cause TEXT);
CREATE INDEX IF NOT EXISTS course_grade_by_notebook ON grade (notebook_id);
CREATE INDEX IF NOT EXISTS course_comment_by_notebook ON comment (notebook_id);
"""
_ONE = "WHERE student = ? AND assignment = ?"


class Progress(NamedTuple):
    """How far grading has come with a submission."""

    submission: Submission
    is_graded: bool  # this version of it, that is
    fingerprint: str | None  # of the questions, code and settings that gave the result
    provisional: bool
    regraded_under: str | None  # the fingerprint of a firm regrade that waits to be applied


class Regrade(NamedTuple):
    """A new result for an unchanged submission. It counts only once it is applied."""

    submission: Submission
    result: SubmissionResult
    fingerprint: str


@dataclass(frozen=True)
class Record:
    submission: Submission
    result: SubmissionResult | None  # None while this version waits to be graded
    marks: list[Mark]


class Store:
    """Changes are kept only inside `transaction()`."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, timeout=60)
        try:
            self._db.executescript(f"BEGIN; {_TABLES} COMMIT;")
        except sqlite3.DatabaseError as error:
            self.close()
            raise CourseError(f"{path} is not a usable gradebook ({error}).") from None
        found = self.setting("format", FORMAT)
        if found > FORMAT:
            self.close()
            raise CourseError(f"{path} was written by a newer release. Upgrade the course.")
        with self.transaction():
            self.set("format", FORMAT)
            if found == 1:
                migrate_format_1(self._db)

    def close(self) -> None:
        self._db.close()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        with self._db:
            yield

    def setting(self, name: str, default: Any = None) -> Any:
        row = self._db.execute(
            "SELECT value FROM course_setting WHERE name = ?", (name,)
        ).fetchone()
        return default if row is None else json.loads(row[0])

    def set(self, name: str, value: Any) -> None:
        if self.setting(name) != value:
            self._db.execute("REPLACE INTO course_setting VALUES (?, ?)", (name, json.dumps(value)))

    def require_secret(self, secret: bytes) -> None:
        digest = hashlib.sha256(secret).hexdigest()
        if self.setting("secret", digest) != digest:
            raise CourseError(
                "secret.key is not the secret that these marks came from. Restore the original, "
                "or grade into a new folder."
            )
        self.set("secret", digest)

    def students(self) -> Students:
        return Students(map(Student.from_json, self.setting("students", [])))

    def save_students(self, students: Students) -> None:
        self.set("students", [asdict(student) for student in students])

    def rosters(self) -> Rosters:
        return Rosters.from_json(self.setting("rosters", asdict(Rosters())))

    def save_rosters(self, rosters: Rosters) -> None:
        self.set("rosters", asdict(rosters))

    def files(self) -> list[FileStatus]:
        return [FileStatus(**entry) for entry in self.setting("files", [])]

    def save_files(self, files: Iterable[FileStatus]) -> None:
        self.set("files", [asdict(entry) for entry in sorted(files, key=lambda entry: entry.file)])

    def progress(self) -> list[Progress]:
        rows = self._db.execute(
            "SELECT submission, graded_digest, w.fingerprint, w.provisional, "
            "CASE WHEN NOT r.provisional THEN r.fingerprint END "
            "FROM course_work w LEFT JOIN course_regrade r USING (student, assignment)"
        )
        found = []
        for text, digest, fingerprint, provisional, regraded in rows:
            submission = Submission(**json.loads(text))
            is_graded = digest == submission.digest
            found.append(Progress(submission, is_graded, fingerprint, bool(provisional), regraded))
        return sorted(found, key=lambda p: (p.submission.assignment, p.submission.key))

    def receive(self, submission: Submission) -> None:
        self._db.execute(
            "INSERT INTO course_work (student, assignment, submission) VALUES (?, ?, ?) "
            "ON CONFLICT (student, assignment) DO UPDATE SET submission = excluded.submission",
            (*_place(submission), json.dumps(asdict(submission))),
        )

    def withdraw(self, submission: Submission) -> None:
        self._db.execute(f"DELETE FROM course_work {_ONE}", _place(submission))

    def register(self, assignment: str, questions: Iterable[nbgrader_tables.QuestionRow]) -> None:
        nbgrader_tables.register(self._db, assignment, questions)

    def last_result(self, submission: Submission) -> SubmissionResult | None:
        """It may be that of an earlier version."""
        row = self._db.execute(
            f"SELECT result FROM course_work {_ONE}", _place(submission)
        ).fetchone()
        return SubmissionResult.from_json(json.loads(row[0])) if row and row[0] else None

    def changes_from(
        self, submission: Submission, result: SubmissionResult, cause: Cause
    ) -> list[Change]:
        if (last := self.last_result(submission)) is None:
            return []
        by_hand = self._hand_entries(submission)
        return changes_between(
            submission, marks_of(last, by_hand), marks_of(result, by_hand), cause
        )

    def record(
        self, submission: Submission, result: SubmissionResult, fingerprint: str, cause: Cause
    ) -> list[Change]:
        """Store a result, and log the marks that it moves."""
        changes = self.changes_from(submission, result, cause)
        by_hand, last = self._hand_entries(submission), self.last_result(submission)
        marked = {q.name: (q.answer, q.pictures, q.score) for q in (last.questions if last else [])}
        stale = {
            q.name: entry.content
            for q in result.questions
            if (entry := by_hand.get(q.name))
            and (entry.stale or marked.get(q.name) != (q.answer, q.pictures, q.score))
        }
        if result.questions:
            nbgrader_tables.write_grades(self._db, submission, result.questions, stale)
        values = submission.digest, fingerprint, result.provisional, json.dumps(stale)
        self._db.execute(
            "UPDATE course_work SET graded_digest = ?, fingerprint = ?, provisional = ?, "
            f"stale_entries = ?, result = ? {_ONE}",
            (*values, json.dumps(asdict(result)), *_place(submission)),
        )
        self._db.executemany(
            "INSERT INTO course_change VALUES (datetime('now'), ?, ?, ?, ?, ?, ?, ?, ?)",
            map(astuple, changes),
        )
        self.drop_regrade(submission)
        return changes

    def change_log(self) -> list[tuple[str, Change]]:
        """Each mark that grading has moved, with the time in UTC."""
        return [
            (time, Change(*rest)) for time, *rest in self._db.execute("SELECT * FROM course_change")
        ]

    def hold_regrade(self, regrade: Regrade, notebook: bytes | None) -> None:
        submission, result, fingerprint = regrade
        values = fingerprint, result.provisional, json.dumps(asdict(result)), notebook
        self._db.execute(
            "REPLACE INTO course_regrade VALUES (?, ?, ?, ?, ?, ?)", (*_place(submission), *values)
        )

    def drop_regrade(self, submission: Submission) -> None:
        self._db.execute(f"DELETE FROM course_regrade {_ONE}", _place(submission))

    def regrades(self, assignment: str) -> Iterator[Regrade]:
        places = self._db.execute(
            "SELECT student, assignment FROM course_regrade WHERE assignment = ? ORDER BY 1",
            (assignment,),
        )
        for place in places.fetchall():
            submission, result, fingerprint = self._db.execute(
                "SELECT submission, r.result, r.fingerprint FROM course_regrade r "
                f"JOIN course_work USING (student, assignment) {_ONE}",
                place,
            ).fetchone()
            found = (
                Submission(**json.loads(submission)),
                SubmissionResult.from_json(json.loads(result)),
            )
            yield Regrade(*found, fingerprint)

    def regraded_notebook(self, submission: Submission) -> bytes | None:
        query = f"SELECT notebook FROM course_regrade {_ONE}"
        return self._db.execute(query, _place(submission)).fetchone()[0]

    def record_of(self, progress: Progress) -> Record:
        submission = progress.submission
        result = self.last_result(submission) if progress.is_graded else None
        return Record(submission, result, marks_of(result, self._hand_entries(submission)))

    def delete_work(self, key: str) -> None:
        for table in ("course_work", "course_regrade", "course_change"):
            self._db.execute(f"DELETE FROM {table} WHERE student = ?", (key,))
        nbgrader_tables.delete_student(self._db, key)

    def erase_deleted(self) -> None:
        """Deleted rows stay in the file until it is rebuilt."""
        self._db.execute("VACUUM")

    def _hand_entries(self, submission: Submission) -> dict[str, HandEntry]:
        """An entry stops being stale when it is edited, or saved again in formgrader."""
        row = self._db.execute(f"SELECT stale_entries FROM course_work {_ONE}", _place(submission))
        stale = json.loads(row.fetchone()[0] or "{}")
        return {
            name: replace(entry, stale=entry.stale and stale.get(name) == entry.content)
            for name, entry in nbgrader_tables.hand_entries(self._db, submission).items()
        }


def _place(submission: Submission) -> tuple[str, str]:
    return submission.key, submission.assignment
