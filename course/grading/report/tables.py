"""grades.csv, files.csv, and the tables that Moodle and Canvas import."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields

from course.grading.intake.sorting import Fate
from course.grading.report.marks import Row, number

_GRADE_COLUMNS = """
    student assignment status score max_score note written_score written_max total total_max name
    student_id late file feedback
"""


def grades_table(rows: list[Row]) -> bytes:
    lines = (
        [
            *(row.author.label, row.assignment, row.status, row.score, row.max_score),
            " ".join(row.notes + row.flags),
            *(row.written_score, row.written_max, row.total, row.total_max, row.name),
            *("".join(row.student_ids[:1]), "late" if row.late else "", row.file, row.feedback),
        ]
        for row in rows
    )
    return _csv(_GRADE_COLUMNS.split(), lines)


def files_table(fates: list[Fate]) -> bytes:
    columns = [column.name for column in fields(Fate)]
    return _csv(columns, ([getattr(fate, column) for column in columns] for fate in fates))


def lms_tables(rows: list[Row]) -> Iterator[tuple[str, bytes]]:
    """File names and contents for one assignment.

    A student whose mark is not known is left out, since Canvas reads an empty cell as a mark to
    delete. The `-automatic` tables are for a course that does not mark the written answers.
    """
    for lms, table in (("moodle", _moodle), ("canvas", _canvas)):
        if own := [row for row in rows if row.author.lms == lms]:
            name = own[0].assignment
            totals = [(row, row.total, row.total_max) for row in own if row.total is not None]
            scores = [(row, row.score, row.max_score) for row in own if row.score is not None]
            yield f"{name}-{lms}.csv", table(name, totals)
            yield f"{name}-{lms}-automatic.csv", table(name, scores)


def _moodle(assignment: str, marks: Sequence[tuple[Row, float, int | None]]) -> bytes:
    """The importer requires Identifier, Grade and Last modified (grade)."""
    header = ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]
    lines = ([f"Participant {r.author.lms_id}", r.name, mark, most, ""] for r, mark, most in marks)
    return _csv(header, lines)


def _canvas(assignment: str, marks: Sequence[tuple[Row, float, int | None]]) -> bytes:
    """The importer requires Student and ID first, and Section just before the marks."""
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", assignment]
    possible = [["Points Possible", "", "", "", "", most] for _, _, most in marks[:1]]
    lines = [[row.name, row.author.lms_id, "", "", "", mark] for row, mark, _ in marks]
    return _csv(header, possible + lines)


def _csv(header: list[str], lines: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows([_cell(value) for value in line] for line in lines)
    return text.getvalue().encode("utf-8-sig")  # the mark tells Excel that this is UTF-8


def _cell(value: object) -> str:
    if value is None or isinstance(value, int | float):
        return number(value)
    text = str(value)
    # A spreadsheet would run this as a formula; the apostrophe keeps it text.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
