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

from course.grading.record import migration
from course.grading.record.folder import ResultsFolder
from course.grading.record.store import Store
from course.grading.report.publish import opened, publish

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


@pytest.fixture
def old_term(term):
    """Two assignments, Moodle's numbers for each, Canvas, a shared folder name and a stale mark."""
    with zipfile.ZipFile(FIXTURES / "results-format-1-term.zip") as archive:
        archive.extractall(term.out)
    return term


def by_file(term):
    columns = ("score", "written_score", "total")
    return {(r["file"], r["student_id"]): [r[c] for c in columns] for r in term.table("grades.csv")}


def test_a_term_migrates_with_every_mark_comment_flag_and_export(old_term):
    before = by_file(old_term)
    exports = {path: path.read_bytes() for path in old_term.out.glob("exports/*.csv")}
    with opened(old_term.out):
        pass
    assert len(before) == 8 and by_file(old_term) == before
    assert all(path.read_bytes() == content for path, content in exports.items())
    rows = {(row["student"], row["assignment"]): row for row in old_term.table("grades.csv")}
    for name in ("ice-by-hand", "linear-models"):  # one student now, under the first label
        assert f"A made-up comment on {name}." in old_term.page(rows["Made Up One (101)", name])
    assert "flat_pdp has changed" in rows["Made Up Two (102)", "ice-by-hand"]["note"]
    assert not (old_term.out / "feedback" / "Made Up One (301)").exists()


def test_an_upgrade_lowers_no_mark_unasked_and_old_students_are_known(old_term, notebook):
    before, old = by_file(old_term), {label for label, _ in old_term.marks()}
    week_3 = notebook("blank", "uncertainty")
    old_term.hand_in({"Made Up One_501_assignsubmission_file/a.ipynb": week_3.signed("o'ne")})
    old_term.hand_in({"madeup/a.ipynb": week_3.signed("five")})
    assert {key: by_file(old_term)[key] for key in before} == before
    assert "madeup-below, ice-by-hand (regrade): fanning_curves from 1 of 1 to 0" in old_term.said
    newcomers = {label for label, name in old_term.marks() if name == "uncertainty"}
    assert newcomers == {"Made Up One (101)", "madeup - five"} and newcomers <= old


def test_a_migration_that_fails_leaves_format_1_whole(old_term, monkeypatch):
    before = by_file(old_term)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(migration, "_join_moodle_numbers", lambda *_: 1 / 0)
        Store(old_term.out / "gradebook.db")
    with opened(old_term.out):
        pass
    assert by_file(old_term) == before
