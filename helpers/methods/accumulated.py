"""Accumulated local effects (ALE): a feature's effect, with each row kept near its own value."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from helpers.core.models import Model, Scale, predictor, read_rows
from helpers.core.prediction import predict_copies
from helpers.core.results import OutputResult
from helpers.core.rows import Rows, is_quantity, like_column, pick, require_columns, require_count
from helpers.methods.grids import given_values, present_values

if TYPE_CHECKING:
    from matplotlib.axes import Axes

N_BINS = 10


@dataclass(frozen=True, eq=False, repr=False)
class AccumulatedEffects(OutputResult):
    """What ``accumulated_effects`` returns.

    ``effect`` has a value for each bin edge in ``grid``, and ``counts`` the rows in each bin.
    ``n_left_out`` counts the rows whose value is missing or outside the edges.

    >>> demo = helpers.load_demo()
    >>> result = helpers.accumulated_effects(demo.model, demo.X_test, "x1", edges=4)
    >>> result.counts.tolist(), result.n_left_out
    ([25, 25, 25, 25], 0)
    """

    feature: Hashable
    grid: np.ndarray
    effect: np.ndarray
    counts: np.ndarray
    n_left_out: int
    observed: pd.Series

    @property
    def table(self) -> pd.DataFrame:
        """The ``effect`` at each bin edge."""
        return pd.DataFrame({"effect": self.effect}, index=pd.Index(self.grid, name=self.feature))

    @property
    def caption(self) -> str:
        text = f"Accumulated local effect of {self.feature} on the {self.output}."
        if self.n_left_out:
            text += f" Rows left out, as missing or outside the edges: {self.n_left_out}."
        return text

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the effect, with a point at each bin edge."""
        from helpers.plots.curves import plot_accumulated

        return plot_accumulated(self, ax)


def accumulated_effects(
    model: Model,
    X: Rows,
    feature: Hashable,
    *,
    edges: int | ArrayLike | None = None,
    centered: bool = True,
    target: Hashable | None = None,
    scale: Scale | None = None,
) -> AccumulatedEffects:
    """Move each row across its own bin only, and add up the mean changes from bin to bin.

    With edges t_0 < t_1 < ... and bin k holding the rows with t_(k-1) < x <= t_k::

        step_k   = mean over the rows i in bin k of f(t_k, rest of i) - f(t_(k-1), rest of i)
        ALE(t_k) = step_1 + ... + step_k

    The first bin includes t_0. ``edges`` is the edges, or a number of bins (10 by default) with
    about equally many rows. ``centered`` subtracts the mean effect over the rows, taking each at
    the middle of its bin. ``target`` and ``scale`` are as in ``partial_dependence``.

    >>> X = pd.DataFrame({"a": [0, 1, 2, 2], "b": [1, 3, 5, 7]})
    >>> def product(rows):
    ...     return rows["a"] * rows["b"]
    >>> helpers.accumulated_effects(product, X, "a", edges=[0, 1, 2], centered=False).effect
    array([0., 2., 8.])
    """
    rows = read_rows(model, X)
    require_columns(rows, [feature])
    predict, output = predictor(model, target, scale)
    points = _edges_for(rows[feature], edges)
    grid = points.to_numpy(dtype=float)

    values = rows[feature].to_numpy(dtype=float, na_value=np.nan)
    inside = (values >= grid[0]) & (values <= grid[-1])
    bins = np.maximum(np.searchsorted(grid, values[inside]) - 1, 0)
    counts = np.bincount(bins, minlength=len(grid) - 1)
    if not counts.all():
        empty = counts.argmin()
        raise ValueError(
            f"No row has {feature!r} between {grid[empty]:g} and {grid[empty + 1]:g}, so the "
            "effect there is unknown. Remove one of those edges, or leave edges out."
        )

    # Copy 0 puts each row at the lower edge of its bin, and copy 1 at the upper edge.
    lower, upper = predict_copies(
        predict, rows[inside], 2, lambda copy, row: {feature: pick(points, bins[row] + copy)}
    )
    effect = np.append(0.0, np.cumsum(np.bincount(bins, upper - lower) / counts))
    if centered:
        effect -= np.average((effect[:-1] + effect[1:]) / 2, weights=counts)
    n_left_out = int((~inside).sum())
    return AccumulatedEffects(
        output, feature, grid, effect, counts, n_left_out, rows[feature].copy()
    )


def _edges_for(column: pd.Series, edges: int | ArrayLike | None) -> pd.Series:
    if not is_quantity(column):
        raise ValueError(
            f"{column.name!r} is not numeric, so it has no bins. Use partial_dependence for it."
        )
    if edges is not None and np.ndim(edges) > 0:
        points = given_values(column, edges, "edges")
        steps = np.diff(points.to_numpy(dtype=float))
        if len(steps) == 0 or not (np.isfinite(steps) & (steps > 0)).all():
            raise ValueError("edges must be two or more finite numbers, each above the last.")
        return points
    n_bins = N_BINS if edges is None else require_count(edges, "edges", 1)
    shares = np.linspace(0, 1, n_bins + 1)
    quantiles = np.quantile(present_values(column).to_numpy(), shares, method="inverted_cdf")
    if quantiles[0] == quantiles[-1]:
        raise ValueError(f"{column.name!r} is constant, so it has no bins. Choose another feature.")
    return like_column(np.unique(quantiles), column)
