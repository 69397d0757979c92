"""The answers of correlation-and-interaction match known values, and its marks are fair."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

import helpers
from course.assignment import load_assignment
from course.home import find_root

ASSIGNMENT = load_assignment(find_root(), "correlation-and-interaction")
QUESTIONS = ASSIGNMENT.questions
MARKS = QUESTIONS["shuffle_given"].draw.__globals__


def test_the_chapters_hand_examples_give_their_numbers():
    np.testing.assert_allclose(MARKS["closed_forms"](1, 1, 5**0.5, 2 / 5**0.5), [10, 2, 1, 20])
    size_and_share = MARKS["size_and_share"](dry=[2, 4], wet=[5, 9], share_wet=0.5)
    np.testing.assert_allclose(size_and_share, [0.5, 1 / 26])
    X = pd.DataFrame({"a": [0, 1, 2, 2], "b": [1, 3, 5, 7]})
    curve = MARKS["accumulates_mean_changes"](lambda r: r.a * r.b, X, "a", np.arange(3))
    np.testing.assert_allclose(curve, [0, 2, 8])


def test_h_squared_agrees_with_helpers_when_wet_days_are_rare():
    X = pd.DataFrame({"wet": [0] * 8 + [1] * 2, "long": [0, 1] * 5})
    table = np.array([[10.0, 12.0], [14.0, 26.0]])
    found = helpers.interaction_strength(lambda rows: table[rows["wet"], rows["long"]], X).table
    ours = MARKS["size_and_share"](dry=table[0], wet=table[1], share_wet=0.2)
    np.testing.assert_allclose(ours, found[["interaction", "h_squared"]].iloc[0])


def test_twenty_shuffles_stay_far_inside_the_tolerance():
    question, rng = QUESTIONS["grouped_importance"], np.random.default_rng(0)

    def relative_miss(predict, X, y, columns, rng):
        donors = dict.fromkeys(columns, MARKS["donors_for"](X, rng))
        exact = MARKS["every_donor_once"](predict, X, y, columns, rng)
        return MARKS["mse_added"](predict, X, y, donors) / exact - 1

    cases = [case for _ in range(40) for case in question.draw(rng)]
    misses = np.array([question.probe(relative_miss, **case)["result"] for case in cases])
    assert 5 * np.sqrt(np.mean(misses**2)) < question.relative


def verdicts(name, answer, n_seeds):
    question = QUESTIONS[name]
    for seed in range(n_seeds):
        trials = question.draw(np.random.default_rng(seed))
        try:
            question.criteria(trials, [question.probe(answer, **t.inputs) for t in trials])
            yield "right"
        except MARKS["Fault"] as fault:
            yield fault.mistake


def within(groups, x, rng):
    shuffled = np.empty_like(x)
    shuffled[np.argsort(groups)] = x[np.lexsort([rng.random(len(x)), groups])]
    return shuffled


def within_leaves(x, other, rng):
    tree = DecisionTreeRegressor(min_samples_leaf=10).fit(other[:, None], x)
    return within(tree.apply(other[:, None]), x, rng)


def within_twenty_bins(x, other, rng):
    return within(pd.qcut(other, 20, labels=False), x, rng)


@pytest.mark.parametrize(
    "answer", [within_leaves, within_twenty_bins, MARKS["shuffles_polynomial_residuals"]]
)
def test_sound_shuffles_clear_each_mark_by_five_standard_deviations(answer):
    question, rng, readings = QUESTIONS["shuffle_given"], np.random.default_rng(0), []
    for trial in (trial for _ in range(40) for trial in question.draw(rng)):
        old = trial.inputs["x"] - trial.truth
        new = question.probe(answer, **trial.inputs) - trial.truth
        readings.append([np.linalg.norm(new) / np.linalg.norm(old), np.corrcoef(old, new)[0, 1]])
    by_tie = np.reshape(readings, (40, -1, 2))
    mean, reach = by_tie.mean(axis=0), 5 * by_tie.std(axis=0)
    assert (mean - reach > [MARKS["LEAST_SCATTER"], -MARKS["MOST_KEPT"]]).all()
    assert (mean + reach < [MARKS["MOST_SCATTER"], MARKS["MOST_KEPT"]]).all()


@pytest.mark.parametrize("name", ["shuffle_given", "hidden_reliance"])
def test_each_mistake_is_named_on_every_seed(name):
    for mistake in QUESTIONS[name].mistakes:
        assert set(verdicts(name, MARKS[mistake], 10)) == {mistake}


def centred_product(X):
    return lambda rows: rows["x1"] * (rows["x2"] - X["x2"].mean())


@pytest.mark.parametrize("answer", [centred_product, MARKS["two_opposite_halves"]])
def test_models_whose_effects_cancel_pass(answer):
    assert set(verdicts("hidden_reliance", answer, 30)) == {"right"}


@pytest.mark.parametrize("centre", [0, 5, -30])
def test_a_guessed_centre_fails(centre):
    def guess(X):
        return lambda rows: rows["x1"] * (rows["x2"] - centre)

    assert "right" not in verdicts("hidden_reliance", guess, 10)


def test_the_prompts_state_the_marks():
    text = ASSIGNMENT.paths.source.read_text(encoding="utf-8")
    for phrase in (
        "between {LEAST_SCATTER} and {MOST_SCATTER} times",
        "between \N{MINUS SIGN}{MOST_KEPT} and {MOST_KEPT}",
        r"at most ${MOST_RANGE}\,s$",
        r"at least ${LEAST_RELIANCE}\,s^2$",
    ):
        assert phrase.format_map(MARKS) in text
