"""The pass mark of keep_feature is fair to sound rules and stops the known mistakes."""

import numpy as np
import pytest
from scipy.stats import binom, binomtest

from course.assignment import load_assignment
from course.home import find_root
from course.release.solved import solved_notebook
from helpers.selfcheck import Fault

ASSIGNMENT = load_assignment(find_root(), "noise-feature")
QUESTION = ASSIGNMENT.questions["keep_feature"]
MARKS = QUESTION.draw.__globals__


@pytest.fixture(scope="module")
def notebook():
    namespace = {}
    for cell in solved_notebook(ASSIGNMENT).cells:
        if cell.id.startswith("given-") or cell.id == "answer-keep_feature":
            exec(cell.source, namespace)
    return namespace


@pytest.fixture(scope="module")
def draws():
    rng = np.random.default_rng(1)
    return [QUESTION.draw(rng) for _ in range(60)]


def test_the_model_answer_misses_the_marks_less_than_once_in_a_thousand(notebook, draws):
    right = {kind: [] for kind in MARKS["MARKS"]}
    for trial in (trial for trials in draws for trial in trials):
        kept = QUESTION.probe(notebook["keep_feature"], **trial.inputs)["keep"]
        right[trial.truth].append(kept == trial.truth.endswith("effect"))
    chance = 0.0
    for kind, (count, fewest) in MARKS["MARKS"].items():
        rate = binomtest(sum(right[kind]), len(right[kind])).proportion_ci(0.99).low
        chance += binom.cdf(fewest - 1, count, rate)
    assert chance < 0.001


@pytest.mark.parametrize("mistake", QUESTION.mistakes)
def test_each_mistake_is_named_on_several_draws(mistake, draws):
    for trials in draws[:6]:
        outputs = [QUESTION.probe(MARKS[mistake], **trial.inputs) for trial in trials]
        with pytest.raises(Fault) as caught:
            QUESTION.criteria(trials, outputs)
        assert caught.value.mistake == mistake


def test_the_prompt_describes_the_data_sets_and_the_marks(draws):
    def summary(X_fit, y_fit, X_val, y_val, *tools):
        assert X_fit.shape == X_val.shape
        tie = np.abs(np.corrcoef(X_fit.T)[2, :2]).max()
        np.testing.assert_allclose(
            [X_fit[:, 2].mean(), X_fit[:, 2].std(), tie], [0, 1, 0], atol=0.01
        )
        return len(y_fit), y_fit.mean()

    rows, shares = np.array([QUESTION.probe(summary, **t.inputs)["keep"] for t in draws[0]]).T
    assert (((rows >= 30) & (rows <= 60)) | ((rows >= 1400) & (rows <= 1800))).all()
    np.testing.assert_allclose([shares.min(), shares.max()], [1 / 125, 1 / 2], rtol=0.15)
    text = ASSIGNMENT.paths.source.read_text(encoding="utf-8")
    for phrase in (
        "30 to 60 training rows",
        "1,400 to 1,800",
        "from a half down to about one in 125",
    ):
        assert phrase in text
    for kind, (count, fewest) in MARKS["MARKS"].items():
        decision = "Keep" if kind.endswith("effect") else "Drop"
        assert f"| {kind.capitalize()} | {decision} | {fewest} of {count} |" in text


@pytest.mark.parametrize("kind", MARKS["MARKS"])
def test_the_quick_tools_agree_with_those_in_the_notebook(notebook, draws, kind):
    def compare(X_fit, y_fit, X_val, y_val, fit, losses, rng):
        quick, slow = fit(X_fit, y_fit), notebook["fit"](X_fit, y_fit)
        np.testing.assert_allclose(quick.coef_, slow.coef_, atol=0.06)  # scikit-learn stops early
        np.testing.assert_allclose(quick.predict_proba(X_val), slow.predict_proba(X_val), atol=0.01)
        ours = losses(quick, X_val, y_val, 200)
        theirs = notebook["shuffle_losses"](quick, X_val, y_val, 200)
        spread = theirs.std(axis=1)
        assert (abs(ours.mean(axis=1) - theirs.mean(axis=1)) < 0.4 * spread).all()
        np.testing.assert_allclose(ours.std(axis=1), spread, rtol=0.3)

    QUESTION.probe(compare, **next(t for t in draws[0] if t.truth == kind).inputs)
