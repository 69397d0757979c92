"""Hidden reference tests of correlation-and-interaction."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from course.questions import Behaviour, Calculation, Choice, Function, Option, Written, steps
from helpers.selfcheck import Fault, Trial

CHAPTER = "13-features-that-move-together"
INTERACTION_CHAPTER = "14-interactions"
Array = np.ndarray
Tool = Callable[..., Any]

four_importances = Calculation(
    name="four_importances",
    title="Four importances by hand",
    points=2,
    chapter=CHAPTER,
    numbers={
        "beta1": steps(1.5, 3.0, 0.5),
        "beta2": steps(-3.0, -1.5, 0.5),
        "s1": [2.0, 3.0],
        "rho": [0.6, 0.7, 0.8, 0.9],
    },
    practice={"beta1": 1.0, "beta2": -1.0, "s1": 2.0, "rho": 0.75},
    tolerance=0.02,
    hint="Find the variance of x1, the variance of the part of it that x2 does not give away, and "
    "the variance of the whole prediction. Each importance is a multiple of one of them.",
)


def importances_from(own: float, other: float, rho: float, share_left: float) -> list[float]:
    """`own` and `other` are the per-SD coefficients."""
    pair = own**2 + other**2 + 2 * rho * own * other
    return [2 * own**2, 2 * own**2 * share_left, own**2 * share_left, 2 * pair]


@four_importances.oracle
def closed_forms(beta1: float, beta2: float, s1: float, rho: float) -> list[float]:
    return importances_from(beta1 * s1, beta2, rho, 1 - rho**2)


@four_importances.mistake(
    "Your last number is the sum of the two plain importances. Shuffled together, the two terms "
    "move as one, and the variance of their sum has a cross term."
)
def adds_the_single_importances(beta1: float, beta2: float, s1: float, rho: float) -> list[float]:
    return importances_from(beta1 * s1, beta2, 0, 1 - rho**2)


@four_importances.mistake(
    "The cross term in your last number has the wrong sign. The features rise together, but "
    "look at the signs of their coefficients."
)
def loses_the_cross_terms_sign(beta1: float, beta2: float, s1: float, rho: float) -> list[float]:
    return importances_from(beta1 * s1, -beta2, rho, 1 - rho**2)


@four_importances.mistake(
    "Your two middle numbers leave x1 the share 1 - rho of its variance. The share that a "
    "straight line in x2 explains is the square of the correlation."
)
def leaves_rho_unsquared(beta1: float, beta2: float, s1: float, rho: float) -> list[float]:
    return importances_from(beta1 * s1, beta2, rho, 1 - rho)


@four_importances.mistake(
    "Your two middle numbers are in each other's places. A shuffle removes the residual and puts "
    "a wrong one in its place, while a refit only removes it."
)
def swaps_conditional_and_drop(**numbers: float) -> Array:
    return np.array(closed_forms(**numbers))[[0, 2, 1, 3]]


def draw_groups(rng: np.random.Generator) -> list[dict[str, Any]]:
    cases, n = [], 400
    for columns in (["x1", "x2"], ["x4", "x2", "x1"]):
        values = rng.normal(size=(n, 1)) + 0.4 * rng.normal(size=(n, 4))
        values[:, 2] = rng.normal(size=n)
        X = pd.DataFrame(values.round(2), rng.permutation(n), ["x1", "x2", "x3", "x4"])
        # The tolerance is wide, so the unit varies, or one result would suit many draws.
        unit = 10 ** rng.uniform(0, 2.5)
        weights = (np.array([1, 1, 1, -0.3]) * unit * rng.uniform(1, 1.2, 4)).round(2)
        y = (X.to_numpy() @ weights + 1.6 * weights[0] * rng.normal(size=n)).round(2)
        seed = rng.integers(2**32)
        cases.append({"weights": weights, "X": X, "y": y, "columns": columns, "seed": seed})
    return cases


def call_with_group(
    answer: Tool, weights: Array, X: pd.DataFrame, y: Array, columns: list[str], seed: int
) -> dict[str, Any]:
    def predict(rows: pd.DataFrame) -> Array:
        return weights @ np.array([rows[name].to_numpy() for name in before])

    before = X.copy()
    result = answer(predict, X, y, columns, np.random.default_rng(seed))
    # The seed goes back as text, which no tolerance applies to: a reply suits one draw only.
    return {"result": result, "X unchanged": X.equals(before), "seed": str(seed)}


grouped_importance = Function(
    name="grouped_importance",
    title="Shuffle a group",
    points=3,
    chapter=CHAPTER,
    draw=draw_groups,
    probe=call_with_group,
    relative=0.1,
    ready_made=("permutation_importance",),
    hint="In each repeat, draw one order of the rows and rearrange the group's columns by it, in "
    "a copy of X. Average the MSE over the repeats, and compare it with the MSE before.",
)


def donors_for(X: pd.DataFrame, rng: Any, repeats: int = 20) -> Array:
    return rng.random((repeats, len(X))).argsort(axis=1)


def mse_added(predict: Tool, X: pd.DataFrame, y: Array, donors: dict[str, Array]) -> float:
    """The rise in MSE when each named column is taken from its donors, of shape (R, n)."""
    shape = next(iter(donors.values())).shape
    own = np.broadcast_to(np.arange(len(X)), shape)
    rows = pd.DataFrame({name: X[name].to_numpy()[donors.get(name, own)].ravel() for name in X})
    return np.mean((y - predict(rows).reshape(shape)) ** 2) - np.mean((y - predict(X)) ** 2)


@grouped_importance.oracle
def every_donor_once(
    predict: Tool, X: pd.DataFrame, y: Array, columns: list[str], rng: Any
) -> float:
    return mse_added(predict, X, y, dict.fromkeys(columns, np.indices((len(X), len(X)))[0]))


@grouped_importance.also_right
def samples_the_block(
    predict: Tool, X: pd.DataFrame, y: Array, columns: list[str], rng: Any
) -> float:
    rises = []
    for _ in range(20):
        block = X[columns].sample(frac=1, random_state=rng).set_axis(X.index)
        rows = block.join(X.drop(columns=columns))
        rises.append((y - predict(rows)) ** 2 - (y - predict(X)) ** 2)
    return np.mean(rises)


@grouped_importance.mistake(
    "Your columns do not travel together: each has its own shuffle, which breaks the ties "
    "within the group. A row must get all the group's values from one donor."
)
def shuffles_each_column_apart(
    predict: Tool, X: pd.DataFrame, y: Array, columns: Any, rng: Any
) -> float:
    return mse_added(predict, X, y, {name: donors_for(X, rng, 100) for name in columns})


@grouped_importance.mistake(
    "You added up the importances of the single columns, which leaves out what they do jointly. "
    "Move them all before you predict."
)
def sums_over_the_columns(predict: Tool, X: pd.DataFrame, y: Array, columns: Any, rng: Any) -> Any:
    return sum(mse_added(predict, X, y, {name: donors_for(X, rng, 50)}) for name in columns)


@grouped_importance.mistake(
    "Your importance is zero, so nothing moved. When you assign a shuffled frame, pandas puts "
    "its rows back by their index labels. Assign its .to_numpy() instead."
)
def lets_pandas_undo_the_shuffle(
    predict: Tool, X: pd.DataFrame, y: Array, columns: Any, rng: Any
) -> Any:
    shuffled = X.copy()
    shuffled[columns] = X[columns].iloc[rng.permutation(len(X))]
    return np.mean((y - predict(shuffled)) ** 2 - (y - predict(X)) ** 2)


@grouped_importance.mistake("This is the MSE after the shuffle. Subtract the MSE before it.")
def forgets_the_baseline(predict: Tool, X: pd.DataFrame, y: Array, columns: Any, rng: Any) -> float:
    added = mse_added(predict, X, y, dict.fromkeys(columns, donors_for(X, rng)))
    return added + np.mean((y - predict(X)) ** 2)


@grouped_importance.mistake(
    "The sign is reversed. The MSE is a loss, so the importance is the MSE after minus before."
)
def reverses_the_sign(predict: Tool, X: pd.DataFrame, y: Array, columns: Any, rng: Any) -> float:
    return -mse_added(predict, X, y, dict.fromkeys(columns, donors_for(X, rng)))


@grouped_importance.mistake("You returned the rise for each repeat. Return their mean.")
def returns_every_repeat(predict: Tool, X: pd.DataFrame, y: Array, columns: Any, rng: Any) -> Any:
    return np.full(20, mse_added(predict, X, y, dict.fromkeys(columns, donors_for(X, rng))))


@grouped_importance.mistake("The number is right, but the caller's X is left shuffled. Use a copy.")
def overwrites_the_data(predict: Tool, X: pd.DataFrame, y: Array, columns: Any, rng: Any) -> float:
    added = mse_added(predict, X, y, dict.fromkeys(columns, donors_for(X, rng)))
    X[columns] = rng.permutation(X[columns].to_numpy())
    return added


# The prompts of shuffle_given and hidden_reliance state these figures; a test keeps them in step.
LEAST_SCATTER, MOST_SCATTER, MOST_KEPT = 0.7, 1.5, 0.5
MOST_RANGE, LEAST_RELIANCE = 0.05, 0.5


def draw_ties(rng: np.random.Generator) -> list[Trial]:
    trials = []
    for shape in (np.negative, lambda u: 2 * np.abs(u), lambda u: 1.3 * np.sin(2 * u)):
        u, unit = rng.uniform(-2, 2, 1000), 10 ** rng.uniform(-0.5, 1.5)
        tie = unit * (shape(u) + rng.uniform(-3, 3))
        x = (tie + unit * 0.4 * rng.normal(size=len(u))).round(4)
        other = (u * rng.uniform(1, 20)).round(4)
        trials.append(Trial({"x": x, "other": other, "seed": rng.integers(2**32)}, tie))
    return trials


def call_with_rng(answer: Tool, x: Array, other: Array, seed: int) -> Any:
    return answer(x.copy(), other, np.random.default_rng(seed))


def judge_shuffles(trials: list[Trial], outputs: list[Any]) -> None:
    for number, (trial, output) in enumerate(zip(trials, outputs, strict=True)):
        x, values = trial.inputs["x"], np.array(output, dtype=float).squeeze()
        if values.shape != x.shape or not np.isfinite(values).all():
            raise Fault("returns_other_than_one_column")
        old, new = x - trial.truth, values - trial.truth
        scatter = np.sqrt(np.mean(new**2) / np.mean(old**2))
        kept = np.corrcoef(old, new)[0, 1]
        measured = (
            f"With a {'curved' if number else 'straight'} tie, your values scatter {scatter:.2f} "
            f"times as widely about it as x does ({LEAST_SCATTER} to {MOST_SCATTER} allowed). "
            f"The old and new residuals have a correlation of {kept:.2f} (within ±{MOST_KEPT})."
        )
        if scatter > MOST_SCATTER:
            raise Fault("follows_only_straight_ties" if number else "breaks_the_tie", measured)
        if not scatter >= LEAST_SCATTER:
            raise Fault("returns_the_fitted_values", measured)
        if not abs(kept) <= MOST_KEPT:
            raise Fault("leaves_the_residuals_in_place", measured)


shuffle_given = Behaviour(
    name="shuffle_given",
    title="A shuffle that keeps the tie",
    points=3,
    chapter=CHAPTER,
    draw=draw_ties,
    probe=call_with_rng,
    criteria=judge_shuffles,
    ready_made=("conditional_importance",),
    hint="Let rows trade values only with rows that have nearly the same `other`, or trade only "
    "what a flexible fit to `other` leaves over.",
)


@shuffle_given.also_right
def shuffles_polynomial_residuals(x: Array, other: Array, rng: Any) -> pd.Series:
    fitted = np.polynomial.Polynomial.fit(other, x, 7)(other)
    return pd.Series(fitted + rng.permutation(x - fitted))


@shuffle_given.mistake(
    "Your values have lost even a straight tie to `other`, as after a plain shuffle. If you "
    "sorted the rows, put them back in order; if you shuffled residuals, add the fit back."
)
def breaks_the_tie(x: Array, other: Array, rng: Any) -> Array:
    return rng.permutation(x)


@shuffle_given.mistake(
    "You keep a straight tie, but not a curved one. A straight line, or a few wide subgroups, "
    "cannot follow a bend. Plot your values against `other`, and use something more flexible."
)
def follows_only_straight_ties(x: Array, other: Array, rng: Any) -> Array:
    line = np.polyval(np.polyfit(other, x, 1), other)
    return line + rng.permutation(x - line)


@shuffle_given.mistake(
    "Your values hug the tie more closely than real rows do. Each row still needs a residual, "
    "only not its own."
)
def returns_the_fitted_values(x: Array, other: Array, rng: Any) -> Array:
    return np.polyval(np.polyfit(other, x, 7), other)


@shuffle_given.mistake(
    "Most rows still have their own residual. Few rows share a value of `other`, so subgroups "
    "of equal values, or a fit that memorises every row, leave nothing to trade."
)
def leaves_the_residuals_in_place(x: Array, other: Array, rng: Any) -> pd.Series:
    return pd.Series(x).groupby(other).transform("first")


@shuffle_given.mistake("Return only the new values of x: one finite number for each row.")
def returns_other_than_one_column(x: Array, other: Array, rng: Any) -> Array:
    return np.column_stack([x, other])


def draw_bins(rng: np.random.Generator) -> list[dict[str, Any]]:
    cases = []
    for feature, edges in [("x1", [0.0, 1.0, 2.5, 4.0]), ("x2", [-1.0, 0.5, 1.0, 2.0, 3.5])]:
        # Rows sit on the edges, so the rule for edges matters. One bin of x2 is empty.
        values = np.r_[edges, rng.uniform(edges[0], edges[-1], 9).round(2)]
        values = values[(feature == "x1") | (values <= 0.5) | (values > 1)]
        partner = (values + rng.normal(size=len(values))).round(2)
        x1, x2 = (values, partner) if feature == "x1" else (partner, values)
        X = pd.DataFrame({"x1": x1, "x2": x2}).iloc[rng.permutation(len(values))]
        weight = round(rng.uniform(1, 2), 2)
        cases.append({"weight": weight, "X": X, "feature": feature, "edges": np.array(edges)})
    return cases


def call_with_model(
    answer: Tool, weight: float, X: pd.DataFrame, feature: str, edges: Array
) -> Any:
    def predict(rows: pd.DataFrame) -> Array:
        x1, x2 = (rows[name].to_numpy(dtype=float) for name in ("x1", "x2"))
        return 3 + weight * x1 * x2 + x1**2 - x2

    return answer(predict, X, feature, edges)


ale_curve = Function(
    name="ale_curve",
    title="ALE for any model",
    points=3,
    chapter=CHAPTER,
    draw=draw_bins,
    probe=call_with_model,
    ready_made=("accumulated_effects",),
    allowed=("partial_dependence",),
    hint="Take the bins one at a time. Predict for that bin's rows at its two edges, and average "
    "the change. The curve starts at 0, and each bin adds its mean change.",
)


def changes_by_bin(
    predict: Tool, X: pd.DataFrame, feature: str, edges: Array, side: Any = "left"
) -> Any:
    upper = np.searchsorted(edges, X[feature], side).clip(1, len(edges) - 1)
    start, end = (predict(X.assign(**{feature: edges[k]})) for k in (upper - 1, upper))
    return pd.Series(end - start).groupby(upper).mean()


def bin_steps(changes: pd.Series, edges: Array, if_empty: float = 0) -> list[float]:
    return [0, *changes.reindex(range(1, len(edges)), fill_value=if_empty)]


@ale_curve.oracle
def accumulates_mean_changes(predict: Tool, X: pd.DataFrame, feature: str, edges: Array) -> Array:
    return np.cumsum(bin_steps(changes_by_bin(predict, X, feature, edges), edges))


@ale_curve.also_right
def ale_as_series(predict: Tool, X: pd.DataFrame, feature: str, edges: Array) -> pd.Series:
    steps = pd.Series(0.0, index=edges)
    for k, rows in X.groupby(pd.cut(X[feature], edges, labels=False, include_lowest=True)):
        start, end = (predict(rows.assign(**{feature: t})).mean() for t in edges[k : k + 2])
        steps[edges[k + 1]] = end - start
    return steps.cumsum()


@ale_curve.mistake(
    "You move every row across every bin, which gives the PDP less its first value. A bin's step "
    "comes only from the rows that lie in it."
)
def uses_every_row_in_every_bin(
    predict: Tool, X: pd.DataFrame, feature: str, edges: Array
) -> Array:
    curve = np.array([predict(X.assign(**{feature: t})).mean() for t in edges])
    return curve - curve[0]


@ale_curve.mistake("These are the steps of the separate bins. Add them up from left to right.")
def does_not_accumulate(predict: Tool, X: pd.DataFrame, feature: str, edges: Array) -> list[float]:
    return bin_steps(changes_by_bin(predict, X, feature, edges), edges)


@ale_curve.mistake("You have a value for each bin. Give one for each edge, starting with 0.")
def leaves_out_the_first_edge(predict: Tool, X: pd.DataFrame, feature: str, edges: Array) -> Any:
    return np.cumsum(bin_steps(changes_by_bin(predict, X, feature, edges), edges))[1:]


@ale_curve.mistake(
    "Your curve is too short when a bin is empty: `groupby` makes no group for it. That bin "
    "still needs its step of 0."
)
def skips_the_empty_bin(predict: Tool, X: pd.DataFrame, feature: str, edges: Array) -> Array:
    return np.cumsum([0, *changes_by_bin(predict, X, feature, edges)])


@ale_curve.mistake(
    "The mean over an empty bin is NaN, and it spoils every later value. Give that bin a step of 0."
)
def averages_an_empty_bin(predict: Tool, X: pd.DataFrame, feature: str, edges: Array) -> Array:
    return np.cumsum(bin_steps(changes_by_bin(predict, X, feature, edges), edges, np.nan))


@ale_curve.mistake(
    "A row that lies exactly on an inner edge went into the bin above it. A bin includes its "
    "upper edge."
)
def closes_bins_on_the_left(predict: Tool, X: pd.DataFrame, feature: str, edges: Array) -> Array:
    return np.cumsum(bin_steps(changes_by_bin(predict, X, feature, edges, "right"), edges))


@ale_curve.mistake("You lose the row that lies on the lowest edge. It belongs to the first bin.")
def loses_the_lowest_row(predict: Tool, X: pd.DataFrame, feature: str, edges: Array) -> Array:
    above = X[X[feature] > edges[0]]
    return np.cumsum(bin_steps(changes_by_bin(predict, above, feature, edges), edges))


h_squared = Calculation(
    name="h_squared",
    title="Friedman's H by hand",
    points=2,
    chapter=INTERACTION_CHAPTER,
    numbers={
        "dry": [[20, 23], [20, 24], [22, 24], [21, 26]],
        "wet": [[23, 38], [24, 42], [25, 41], [24, 44], [25, 45]],
        "share_wet": [0.1, 0.2, 0.25],
    },
    practice={"dry": [10, 12], "wet": [14, 26], "share_wet": 0.2},
    tolerance=0.005,
    hint="Give each of the four cells its share of the rows. Use those shares for the two PDPs, "
    "for the mean, and for both variances.",
)


def left_and_total(dry: list[float], wet: list[float], share_wet: float) -> tuple[float, float]:
    """The variances of what the main effects leave over, and of the whole model."""
    cross = wet[1] - wet[0] - dry[1] + dry[0]
    total = np.cov([*dry, *wet], aweights=np.repeat([1 - share_wet, share_wet], 2), ddof=0)
    return cross**2 * share_wet * (1 - share_wet) / 4, float(total)


@h_squared.oracle
def size_and_share(**numbers: Any) -> list[float]:
    left, total = left_and_total(**numbers)
    return [left**0.5, left / total]


@h_squared.mistake(
    "You count the four cells equally, but wet days are rarer than dry ones. PDPs and variances "
    "are averages over rows, so weight each cell by its share."
)
def weights_the_cells_equally(dry: list[float], wet: list[float], share_wet: float) -> list[float]:
    return size_and_share(dry=dry, wet=wet, share_wet=0.5)


@h_squared.mistake("Your second number is H, a ratio of standard deviations. Square it.")
def reports_h_unsquared(**numbers: Any) -> list[float]:
    size, share = size_and_share(**numbers)
    return [size, share**0.5]


@h_squared.mistake(
    "Your first number is a variance, in squared minutes. The size of the interaction is its root."
)
def reports_a_variance_as_the_size(**numbers: Any) -> list[float]:
    size, share = size_and_share(**numbers)
    return [size**2, share]


@h_squared.mistake(
    "You counted the whole product term as interaction. Much of it simply rises with each "
    "feature, and belongs to the main effects. Subtract the two centred PDPs first."
)
def counts_the_whole_product(dry: list[float], wet: list[float], share_wet: float) -> list[float]:
    left = (wet[1] - wet[0] - dry[1] + dry[0]) ** 2 * share_wet / 2 * (1 - share_wet / 2)
    return [left**0.5, left / left_and_total(dry, wet, share_wet)[1]]


def draw_rows(rng: np.random.Generator) -> list[Trial]:
    trials = []
    for centre in (rng.uniform(3, 6), rng.uniform(-40, -20)):
        x1, x2 = rng.normal(size=200), centre + rng.uniform(1, 3) * rng.exponential(size=200)
        X = pd.DataFrame({"x1": x1, "x2": x2}).round(3)
        trials.append(Trial({"X": X, "seed": rng.integers(2**32)}))
    return trials


def asking_order(n_rows: int, seed: int) -> Array:
    """The order in which 22 copies of the rows are asked: two as they are, and 20 with x1 set."""
    return np.random.default_rng(seed).permutation(22 * n_rows)


def call_and_question(answer: Tool, X: pd.DataFrame, seed: int) -> dict[str, Any] | None:
    """Collect predictions for real and altered rows, all mixed, and for some real rows alone."""
    predict = answer(X.copy())
    if not callable(predict):
        return None
    x1, x2 = X["x1"].to_numpy(), X["x2"].to_numpy()
    order = asking_order(len(X), seed)
    x1 = np.r_[x1, x1, np.repeat(np.sort(x1)[5::10], len(X))]
    mixed = pd.DataFrame({"x1": x1[order], "x2": x2[order % len(X)]})
    alone = [np.ravel(predict(X.iloc[i : i + 1].copy()))[0] for i in range(5)]
    return {"mixed": np.ravel(predict(mixed)), "alone": alone}


def judge_model(trials: list[Trial], outputs: list[Any]) -> None:
    for trial, output in zip(trials, outputs, strict=True):
        if output is None:
            raise Fault("returns_predictions")
        n_rows = len(trial.inputs["X"])
        order = asking_order(n_rows, trial.inputs["seed"])
        mixed = np.array(output["mixed"], dtype=float)
        if mixed.shape != order.shape:
            raise Fault(None, "The model must give one number for each row that it is sent.")
        copies = np.empty((22, n_rows))
        copies.flat[order] = mixed
        real, again, altered = copies[0], copies[1], copies[2:]
        if not 0 < real.std() < np.inf:
            raise Fault(None, "The model must give each row a finite number, not all the same.")
        # Only predictions for these very rows agree wherever the hidden order repeats a row.
        repeated = np.r_[again, output["alone"]]
        if not np.allclose(repeated, np.r_[real, real[:5]], rtol=0, atol=1e-6 * real.std()):
            raise Fault("looks_at_the_other_rows")
        span = np.ptp(altered.mean(axis=1)) / real.std()
        reliance = np.mean((altered - real) ** 2) / real.var()
        measured = (
            f"Your PDP spans {span:.2f} standard deviations of the predictions (at most "
            f"{MOST_RANGE}). The importance is {reliance:.2f} times their variance (at least "
            f"{LEAST_RELIANCE})."
        )
        if not reliance >= LEAST_RELIANCE:
            raise Fault("hardly_uses_the_feature", measured)
        if not span <= MOST_RANGE:
            centred = altered - altered[0]
            parallel = np.ptp(centred, axis=1).max() < 1e-6 * real.std()
            raise Fault("stays_additive" if parallel else "effects_do_not_cancel", measured)


hidden_reliance = Behaviour(
    name="hidden_reliance",
    title="A flat PDP and a high importance",
    points=3,
    chapter=INTERACTION_CHAPTER,
    draw=draw_rows,
    probe=call_and_question,
    criteria=judge_model,
    hint="Sketch ICE curves that are each steep and have a flat mean. Then ask what in a row "
    "could decide which curve it follows.",
)


@hidden_reliance.also_right
def two_opposite_halves(X: pd.DataFrame) -> Tool:
    middle = X["x2"].median()
    return lambda rows: 10 + np.sign(rows["x2"] - middle) * np.tanh(rows["x1"])


@hidden_reliance.mistake(
    "Return the model itself, a function that can be called on other rows, and not its "
    "predictions for X."
)
def returns_predictions(X: pd.DataFrame) -> pd.Series:
    return X["x1"] * (X["x2"] - X["x2"].mean())


@hidden_reliance.mistake(
    "A row's prediction changes with the rows that it is sent with, or from call to call. Work "
    "out any summary of the data once, from X, outside the function that you return."
)
def looks_at_the_other_rows(X: pd.DataFrame) -> Tool:
    return lambda rows: rows["x1"] - rows["x1"].mean()


@hidden_reliance.mistake(
    "Most of the variation in your predictions survives a change of x1. A PDP that is flat for "
    "that reason hides nothing. Shrink whatever does not involve x1."
)
def hardly_uses_the_feature(X: pd.DataFrame) -> Tool:
    return lambda rows: rows["x2"] + 0.001 * rows["x1"]


@hidden_reliance.mistake(
    "Your ICE curves are parallel, so the PDP shows all that x1 does. No sum of separate terms "
    "can meet both marks."
)
def stays_additive(X: pd.DataFrame) -> Tool:
    return lambda rows: rows["x1"] ** 2


@hidden_reliance.mistake(
    "Your ICE curves differ, but they do not cancel over these rows. Write down the mean of "
    "their slopes, and look at where x2 lies in X, which changes from one data set to the next."
)
def effects_do_not_cancel(X: pd.DataFrame) -> Tool:
    return lambda rows: rows["x1"] * rows["x2"]


read_the_report = Choice(
    name="read_the_report",
    title="What follows from the report?",
    points=2,
    chapter=INTERACTION_CHAPTER,
    hint="For each sentence, find the one method whose question it answers, and look at a size "
    "as well as a share.",
    options=[
        Option(
            "Both thermometers can be removed at little cost, provided that we refit.",
            "Each drop-column importance was measured with the other thermometer still there. "
            "Look for the line that takes both away.",
            mistake="drops_both_look_alikes",
        ),
        Option(
            "If thermometer A began to send nonsense, the model in use would hardly suffer.",
            "Nobody refits a model when a sensor fails. Ask which column of the table describes "
            "wrong values in a fixed model.",
            mistake="reads_a_refit_as_reliance",
        ),
        Option(
            "If one sensor must go and we can refit, it should be a thermometer.",
            "Either thermometer is far cheaper to drop than the wind gauge, while the other stays.",
        ),
        Option(
            "Of the two interactions, that of the calendar features moves the forecasts more.",
            "H² is a share of a pair's joint effect. Ask how large that interaction is in the "
            "units of the forecast.",
            mistake="ranks_pairs_by_their_share",
        ),
        Option(
            "The thermometers are so strongly correlated that the model must make them interact.",
            "Correlation is about which rows occur, and interaction about the function. Think of "
            "a linear model fitted to these rows.",
            mistake="confuses_correlation_and_interaction",
        ),
        Option(
            "The centred ICE curves of wind will not all fall on one line.",
            "Wind interacts with thermometer A, so its effect differs from row to row.",
        ),
    ],
)

two_curves = Written(
    name="two_curves",
    title="Two curves that disagree",
    chapter=CHAPTER,
    rubric=[
        "It explains which rows each curve asks the model about, and why that matters here.",
        "It says what the gap between the curves shows about the features and about the model.",
        "It gives one sentence about rooms that can be reported, and one reading of the ALE "
        "curve that would go too far.",
    ],
)
