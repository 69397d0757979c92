"""What users stored with a release opens whole in this one.

The fixtures hold made-up students' work, as release 1.0 wrote it. Never regenerate them: add the
files of a new format beside them.
"""

import csv
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from nbgrader.api import Gradebook

from course.grading.record.folder import ResultsFolder
from course.grading.record.store import Store
from course.grading.report.publish import publish

FIXTURES = Path(__file__).parents[1] / "fixtures"
MARKS = ("student", "status", "score", "written_score", "total", "name", "student_id", "file")


def marks(results):
    with (results / "grades.csv").open(encoding="utf-8-sig", newline="") as table:
        return [[row[column] for column in MARKS] for row in csv.DictReader(table)]


@pytest.fixture
def results(tmp_path):
    with zipfile.ZipFile(FIXTURES / "results-format-1.zip") as archive:
        archive.extractall(tmp_path / "results")
    return tmp_path / "results"


def test_every_page_and_table_comes_back_from_the_gradebook(results):
    before = marks(results)
    written = [*results.glob("*.csv"), *results.rglob("*.html"), *results.glob("exports/*")]
    for path in written:
        path.unlink()
    with closing(Store(results / "gradebook.db")) as store:
        publish(ResultsFolder(results), store)
    assert len(before) == 5 and marks(results) == before
    assert all(path.is_file() for path in written)
    page = results / "feedback" / "Made Up (13)" / "ice-by-hand.html"
    assert "A made-up comment for 13." in page.read_text(encoding="utf-8")


def test_nbgrader_reads_the_marks(results):
    with Gradebook(f"sqlite:///{results / 'gradebook.db'}") as gradebook:
        assert gradebook.find_submission("ice-by-hand", "Made Up (11)").score == 15


def test_an_old_notebook_joins_an_old_folder_and_a_regrade_loses_nothing(results, grade):
    before = marks(results)
    options = ("--student", "newcomer")  # new code regrades everyone
    rows = grade(FIXTURES / "solved-1.0.ipynb", results, *options)
    assert [row for row in marks(results) if row[0] != "newcomer"] == before
    (newcomer,) = (row for row in rows if row["student"] == "newcomer")
    assert (newcomer["status"], newcomer["score"]) == ("graded", "12")
