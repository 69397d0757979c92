"""The construction task of linear-models: how rarely chance decides it, and what it measures."""

import numpy as np
import pytest
from scipy.stats import binom

from course.assignment import load_assignment
from course.home import find_root
from helpers.selfcheck import Fault, Trial

QUESTION = load_assignment(find_root(), "linear-models").questions["cancelling_pair"]


def judge_once(build, seed):
    trials = QUESTION.draw(np.random.default_rng(seed))
    QUESTION.criteria(trials, [QUESTION.probe(build, **trial.inputs) for trial in trials])


def small_difference(n, size, rng):
    x1, gap = rng.normal(size=(2, n)) / [[1], [1.4 * size]]
    return np.column_stack([x1, x1 + gap, gap])


def noisy_profit_in_other_units(n, size, rng):
    costs = rng.normal(1000, 150 * size, n)
    profit = rng.normal(50, 100, n)
    return np.column_stack([costs / 1000, costs + profit, profit + rng.normal(0, 15, n)])


@pytest.mark.parametrize("build", [small_difference, noisy_profit_in_other_units])
def test_sound_answers_fail_less_than_once_in_a_thousand(build):
    gradings = 3000
    assert binom.cdf(0, gradings, 0.001) < 0.05  # so a clean run rules that rate out
    for seed in range(gradings):
        judge_once(build, seed)


@pytest.mark.parametrize("mistake", QUESTION.mistakes)
def test_each_mistake_is_always_recognised(mistake):
    for seed in range(100):
        with pytest.raises(Fault) as caught:
            judge_once(QUESTION.mistakes[mistake][0], seed)
        assert caught.value.mistake == mistake


def test_the_range_is_applied_to_a_case_worked_by_hand():
    # Both features have the SD sqrt(24² + 7²) = 25, and their difference has the SD 14.
    common, gap = np.array([-24, -24, 24, 24]), np.array([-7, 7, -7, 7])
    table = np.column_stack([common + gap, common - gap, 2 * gap])

    def judge_for(size):
        trial = Trial({"n": 4, "size": size, "seed": 0})
        QUESTION.criteria([trial], [QUESTION.probe(lambda *_: table, **trial.inputs)])

    judge_for(25 / 14 - 0.01)
    for size in (25 / 14 + 0.01, 25 / 28 - 0.01):
        with pytest.raises(Fault, match="1.79 and -1.79"):
            judge_for(size)
