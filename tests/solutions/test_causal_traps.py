"""The answers of causal-traps match simulated worlds, and its marks are fair."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from course.assignment import load_assignment
from course.home import find_root

ASSIGNMENT = load_assignment(find_root(), "causal-traps")
QUESTION = ASSIGNMENT.questions["simulate_calls"]
MARKS = QUESTION.draw.__globals__


def test_the_chapters_shop_gives_its_numbers():
    shop = {"keen": 0.2, "download": [0.8, 0.05], "buy_without": [0.6, 0.1], "lift": [0, 0]}
    np.testing.assert_allclose(MARKS["both_gaps"](**shop), [0.375, 0])


def test_the_slopes_are_those_of_fitted_models():
    rng = np.random.default_rng(0)
    k, c, d, g, h = 0.5, 2.0, 0.4, 1.5, 5.0
    x, coin, *noise = rng.normal(size=(5, 200_000))
    u = k * x + noise[0]

    def slope(emails, n_features):
        v = c * emails + noise[1]
        y = d * emails + g * v + h * u + noise[2]
        return np.linalg.lstsq(np.column_stack([emails, u, v][:n_features]), y)[0][0]

    fitted = [slope(x, 1), slope(x, 2), slope(x, 3), slope(coin, 1)]
    np.testing.assert_allclose(MARKS["slopes_along_the_arrows"](k, c, d, g, h), fitted, atol=0.06)


def rare_mood_as_integers(n, effect, rng, called=None):
    unhappy = rng.binomial(1, 0.2, n)
    called = rng.binomial(1, 0.05 + 0.8 * unhappy) if called is None else called
    left = rng.binomial(1, 0.2 + 0.6 * unhappy - effect * called)
    return pd.DataFrame({"left": left, "called": called, "unhappy": unhappy})


def verdicts(world):
    for seed in range(10):
        trials = QUESTION.draw(np.random.default_rng(seed))
        try:
            QUESTION.criteria(trials, [QUESTION.probe(world, **t.inputs) for t in trials])
            yield "right"
        except MARKS["Fault"] as fault:
            yield fault.mistake


@pytest.mark.parametrize("world", [rare_mood_as_integers, MARKS["helps_only_the_unhappy"]])
def test_sound_worlds_pass(world):
    assert set(verdicts(world)) == {"right"}


@pytest.mark.parametrize("mistake", QUESTION.mistakes)
def test_each_mistake_is_named_on_every_seed(mistake):
    assert set(verdicts(MARKS[mistake])) == {mistake}


def test_luck_fails_a_sound_world_less_than_once_in_a_thousand():
    largest_error = np.sqrt(2 * 0.25 / (MARKS["CUSTOMERS"] / 2))  # of a gap between two rates
    # Each of the two worlds has two such gaps, and four cells that may differ by five errors.
    tails = [MARKS["SLACK"] / largest_error] * 2 + [5] * 4
    assert 2 * 2 * norm.sf(tails).sum() < 0.001


def test_the_prompt_states_the_marks():
    text = ASSIGNMENT.paths.source.read_text(encoding="utf-8")
    for phrase in (
        "draws {CUSTOMERS:,} customers",
        "to within {SLACK}",
        "at least {LEAST_GAP:.2f} *higher*",
        "at least {LEAST_SHARE:.0%} of the rows",
    ):
        assert phrase.format_map(MARKS) in text
