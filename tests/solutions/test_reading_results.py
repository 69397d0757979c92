"""The construction task of reading-results: its measurement, and the room around its pass mark."""

import runpy

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import chi2, norm
from sklearn.metrics import roc_auc_score

from course.home import find_root
from helpers.selfcheck import Fault

QUESTIONS = runpy.run_path(str(find_root() / "solutions/reading-results/questions.py"))
PASS_MARK = 0.01
DATA_SETS = 40


def lead_of_x2(build, weights):
    """The mean lead over many of the smallest data sets, and a 99% upper bound on its SD."""
    leads = []
    for seed in range(DATA_SETS):
        X = np.asarray(build(1500, np.random.default_rng(seed)), dtype=float)
        first, second = QUESTIONS["auc_lost"]((X - X.mean(axis=0)) / X.std(axis=0) * weights)
        leads.append(second - first)
    return np.mean(leads), np.sqrt(DATA_SETS * np.var(leads) / chi2.ppf(0.01, DATA_SETS - 1))


def blurred_flag(n, rng):
    return np.column_stack([rng.normal(rng.binomial(1, 0.02, n), 0.001), rng.normal(size=n)])


def one_row_in_a_hundred(n, rng):
    return rng.normal(size=(n, 2)) + np.outer(np.arange(n) < n // 100, [1000, 0])


def a_few_outliers(n, rng):
    return np.column_stack([rng.normal(size=n) + 300 * (np.arange(n) < 10), rng.normal(size=n)])


def test_expected_auc_counts_each_row_in_both_classes_and_ties_as_half():
    rng = np.random.default_rng(0)
    scores, chance = rng.integers(5, size=30), rng.uniform(size=30)
    weighted = roc_auc_score(
        np.repeat([1, 0], 30), np.tile(scores, 2), sample_weight=np.r_[chance, 1 - chance]
    )
    assert QUESTIONS["expected_auc"](scores, chance) == pytest.approx(weighted)


def test_auc_lost_agrees_with_drawn_outcomes():
    rng = np.random.default_rng(1)
    terms = rng.normal(size=(40_000, 2)) * [1.5, 0.5]
    y = rng.binomial(1, expit(terms.sum(axis=1)))
    intact = roc_auc_score(y, terms.sum(axis=1))
    lost = [
        intact - roc_auc_score(y, rng.permutation(terms[:, j]) + terms[:, 1 - j]) for j in (0, 1)
    ]
    assert QUESTIONS["auc_lost"](terms) == pytest.approx(lost, abs=0.01)


@pytest.mark.parametrize(
    "build", [blurred_flag, one_row_in_a_hundred, a_few_outliers, QUESTIONS["very_long_tail"]]
)
def test_sound_answers_clear_the_mark_under_the_worst_weights(build):
    # A normal approximation, with a hundredfold margin on the promised 1 in 1,000.
    mean, spread = lead_of_x2(build, [1.8, 0.4])
    assert 2 * norm.cdf(PASS_MARK, mean, spread) < 1e-5


@pytest.mark.parametrize(
    "mistake", sorted(set(QUESTIONS["opposite_rankings"].mistakes) - {"uses_a_flag"})
)
def test_mistakes_miss_the_mark_under_the_best_weights(mistake):
    mean, spread = lead_of_x2(QUESTIONS[mistake], [1.2, 0.6])
    assert norm.sf(PASS_MARK, mean, spread) < 1e-5


def test_a_flag_is_refused_although_it_would_clear_the_mark():
    trials = QUESTIONS["draw_weights"](np.random.default_rng(0))
    flags = [QUESTIONS["call_with_rng"](QUESTIONS["uses_a_flag"], **t.inputs) for t in trials]
    assert lead_of_x2(QUESTIONS["uses_a_flag"], [1.8, 0.4])[0] > PASS_MARK
    with pytest.raises(Fault, match="2 distinct values"):
        QUESTIONS["judge_rankings"](trials, flags)
