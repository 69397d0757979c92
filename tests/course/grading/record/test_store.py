"""The gradebook as nbgrader reads and writes it, while answers and questions change."""

import shutil
from contextlib import closing
from dataclasses import replace

import pytest
from nbgrader.api import Gradebook

from course.assignment import load_assignment
from course.errors import CourseError
from course.grading.record.nbgrader_tables import QuestionRow, create_gradebook
from course.grading.record.store import Store
from course.grading.report.rows import row_of
from course.grading.results import QuestionResult, Submission, SubmissionResult

NAME = "ice-by-hand"
ANNA = Submission("anna", NAME, "a.ipynb", "digest")


class Book:
    def __init__(self, path, assignment):
        self.path, self.assignment, self.store = path, assignment, Store(path)
        self.store.receive(ANNA)

    def grade(self, without=(), essay="Because."):
        """Record right answers throughout."""
        asked = {k: q for k, q in self.assignment.questions.items() if k not in without}
        results = [
            QuestionResult(q.name, "", q.points, "", True, essay)
            if q in self.assignment.written
            else QuestionResult(q.name, "", q.points, "", False, "code", "right")
            for q in asked.values()
        ]
        with self.store.transaction():
            self.store.register(NAME, [QuestionRow(q.name, q.points, q.written) for q in results])
            self.store.record(ANNA, SubmissionResult("graded", results), "fingerprint", "regrade")
        return self.row()

    def row(self):
        (progress,) = self.store.progress()
        return row_of("anna", self.store.record_of(progress))

    def nbgrader(self):
        return Gradebook(f"sqlite:///{self.path}")

    def mark(self, cell, **values):
        with self.nbgrader() as gradebook:
            grade = gradebook.find_grade(cell, NAME, NAME, "anna")
            for name, value in values.items():
                setattr(grade, name, value)
            gradebook.db.commit()


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    create_gradebook(path := tmp_path_factory.mktemp("empty") / "gradebook.db")
    return path


@pytest.fixture
def book(root, empty, tmp_path):
    book = Book(shutil.copy(empty, tmp_path), load_assignment(root, NAME))
    with closing(book.store):
        yield book


def test_nbgrader_reads_our_rows(book):
    assert book.grade().total is None
    with book.nbgrader() as gradebook:
        (read,) = gradebook.submission_dicts(NAME)
    assert (read["student"], read["code_score"], read["max_score"]) == ("anna", 12, 15)
    assert read["needs_manual_grade"]


def test_a_hand_mark_outlives_a_new_answer_and_is_flagged_until_confirmed(book):
    book.grade()
    book.mark("answer-flat_pdp", manual_score=2.5)
    book.mark("check-ice_curves", manual_score=1, extra_credit=0.5)
    for row in (book.row(), book.grade()):
        assert (row.score, row.total, row.flags) == (10.5, 13, [])
    for _ in range(2):
        row = book.grade(essay="On second thoughts.")
        assert row.total == 13 and "flat_pdp has changed" in row.flags[0]
    book.mark("answer-flat_pdp", needs_manual_grade=False)  # as formgrader does on saving
    assert book.row().flags == book.grade(essay="On second thoughts.").flags == []


def test_marks_outlive_added_withdrawn_and_restored_questions(book):
    book.grade(without=["ice_curves"])
    book.mark("answer-flat_pdp", manual_score=2)
    assert (book.row().total, book.row().total_max) == (11, 12)
    assert book.grade().total == 14
    row = book.grade(without=["flat_pdp"])
    assert (row.total, row.total_max) == (12, 12)
    assert book.grade().total == 14


def test_a_withdrawn_question_no_longer_waits_to_be_marked(book):
    book.grade()
    book.grade(without=["flat_pdp", "ice_curves"])
    with book.nbgrader() as gradebook:
        submission = gradebook.find_submission(NAME, "anna")
        assert (submission.score, submission.max_score) == (9, 9)
        assert not submission.needs_manual_grade


def test_a_mark_above_a_questions_new_points_is_flagged(book):
    book.grade()
    book.mark("answer-flat_pdp", manual_score=3)
    questions = book.assignment.questions
    shorter = {"flat_pdp": replace(questions["flat_pdp"], rubric=["One point."])}
    book.assignment = replace(book.assignment, questions=questions | shorter)
    assert book.grade().flags == ["flat_pdp was given 3 by hand, out of 1."]


def test_a_file_that_is_no_gradebook(tmp_path):
    (path := tmp_path / "gradebook.db").write_text("student,score\n" * 20)
    with pytest.raises(CourseError, match="not a usable gradebook"):
        Store(path)
