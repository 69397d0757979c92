"""grades.csv, files.csv and changes.csv."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import astuple

from course.grading.record.changes import Change
from course.grading.report.rows import Row
from course.grading.results import FileStatus, format_points

_GRADE_COLUMNS = """
    student assignment status score max_score note written_score written_max total total_max name
    student_id late file feedback
"""


def grades_table(rows: list[Row]) -> bytes:
    lines = (
        [
            *(row.student, row.assignment, row.status, row.score, row.max_score),
            " ".join(row.notes + row.flags),
            *(row.written_score, row.written_max, row.total, row.total_max, row.name),
            *("".join(row.student_ids[:1]), "late" if row.late else "", row.file, row.feedback),
        ]
        for row in rows
    )
    return csv_table(_GRADE_COLUMNS.split(), lines)


def files_table(files: list[FileStatus]) -> bytes:
    return csv_table(["file", "fate", "reason", "student", "assignment"], map(astuple, files))


def changes_table(log: Iterable[tuple[str, str, Change]]) -> bytes:
    """Each entry is the time, the student's label and the change."""
    header = "time_utc student assignment question before after max_before max_after cause"
    return csv_table(header.split(), ([time, label, *astuple(c)[1:]] for time, label, c in log))


def csv_table(header: list[str], lines: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows([_cell(value) for value in line] for line in lines)
    return text.getvalue().encode("utf-8-sig")  # the mark tells Excel that this is UTF-8


def _cell(value: object) -> str:
    if value is None or isinstance(value, int | float):
        return format_points(value)
    text = str(value)
    # A spreadsheet would run this as a formula; the apostrophe keeps it text.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
