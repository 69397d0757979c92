"""Hidden reference tests of noise-feature."""

from base64 import b64decode, b64encode
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from course.questions import Behaviour, Calculation, Choice, Function, Option, Written, steps
from helpers.selfcheck import Fault, Trial

CHAPTER = "06-solutions"
IMPORTANCE_CHAPTER = "02-2-permutation-importance"
Tool = Callable[..., Any]
Array = np.ndarray

expected_of_noise = Choice(
    name="expected_of_noise",
    title="Predict first",
    points=1,
    chapter=IMPORTANCE_CHAPTER,
    hint="Ask what a finite sample can and cannot reveal about a weight of zero.",
    options=[
        Option(
            "Both will be exactly zero, because the outcomes were drawn without x3.",
            "The fit sees a sample, not the generator. Ask how likely it is that a random column "
            "has no correlation at all with a few hundred outcomes.",
            mistake="expects_exact_zeros",
        ),
        Option(
            "Both will be near zero, and each may have either sign.",
            "The training rows give x3 an accidental weight, and the test rows may agree or not.",
        ),
        Option(
            "The coefficient may have either sign, but the importance cannot be below zero.",
            "An importance is a difference of two scores. Ask whether a shuffled column could "
            "happen to suit the test rows better than the original.",
            mistake="rules_out_negative_importance",
        ),
        Option(
            "The importance will have the same sign as the coefficient, and both will be small.",
            "A coefficient's sign is a direction, and an importance's sign says whether the "
            "feature helped. Think of a strong feature with a negative coefficient.",
            mistake="ties_importance_to_direction",
        ),
    ],
)


def logistic_weights(X: Array, y: Array) -> Array:
    """The intercept and weights of scikit-learn's default fit, by Newton's method."""
    design = np.ones((X.shape[1] + 1, len(X)))  # a row for each weight, which is quicker
    design[1:] = X.T
    penalty = np.eye(len(design))
    penalty[0, 0] = 0.0
    weights = np.zeros(len(design))
    weights[0] = np.log((y.sum() + 0.5) / (len(y) - y.sum() + 0.5))
    for _ in range(25):
        p = expit(weights @ design)
        curvature = (design * (p * (1 - p))) @ design.T + penalty
        step = np.linalg.solve(curvature, design @ (y - p) - penalty @ weights)
        step /= max(1.0, np.abs(step).max() / 2)  # a long step can overshoot when few are late
        weights += step
        if np.abs(step).max() < 0.01:
            break
    return weights


def made_up_orders(rng: np.random.Generator, n_rows: int) -> tuple[Array, Array]:
    x1, noise, x3 = rng.standard_normal((3, n_rows))
    X = np.column_stack([x1, 0.8 * x1 + 0.6 * noise, x3]).round(2)
    return X, rng.binomial(1, expit(X @ [1.5, 1.5, 0] - 1))


def per_sd(X: pd.DataFrame, y: Array) -> Array:
    values = X.to_numpy()
    return logistic_weights((values - values.mean(axis=0)) / values.std(axis=0), y)[1:]


def draw_refits(rng: np.random.Generator) -> list[dict[str, Any]]:
    cases = []
    for n_rows in (120, 150):
        values, y = made_up_orders(rng, n_rows)
        values = (values * [2, 0.5, 10]).round(3)
        X = pd.DataFrame(values[:, :2], columns=["x1", "x2"], index=rng.permutation(n_rows))
        cases.append({"X": X, "y": y, "x3": values[:, 2]})
    return cases


def call_and_watch(answer: Tool, X: pd.DataFrame, y: Array, x3: Array) -> dict[str, Any]:
    before = X.copy()
    return {"result": answer(X, y, x3), "X unchanged": X.equals(before)}


refit_with_noise = Function(
    name="refit_with_noise",
    title="Add the noise and refit",
    points=2,
    chapter="03-worked-example",
    draw=draw_refits,
    probe=call_and_watch,
    tolerance=0.02,
    hint="Put x3 into a copy of X as its last column, row by row in the order given. Fit a new "
    "helpers.demo_pipeline() to that copy, and read the coefficients of its logistic step.",
)


@refit_with_noise.oracle
def refit_by_newton(X: pd.DataFrame, y: Array, x3: Array) -> Array:
    return per_sd(X.assign(x3=x3), y)


@refit_with_noise.also_right
def refit_as_series(X: pd.DataFrame, y: Array, x3: Array) -> pd.Series:
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import scale

    model = LogisticRegression().fit(scale(np.column_stack([X, x3])), y)
    return pd.Series(model.coef_[0], index=["x1", "x2", "x3"]).round(2)


@refit_with_noise.mistake(
    "These coefficients come from unscaled features, so their sizes depend on the units. "
    "Fit the whole pipeline, with its scaler."
)
def leaves_out_the_scaler(X: pd.DataFrame, y: Array, x3: Array) -> Array:
    return logistic_weights(np.column_stack([X, x3]), y)[1:]


@refit_with_noise.mistake(
    "The numbers are right, but the caller's X now has a column x3. Add it to a copy."
)
def overwrites_the_data(X: pd.DataFrame, y: Array, x3: Array) -> Array:
    X["x3"] = x3
    return per_sd(X, y)


@refit_with_noise.mistake(
    "These are the two coefficients of the model without x3. Fit to the frame that has the new "
    "column; note that X.assign returns that frame and leaves X as it was."
)
def fits_without_the_noise(X: pd.DataFrame, y: Array, x3: Array) -> Array:
    return per_sd(X, y)


two_spreads = Calculation(
    name="two_spreads",
    title="What repeats can remove",
    points=2,
    chapter=CHAPTER,
    numbers={
        "sd_data": steps(2.0, 4.0, 0.2),
        "sd_shuffle": steps(5.0, 9.0, 0.5),
        "repeats": [10, 15, 20, 25, 40],
    },
    practice={"sd_data": 3.0, "sd_shuffle": 8.0, "repeats": 4},
    tolerance=0.01,
    hint="Work with variances, and take square roots last. Averaging R independent shuffles "
    "divides the variance that comes from shuffling by R.",
)


@two_spreads.oracle
def spreads_by_pythagoras(sd_data: float, sd_shuffle: float, repeats: int) -> list[float]:
    error = sd_shuffle / repeats**0.5
    return [error, np.hypot(sd_data, error)]


@two_spreads.mistake(
    "You added two standard deviations. For independent sources of chance it is the variances "
    "that add, so square first and take the root last."
)
def adds_standard_deviations(sd_data: float, sd_shuffle: float, repeats: int) -> list[float]:
    return [sd_shuffle / repeats**0.5, sd_data + sd_shuffle / repeats**0.5]


@two_spreads.mistake(
    "Your second number lets the repeats shrink the luck of the data too. Every repeat uses the "
    "same rows, so leave that part as it is."
)
def averages_away_the_data(sd_data: float, sd_shuffle: float, repeats: int) -> list[float]:
    return [sd_shuffle / repeats**0.5, np.hypot(sd_data, sd_shuffle) / repeats**0.5]


@two_spreads.mistake(
    "You divided a standard deviation by R. It is the variance of a mean that falls by that "
    "factor, so divide before you take the root."
)
def divides_the_spread_by_repeats(sd_data: float, sd_shuffle: float, repeats: int) -> list[float]:
    return [sd_shuffle / repeats, np.hypot(sd_data, sd_shuffle / repeats)]


def draw_nulls(rng: np.random.Generator) -> list[dict[str, Any]]:
    cases = []
    for n_nulls in rng.integers([8, 15, 25], [15, 25, 45]):
        place = rng.integers(2, n_nulls - 1)
        thousandths = np.sort(rng.choice(np.arange(-30, 20), n_nulls, replace=False))
        thousandths[0] = -40  # far from zero, but on the side that is no evidence
        nulls = thousandths / 1000
        cases.append({"observed": nulls[place], "nulls": rng.permutation(nulls)})
    return [*cases, {"observed": 0.05, "nulls": (rng.random(rng.integers(5, 40)) / 50).round(4)}]


null_p_value = Function(
    name="null_p_value",
    title="A place among the nulls",
    points=2,
    chapter=CHAPTER,
    draw=draw_nulls,
    hint="Line up the candidate and the nulls together. Count those in the line whose importance "
    "is at least the candidate's, and divide by the length of the line.",
)


@null_p_value.oracle
def place_in_sorted_line(observed: float, nulls: Array) -> float:
    line = sorted([observed, *nulls])
    return 1 - line.index(observed) / len(line)


@null_p_value.also_right
def mean_over_the_line(observed: float, nulls: Array) -> float:
    return round(float(np.mean(np.append(nulls, observed) >= observed)), 3)


@null_p_value.mistake(
    "Your p-value can be 0, which a handful of nulls could never justify. The candidate is one "
    "of the line too: count it above and below the fraction bar."
)
def leaves_out_the_candidate(observed: float, nulls: Array) -> float:
    return np.sum(nulls >= observed) / len(nulls)


@null_p_value.mistake(
    "A null that ties with the candidate has not been beaten. Count it against the candidate."
)
def lets_the_candidate_win_ties(observed: float, nulls: Array) -> float:
    return (1 + np.sum(nulls > observed)) / (1 + len(nulls))


@null_p_value.mistake(
    "Your p-value grows with the importance. Count the nulls that did at least as well as the "
    "candidate, not those that it beat."
)
def counts_the_wrong_tail(observed: float, nulls: Array) -> float:
    return (1 + np.sum(nulls <= observed)) / (1 + len(nulls))


@null_p_value.mistake(
    "You compare absolute values. A very negative importance is no sign of a useful feature, so "
    "keep the signs."
)
def ignores_the_sign(observed: float, nulls: Array) -> float:
    return (1 + np.sum(np.abs(nulls) >= abs(observed))) / (1 + len(nulls))


def draw_decisions(rng: np.random.Generator) -> list[dict[str, Any]]:
    cases = []
    for _ in range(3):
        counts = rng.integers([20, 5, 1, 10], [30, 9, 4, 15])
        order = rng.permutation(counts.sum())
        kept = np.repeat([False, True, False, True], counts)[order]
        real = np.repeat([False, False, True, True], counts)[order]
        cases.append({"kept": kept, "real": real})
    return cases


keep_rates = Function(
    name="keep_rates",
    title="Marking a rule",
    points=2,
    chapter=CHAPTER,
    draw=draw_decisions,
    hint="Split the data sets by `real`. Within each of the two groups, find the share in which "
    "the feature was kept. The group without an effect comes first.",
)


@keep_rates.oracle
def rates_by_counting(kept: Array, real: Array) -> list[float]:
    pairs = list(zip(real, kept, strict=True))
    return [pairs.count((truth, True)) / list(real).count(truth) for truth in (False, True)]


@keep_rates.also_right
def rates_by_group(kept: Array, real: Array) -> pd.Series:
    return pd.Series(kept).groupby(real).mean()


@keep_rates.mistake(
    "You divided by the number of all data sets, so your rates depend on how many of each kind "
    "were simulated. Divide each count by the size of its own group."
)
def divides_by_all_data_sets(kept: Array, real: Array) -> list[float]:
    return [np.mean(kept & ~real), np.mean(kept & real)]


@keep_rates.mistake(
    "You found what share of the kept features are noise or real. Turn the condition round: "
    "start from the truth, and ask how often the rule kept the feature."
)
def conditions_on_the_decision(kept: Array, real: Array) -> list[float]:
    return [np.mean(~real[kept]), np.mean(real[kept])]


@keep_rates.mistake(
    "Your second number is the share of real effects that were dropped. Power counts those kept."
)
def reports_misses_as_power(kept: Array, real: Array) -> list[float]:
    return [np.mean(kept[~real]), np.mean(~kept[real])]


# The prompt of keep_feature states these figures; a test keeps the two in step.
SMALL, LARGE = (30, 60), (1400, 1800)  # training rows, and as many validation rows
MARKS = {  # the number of data sets of each kind, and the fewest right decisions that pass
    "small, with lucky noise": (60, 34),
    "large, with lucky noise": (12, 3),
    "either size, with unlucky noise": (6, 4),
    "small, with a strong effect": (14, 12),
    "large, with a weak effect": (9, 7),
}
# The worlds of each kind, used in turn: the range of rows, the share of late orders, the weight of
# x1 and x2, and the evidence for x3 in the training and in the validation rows, in standard
# errors. Luck is set, not drawn, so that a few data sets tell a sound rule from an unsound one.
# It is never significant, yet it gives x3 a larger coefficient or importance than weak effects do.
WORLDS = {
    "small, with lucky noise": [((30, 33), 0.5, 0.1, 0.82, 1.05)],
    "large, with lucky noise": [(LARGE, 0.008, 0.1, 1.3, 0.4)],
    "either size, with unlucky noise": [
        (rows, share, weight, 0.3, -0.6)
        for share, weight in [(0.5, 0.1), (0.15, 0.1), (0.5, 1.0)]
        for rows in (SMALL, LARGE)
    ],
    "small, with a strong effect": [((50, 60), 0.5, 0.1, 5.5, 5.5)],
    "large, with a weak effect": [
        (LARGE, 0.5, 0.1, 5.2, 5.2),
        (LARGE, 0.15, 0.1, 6.2, 6.2),
        (LARGE, 0.5, 1.0, 5.4, 5.4),
    ],
}


def orders_with_evidence(
    rng: np.random.Generator, n_rows: int, share: float, weight: float, evidence: float
) -> Array:
    """Columns x1, x2, x3, y. Given x1 and x2, x3 has the correlation evidence / sqrt(n) with y."""
    x1, rest, noise = rng.standard_normal((3, n_rows))
    x2 = 0.8 * x1 + 0.6 * rest
    lateness = weight * (x1 + x2) + rng.logistic(size=n_rows)
    y = lateness > np.quantile(lateness, 1 - share)
    directions, lengths = np.linalg.qr(np.column_stack([np.ones(n_rows), x1, x2, y, noise]))
    directions *= np.sign(np.diag(lengths))
    x3 = directions[:, 3:] @ [evidence, np.sqrt(n_rows - evidence**2)]
    return np.column_stack([x1, x2, x3, y])


def draw_data_sets(rng: np.random.Generator) -> list[Trial]:
    trials = []
    for kind, (count, _) in MARKS.items():
        for number in range(count):
            (fewest, most), share, weight, *evidence = WORLDS[kind][number % len(WORLDS[kind])]
            n_rows, sign = int(rng.integers(fewest, most + 1)), rng.choice([-1, 1])
            halves = [orders_with_evidence(rng, n_rows, share, weight, sign * z) for z in evidence]
            # As lists of numbers, the tables would take longer to read than a rule takes to run.
            hundredths = (100 * np.vstack(halves)).round().astype("<i2")
            table = b64encode(hundredths.tobytes()).decode()
            trials.append(Trial({"table": table, "seed": rng.integers(2**32)}, kind))
    return [trials[k] for k in rng.permutation(len(trials))]


def call_with_tools(answer: Tool, table: str, seed: int) -> dict[str, Any]:
    """Hand the rule quick stand-ins for scikit-learn, and note how it uses them for the hints."""
    rng = np.random.default_rng(seed)
    used = {"columns fitted": 0, "scored its training rows": False}

    def fit(X: Array, y: Array) -> SimpleNamespace:
        X, y = np.asarray(X), np.asarray(y)
        weights = logistic_weights(X, y)
        used["columns fitted"] += X.shape[1]

        def predict_proba(rows: Array) -> Array:
            late = expit(weights[0] + np.asarray(rows) @ weights[1:])
            return np.column_stack([1 - late, late])

        return SimpleNamespace(
            intercept_=weights[:1], coef_=weights[None, 1:], predict_proba=predict_proba, seen=X
        )

    def shuffle_losses(model: SimpleNamespace, X: Array, y: Array, n_repeats: int = 10) -> Array:
        X, y = np.asarray(X), np.asarray(y)
        used["scored its training rows"] |= np.array_equal(X, model.seen)
        # The error y - p is (2y - 1 - tanh(log odds / 2)) / 2. In single precision that is
        # several times quicker than the sigmoid.
        terms = np.ascontiguousarray(X.T * (model.coef_.T / 2), dtype=np.float32)
        orders = np.tile(np.arange(len(X)), (n_repeats + 1, 1))  # the first stays unshuffled
        rng.permuted(orders[1:], axis=1, out=orders[1:])
        errors = terms.take(orders, axis=1)
        errors += (float(model.intercept_[0]) / 2 + terms.sum(axis=0) - terms)[:, None, :]
        np.tanh(errors, out=errors)
        errors -= (2 * y - 1).astype(np.float32)
        scores = np.square(errors, out=errors).sum(axis=2).astype(float) / (4 * len(X))
        return scores[:, 1:] - scores[:, :1]

    values = np.frombuffer(b64decode(table), dtype="<i2").reshape(2, -1, 4)
    X, y = values[..., :3] / 100, values[..., 3].astype(int) // 100
    return {"keep": answer(X[0], y[0], X[1], y[1], fit, shuffle_losses, rng), **used}


def judge_rule(trials: list[Trial], outputs: list[Any]) -> None:
    if any(output["keep"] not in (True, False) for output in outputs):
        raise Fault(None, "Your function must return one True or False.")
    kept = [trial.truth for trial, output in zip(trials, outputs, strict=True) if output["keep"]]
    missed, measured = [], ""
    for kind, (count, fewest) in MARKS.items():
        real = kind.endswith("effect")
        right = kept.count(kind) if real else count - kept.count(kind)
        if right < fewest:
            missed.append(kind)
            measured += (
                f"Of the {count} data sets of the kind '{kind}', you "
                f"{'kept' if real else 'dropped'} x3 in {right} (at least {fewest} needed). "
            )
    if not missed:
        return
    if not kept:
        raise Fault("sets_a_bar_out_of_reach", measured)
    columns_fitted = outputs[0]["columns fitted"]
    if missed == ["large, with lucky noise"] or (
        "large, with a weak effect" in missed and "small, with a strong effect" not in missed
    ):
        raise Fault("guesses_a_threshold", measured)
    if columns_fitted == 0 or missed[-1].endswith("effect"):
        raise Fault(None, measured)
    if columns_fitted > 3:
        raise Fault("sets_a_low_bar_among_nulls", measured)
    if outputs[0]["scored its training rows"]:
        raise Fault("measures_on_training_rows", measured)
    raise Fault("allows_only_for_shuffle_noise", measured)


keep_feature = Behaviour(
    name="keep_feature",
    title="Keep it or drop it",
    points=5,
    chapter=CHAPTER,
    draw=draw_data_sets,
    probe=call_with_tools,
    criteria=judge_rule,
    hint="Find out how large an importance luck alone can give on these rows, and return True "
    "only when the importance of the last column is clearly above that. Remember that a real "
    "weight may be negative.",
)


@keep_feature.also_right
def keeps_if_resampled_rows_agree(
    X_fit: Array, y_fit: Array, X_val: Array, y_val: Array, fit: Tool, losses: Tool, rng: Any
) -> bool:
    model = fit(X_fit, y_fit)
    resamples = rng.integers(len(y_val), size=(20, len(y_val)))
    importances = [losses(model, X_val[rows], y_val[rows], 3)[-1].mean() for rows in resamples]
    return np.mean(importances) > 1.645 * np.std(importances, ddof=1)


@keep_feature.mistake(
    "Your rule keeps noise too often. Being above zero is not enough, even by a fixed amount or by "
    "many standard errors of the repeats, because every repeat shares the luck of these rows. "
    "Compare x3 with the values that a useless feature gets on the same rows."
)
def allows_only_for_shuffle_noise(
    X_fit: Array, y_fit: Array, X_val: Array, y_val: Array, fit: Tool, losses: Tool, rng: Any
) -> bool:
    repeats = losses(fit(X_fit, y_fit), X_val, y_val, 100)[-1]
    return repeats.mean() > 1.645 * repeats.std(ddof=1) / np.sqrt(len(repeats))


@keep_feature.mistake(
    "Your rule keeps noise too often, and it measures importance on the rows that the model was "
    "fitted to. There even an accidental weight helps. Measure on the validation rows."
)
def measures_on_training_rows(
    X_fit: Array, y_fit: Array, X_val: Array, y_val: Array, fit: Tool, losses: Tool, rng: Any
) -> bool:
    return losses(fit(X_fit, y_fit), X_fit, y_fit, 30)[-1].mean() > 0


@keep_feature.mistake(
    "You make a comparison, but noise wins it too often. Noise beats one rival, or the average "
    "of many, about half the time. Work out how many it must beat for a win by luck to be rare, "
    "and see that each went through the same fit as x3."
)
def sets_a_low_bar_among_nulls(
    X_fit: Array, y_fit: Array, X_val: Array, y_val: Array, fit: Tool, losses: Tool, rng: Any
) -> bool:
    X_fit, X_val = (np.column_stack([X, rng.permutation(X[:, -1])]) for X in (X_fit, X_val))
    *_, candidate, null = losses(fit(X_fit, y_fit), X_val, y_val, 10).mean(axis=1)
    return candidate > null


@keep_feature.mistake(
    "Your rule seems to compare x3 with a fixed bar, such as a round number or the importance of "
    "x1. No such bar suits every data set, because the size of luck depends on the number of rows "
    "and on how many orders are late. Measure what luck can do on the rows that you are given."
)
def guesses_a_threshold(
    X_fit: Array, y_fit: Array, X_val: Array, y_val: Array, fit: Tool, losses: Tool, rng: Any
) -> bool:
    return losses(fit(X_fit, y_fit), X_val, y_val, 10)[-1].mean() > 0.01


@keep_feature.mistake(
    "Your rule never keeps anything, so see whether its bar can be reached at all. With K nulls "
    "the smallest p-value is 1/(K + 1): with 19 it can equal 0.05, but never fall below it."
)
def sets_a_bar_out_of_reach(
    X_fit: Array, y_fit: Array, X_val: Array, y_val: Array, fit: Tool, losses: Tool, rng: Any
) -> bool:
    X_fit, X_val = (np.c_[X, rng.normal(size=(len(X), 19))] for X in (X_fit, X_val))
    line = losses(fit(X_fit, y_fit), X_val, y_val, 1)[2:, 0]
    return np.mean(line >= line[0]) < 0.05


many_candidates = Choice(
    name="many_candidates",
    title="Two hundred candidates",
    points=1,
    chapter=CHAPTER,
    hint="Work out what the rule would do if all 200 were noise, and what it does to weak effects.",
    options=[
        Option(
            "About that many would be kept even if all 200 were noise.",
            "Five in a hundred of 200 useless candidates is ten.",
        ),
        Option(
            "Each of the eleven has a 95% chance of being a real effect.",
            "The 5% is a share of the useless candidates, not of the kept ones. Count how many "
            "keeps noise alone would give.",
            mistake="reads_the_level_as_a_posterior",
        ),
        Option(
            "The other 189 have been shown to have no effect.",
            "A drop says that these rows could not tell the feature from noise. Think about the "
            "rule's power against a small weight.",
            mistake="reads_a_drop_as_proof",
        ),
        Option(
            "A stricter bar would keep fewer useless candidates, and miss more weak effects.",
            "On the same rows, a higher bar lowers the false-keep rate and the power together.",
        ),
        Option(
            "Running the rule again on the same rows with ten times the repeats would weed out "
            "the lucky ones.",
            "Their luck lies in the rows, and more shuffles measure that same luck more exactly.",
            mistake="trusts_more_repeats",
        ),
        Option(
            "Testing the eleven again on new rows would weed out most of the lucky ones.",
            "New rows bring new luck, so a useless feature again passes one time in twenty.",
        ),
    ],
)

defend_the_rule = Written(
    name="defend_the_rule",
    title="Defend your rule",
    chapter=CHAPTER,
    rubric=[
        "It names the sources of chance in one importance, and says which more repeats reduce.",
        "It explains which of those sources your rule allows for, and how.",
        "It says what a verdict of drop does and does not establish.",
    ],
)
