"""Counterfactuals: small changes to one row that bring its prediction to a goal."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from helpers.core.models import Model, Predict, Scale, classes_of, model_input, predictor
from helpers.core.one_row import read_pool
from helpers.core.prediction import predict_rows
from helpers.core.results import OutputResult
from helpers.core.rows import Rows, Seed, require_columns, require_count
from helpers.methods.changes import Judge, Moves, Search

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Counterfactuals(OutputResult):
    """What ``counterfactuals`` returns.

    ``rows`` holds the changed rows, ready for the model, and is empty if none was ``found``.
    ``changed`` marks the values that differ from the original ``row``, whose prediction is
    ``start``. ``prediction`` and ``distance`` have a number for each changed row. A new number
    only just meets the goal, so take it from ``rows`` and not from the rounded display.

    >>> X = pd.DataFrame({"a": [0, 10]})
    >>> result = helpers.counterfactuals(lambda r: r.a, {"a": 1}, background=X, goal=(20, None))
    >>> result.found, len(result.rows)
    (False, 0)
    """

    row: pd.DataFrame
    start: float
    rows: pd.DataFrame
    changed: pd.DataFrame
    prediction: pd.Series
    distance: pd.Series
    goal: str
    max_changes: int

    @property
    def found(self) -> bool:
        """Whether any row that meets the goal was found."""
        return len(self.rows) > 0

    @property
    def table(self) -> pd.DataFrame:
        """The original row and then each counterfactual: the features that any of them changes,
        the ``prediction``, the number of ``changes`` and their ``distance``."""
        values = pd.concat([self.row, self.rows]).loc[:, self.changed.any()]
        numbers = {
            "prediction": [self.start, *self.prediction],
            "changes": [0, *self.changed.sum(axis=1)],
            "distance": [0.0, *self.distance],
        }
        # A feature may itself be called "distance".
        values = values.rename(columns={name: f"{name} (feature)" for name in numbers})
        table = pd.concat([values.reset_index(drop=True), pd.DataFrame(numbers)], axis=1)
        return table.set_axis(["original", *self.rows.index])

    @property
    def caption(self) -> str:
        if not self.found:
            return (
                f"No counterfactual was found for the goal ({self.goal}) by changing at most "
                f"{self.max_changes} of the features within the background's range. One may still "
                "exist: fix fewer features, raise max_changes, or ease the goal."
            )
        if not self.changed.to_numpy().any():
            return f"The row already meets the goal ({self.goal}), so nothing needs to change."
        return f"The smallest changes found that meet the goal ({self.goal})."

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each counterfactual's changes and their distance, beside its prediction."""
        from helpers.plots.counterfactuals import plot_counterfactuals

        return plot_counterfactuals(self, ax)


def counterfactuals(
    model: Model,
    row: Rows,
    *,
    background: Rows,
    goal: Any,
    fixed: Iterable[Hashable] = (),
    n_results: int = 3,
    max_changes: int = 3,
    target: Hashable | None = None,
    scale: Scale | None = None,
    random_state: Seed = 0,
) -> Counterfactuals:
    """Search for the fewest and smallest changes to a row that make the model meet a goal.

    ``goal`` is a class that the model should predict, or a range ``(low, high)`` for the number
    chosen by ``target`` and ``scale``, with None for an open end. The features in ``fixed`` never
    change. Up to ``n_results`` rows come back, each changing a different set of at most
    ``max_changes`` features. Those with the fewest changes come first, and then the nearest::

        distance = sum of |new - old| / s_j for numbers and dates, plus 1 for any other change

    A new number stays within the range of ``background``, and is whole if all the feature's
    values are. A new category or date is one that occurs there. Every result is checked on the
    model, but a search can miss a nearer one. A result tells you what would move the model: the
    mix of values may be unrealistic, and acting on it need not move the real outcome.

    >>> X = pd.DataFrame({"a": [0, 10], "b": [0, 10]})
    >>> def model(rows):
    ...     return 2 * rows["a"] + rows["b"]
    >>> result = helpers.counterfactuals(model, {"a": 1, "b": 1}, background=X, goal=(8, None))
    >>> result.rows.to_dict("records")
    [{'a': 4, 'b': 1}, {'a': 1, 'b': 6}]
    """
    pool = read_pool(model, row, background)
    own = pool.tail(1).reset_index(drop=True)
    fixed = [fixed] if isinstance(fixed, str | int) else list(fixed)
    require_columns(pool, fixed, "row")
    n_results = require_count(n_results, "n_results", 1)
    max_changes = require_count(max_changes, "max_changes", 1)
    is_class = np.ndim(goal) == 0 and goal in classes_of(model)
    predict, output = predictor(model, goal if is_class and target is None else target, scale)
    start = float(predict_rows(predict, own)[0])
    if is_class:
        judge, words = _class_judge(model, goal), f"the model predicts class {goal}"
    else:
        low, high = _read_range(model, goal)
        judge, words = _range_judge(predict, low, high, start), f"{output} {_in_words(low, high)}"

    free = [Moves(pool[name]) for name in sorted(pool, key=str) if name not in fixed]
    search = Search(own, free, judge, np.random.default_rng(random_state))
    plans = search.run(n_results, max_changes)
    labels = pd.RangeIndex(1, len(plans) + 1)
    rows = search.apply(plans).set_axis(labels)
    changed = pd.DataFrame(~np.isnan(plans), labels, [moves.name for moves in free])
    return Counterfactuals(
        output=output,
        row=own,
        start=start,
        rows=rows,
        changed=changed.reindex(columns=pool.columns, fill_value=False),
        prediction=pd.Series(predict_rows(predict, rows) if len(rows) else [], labels, float),
        distance=pd.Series(search.distance(plans), labels),
        goal=words,
        max_changes=max_changes,
    )


def _class_judge(model: Model, label: Hashable) -> Judge:
    probability, _ = predictor(model, label)

    def judge(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        # Ask the model itself, since it may have a threshold of its own.
        met = np.ravel(model.predict(model_input(model, rows)) == label)
        return np.where(met, 0, 2) - predict_rows(probability, rows), met

    return judge


def _range_judge(predict: Predict, low: float, high: float, start: float) -> Judge:
    def judge(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        value = predict_rows(predict, rows)
        return low - value if start < low else value - high, (low <= value) & (value <= high)

    return judge


def _read_range(model: Model, goal: Any) -> tuple[float, float]:
    ends = list(goal) if np.shape(goal) == (2,) else [None, None]
    if all(end is None or isinstance(end, int | float | np.number) for end in ends):
        low, high = -np.inf if ends[0] is None else ends[0], np.inf if ends[1] is None else ends[1]
        if low <= high and np.isfinite([low, high]).any():
            return low, high
    classes = f", or one of the classes {classes_of(model)}" if classes_of(model) else ""
    raise ValueError(
        f"goal is {goal!r}. Give a range (low, high), with None for an open end{classes}."
    )


def _in_words(low: float, high: float) -> str:
    if np.isinf(high):
        return f"at least {low:g}"
    return f"at most {high:g}" if np.isinf(low) else f"from {low:g} to {high:g}"
