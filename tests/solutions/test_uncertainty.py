"""The marks of importance_interval are fair to sound methods and stop the known mistakes."""

import numpy as np
import pytest
from scipy.stats import binom, binomtest, norm

from course.assignment import load_assignment
from course.home import find_root

ASSIGNMENT = load_assignment(find_root(), "uncertainty")
QUESTION = ASSIGNMENT.questions["importance_interval"]
MARKS = QUESTION.draw.__globals__


@pytest.fixture(scope="module")
def trials():
    rng = np.random.default_rng(1)
    return [trial for _ in range(10) for trial in QUESTION.draw(rng)]


def chance_of_failing(method, trials):
    """A bound from the worse end of a 99% interval for each measured quantity."""
    low, high = np.array([QUESTION.probe(method, **t.inputs)["ends"] for t in trials]).T
    truth, needed = np.array([trial.truth for trial in trials]).T
    rate = binomtest(np.sum((low <= truth) & (truth <= high)), len(trials)).proportion_ci(0.99).low
    widths = ((high - low) / needed).reshape(-1, len(MARKS["WORLDS"]))
    mean, spread = widths.mean(axis=0), widths.std(axis=0)
    room = np.array([mean - MARKS["NARROWEST"], MARKS["WIDEST"] - mean]) / spread
    wrong_width = norm.sf((room - 2.58 / len(widths) ** 0.5) * MARKS["SAMPLES"] ** 0.5).sum()
    return binom.cdf(MARKS["FEWEST_HITS"] - 1, 2 * MARKS["SAMPLES"], rate) + wrong_width


def two_roles(predict, X, y, column, rng):
    return MARKS["sound_interval"](MARKS["added_errors"](predict, X, y, column))


def jackknife(predict, X, y, column, rng):
    added, n = MARKS["added_errors"](predict, X, y, column), len(X)
    without = (added.sum() - added.sum(axis=0) - added.sum(axis=1)) / (n - 1) ** 2
    return MARKS["around"](added.mean(), np.sqrt(n - 1) * without.std())


def shuffles_each_resample_once(predict, X, y, column, rng):
    rows = rng.integers(len(X), size=(200, len(X)))
    rises = MARKS["added_errors"](predict, X, y, column)[rows, rng.permuted(rows, axis=1)]
    return np.quantile(rises.mean(axis=1), [0.025, 0.975])


@pytest.mark.parametrize(
    "method", [two_roles, jackknife, shuffles_each_resample_once, MARKS["bootstraps_the_rows"]]
)
def test_sound_methods_miss_the_marks_less_than_once_in_a_thousand(method, trials):
    assert chance_of_failing(method, trials) < 0.001


def guessing(margin):
    def method(predict, X, y, column, rng):
        estimate = MARKS["added_errors"](predict, X, y, column).mean()
        return estimate - margin(estimate, len(X)), estimate + margin(estimate, len(X))

    return method


GUESSES = [
    *(guessing(lambda e, n, c=c: c) for c in (2, 4, 8)),
    *(guessing(lambda e, n, c=c: c * abs(e)) for c in (0.3, 0.5, 0.9)),
    *(guessing(lambda e, n, c=c: c * abs(e) / n**0.5) for c in (3, 4, 5, 6)),
]


@pytest.mark.parametrize("method", [*(MARKS[name] for name in QUESTION.mistakes), *GUESSES])
def test_mistakes_and_guessed_widths_fail(method, trials):
    for start in (0, 100, 200):
        some = trials[start : start + 100]
        outputs = [QUESTION.probe(method, **trial.inputs) for trial in some]
        with pytest.raises(MARKS["Fault"]):
            QUESTION.criteria(some, outputs)


def test_the_prompt_states_the_marks_and_its_promise_holds():
    text = ASSIGNMENT.paths.source.read_text(encoding="utf-8")
    for phrase in (
        *(f"{{SAMPLES}} samples of {rows} rows" for rows, _ in MARKS["WORLDS"]),
        "At least {FEWEST_HITS} of the 100",
        "between {NARROWEST} and {WIDEST} times",
    ):
        assert phrase.format_map(MARKS) in text
    assert binom.cdf(MARKS["FEWEST_HITS"] - 1, 100, 0.88) < 0.001


def test_the_right_width_matches_the_spread_of_simulated_estimates(trials):
    estimates = [np.mean(QUESTION.probe(two_roles, **t.inputs)["ends"]) for t in trials]
    truth, needed = np.array([trial.truth for trial in trials]).T
    misses = ((estimates - truth) / (needed / 3.92)).reshape(-1, 2)
    np.testing.assert_allclose(misses.std(axis=0), 1, atol=0.1)
    np.testing.assert_allclose(misses.mean(axis=0), 0, atol=0.2)


def test_the_chapters_four_rows_give_its_numbers():
    rows = {f"row_{i + 1}": [4 * (i - k) ** 2 for k in range(4)] for i in range(4)}
    expected = ASSIGNMENT.questions["two_roles"].test(rows).expected
    np.testing.assert_allclose(expected, [[10, 8 / np.sqrt(3)]])
