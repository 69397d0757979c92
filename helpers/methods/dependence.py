"""Partial dependence and ICE curves: the predictions as one feature moves along a grid."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from helpers.core.intervals import Interval, interval, skew_of_mean, standard_error
from helpers.core.models import Model, Scale, predictor, read_rows
from helpers.core.prediction import predict_copies
from helpers.core.results import OutputResult
from helpers.core.rows import Rows, pick, require_columns
from helpers.methods.grids import grid_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class PartialDependence(OutputResult):
    """What ``partial_dependence`` returns.

    ``grid`` has G values, and ``individual`` has shape (n, G): an ICE curve for each row.
    ``observed`` holds the values that the feature really takes.

    ``low`` and ``high`` are a 95% interval, at each grid value separately, for this fitted model's
    partial dependence in the population that the rows were drawn from.

    >>> demo = helpers.load_demo()
    >>> result = helpers.partial_dependence(demo.model, demo.X_test, "x1", scale="logit")
    >>> result.individual.shape, result.unit
    ((100, 20), 'log odds')
    >>> bool(np.ptp(result.centered().individual, axis=0).max() < 1e-9)  # Parallel curves.
    True
    """

    feature: Hashable
    grid: np.ndarray
    individual: np.ndarray
    observed: pd.Series
    anchor: int | None = None  # The position in the grid at which the curves are centred.

    curve_names: ClassVar[tuple[str, str]] = ("ICE", "rows")

    @property
    def average(self) -> np.ndarray:
        """The partial dependence: the mean of the ICE curves, with shape (G,)."""
        return self.individual.mean(axis=0)

    @property
    def interval(self) -> Interval:
        curves = self.individual
        return interval(self.average, standard_error(curves), len(curves) - 1, skew_of_mean(curves))

    @property
    def low(self) -> np.ndarray:
        """The lower edge of the 95% band, with shape (G,)."""
        return self.interval.low

    @property
    def high(self) -> np.ndarray:
        """The upper edge of the 95% band, with shape (G,)."""
        return self.interval.high

    def centered(self, anchor: int = 0) -> Self:
        """Return ICE_i(t) - ICE_i(t_0), where t_0 is the grid value at the position ``anchor``.

        Curves that differ only in level now coincide, so any spread that remains is interaction.
        """
        if anchor not in range(-len(self.grid), len(self.grid)):
            raise ValueError(
                f"anchor is {anchor!r}. Give a position in the grid, 0 to {len(self.grid) - 1}."
            )
        curves = self.individual - self.individual[:, [int(anchor)]]
        return replace(self, individual=curves, anchor=int(anchor))

    @property
    def quantity(self) -> str:
        """What the curves measure, in words."""
        return str(self.output) if self.anchor is None else f"change in {self.output}"

    @property
    def table(self) -> pd.DataFrame:
        """The ``average`` at each grid value, with ``low`` and ``high``."""
        low, high, _ = self.interval
        columns = {"average": self.average, "low": low, "high": high}
        return pd.DataFrame(columns, index=pd.Index(self.grid, name=self.feature))

    @property
    def caption(self) -> str:
        start = ""
        if self.anchor is not None:
            value = self.grid[self.anchor]
            start = f" from {self.feature} = {value:{'.4g' if isinstance(value, float) else ''}}"
        return (
            f"Partial dependence on {self.feature}: the mean {self.quantity}{start} over "
            f"{len(self.individual)} {self.curve_names[1]}. Low to high is a 95% interval."
        )

    def plot(self, ax: "Axes | None" = None, individual: bool = True, band: bool = False) -> "Axes":
        """Draw the average, with the ICE curves if ``individual`` and the 95% band if ``band``."""
        from helpers.plots.curves import plot_dependence

        return plot_dependence(self, ax, individual, band)


def partial_dependence(
    model: Model,
    X: Rows,
    feature: Hashable,
    *,
    grid: int | ArrayLike | None = None,
    target: Hashable | None = None,
    scale: Scale | None = None,
) -> PartialDependence:
    """Set one feature to each grid value t in every row, and predict.

    ::

        ICE_i(t) = f(t, the other features of row i)
        PD(t)    = (1/n) * sum over i of ICE_i(t)

    ``grid`` is the values to try, or a number of points (20 by default) spread evenly from the
    5th to the 95th percentile, and rounded for an integer feature. A feature with no more values
    than that keeps its own, and so does a categorical one, for which "missing" counts as a value.
    For a classifier, ``target`` is the class (by default the second of two), and ``scale`` is
    ``"probability"`` (the default) or ``"logit"``.

    >>> X = pd.DataFrame({"a": [1, 2, 3], "b": [0, 3, 6]})
    >>> helpers.partial_dependence(lambda rows: 2 * rows["a"] + rows["b"], X, "a").average
    array([5., 7., 9.])
    """
    rows = read_rows(model, X)
    require_columns(rows, [feature])
    predict, output = predictor(model, target, scale)
    values = grid_for(rows[feature], grid)
    curves = predict_copies(
        predict, rows, len(values), lambda copy, row: {feature: pick(values, copy)}
    )
    return PartialDependence(output, feature, values.to_numpy(), curves.T, rows[feature].copy())
