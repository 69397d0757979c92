"""Sound answers of many styles pass the questions whose method is free, and shortcuts do not."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from course.assignment import load_assignment
from course.home import find_root
from helpers.selfcheck.judging import judge

QUESTIONS = {
    name: load_assignment(find_root(), assignment).questions[name]
    for name, assignment in [
        ("keep_feature", "noise-feature"),
        ("repaired_study", "leakage-diagnosis"),
        ("find_leak", "late-flights"),
    ]
}
ANSWERS = {
    name: runpy.run_path(str(Path(__file__).parent / "answers" / f"{name}.py"))
    for name in QUESTIONS
}


def outcome(test, outputs):
    return judge(test, {"status": "answered", "outputs": outputs}, {}, "").outcome


def replies(name, answer, seeds):
    for seed in seeds:
        test = QUESTIONS[name].test(np.random.default_rng(seed))
        yield test, QUESTIONS[name].reply_of(answer, test.calls)["outputs"]


def cases(kind):
    return [(name, style) for name in QUESTIONS for style in ANSWERS[name][kind]]


@pytest.mark.parametrize(("name", "style"), cases("SOUND"))
def test_sound_answers_to_the_first_wording_pass(name, style):
    (reply,) = replies(name, ANSWERS[name]["SOUND"][style], [0])
    assert outcome(*reply) == "right"


@pytest.mark.parametrize(("name", "style"), cases("SHORTCUTS"))
def test_shortcuts_fail(name, style):
    for reply in replies(name, ANSWERS[name]["SHORTCUTS"][style], range(3)):
        assert outcome(*reply) == "wrong"


def test_no_fixed_bar_on_a_simple_statistic_decides_about_a_feature():
    measure = ANSWERS["keep_feature"]["statistics"]
    for test, outputs in replies("keep_feature", measure, [0, 1]):
        for statistic in outputs[0]["keep"]:
            values = np.array([output["keep"][statistic] for output in outputs])
            for kept in (*(values >= values[:, None]), *(values <= values[:, None])):
                decided = [o | {"keep": k} for o, k in zip(outputs, kept.tolist(), strict=True)]
                assert outcome(test, decided) == "wrong", statistic


def test_no_place_in_the_order_of_a_simple_statistic_names_the_leak():
    for test, orders in replies("find_leak", ANSWERS["find_leak"]["statistics"], range(3)):
        for statistic, columns in orders[0].items():
            for place in range(len(columns)):
                named = [order[statistic][place] for order in orders]
                assert outcome(test, named) == "wrong", statistic
