"""Read and write marks in gradebook.db.

Our own two tables sit beside nbgrader's, so a submission's marks and its record change in one
transaction. Rows are written in SQL: nbgrader's objects recompute the class's totals on each load,
which makes grading quadratic in the size of the class.
"""

import hashlib
import json
import sqlite3
import uuid
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from course.errors import CourseError
from course.grading.results import Author, Result, Submission

FORMAT = 1
_TABLES = """
CREATE TABLE IF NOT EXISTS course_setting (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS course_submission (
    student TEXT, assignment TEXT, submission TEXT NOT NULL, fingerprint TEXT, result TEXT,
    PRIMARY KEY (student, assignment));
CREATE INDEX IF NOT EXISTS course_grade_by_notebook ON grade (notebook_id);
CREATE INDEX IF NOT EXISTS course_comment_by_notebook ON comment (notebook_id);
"""
_SUBMITTED_NOTEBOOK = """
SELECT n.id FROM submitted_assignment s JOIN assignment a ON a.id = s.assignment_id
JOIN notebook b ON b.assignment_id = a.id
JOIN submitted_notebook n ON n.assignment_id = s.id AND n.notebook_id = b.id
WHERE s.student_id = ? AND a.name = ?
"""


@dataclass(frozen=True)
class HandMark:
    """What formgrader holds for one cell."""

    score: float | None = None
    extra: float = 0.0
    stale: bool = False  # the answer, or its verdict, has changed since the mark was given


@dataclass(frozen=True)
class Record:
    submission: Submission
    result: Result | None  # None until it is graded
    marks: dict[str, HandMark]
    comments: dict[str, str]


class Store:
    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, timeout=60)
        try:
            self._db.executescript(_TABLES)
        except sqlite3.DatabaseError as error:
            raise CourseError(f"{path} is not a usable gradebook ({error}).") from None
        if self.setting("format", FORMAT) > FORMAT:
            raise CourseError(f"{path} was written by a newer release. Upgrade the course.")
        self.set("format", FORMAT)

    def close(self) -> None:
        self._db.close()

    def setting(self, name: str, default: Any = None) -> Any:
        row = self._one("SELECT value FROM course_setting WHERE name = ?", name)
        return default if row is None else json.loads(row)

    def set(self, name: str, value: Any) -> None:
        if self.setting(name) != value:
            with self._db:
                self._db.execute(
                    "REPLACE INTO course_setting VALUES (?, ?)", (name, json.dumps(value))
                )

    def require_secret(self, secret: bytes) -> None:
        digest = hashlib.sha256(secret).hexdigest()
        if self.setting("secret", digest) != digest:
            raise CourseError(
                "secret.key is not the secret that these marks came from. Restore the original, "
                "or grade into a new folder."
            )
        self.set("secret", digest)

    def submissions(self) -> list[tuple[Submission, str | None]]:
        """Each current submission, with the fingerprint of its last grading."""
        rows = self._db.execute("SELECT submission, fingerprint FROM course_submission ORDER BY 1")
        return [(Submission.from_json(json.loads(text)), mark) for text, mark in rows]

    def receive(self, submissions: list[Submission], withdrawn: list[Submission]) -> None:
        with self._db:
            self._db.executemany(
                "DELETE FROM course_submission WHERE student = ? AND assignment = ?",
                [(old.key, old.assignment) for old in withdrawn],
            )
            self._db.executemany(
                "INSERT INTO course_submission (student, assignment, submission) VALUES (?, ?, ?) "
                "ON CONFLICT (student, assignment) DO UPDATE SET submission = excluded.submission",
                [(new.key, new.assignment, json.dumps(asdict(new))) for new in submissions],
            )

    def record(self, submission: Submission, result: Result, fingerprint: str | None) -> None:
        """Store a result. Marks and comments entered by hand are never touched."""
        where = (submission.key, submission.assignment)
        with self._db:
            if result.questions:
                self._write_grades(submission, result, self.result(*where))
            self._db.execute(
                "UPDATE course_submission SET result = ?, fingerprint = ? "
                "WHERE student = ? AND assignment = ?",
                (json.dumps(asdict(result)), fingerprint, *where),
            )

    def records(self) -> Iterator[Record]:
        """One at a time, so that memory does not grow with the class."""
        submissions = [submission for submission, _ in self.submissions()]
        for submission in sorted(
            submissions, key=lambda s: (s.assignment, s.key.casefold(), s.key)
        ):
            where = (submission.key, submission.assignment)
            notebook = (self._one(_SUBMITTED_NOTEBOOK, *where),)
            result = self.result(*where)
            changed = result.changed if result else []
            grades = self._db.execute(
                "SELECT c.name, manual_score, extra_credit, needs_manual_grade FROM grade "
                "JOIN base_cell c ON c.id = cell_id WHERE grade.notebook_id = ?",
                notebook,
            )
            marks = {
                cell: HandMark(score, extra or 0.0, bool(unresolved) and cell in changed)
                for cell, score, extra, unresolved in grades
            }
            comments = self._db.execute(
                "SELECT c.name, manual_comment FROM comment JOIN base_cell c ON c.id = cell_id "
                "WHERE comment.notebook_id = ? AND manual_comment <> ''",
                notebook,
            )
            yield Record(submission, result, marks, dict(comments.fetchall()))

    def _one(self, query: str, *parameters: object) -> Any:
        row = self._db.execute(query, parameters).fetchone()
        return None if row is None else row[0]

    def result(self, student: str, assignment: str) -> Result | None:
        query = "SELECT result FROM course_submission WHERE student = ? AND assignment = ?"
        text = self._one(query, student, assignment)
        return None if text is None else Result.from_json(json.loads(text))

    def _write_grades(self, submission: Submission, result: Result, before: Result | None) -> None:
        name = submission.assignment
        template = self._one("SELECT id FROM notebook WHERE name = ?", name)
        notebook = self._one(_SUBMITTED_NOTEBOOK, submission.key, name) or self._submit(
            submission.key, submission.author, template
        )
        rows = self._db.execute(
            "SELECT name, type, id FROM base_cell WHERE notebook_id = ?", (template,)
        )
        cells = {(cell, kind): cell_id for cell, kind, cell_id in rows}
        earlier = {q.name: (q.answer, q.score) for q in before.questions} if before else {}
        rows = self._db.execute(
            "SELECT c.name, needs_manual_grade FROM grade JOIN base_cell c ON c.id = cell_id "
            "WHERE grade.notebook_id = ? AND manual_score IS NOT NULL",
            (notebook,),
        )
        by_hand = dict(rows.fetchall())  # formgrader clears the flag when a mark is entered again
        unchecked = {cell for cell in (before.changed if before else []) if by_hand.get(cell)}
        result.changed = [
            q.cell_id
            for q in result.questions
            if q.cell_id in unchecked
            or (q.cell_id in by_hand and earlier.get(q.name) != (q.answer, q.score))
        ]
        # What is not set again below belongs to a withdrawn question.
        self._db.execute(
            "UPDATE grade SET auto_score = NULL, needs_manual_grade = 0 WHERE notebook_id = ?",
            (notebook,),
        )
        for question in result.questions:
            self._db.execute(
                "INSERT INTO grade (id, notebook_id, cell_id, auto_score, needs_manual_grade) "
                "VALUES (:id, :notebook, :cell, :score, :score IS NULL) "
                "ON CONFLICT (cell_id, notebook_id) DO UPDATE SET auto_score = :score, "
                "needs_manual_grade = CASE WHEN manual_score IS NULL THEN :score IS NULL "
                "ELSE :changed END",
                {
                    "id": uuid.uuid4().hex,
                    "notebook": notebook,
                    "cell": cells[question.cell_id, "GradeCell"],
                    "score": question.score,
                    "changed": question.cell_id in result.changed,
                },
            )
            self._db.execute(
                "INSERT OR IGNORE INTO comment (id, notebook_id, cell_id) VALUES (?, ?, ?)",
                (uuid.uuid4().hex, notebook, cells[f"answer-{question.name}", "SolutionCell"]),
            )

    def _submit(self, key: str, author: Author, template: str) -> str:
        submitted, notebook = uuid.uuid4().hex, uuid.uuid4().hex
        self._db.execute(
            "INSERT OR IGNORE INTO student (id, last_name, lms_user_id) VALUES (?, ?, ?)",
            (key, key, author.lms_id or None),
        )
        self._db.execute(
            "INSERT INTO submitted_assignment (id, assignment_id, student_id) "
            "SELECT ?, assignment_id, ? FROM notebook WHERE id = ?",
            (submitted, key, template),
        )
        self._db.execute(
            "INSERT INTO submitted_notebook (id, assignment_id, notebook_id, flagged) "
            "VALUES (?, ?, ?, 0)",
            (notebook, submitted, template),
        )
        return notebook
