"""nbgrader's own tables in gradebook.db, where formgrader finds and leaves marks.

Rows are written in SQL: nbgrader's objects recompute the class's totals on each load, which makes
grading quadratic in the size of the class. The caller commits.
"""

import json
import sqlite3
import uuid
from collections.abc import Collection, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from course.grading.record.marks import HandEntry
from course.grading.results import QuestionResult, Submission
from course.notebook_format import CellId, answer_cell, points_cell

_NOTEBOOKS_OF_STUDENT = """
SELECT n.id FROM submitted_assignment s JOIN assignment a ON a.id = s.assignment_id
JOIN notebook b ON b.assignment_id = a.id
JOIN submitted_notebook n ON n.assignment_id = s.id AND n.notebook_id = b.id
WHERE s.student_id = ?
"""
_KERNEL = json.dumps({"name": "python3", "language": "python"})


class QuestionRow(NamedTuple):
    name: str
    points: float
    written: bool


def question_rows(root: Path, name: str) -> list[QuestionRow]:
    from course.assignment import load_assignment  # it loads NumPy, which reports do not need

    assignment = load_assignment(root, name)
    questions = assignment.questions.values()
    return [QuestionRow(q.name, q.points, q in assignment.written) for q in questions]


def create_gradebook(path: Path) -> None:
    partial = path.with_name(".gradebook.partial")
    partial.unlink(missing_ok=True)
    schema = Path(__file__).with_name("nbgrader_schema.sql").read_text(encoding="utf-8")
    with closing(sqlite3.connect(partial)) as database:
        database.executescript(f"BEGIN; {schema} COMMIT;")
    partial.replace(path)


def register(db: sqlite3.Connection, assignment: str, questions: Iterable[QuestionRow]) -> None:
    """Unlike `generate_assignment`, this can change questions that already have marks."""
    db.execute(
        "INSERT OR IGNORE INTO assignment (id, name, course_id) SELECT ?, ?, min(id) FROM course",
        (_new_id(), assignment),
    )
    db.execute(
        "INSERT OR IGNORE INTO notebook (id, name, assignment_id, kernelspec) "
        "SELECT ?, name, id, ? FROM assignment WHERE name = ?",
        (_new_id(), _KERNEL, assignment),
    )
    template = _template(db, assignment)

    def cell(name: str, kind: str) -> str:
        where = (name, template, kind)
        db.execute("INSERT OR IGNORE INTO base_cell VALUES (?, ?, ?, ?)", (_new_id(), *where))
        query = "SELECT id FROM base_cell WHERE name = ? AND notebook_id = ? AND type = ?"
        return _one(db, query, *where)

    # A withdrawn question keeps its rows, and any mark given by hand, but counts for nothing.
    db.execute(
        "UPDATE grade_cells SET max_score = 0 "
        "WHERE id IN (SELECT id FROM base_cell WHERE notebook_id = ?)",
        (template,),
    )
    for name, points, written in questions:
        graded = cell(points_cell(name, written), "GradeCell")
        kind = "markdown" if written else "code"
        db.execute("REPLACE INTO grade_cells VALUES (?, ?, ?)", (graded, points, kind))
        solution = cell(answer_cell(name), "SolutionCell")
        db.execute("INSERT OR IGNORE INTO solution_cells VALUES (?)", (solution,))


def hand_entries(db: sqlite3.Connection, submission: Submission) -> dict[str, HandEntry]:
    """By question. Here `stale` says only that formgrader lists it as needing a manual grade."""
    notebook = (_submitted_notebook(db, submission),)
    comments = db.execute(
        "SELECT c.name, manual_comment FROM comment JOIN base_cell c ON c.id = cell_id "
        "WHERE comment.notebook_id = ? AND manual_comment <> ''",
        notebook,
    )
    said = {_question(cell): text for cell, text in comments}
    grades = db.execute(
        "SELECT c.name, manual_score, extra_credit, needs_manual_grade FROM grade "
        "JOIN base_cell c ON c.id = cell_id WHERE grade.notebook_id = ?",
        notebook,
    )
    entries = (
        (
            name := _question(cell),
            HandEntry(score, extra or 0.0, said.get(name, ""), bool(unresolved)),
        )
        for cell, score, extra, unresolved in grades
    )
    return {name: entry for name, entry in entries if entry}


def write_grades(
    db: sqlite3.Connection,
    submission: Submission,
    questions: list[QuestionResult],
    stale: Collection[str],
) -> None:
    """Marks and comments entered by hand are never touched. `stale` ones are listed to recheck."""
    template = _template(db, submission.assignment)
    notebook = _submitted_notebook(db, submission) or _submit(db, submission.key, template)
    rows = db.execute("SELECT name, type, id FROM base_cell WHERE notebook_id = ?", (template,))
    cells = {(cell, kind): cell_id for cell, kind, cell_id in rows}
    # What is not set again below belongs to a withdrawn question.
    db.execute(
        "UPDATE grade SET auto_score = NULL, needs_manual_grade = 0 WHERE notebook_id = ?",
        (notebook,),
    )
    for question in questions:
        db.execute(
            "INSERT INTO grade (id, notebook_id, cell_id, auto_score, needs_manual_grade) "
            "VALUES (:id, :notebook, :cell, :score, :score IS NULL) "
            "ON CONFLICT (cell_id, notebook_id) DO UPDATE SET auto_score = :score, "
            "needs_manual_grade = :stale OR (manual_score IS NULL AND :score IS NULL)",
            {
                "id": _new_id(),
                "notebook": notebook,
                "cell": cells[question.cell_id, "GradeCell"],
                "score": question.score,
                "stale": question.name in stale,
            },
        )
        db.execute(
            "INSERT OR IGNORE INTO comment (id, notebook_id, cell_id) VALUES (?, ?, ?)",
            (_new_id(), notebook, cells[answer_cell(question.name), "SolutionCell"]),
        )


def delete_student(db: sqlite3.Connection, key: str) -> None:
    for table, column in (
        ("grade", "notebook_id"),
        ("comment", "notebook_id"),
        ("submitted_notebook", "id"),
    ):
        db.execute(f"DELETE FROM {table} WHERE {column} IN ({_NOTEBOOKS_OF_STUDENT})", (key,))
    db.execute("DELETE FROM submitted_assignment WHERE student_id = ?", (key,))
    db.execute("DELETE FROM student WHERE id = ?", (key,))


def _submit(db: sqlite3.Connection, key: str, template: str) -> str:
    submitted, notebook = _new_id(), _new_id()
    db.execute("INSERT OR IGNORE INTO student (id, last_name) VALUES (?, ?)", (key, key))
    db.execute(
        "INSERT INTO submitted_assignment (id, assignment_id, student_id) "
        "SELECT ?, assignment_id, ? FROM notebook WHERE id = ?",
        (submitted, key, template),
    )
    db.execute(
        "INSERT INTO submitted_notebook (id, assignment_id, notebook_id, flagged) "
        "VALUES (?, ?, ?, 0)",
        (notebook, submitted, template),
    )
    return notebook


def _submitted_notebook(db: sqlite3.Connection, submission: Submission) -> str | None:
    return _one(
        db, f"{_NOTEBOOKS_OF_STUDENT} AND a.name = ?", submission.key, submission.assignment
    )


def _template(db: sqlite3.Connection, assignment: str) -> str:
    return _one(db, "SELECT id FROM notebook WHERE name = ?", assignment)


def _question(cell: str) -> str:
    parsed = CellId.parse(cell)
    return parsed.name if parsed else cell


def _one(db: sqlite3.Connection, query: str, *parameters: object) -> Any:
    row = db.execute(query, parameters).fetchone()
    return None if row is None else row[0]


def _new_id() -> str:
    return uuid.uuid4().hex
