"""Hidden reference tests of reading-results."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from course.questions import Behaviour, Calculation, Choice, Function, Option, Written, steps
from helpers.selfcheck import Fault, Trial

COEFFICIENTS = "02-1-coefficients"
IMPORTANCE = "02-2-permutation-importance"
READING = "04-reading-the-results"

longer_route = Calculation(
    name="longer_route",
    title="What a coefficient says",
    points=2,
    chapter=COEFFICIENTS,
    numbers={
        "b": steps(0.9, 1.5, 0.1),
        "sd_km": [40, 50, 60],
        "extra_km": [20, 25, 30],
        "before": steps(0.15, 0.35, 0.05),
    },
    practice={"b": 1.6, "sd_km": 30, "extra_km": 20, "before": 0.4},
    tolerance=0.005,
    hint="Turn the extra distance into standard deviations, and those into log odds. "
    "Then go from the probability to the odds, multiply, and come back. "
    "Round only at the end: a value that is rounded on the way can move the answer too far.",
)


@longer_route.oracle
def step_in_log_odds(b: float, sd_km: float, extra_km: float, before: float) -> Any:
    return [np.exp(b * extra_km / sd_km), expit(logit(before) + b * extra_km / sd_km)]


@longer_route.mistake(
    "This is the effect of one whole standard deviation. Find what fraction of one the step is."
)
def takes_a_whole_standard_deviation(b: float, sd_km: float, extra_km: float, before: float) -> Any:
    return [np.exp(b), expit(logit(before) + b)]


@longer_route.mistake(
    "The factor is right, but you multiplied the probability by it. It multiplies the odds, "
    "P / (1 - P), so convert before and after."
)
def multiplies_the_probability(b: float, sd_km: float, extra_km: float, before: float) -> Any:
    return np.exp(b * extra_km / sd_km) * np.array([1, before])


@longer_route.mistake("Your second number is the new odds. Turn the odds into a probability.")
def stops_at_the_odds(b: float, sd_km: float, extra_km: float, before: float) -> Any:
    return np.exp(b * extra_km / sd_km) * np.array([1, before / (1 - before)])


@longer_route.mistake(
    "Your first number is what is added to the log odds. Undo the logarithm to get the factor."
)
def gives_the_change_in_log_odds(b: float, sd_km: float, extra_km: float, before: float) -> Any:
    return [b * extra_km / sd_km, expit(logit(before) + b * extra_km / sd_km)]


brier_importance = Calculation(
    name="brier_importance",
    title="What an importance says",
    points=1,
    chapter=IMPORTANCE,
    numbers={
        "intact": steps(0.121, 0.139, 0.001),
        "shuffled": [
            [0.171, 0.158, 0.187],
            [0.163, 0.181, 0.166],
            [0.178, 0.152, 0.159],
            [0.184, 0.169, 0.175],
        ],
    },
    practice={"intact": 0.15, "shuffled": [0.19, 0.22, 0.175]},
    tolerance=0.0005,
    hint="Find how much worse each shuffle made the score, and average the three changes. "
    "Round only at the end: a value that is rounded on the way can move the answer too far.",
)


@brier_importance.oracle
def fall_in_negative_brier(intact: float, shuffled: list[float]) -> float:
    return sum(-intact + score for score in shuffled) / len(shuffled)


@brier_importance.mistake(
    "Your sign says that shuffling helped. The Brier score is an error, so lower is better: "
    "negate it before you use a formula in which higher is better."
)
def treats_an_error_as_a_score(intact: float, shuffled: list[float]) -> Any:
    return intact - np.mean(shuffled)


@brier_importance.mistake(
    "This is the mean score after shuffling. An importance compares it with the intact score."
)
def forgets_the_baseline(intact: float, shuffled: list[float]) -> Any:
    return np.mean(shuffled)


@brier_importance.mistake(
    "You gave a relative change. The book's importance is a difference, in the score's own units."
)
def gives_a_relative_change(intact: float, shuffled: list[float]) -> Any:
    return np.mean(shuffled) / intact - 1


supported_sentences = Choice(
    name="supported_sentences",
    title="Which sentences does the report support?",
    points=2,
    chapter=READING,
    hint="Take the sentences one at a time, and ask of each whether it is about the model "
    "or about the world, and in which unit.",
    options=[
        Option(
            "Shortening a route by one standard deviation would cut the order's real odds of "
            "being late to about a third.",
            "That is what the model would predict. What a change would really do is a causal "
            "claim, and nothing in the report comes from an intervention.",
            mistake="reads_a_coefficient_as_a_cause",
        ),
        Option(
            "Of two orders with the same load, the model gives the one whose distance is one "
            "standard deviation greater about three times the odds.",
            "A coefficient compares predictions with the other feature fixed, and exp(1.1) is 3.0.",
        ),
        Option(
            "A model fitted without distance would have a test AUC of about 0.73.",
            "The importance was measured with the model left as it was. A model fitted afresh "
            "could give more weight to load, and the report holds no such fit.",
            mistake="reads_importance_as_the_cost_of_dropping",
        ),
        Option(
            "Order 17 travels further than the average training order.",
            "A contribution is the coefficient times the standardised value, and here both the "
            "contribution and the coefficient are positive.",
        ),
        Option(
            "Distance accounts for 12% of the late orders.",
            "An importance is not a share of anything. Look at the unit in the table's heading.",
            mistake="reads_importance_as_a_share",
        ),
        Option(
            "With distance shuffled, this model's test AUC is about 0.73 on average.",
            "The importance is the mean fall from the intact AUC, for this model on these rows.",
        ),
        Option(
            "Order 17 has a low risk mainly because of its light load.",
            "Add the two contributions before you tell a story about one of them. Then see how "
            "far the order is from the base.",
            mistake="overlooks_contributions_that_cancel",
        ),
    ],
)


def draw_refits(rng: np.random.Generator) -> list[dict[str, Any]]:
    names = ["distance", "load", "stops"]
    correlation = np.array([[1, -0.6, -0.3], [-0.6, 1, -0.4], [-0.3, -0.4, 1]])
    cases = []
    for first, second, level in [(1, 0, 0.8), (0, 2, 0.9), (2, 1, 0.5)]:
        means = np.array([1.0, 1.6, 0.4]) + rng.uniform(-0.1, 0.1, 3)
        refits = rng.multivariate_normal(means, rng.uniform(0.06, 0.12) * correlation, size=201)
        draws = pd.DataFrame(refits.round(3), columns=names)
        cases.append(
            {"draws": draws, "first": names[first], "second": names[second], "level": level}
        )
    return cases


gap_interval = Function(
    name="gap_interval",
    title="Is one coefficient really the larger?",
    points=2,
    chapter=READING,
    draw=draw_refits,
    tolerance=0.01,
    hint="Each row of draws is one refit, and so gives one value of the difference. Keep the "
    "share `level` of those values, and cut equally many off each end.",
)


def middle_share(values: Any, level: float) -> Any:
    return np.quantile(values, [0.5 - level / 2, 0.5 + level / 2])


@gap_interval.oracle
def quantiles_of_gaps(draws: pd.DataFrame, first: str, second: str, level: float) -> Any:
    return middle_share(draws[[first, second]].to_numpy() @ [1, -1], level)


@gap_interval.also_right
def quantiles_as_series(draws: pd.DataFrame, first: str, second: str, level: float) -> Any:
    return draws[first].sub(draws[second]).quantile([(1 - level) / 2, (1 + level) / 2]).round(2)


@gap_interval.mistake(
    "You subtracted the ends of two separate intervals. That loses which coefficients came from "
    "the same refit. Subtract within each refit first."
)
def subtracts_two_intervals(draws: pd.DataFrame, first: str, second: str, level: float) -> Any:
    return middle_share(draws[first], level) - middle_share(draws[second], level)


@gap_interval.mistake(
    "Your interval holds 95% of the refits, whatever is asked for. Work out its ends from `level`."
)
def ignores_the_level(draws: pd.DataFrame, first: str, second: str, level: float) -> Any:
    return middle_share(draws[first] - draws[second], 0.95)


@gap_interval.mistake(
    "You cut 1 - level off each end, which leaves out twice too much. Share it between the ends."
)
def cuts_the_whole_share_from_each_end(
    draws: pd.DataFrame, first: str, second: str, level: float
) -> Any:
    return np.quantile(draws[first] - draws[second], [1 - level, level])


@gap_interval.mistake(
    "Both your ends lie among the very lowest refits. np.percentile counts from 0 to 100, "
    "while `level` and np.quantile count from 0 to 1."
)
def takes_shares_as_percentages(draws: pd.DataFrame, first: str, second: str, level: float) -> Any:
    return np.percentile(draws[first] - draws[second], [(1 - level) / 2, (1 + level) / 2])


@gap_interval.mistake("This is the interval for second minus first. Subtract the other way round.")
def reverses_the_difference(draws: pd.DataFrame, first: str, second: str, level: float) -> Any:
    return middle_share(draws[second] - draws[first], level)


stand_in = Choice(
    name="stand_in",
    title="Can one feature cover for another?",
    points=1,
    chapter=IMPORTANCE,
    hint="Ask what the model can and cannot change while a column is being shuffled.",
    options=[
        Option(
            "It is near zero, because the model reads the same information from x2.",
            "The information is in x2, but look at the weight that the model gives it. "
            "A shuffle changes the data and never the weights.",
            mistake="expects_a_fitted_model_to_adapt",
        ),
        Option(
            "It is about equal to that of x2, because correlated features share the credit.",
            "Credit is shared out when a model is fitted. This model's weights are already set, "
            "and they are far from equal.",
            mistake="expects_the_shuffle_to_share_credit",
        ),
        Option(
            "It is negative, because the shuffle makes rows that never occur.",
            "Such rows do appear, but a negative importance would mean that the model ranks "
            "orders better with x1 scrambled. Think about what is left of its log odds.",
            mistake="expects_unrealistic_rows_to_help",
        ),
        Option(
            "It is large, because the log odds become mostly noise.",
            "The model keeps its weights, so the scrambled term swamps the small one that is "
            "intact. x2 could cover for x1 only after a refit, or under a conditional shuffle.",
        ),
    ],
)

flag_jump = Calculation(
    name="flag_jump",
    title="A standard deviation that no row takes",
    points=1,
    chapter=COEFFICIENTS,
    numbers={"b_flag": steps(0.6, 1.4, 0.1), "share": [0.02, 0.03, 0.04, 0.05, 0.06]},
    practice={"b_flag": 0.5, "share": 0.07},
    tolerance=0.03,
    hint="Find the flag's standard deviation, and then how many of those fit between 0 and 1. "
    "Round only at the end: a value that is rounded on the way can move the answer too far.",
)


@flag_jump.oracle
def gap_between_standardised_values(b_flag: float, share: float) -> Any:
    return b_flag * (np.sqrt((1 - share) / share) + np.sqrt(share / (1 - share)))


@flag_jump.mistake(
    "This is the change for one standard deviation. From 0 to 1 is a much longer step than that."
)
def takes_the_flag_as_one_standard_deviation(b_flag: float, share: float) -> Any:
    return b_flag


@flag_jump.mistake(
    "You multiplied by the standard deviation, which turns a raw coefficient into one per SD. "
    "Here you are going the other way."
)
def multiplies_by_the_standard_deviation(b_flag: float, share: float) -> Any:
    return b_flag * np.sqrt(share * (1 - share))


@flag_jump.mistake("You used the flag's variance. The step is measured in its square root.")
def divides_by_the_variance(b_flag: float, share: float) -> Any:
    return b_flag / (share * (1 - share))


@flag_jump.mistake("You measured the step from the flag's mean. It starts from 0, a little lower.")
def starts_from_the_mean(b_flag: float, share: float) -> Any:
    return b_flag * np.sqrt((1 - share) / share)


def draw_weights(rng: np.random.Generator) -> list[Trial]:
    return [
        Trial(
            {"n": int(rng.integers(1500, 2500)), "seed": int(rng.integers(2**31))},
            truth=[rng.uniform(1.2, 1.8), rng.uniform(0.4, 0.6)],
        )
        for _ in range(2)
    ]


def call_with_rng(answer: Callable[..., Any], n: int, seed: int) -> Any:
    X = answer(n, np.random.default_rng(seed))
    return np.asarray(pd.DataFrame(X)[["x1", "x2"]] if isinstance(X, dict | pd.DataFrame) else X)


def expected_auc(scores: np.ndarray, chance: np.ndarray) -> float:
    """Every row counts as late with weight `chance`, so no outcomes need to be drawn."""
    _, level = np.unique(scores, return_inverse=True)
    late, punctual = np.bincount(level, chance), np.bincount(level, 1 - chance)
    return late @ (np.cumsum(punctual) - punctual / 2) / (late.sum() * punctual.sum())


def auc_lost(terms: np.ndarray) -> list[float]:
    rng = np.random.default_rng(0)
    log_odds = terms.sum(axis=1)
    chance = expit(log_odds)
    lost = []
    for moved, kept in (terms.T, terms.T[::-1]):
        shuffled = [expected_auc(rng.permutation(moved) + kept, chance) for _ in range(20)]
        lost.append(expected_auc(log_odds, chance) - float(np.mean(shuffled)))
    return lost


def likely_cause(X: np.ndarray) -> str | None:
    spread = X.std(axis=0)
    kurtosis = (((X - X.mean(axis=0)) / spread) ** 4).mean(axis=0)
    if kurtosis[1] > max(kurtosis[0], 10):
        return "reshapes_the_wrong_feature"
    if abs(np.corrcoef(X.T)[0, 1]) > 0.5:
        return "relies_on_correlation"
    if kurtosis[0] > 5:
        return "makes_the_tail_too_mild"
    return "changes_only_the_units" if spread.max() > 2 * spread.min() else None


def judge_rankings(trials: list[Trial], outputs: list[Any]) -> None:
    for trial, output in zip(trials, outputs, strict=True):
        X = np.array(output, dtype=float)
        if X.shape != (trial.inputs["n"], 2):
            raise Fault(None, f"You gave the shape {X.shape}, where n rows and 2 columns belong.")
        if not (np.isfinite(X).all() and (np.ptp(X, axis=0) > 0).all()):
            raise Fault(None, "A column is constant or has missing values.")
        fewest = min(len(np.unique(column)) for column in X.T)
        if 2 * fewest < len(X):
            raise Fault("uses_a_flag", f"A column has {fewest} distinct values in {len(X)} rows.")
        first, second = auc_lost((X - X.mean(axis=0)) / X.std(axis=0) * trial.truth)
        if not second - first >= 0.01:
            raise Fault(likely_cause(X), f"AUC lost: {first:.3f} for x1 and {second:.3f} for x2.")


opposite_rankings = Behaviour(
    name="opposite_rankings",
    title="Make the two rankings disagree",
    points=3,
    chapter=IMPORTANCE,
    draw=draw_weights,
    probe=call_with_rng,
    criteria=judge_rankings,
    hint="The AUC counts pairs of rows in the right order. Look for an x1 that hardly differs "
    "between the two rows of most pairs, even after it has been standardised.",
)


@opposite_rankings.also_right
def very_long_tail(n: int, rng: np.random.Generator) -> Any:
    return np.column_stack([rng.permutation(1 / np.arange(1, n + 1) ** 2), rng.uniform(size=n)])


@opposite_rankings.mistake(
    "You made the features correlated, but the weights are fixed, so x2 cannot take over when x1 "
    "is shuffled. Change the shape of a feature's distribution instead."
)
def relies_on_correlation(n: int, rng: np.random.Generator) -> Any:
    x1 = rng.normal(size=n)
    return pd.DataFrame({"x1": x1, "x2": 0.95 * x1 + 0.3 * rng.normal(size=n)})


@opposite_rankings.mistake(
    "You gave the columns different spreads, which standardising undoes. "
    "Only the shape of a column survives it."
)
def changes_only_the_units(n: int, rng: np.random.Generator) -> Any:
    return pd.DataFrame({"x1": rng.normal(0, 0.1, n), "x2": rng.normal(0, 10, n)})


@opposite_rankings.mistake(
    "You made x2 the feature with a few extreme rows, which lowers its importance further. "
    "Ask which of the two has to lose importance."
)
def reshapes_the_wrong_feature(n: int, rng: np.random.Generator) -> Any:
    return pd.DataFrame({"x1": rng.normal(size=n), "x2": rng.lognormal(0, 3, n)})


@opposite_rankings.mistake(
    "A long tail is a good start, but the ordinary rows of x1 still differ enough to decide most "
    "pairs. Let a few rows, far out, supply nearly all of its standard deviation."
)
def makes_the_tail_too_mild(n: int, rng: np.random.Generator) -> Any:
    return pd.DataFrame({"x1": rng.exponential(size=n), "x2": rng.normal(size=n)})


@opposite_rankings.mistake(
    "Both columns must be measurements with many different values, so a flag will not do. Ask "
    "what a rare flag looks like once it is standardised, and how a measurement could look alike."
)
def uses_a_flag(n: int, rng: np.random.Generator) -> Any:
    return pd.DataFrame({"x1": np.arange(n) % 40 == 0, "x2": rng.normal(size=n)})


which_matters = Written(
    name="which_matters",
    title="So which one matters more?",
    chapter=READING,
    rubric=[
        "It says what the coefficient of `customs` means, with its unit and what is held fixed.",
        "It says what the importances mean, and why they can rank the features the other way.",
        "It answers the proposal, and names something that the table cannot tell the manager.",
    ],
)
