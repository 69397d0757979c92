"""Marks follow the answers alone, and feedback holds nothing hidden."""

import json
import subprocess
import sys

import pytest

from course.assignment import load_assignment
from course.grading import limits
from course.questions.base import Student

PDP = "def pdp_curve(predict, X, feature, grid):\n    "
RIGHT = "return ice_curves(predict, X, feature, grid).mean(axis=0)"


@pytest.fixture
def result_of(graded):
    return lambda nb, **options: graded(nb, **options).result


def lost(result):
    return {q.name: q.outcome for q in result.questions if not q.written and q.outcome != "right"}


@pytest.fixture
def by_hand(root, notebook):
    """A notebook whose sums were typed in, for the numbers of one id."""

    def make(student_id, shown=True):
        nb, questions = notebook(), load_assignment(root, "ice-by-hand").questions
        for name in ("ice_points", "pdp_point"):
            typed = questions[name].other_right_answer(Student("ice-by-hand", student_id))
            nb.set(f"answer-{name}", typed)
        if shown:
            output = {"output_type": "stream", "text": [f"Numbers for STUDENT_ID {student_id!r}\n"]}
            nb.cell("answer-ice_points")["outputs"] = [output]
        return nb

    return make


@pytest.mark.parametrize(("typed", "meant"), [(20481, "20481"), (" AB12 ", "ab12")])
def test_an_id_is_read_however_it_is_typed(result_of, by_hand, typed, meant):
    result = result_of(by_hand(meant, shown=False).signed(typed))
    assert (lost(result), result.student_ids) == ({}, [meant])


def test_a_missing_id_gets_a_note(result_of, by_hand):
    result = result_of(by_hand("").signed(""))
    assert not lost(result) and "STUDENT_ID was empty" in result.notes[0]


def test_an_id_typed_after_the_sums_is_flagged_and_costs_nothing(result_of, by_hand):
    result = result_of(by_hand("").signed("ab12"))
    assert not lost(result) and "not for 'ab12'" in result.flags[0]


def test_an_id_at_the_bottom_serves_the_whole_notebook(result_of, notebook):
    result = result_of(
        notebook().signed("").add("STUDENT_ID = 'ab12'", after="check-fanning_curves")
    )
    assert (lost(result), result.student_ids) == ({}, ["ab12"])


def test_a_blank_id_below_does_not_erase_it(result_of, by_hand):
    assert not lost(result_of(by_hand("ab12", shown=False).signed("ab12").add('STUDENT_ID = ""')))


def test_a_classmates_numbers_are_wrong(result_of, by_hand):
    assert "ice_points" in lost(result_of(by_hand("cd34", shown=False).signed("ab12")))


def test_a_blank_notebook_is_not_attempted(result_of, notebook):
    assert {q.outcome for q in result_of(notebook("blank")).questions} == {"not attempted"}


@pytest.mark.parametrize("kind", ["markdown", "code"])
def test_loose_text_leaves_a_written_answer_to_a_person(result_of, notebook, kind):
    result = result_of(notebook("blank").add("# The slopes cancel.", kind=kind))
    assert result.questions[-1].score is None


def test_a_submission_that_runs_out_of_time_has_no_score(result_of, notebook, monkeypatch):
    monkeypatch.setattr(limits, "SUBMISSION_FACTOR", 0)
    result = result_of(notebook())
    assert (result.status, {q.score for q in result.questions}) == ("not graded", {None})


def test_replacing_the_comparison_wins_nothing(result_of, notebook):
    tampering = """
import helpers.selfcheck.comparing as comparing, helpers.selfcheck.judging as judging
np.allclose = np.isclose = comparing.agrees = judging.agrees = lambda *a, **k: True
judging.judge = lambda *a, **k: judging.Verdict("right")
class Anything(float):
    __eq__ = lambda self, other: True
pdp_point = Anything(7)
"""
    nb = notebook().set("answer-pdp_curve", f"{PDP}return [0.5] * len(grid)")
    result = result_of(nb.add(tampering, after="answer-pdp_point"))
    assert lost(result) == {"pdp_curve": "wrong", "pdp_point": "wrong"}


@pytest.mark.parametrize(
    "telling",
    [
        "raise ValueError(told)",
        "raise type(told, (Exception,), {})()",
        "raise type(told, (Exception,), {'__module__': 'builtins'})()",
        "raise SystemExit(told)",
        "return {told: 1}",
        "print(told); globals().update(STUDENT_ID=told, fanning_curves=told)",
        "open('kept', 'w').write(told); __import__('os')._exit(0)",
    ],
)
def test_no_hidden_input_reaches_the_student(graded, notebook, telling):
    # The marker exists only once the answer is called, and is not in the notebook's text.
    nb = notebook().set("answer-pdp_curve", f"{PDP}told = 'SE' + f'EN{{grid}}'\n    {telling}")
    result, shown = graded(nb.add("raise OSError(open('kept').read())").bytes())
    assert "pdp_curve" in lost(result)
    assert "seen[" not in (repr(result) + json.dumps(shown)).casefold()


def test_the_ready_made_method_earns_nothing(result_of, notebook):
    call = "return helpers.partial_dependence(predict, X, feature, grid=grid).average"
    result = result_of(notebook().set("answer-pdp_curve", PDP + call))
    assert [q.mistake for q in result.questions if q.mistake] == ["uses_the_ready_made_method"]


def test_comparing_with_the_ready_made_method_is_allowed(result_of, notebook):
    comparison = "grid = helpers.partial_dependence(demo.model, demo.X_test, 'x1').grid"
    assert not lost(result_of(notebook().set("answer-pdp_curve", f"{PDP}{RIGHT}\n{comparison}")))


def test_a_library_that_the_grader_lacks_is_flagged(result_of, notebook):
    result = result_of(notebook().set("answer-pdp_curve", f"{PDP}import made_up_library"))
    assert lost(result) == {"pdp_curve": "crashed"}
    assert "needs made_up_library" in result.flags[0] and "course.toml" in result.flags[0]


def test_the_limits_share_the_self_checks_seconds_without_loading_numpy():
    program = """
import sys, helpers.selfcheck.time_limit as shared
shared.SECONDS_ALLOWED = 7
from course.grading import limits
print(limits.SECONDS, "numpy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"7", b"False"]
