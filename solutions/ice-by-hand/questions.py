"""Hidden reference tests of ice-by-hand."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from course.questions import Behaviour, Calculation, Choice, Function, Option, Written, steps
from helpers.selfcheck import Fault, Trial

CHAPTER = "02-3-pdp-and-ice"
READY_MADE = ("partial_dependence", "PartialDependenceDisplay")
FIVE_POINTS = np.arange(-2, 3)
Predict = Callable[[pd.DataFrame], np.ndarray]

ice_points = Calculation(
    name="ice_points",
    title="Five points by hand",
    points=2,
    chapter=CHAPTER,
    numbers={
        "b0": steps(-1.5, -1.0, 0.05),
        "b1": steps(0.8, 1.5, 0.05),
        "b2": steps(1.2, 1.9, 0.05),
        "x2": [-0.4, -0.3, 0.3, 0.5, 0.6, 0.7],
    },
    practice={"b0": -0.94, "b1": 1.66, "b2": 1.38, "x2": 0.4},
    tolerance=0.01,
    hint="Work out b0 + b2 * x2 once. Add b1 * t for each t, and then apply the sigmoid.",
)


@ice_points.oracle
def five_probabilities(b0: float, b1: float, b2: float, x2: float) -> np.ndarray:
    odds = np.exp(b0) * np.exp(b1) ** FIVE_POINTS * np.exp(b2) ** x2
    return odds / (1 + odds)


@ice_points.mistake("Your curve stays in log odds. Apply the sigmoid to each point.")
def stays_in_log_odds(b0: float, b1: float, b2: float, x2: float) -> np.ndarray:
    return b0 + b1 * FIVE_POINTS + b2 * x2


@ice_points.mistake("You left x2 out. Holding it fixed keeps its term b2 * x2 in every point.")
def drops_the_fixed_feature(b0: float, b1: float, b2: float, x2: float) -> np.ndarray:
    return expit(b0 + b1 * FIVE_POINTS)


@ice_points.mistake("Your curve falls where it should rise. The sigmoid has exp(-u), not exp(u).")
def flips_the_sigmoid(b0: float, b1: float, b2: float, x2: float) -> np.ndarray:
    return expit(-(b0 + b1 * FIVE_POINTS + b2 * x2))


@ice_points.mistake("You left the intercept out. Every point's log odds start from b0.")
def drops_the_intercept(b0: float, b1: float, b2: float, x2: float) -> np.ndarray:
    return expit(b1 * FIVE_POINTS + b2 * x2)


pdp_point = Calculation(
    name="pdp_point",
    title="From three curves to their average",
    points=2,
    chapter=CHAPTER,
    numbers={
        "c0": steps(-1.0, -0.5, 0.1),
        "c1": steps(1.1, 1.6, 0.1),
        "c2": steps(1.4, 2.0, 0.1),
        "x2_rows": [[-1.0, 1.0, 2.0], [-1.0, 0.5, 2.5], [-1.0, 1.0, 2.5], [-1.0, 1.0, 1.5]],
    },
    practice={"c0": -2.5, "c1": 2.0, "c2": 1.0, "x2_rows": [-2.0, 1.0, 2.0]},
    tolerance=0.006,
    hint="Find the probability of each of the three rows with x1 set to 1, and average the three.",
)


@pdp_point.oracle
def mean_of_three(c0: float, c1: float, c2: float, x2_rows: list[float]) -> float:
    return sum(0.5 + 0.5 * np.tanh((c0 + c1 + c2 * x2) / 2) for x2 in x2_rows) / 3


@pdp_point.mistake(
    "This is the prediction for the average row. The sigmoid bends, so the order matters: "
    "predict for each row first, and average last."
)
def predicts_the_average_row(c0: float, c1: float, c2: float, x2_rows: list[float]) -> float:
    return expit(c0 + c1 + c2 * np.mean(x2_rows))


@pdp_point.mistake("You averaged log odds. Turn each row's log odds into a probability first.")
def averages_log_odds(c0: float, c1: float, c2: float, x2_rows: list[float]) -> float:
    return float(c0 + c1 + c2 * np.mean(x2_rows))


@pdp_point.mistake("This is the sum of the three probabilities. Divide by the number of rows.")
def sums_the_rows(c0: float, c1: float, c2: float, x2_rows: list[float]) -> float:
    return expit(c0 + c1 + c2 * np.array(x2_rows)).sum()


def draw_models(rng: np.random.Generator) -> list[dict[str, Any]]:
    cases = []
    for n_rows, n_grid, feature in [(4, 3, "x1"), (7, 5, "x2"), (6, 4, "x3")]:
        X = pd.DataFrame(rng.normal(size=(n_rows, 2)).round(2), columns=["x1", "x2"])
        X["x3"] = rng.permutation(n_rows) - 2  # whole numbers, and a grid that falls between them
        X.index = rng.permutation(50)[:n_rows]
        grid = (np.linspace(-1.6, 1.6, n_grid) + rng.uniform(0.1, 0.3)).round(2)
        weights = rng.uniform(0.7, 1.4, 4).round(2)
        cases.append({"weights": weights, "X": X, "feature": feature, "grid": grid})
    return cases


def call_with_model(
    answer: Callable[..., Any], weights: np.ndarray, X: pd.DataFrame, feature: str, grid: np.ndarray
) -> dict[str, Any]:
    def predict(rows: pd.DataFrame) -> np.ndarray:
        x1, x2, x3 = (rows[name].to_numpy(dtype=float) for name in ("x1", "x2", "x3"))
        return expit(weights @ np.array([x1, -x2, x3 / 2, x1 * x2]))

    before = X.copy()
    return {"result": answer(predict, X, feature, grid), "X unchanged": X.equals(before)}


ice_curves = Function(
    name="ice_curves",
    title="ICE curves for any model",
    points=3,
    chapter=CHAPTER,
    draw=draw_models,
    probe=call_with_model,
    ready_made=READY_MADE,
    hint="For each grid value, copy X, set the whole column to that value and predict. "
    "Those predictions are one column of the result.",
)


@ice_curves.oracle
def ice_of_stacked_rows(predict: Predict, X: pd.DataFrame, feature: str, grid: np.ndarray) -> Any:
    stacked = X.drop(columns=feature).merge(pd.DataFrame({feature: grid}), how="cross")
    return predict(stacked).reshape(len(X), len(grid))


@ice_curves.also_right
def ice_row_by_row(predict: Predict, X: pd.DataFrame, feature: str, grid: np.ndarray) -> Any:
    curves = []
    for row in X.to_dict("records"):
        curves.append(list(predict(pd.DataFrame([{**row, feature: t} for t in grid]))))
    return pd.DataFrame(curves, columns=grid).round(4)


@ice_curves.mistake("Your result has a row for each grid value. Transpose it to shape (n, G).")
def transposes_the_curves(predict: Predict, X: pd.DataFrame, feature: str, grid: np.ndarray) -> Any:
    return np.array([predict(X.assign(**{feature: t})) for t in grid])


@ice_curves.mistake("The curves are right, but you overwrote the caller's X. Work on X.copy().")
def overwrites_the_data(predict: Predict, X: pd.DataFrame, feature: str, grid: np.ndarray) -> Any:
    columns = []
    for t in grid:
        X[feature] = t
        columns.append(predict(X))
    return np.column_stack(columns)


@ice_curves.mistake("You add the grid value to the feature. Replace the feature with it instead.")
def shifts_the_feature(predict: Predict, X: pd.DataFrame, feature: str, grid: np.ndarray) -> Any:
    return np.column_stack([predict(X.assign(**{feature: X[feature] + t})) for t in grid])


@ice_curves.mistake("You always move x1. Move the column that the argument `feature` names.")
def always_moves_x1(predict: Predict, X: pd.DataFrame, feature: str, grid: np.ndarray) -> Any:
    return np.column_stack([predict(X.assign(x1=t)) for t in grid])


pdp_curve = Function(
    name="pdp_curve",
    title="The PDP for any model",
    points=2,
    chapter=CHAPTER,
    draw=draw_models,
    probe=call_with_model,
    ready_made=READY_MADE,
    hint="At each grid value, take the mean of the predictions for all the altered rows, "
    "and leave the caller's X as it was.",
)


@pdp_curve.oracle
def pdp_of_stacked_rows(predict: Predict, X: pd.DataFrame, feature: str, grid: np.ndarray) -> Any:
    return ice_of_stacked_rows(predict, X, feature, grid).sum(axis=0) / len(X)


@pdp_curve.also_right
def pdp_as_series(predict: Predict, X: pd.DataFrame, feature: str, grid: np.ndarray) -> Any:
    return pd.Series({t: sum(predict(X.assign(**{feature: t}))) / len(X) for t in grid})


@pdp_curve.mistake("You got one number a row. Average over the rows, to get one a grid value.")
def averages_over_the_grid(
    predict: Predict, X: pd.DataFrame, feature: str, grid: np.ndarray
) -> Any:
    return np.mean([predict(X.assign(**{feature: t})) for t in grid], axis=0)


@pdp_curve.mistake(
    "This is the ICE curve of the average row. A PDP averages the predictions, not the features."
)
def follows_the_average_row(
    predict: Predict, X: pd.DataFrame, feature: str, grid: np.ndarray
) -> Any:
    return predict(pd.DataFrame([{**X.mean(), feature: t} for t in grid]))


@pdp_curve.mistake("You took the median of the curves. The PDP is their mean.")
def takes_the_median(predict: Predict, X: pd.DataFrame, feature: str, grid: np.ndarray) -> Any:
    return [np.median(predict(X.assign(**{feature: t}))) for t in grid]


def draw_curves(rng: np.random.Generator) -> list[Trial]:
    grid = (np.linspace(-2, 2, 7) + rng.uniform(1, 3) + rng.uniform(-0.2, 0.2, 7)).round(2)
    offsets = rng.permutation(np.array([-4.0, -3.5, -3.0, -1.0, 0.5])) + rng.uniform(-0.2, 0.2, 5)
    return [Trial({"grid": grid, "curves": expit(grid + offsets[:, None]).round(4)})]


def drawing_on(ax: Any) -> dict[str, Any]:
    """The points and the look of each line, any separate dots, and the two labels."""
    from matplotlib.collections import LineCollection, PathCollection
    from matplotlib.colors import to_hex, to_rgba

    lines, dots = [], []
    for line in ax.lines:
        colour = to_hex(to_rgba(line.get_color(), line.get_alpha()), keep_alpha=True)
        look = [colour, line.get_linewidth(), line.get_linestyle(), len(line.get_path_effects())]
        if str(line.get_marker()).strip().lower() not in ("none", ""):
            look += [line.get_marker(), line.get_markersize(), line.get_markerfacecolor()]
        points = np.asarray(line.get_xydata())
        gaps = np.flatnonzero(np.isnan(points).any(axis=1))  # one call may draw many curves
        for piece in np.split(points, gaps):
            lines.append({"points": piece[~np.isnan(piece).any(axis=1)], "look": str(look)})
    for group in ax.collections:
        if isinstance(group, LineCollection):
            group.update_scalarmappable()  # colours from a colour map are otherwise set on drawing
            styles: Any = group.get_edgecolor(), group.get_linewidth(), group.get_linestyle()
            for k, points in enumerate(group.get_segments()):
                look = [style[k % len(style)] for style in styles if len(style)]
                lines.append({"points": points, "look": str(look)})
        elif isinstance(group, PathCollection):
            dots.append(np.asarray(group.get_offsets()))
    x_label = ax.get_xlabel() or ax.figure.get_supxlabel()
    y_label = ax.get_ylabel() or ax.figure.get_supylabel()
    return {"lines": lines, "dots": dots, "labels": [x_label, y_label]}


def call_with_axes(answer: Callable[..., Any], grid: np.ndarray, curves: np.ndarray) -> Any:
    """Make the axes pyplot's current ones, so that plt.xlabel works, and leave no trace of them."""
    import matplotlib.pyplot as plt

    own_figures = plt.get_fignums()
    current = plt.gcf() if own_figures else None
    ax = plt.figure().subplots()
    # In a notebook, plt.show would display this figure and close the student's own.
    show, plt.show = plt.show, lambda *args, **kwargs: None
    try:
        answer(ax, grid, curves)
        return drawing_on(ax)
    finally:
        plt.show = show
        for number in set(plt.get_fignums()) - set(own_figures):
            plt.close(number)
        if current is not None and plt.fignum_exists(current.number):
            plt.figure(current.number)


def plainly_swapped(x_label: str, y_label: str) -> bool:
    """Whether x names only a prediction and y only a feature. Any other wording may be right."""
    prediction = r"\bprob|predict(?!or)|\bp ?\(|partial dep|\bpdp?\b|\bice\b|risk|chance|output|^y$"
    feature = r"feature|grid|predictor|variable|input|\bx_?\{?[\dj]?\b"
    x, y = x_label.strip().lower(), y_label.strip().lower()
    x_is_a_prediction = re.search(prediction, x) and not re.search(feature, x)
    y_is_a_feature = re.search(f"{feature}|value", y) and not re.search(prediction, y)
    return bool(x_is_a_prediction and y_is_a_feature)


def judge_plot(trials: list[Trial], outputs: list[Any]) -> None:
    grid, curves = trials[0].inputs["grid"], trials[0].inputs["curves"]
    drawing, average = outputs[0], curves.mean(axis=0)

    def follows(points: Any, x: np.ndarray, y: np.ndarray) -> bool:
        return len(points) == len(x) and np.allclose(points, np.column_stack([x, y]), atol=1e-3)

    def looks(x: np.ndarray, y: np.ndarray) -> set[str]:
        """The look of each line through these points. It is empty if there is no such line."""
        return {line["look"] for line in drawing["lines"] if follows(line["points"], x, y)}

    if looks(np.arange(len(grid)), curves[0]):
        raise Fault("plots_against_position")
    of_curves, of_average = [looks(grid, curve) for curve in curves], looks(grid, average)
    if missing := of_curves.count(set()):
        known = "draws_only_the_average" if of_average else None
        raise Fault(known, f"{missing} of the {len(curves)} ICE curves are not on `ax`.")
    if not of_average:
        raise Fault("leaves_out_the_average")
    if not all(label.strip() for label in drawing["labels"]):
        raise Fault("leaves_axes_unlabelled")
    if plainly_swapped(*drawing["labels"]):
        raise Fault("swaps_the_labels")
    dotted = any(follows(points, grid, average) for points in drawing["dots"])
    if not dotted and 2 * sum(of_average <= look for look in of_curves) > len(curves):
        raise Fault("hides_the_average")


plot_curves = Behaviour(
    name="plot_curves",
    title="Draw them together",
    points=2,
    chapter=CHAPTER,
    draw=draw_curves,
    probe=call_with_axes,
    criteria=judge_plot,
    ready_made=READY_MADE,
    hint="Draw on the axes that you are given, with ax.plot(grid, curve) for each row of curves.",
)


@plot_curves.also_right
def plot_in_one_call(ax: Any, grid: np.ndarray, curves: np.ndarray) -> None:
    ax.axhline(0.5, linestyle=":")
    ax.plot(grid, np.vstack([curves.mean(axis=0), curves]).T)
    ax.set(xlabel="x1", ylabel="P(late)")


@plot_curves.mistake("Your horizontal axis counts 0, 1, 2, ... Pass the grid as the x values.")
def plots_against_position(ax: Any, grid: np.ndarray, curves: np.ndarray) -> None:
    ax.plot(curves.T)
    ax.plot(curves.mean(axis=0))


@plot_curves.mistake("You drew the PDP alone. Add the ICE curves, which show what it hides.")
def draws_only_the_average(ax: Any, grid: np.ndarray, curves: np.ndarray) -> None:
    ax.plot(grid, curves.mean(axis=0))


@plot_curves.mistake("The ICE curves are there, but not the PDP. Add their mean over the rows.")
def leaves_out_the_average(ax: Any, grid: np.ndarray, curves: np.ndarray) -> None:
    ax.plot(grid, curves.T)


@plot_curves.mistake("The lines are right. Label both axes, so that a reader knows the scale.")
def leaves_axes_unlabelled(ax: Any, grid: np.ndarray, curves: np.ndarray) -> None:
    ax.plot(grid, curves.T)
    ax.plot(grid, curves.mean(axis=0))


@plot_curves.mistake(
    "Your two labels are swapped. The horizontal axis holds the values of the feature, and the "
    "vertical axis holds the predicted probability."
)
def swaps_the_labels(ax: Any, grid: np.ndarray, curves: np.ndarray) -> None:
    ax.plot(grid, curves.T, color="grey")
    ax.plot(grid, curves.mean(axis=0), color="black")
    ax.set(xlabel="Predicted probability", ylabel="Value of the feature")


@plot_curves.mistake(
    "The PDP is there, but it looks just like the ICE curves, so a reader cannot find it. "
    "Give it its own width, colour or line style."
)
def hides_the_average(ax: Any, grid: np.ndarray, curves: np.ndarray) -> None:
    ax.plot(grid, curves.T, color="grey")
    ax.plot(grid, curves.mean(axis=0), color="grey")
    ax.set(xlabel="Value of the feature", ylabel="Predicted probability")


fanning_curves = Choice(
    name="fanning_curves",
    title="Curves that are not parallel",
    points=1,
    chapter=CHAPTER,
    hint="Ask on which scale this model adds its terms.",
    options=[
        Option(
            "The model has learned an interaction between x1 and x2 in the log odds.",
            "The model has no product term. Look at what the sigmoid does to two parallel lines.",
            mistake="reads_the_sigmoid_as_an_interaction",
        ),
        Option(
            "The features are correlated; with independent features the curves would be parallel.",
            "An ICE curve uses one row and the model. How the other rows are spread never enters.",
            mistake="blames_correlation",
        ),
        Option(
            "The curves are parallel in log odds, and the sigmoid bends each at a different place.",
            "x2 shifts a row's line in log odds, and the sigmoid is steepest near a half.",
        ),
        Option(
            "The grid is too coarse; on a finer one the gaps between the curves would be constant.",
            "Every point is an exact prediction. A finer grid adds points and moves none.",
            mistake="blames_the_grid",
        ),
    ],
)

flat_pdp = Written(
    name="flat_pdp",
    title="A flat average",
    chapter=CHAPTER,
    rubric=[
        "It says what the flat PDP does show, and whether the proposal follows from that.",
        "It describes a model, in words or as a formula, that settles the matter.",
        "It names what you would look at next, and what each outcome would mean.",
    ],
)
