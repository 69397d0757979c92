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


def test_a_missing_id_is_asked_for(said):
    assert "STUDENT_ID is empty" in said(CURVE, "ice_points", student_id="")


def test_an_unknown_question_lists_the_real_ones(said):
    with pytest.raises(LookupError, match="only ice_points"):
        said("", "typo")


def cautioned(code, seconds=0.0, saved=None):
    return " ".join(cautions(needed_by("f", statements_of([code])), seconds, saved))


@pytest.mark.parametrize(
    ("code", "caution"),
    [
        ("def f(): return input()", "`input`"),
        ("import pandas as pd\nrows = pd.read_csv('a')\ndef f(): return rows", "`read_csv`"),
        ("from multiprocessing import Pool\nf = Pool()", "`multiprocessing`"),
        ("import seaborn as sns\ndef f(): sns.rugplot()", "may not have `seaborn`"),
        ("f = Out[3]", "no cell outputs"),
        ("f = _", "no cell outputs"),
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
