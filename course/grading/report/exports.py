"""The files that Moodle and Canvas import."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from course.grading.identity.students import Account
from course.grading.report.rows import Row
from course.grading.report.tables import csv_table

SUFFIXES = ("moodle.csv", "canvas.csv", "automatic.csv", "moodle-feedback.zip")


class _Line(NamedTuple):
    number: str
    name: str
    mark: float
    most: float


def lms_files(
    assignment: str, rows: Sequence[tuple[Row, Account]], folder: Path
) -> Iterator[tuple[str, bytes]]:
    """File names and contents for one assignment.

    A student whose mark is not known is left out, since Canvas reads an empty cell as a mark to
    delete. The `-automatic` tables are for a course that does not mark the written answers.
    """
    for lms, table in (("moodle", _moodle), ("canvas", _canvas)):
        own = [(row, account.number) for row, account in rows if account.lms == lms]
        totals = [
            _Line(n, r.name, r.total, r.total_max or 0) for r, n in own if r.total is not None
        ]
        scores = [
            _Line(n, r.name, r.score, r.max_score or 0) for r, n in own if r.score is not None
        ]
        if own:
            yield f"{assignment}-{lms}.csv", table(assignment, totals)
            yield f"{assignment}-{lms}-automatic.csv", table(assignment, scores)
        if own and lms == "moodle":
            yield f"{assignment}-moodle-feedback.zip", _moodle_feedback(own, folder)


def _moodle(assignment: str, lines: list[_Line]) -> bytes:
    """The importer requires Identifier, Grade and Last modified (grade)."""
    header = ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]
    return csv_table(header, ([f"Participant {number}", *rest, ""] for number, *rest in lines))


def _canvas(assignment: str, lines: list[_Line]) -> bytes:
    """The importer requires Student and ID first, and Section just before the marks."""
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", assignment]
    possible = (
        [["Points Possible", "", "", "", "", max(line.most for line in lines)]] if lines else []
    )
    return csv_table(
        header, possible + [[one.name, one.number, "", "", "", one.mark] for one in lines]
    )


def _moodle_feedback(rows: list[tuple[Row, str]], folder: Path) -> bytes:
    """For Moodle's "Upload multiple feedback files in a zip", which reads its own file names."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for row, number in rows:
            # Moodle reads the number alone, and would skip a name that starts with a full stop.
            entry = zipfile.ZipInfo(f"Participant_{number}_assignsubmission_file_feedback.html")
            if row.status != "waiting" and (page := folder / row.feedback).is_file():
                archive.writestr(entry, page.read_bytes(), zipfile.ZIP_DEFLATED)
    return content.getvalue()
