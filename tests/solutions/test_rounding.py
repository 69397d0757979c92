"""Rounding on the way either keeps full marks, or already fails on the practice numbers."""

import itertools

import numpy as np
import pytest

from course.assignment import load_assignment
from course.home import assignment_names, find_root
from course.questions import Calculation

CALCULATIONS = {
    question.name: question
    for name in assignment_names(find_root())
    for question in load_assignment(find_root(), name).automatic
    if isinstance(question, Calculation)
}
WHOLE_NUMBERS_ONLY = {"one_weight"}
STEPS = 5

# Each function works one question as on paper. `note(step, value)` is a value that is written down.


def longer_route(note, b, sd_km, extra_km, before):
    factor = note(2, np.exp(note(1, b * note(0, extra_km / sd_km))))
    odds = note(4, factor * note(3, before / (1 - before)))
    return [factor, odds / (1 + odds)]


def flag_jump(note, b_flag, share):
    return b_flag / note(1, np.sqrt(note(0, share * (1 - share))))


def brier_importance(note, intact, shuffled):
    return note(0, np.mean(shuffled)) - intact


def ice_points(note, b0, b1, b2, x2):
    return note(2, 1 / (1 + note(1, np.exp(-(b0 + note(0, b2 * x2) + b1 * np.arange(-2, 3))))))


def pdp_point(note, c0, c1, c2, x2_rows):
    return note(1, 1 / (1 + note(0, np.exp(-(c0 + c1 + c2 * np.array(x2_rows)))))).mean()


def common_scale(note, beta, sd, sd_y):
    return np.array(beta) * note(0, np.array(sd) / sd_y)


def group_spread(note, k, each, rho):
    return np.sqrt(note(0, each**2 * (k + k * (k - 1) * rho)))


def two_spreads(note, sd_data, sd_shuffle, repeats):
    error = note(1, sd_shuffle / note(0, repeats**0.5))
    return [error, note(3, np.sqrt(sd_data**2 + note(2, error**2)))]


def memory_gap(note, train_auc, train_shuffled, valid_auc, valid_shuffled):
    return [train_auc, valid_auc] - note(0, np.mean([train_shuffled, valid_shuffled], axis=1))


def lucky_look(note, chance, looks):
    return 1 - note(0, (1 - chance) ** looks)


def seeing_and_doing(note, keen, download, buy_without, lift):
    everyone = np.array([keen, 1 - keen])
    users, others = everyone * download, everyone - everyone * download
    with_app = note(1, note(0, users / users.sum()) @ np.add(buy_without, lift))
    without = note(1, note(0, others / others.sum()) @ buy_without)
    return [with_app - without, note(2, everyone * lift).sum()]


def three_slopes(note, k, c, d, g, h):
    total = d + note(0, c * g)
    return [total + note(1, k * h), total, d, total]


def three_players(note, none, alone, pairs, together):
    (a, b, c), (ab, ac, bc) = alone, pairs
    gains = [
        [a - none, ab - b, ac - c, together - bc],
        [b - none, ab - a, bc - c, together - ac],
        [c - none, ac - a, bc - b, together - ab],
    ]
    return note(1, gains * note(0, 1 / np.array([3, 6, 6, 3]))).sum(axis=1)


def four_importances(note, beta1, beta2, s1, rho):
    own = beta1 * s1
    dropped = note(1, own**2 * note(0, 1 - rho**2))
    pair = note(2, own**2 + beta2**2 + 2 * rho * own * beta2)
    return [2 * own**2, 2 * dropped, dropped, 2 * pair]


def h_squared(note, dry, wet, share_wet):
    table, weather = np.array([dry, wet]), np.array([1 - share_wet, share_wet])
    centred = table - note(0, np.mean(weather @ table))
    left = centred - note(0, centred.mean(axis=1))[:, None] - note(0, weather @ centred)
    variance = note(1, np.mean(weather @ left**2))
    return [note(2, variance**0.5), variance / note(3, np.mean(weather @ centred**2))]


def two_roles(note, **rows):
    added = np.array(list(rows.values()))
    influence = note(0, added.mean(axis=0)) + note(0, added.mean(axis=1))
    return [note(1, added.mean()), note(3, note(2, influence.var(ddof=1)) ** 0.5) / 2]


def plan_the_study(note, se_one, se_four, margin):
    floor = note(1, np.sqrt(se_one**2 - note(0, (se_one**2 - se_four**2) / 0.75)))
    return [floor, note(3, floor / note(2, margin / 1.96)) ** 2]


def rule_fidelity(note, morning, evening, boosted):
    gaps = note(0, np.sum((boosted - np.repeat([morning, evening], 2)) ** 2))
    spread = note(2, np.sum((boosted - note(1, np.mean(boosted))) ** 2))
    return 1 - note(3, gaps / spread)


def rounding(*rounded_steps):
    def note(step, value):
        # The nudge rounds a half upwards, as people do.
        return np.round(value + 1e-9, 2) if step in rounded_steps else value

    return note


@pytest.mark.parametrize("name", sorted(set(CALCULATIONS) - WHOLE_NUMBERS_ONLY))
def test_a_green_practice_check_is_never_followed_by_lost_marks(name):
    question, on_paper = CALCULATIONS[name], globals()[name]
    personal = [
        dict(zip(question.numbers, values, strict=True))
        for values in itertools.product(*question.numbers.values())
    ]
    every = [question.practice, *personal]
    tests = [question.test(numbers) for numbers in every]

    def close(results, wanted):
        gaps = np.abs(np.reshape(results, (len(every), -1)) - np.reshape(wanted, (len(every), -1)))
        return gaps.max(axis=1) <= question.tolerance + 1e-12

    def accepted(note):
        return close([on_paper(note, **numbers) for numbers in every], exact)

    exact = [test.expected for test in tests]
    assert accepted(rounding()).all()
    for steps in [*([step] for step in range(STEPS)), range(STEPS)]:
        practice, *own = accepted(rounding(*steps))
        assert all(own) or (not practice and "Round only at the end" in question.hint), steps

    # The tolerance still keeps the right answer and all the mistakes apart, for every student.
    mistaken = [[test.mistaken[mistake] for test in tests] for mistake in question.mistakes]
    for one, another in itertools.combinations([exact, *mistaken], 2):
        assert not close(one, another).any()
