"""Partial dependence and ICE curves: the predictions as one feature moves along a grid."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from helpers.core.models import Model, Scale, predictor, read_rows
from helpers.core.prediction import pick, predict_copies
from helpers.core.results import OutputResult
from helpers.core.rows import Rows, require_columns
from helpers.methods.grids import grid_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class PartialDependence(OutputResult):
    """What ``partial_dependence`` returns.

    ``grid`` has G values, and ``individual`` has shape (n, G): an ICE curve for each row.
    ``observed`` holds the values that the feature really takes.

    >>> demo = helpers.load_demo()
    >>> result = helpers.partial_dependence(demo.model, demo.X_test, "x1", scale="logit")
    >>> result.individual.shape, result.unit
    ((100, 20), 'log odds')
    """

    feature: Hashable
    grid: np.ndarray
    individual: np.ndarray
    observed: pd.Series

    @property
    def average(self) -> np.ndarray:
        """The partial dependence: the mean of the ICE curves, with shape (G,)."""
        return self.individual.mean(axis=0)

    @property
    def table(self) -> pd.DataFrame:
        """The ``average`` at each grid value."""
        return pd.DataFrame({"average": self.average}, index=pd.Index(self.grid, name=self.feature))

    @property
    def caption(self) -> str:
        return (
            f"Partial dependence on {self.feature}: "
            f"the mean {self.output} over {len(self.individual)} rows."
        )

    def plot(self, ax: "Axes | None" = None, individual: bool = True) -> "Axes":
        """Draw the average, over the ICE curves unless ``individual`` is false."""
        from helpers.plots.curves import plot_dependence

        return plot_dependence(self, ax, individual)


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
