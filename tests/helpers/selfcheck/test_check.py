"""What the self-check tells a student."""

import json
import re

import pytest

from helpers.selfcheck import SelfCheck
from helpers.selfcheck.cautions import cautions
from helpers.selfcheck.syntax import needed_by, statements_of
from helpers.selfcheck.time_limit import SECONDS_ALLOWED

PDP = "def pdp_curve(predict, X, feature, grid):\n    "
RIGHT = "return [predict(X.assign(**{feature: t})).mean() for t in grid]"
CURVE = """
import numpy as np
curve = lambda n: 1 / (1 + np.exp(-(n.b0 + n.b1 * np.arange(-2, 3) + n.b2 * n.x2)))
practice, mine = check.numbers("ice_points")
"""


@pytest.fixture
def said(capsys):
    def check_after(code, name, student_id="ab12"):
        namespace = {"_ih": [code], "STUDENT_ID": student_id}
        namespace["check"] = SelfCheck("ice-by-hand", namespace)
        exec(code, namespace)
        capsys.readouterr()
        namespace["check"](name)
        return " ".join(re.sub(r"\x1b\[[\d;]+m", "", capsys.readouterr().out).split())

    return check_after


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("raise NotImplementedError", r"Not attempted\. Write the function"),
        ("return 1 / 0", r"Crashed\. It stopped with ZeroDivisionError\. division by zero"),
        ("return [0.5] * len(grid)", r"Wrong\. .* In one example you gave \[0\.5"),
        ("pass", r"Wrong\. .* You gave None for 'result'; give \d+ numbers"),
        ("import helpers; helpers.partial_dependence", r"Wrong\. .*ready-made"),
        (RIGHT, r"Right so far\. .* hidden ones too\.$"),
    ],
)
def test_the_messages_for_a_function(said, body, message):
    assert re.match(message, said(PDP + body, "pdp_curve"))


@pytest.mark.parametrize(
    ("answer", "label"),
    [("...", "Not attempted"), ("'z'", "Wrong form"), ("'a, c'", "Wrong form"), ("'(B)'", "Form")],
)
def test_the_form_of_a_choice(said, answer, label):
    assert said(f"fanning_curves = {answer}", "fanning_curves").startswith(label)


def test_a_choice_is_not_given_away(said):
    messages = {
        said(f"fanning_curves = '{k}'", "fanning_curves").replace(f" {k}.", "") for k in "abc"
    }
    assert len(messages) == 1


def test_only_the_practice_numbers_are_judged(said):
    code = f"{CURVE}ice_points_practice = curve(practice)\nice_points = "
    right = said(code + "curve(mine)", "ice_points")
    assert right.startswith("Practice: right.") and right == said(code + "[9] * 5", "ice_points")
    assert "equals the practice" in said(code + "[0.024, 0.114, 0.404, 0.781, 0.949]", "ice_points")
    assert "You gave one number; give 5 numbers" in said(code + "0.5", "ice_points")


@pytest.mark.parametrize(
    ("own", "slip"),
    [
        ("ice_points = curve(mine) * practice.b1", "practice.b1"),
        ("b = practice.b0\nice_points = curve(mine) + b", "practice.b0"),
        ("def f(n): return curve(n) + practice.x2\nice_points = f(mine)", "practice.x2"),
        ("ice_points = curve(practice)\nice_points = curve(mine)", None),
        ("n = practice\nice_points_practice = curve(n)\nn = mine\nice_points = curve(n)", None),
        ("ice_points_practice, ice_points = curve(practice), curve(mine)", None),
    ],
)
def test_a_practice_number_in_the_own_answer_is_named(said, own, slip):
    message = said(f"{CURVE}ice_points_practice = curve(practice)\n{own}", "ice_points")
    assert f"computed from `{slip}`" in message if slip else "form accepted" in message
    assert ("form accepted" in message) == (slip is None)


def test_a_decimal_comma_is_named(said):
    message = said("pdp_point_practice = 0,70\npdp_point = 0,53", "pdp_point")
    assert message.count("Write a decimal point") == 2


def test_an_id_that_cannot_be_read_without_running_draws_a_caution(said):
    code = f"STUDENT_ID = 'ab' + '12'{CURVE}"
    assert "Write your id out" in said(code, "ice_points")
    assert "Take care" not in said(code.replace("' + '", ""), "ice_points")


def test_a_librarys_notice_of_change_is_passed_on(said):
    code = f"import warnings\n{PDP}warnings.warn('It will go.', FutureWarning)\n    {RIGHT}"
    assert re.search(
        r"Right so far.*grader's libraries.*line 3.*It will go", said(code, "pdp_curve")
    )


def test_an_assignment_through_a_column_is_wrong_on_any_pandas(said):
    body = """curve = []
    for t in grid:
        altered = X.astype(float)
        altered[feature][:] = t
        curve.append(predict(altered).mean())
    return curve"""
    assert re.match(r"Wrong\..*chained assignment", said(PDP + body, "pdp_curve"))


def test_a_ready_made_method_is_switched_off_only_during_the_check(said):
    import helpers

    call = "return getattr(helpers, 'partial_dependence')(predict, X, feature, grid=grid).average"
    message = said(f"import helpers\n{PDP}{call}", "pdp_curve")
    assert re.match(r"Wrong\..*ready-made.*It calls `partial_dependence`", message)
    assert helpers.shapley_weight.__code__.co_name == "shapley_weight"


def test_a_missing_id_is_asked_for(said):
    assert "STUDENT_ID is empty" in said(CURVE, "ice_points", student_id="")


def test_an_unknown_question_lists_the_real_ones(said):
    with pytest.raises(LookupError, match="only ice_points"):
        said("", "typo")


def cautioned(code, seconds=0.0, saved=None):
    return " ".join(cautions(needed_by("f", statements_of([code])), seconds, saved, ["pandas"]))


@pytest.mark.parametrize(
    ("code", "caution"),
    [
        ("def f(): return input()", "`input`"),
        ("import pandas as pd\nrows = pd.read_csv('a')\ndef f(): return rows", "`read_csv`"),
        ("from multiprocessing import Pool\nf = Pool()", "`Pool`"),
        ("import seaborn as sns\ndef f(): sns.rugplot()", "may not have `seaborn`"),
    ],
)
def test_what_would_fail_in_grading(code, caution):
    assert caution in cautioned(code)


def test_scratch_work_draws_no_caution():
    assert not cautioned("import seaborn, math\nx = input()\nf = [math.pi for _ in range(2)]")


def test_a_slow_answer_draws_a_caution():
    assert f"after {SECONDS_ALLOWED:.0f} s" in cautioned("f = 1", seconds=SECONDS_ALLOWED / 2)


def test_a_definition_in_a_deleted_cell_draws_a_caution(tmp_path):
    saved = tmp_path / "saved.ipynb"
    saved.write_text(json.dumps({"cells": [{"cell_type": "code", "source": ["f = gone"]}]}))
    assert "does not define `gone`" in cautioned("gone = 1\nf = gone", saved=str(saved))
    assert not cautioned("new = 1\nf = new", saved=str(saved))  # merely not saved yet
