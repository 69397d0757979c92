"""A local surrogate: a straight-line stand-in for the model, fitted near one row."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from helpers.core.fidelity import Surrogate, measure_fidelity
from helpers.core.models import Model, Scale, predictor
from helpers.core.nearness import Ruler
from helpers.core.one_row import read_pool
from helpers.core.prediction import predict_rows
from helpers.core.rows import Rows, Seed, pick, require_count

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class LocalSurrogate(Surrogate):
    """What ``local_surrogate`` returns.

    ``prediction`` is the model's for the ``row``, and ``intercept`` is the surrogate's.
    ``neighbors`` holds the made-up rows that it was fitted to. ``fidelity`` is its R² against the
    model on as many fresh ones, with the standard error ``fidelity_error``.

    >>> demo = helpers.load_demo()
    >>> row = demo.X_test.iloc[0]
    >>> result = helpers.local_surrogate(demo.model, row, background=demo.X_train, scale="logit")
    >>> round(result.fidelity, 6), round(abs(result.intercept - result.prediction), 6)
    (1.0, 0.0)
    """

    slopes: pd.DataFrame
    intercept: float
    prediction: float
    row: pd.DataFrame
    neighbors: pd.DataFrame
    kernel_width: float

    @property
    def table(self) -> pd.DataFrame:
        """For each feature: the slope ``coef`` in raw units, the slope ``per_sd``, and the standard
        ``error`` that drawing the neighbours gives to ``per_sd``."""
        return self.slopes

    @property
    def caption(self) -> str:
        text = (
            f"Estimated slopes of the {self.output} near one row (kernel width "
            f"{self.kernel_width:g}). At the row, the model gives {self.prediction:.4g} and the "
            f"surrogate {self.intercept:.4g}. "
        ) + self._fidelity_on(f"{len(self.neighbors)} fresh neighbours")
        if self.slopes["coef"].isna().any():
            text += " NaN: the feature hardly varied among the neighbours; try a wider kernel."
        return text

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the slopes per standard deviation, largest first, with their errors."""
        from helpers.plots.surrogates import plot_local

        return plot_local(self, ax)


def local_surrogate(
    model: Model,
    row: Rows,
    *,
    background: Rows,
    kernel_width: float = 0.75,
    n_samples: int = 5000,
    target: Hashable | None = None,
    scale: Scale | None = None,
    random_state: Seed = 0,
) -> LocalSurrogate:
    """Make up neighbours of one row, and fit a linear model to the predictions for them.

    This is the idea of LIME. Each feature of a neighbour is drawn on its own from the values in
    ``background`` and the row, so every value is a real one, though the mix may not be. With d_j
    a value's distance from the row's, in the background's standard deviations::

        chance of a value  is proportional to  exp(-d_j^2 / (2 * kernel_width^2))
        f(neighbour)       is close to         intercept + sum over j of per_sd_j * d_j

    Drawing near values more often does the work of LIME's weights, and wastes no draws. Where
    even the nearest other value is over 1 away, as for a rare flag, the kernel is widened by that
    factor. A missing number is near no number, and a date's ``coef`` is per day.

    Another category is 1 away. Its ``coef`` and ``per_sd`` are both what the row's own category
    adds, compared with the others. A value missing from the row counts as a category.

    >>> X = pd.DataFrame({"a": [0, 1, 2, 3], "c": ["x", "y", "x", "y"]})
    >>> def model(rows):
    ...     return 3 * rows["a"] + 10 * (rows["c"] == "y")
    >>> helpers.local_surrogate(model, X.iloc[1], background=X).table["coef"].round(6).to_dict()
    {'a': 3.0, 'c': 10.0}
    """
    pool = read_pool(model, row, background)
    n_samples = require_count(n_samples, "n_samples", 10 * (pool.shape[1] + 1))
    if not isinstance(kernel_width, int | float | np.number) or not kernel_width > 0:
        raise ValueError(
            f"kernel_width is {kernel_width!r}. Give a positive number of standard deviations."
        )
    predict, output = predictor(model, target, scale)
    rulers = {name: Ruler.of(pool[name]) for name in pool}
    rng = np.random.default_rng(random_state)
    drawn = {  # In the order of the names, so that the order of the columns changes nothing.
        name: _draw_near(pool[name], rulers[name], kernel_width, 2 * n_samples, rng)
        for name in sorted(pool, key=str)
    }
    neighbors = pd.DataFrame({name: drawn[name] for name in pool})
    predictions = predict_rows(predict, neighbors)
    offsets = np.column_stack(
        [
            ruler.offsets(drawn[name]) * (1 if ruler.is_line else -1)
            for name, ruler in rulers.items()
        ]
    )

    fit, fresh = slice(n_samples), slice(n_samples, None)
    # A slope that rests on a handful of neighbours would have no honest error.
    varied = (offsets[fit] != np.median(offsets[fit], axis=0)).sum(axis=0) >= 5
    design = np.column_stack([np.ones(len(offsets)), offsets[:, varied]])
    weights, errors = _least_squares(design[fit], predictions[fit])
    slopes = pd.DataFrame({"per_sd": weights[1:], "error": errors[1:]}, pool.columns[varied])
    slopes = slopes.reindex(pool.columns)
    slopes.insert(0, "coef", slopes["per_sd"] / [ruler.spread for ruler in rulers.values()])
    return LocalSurrogate(
        output,
        *measure_fidelity(predictions[fresh], design[fresh] @ weights),
        slopes=slopes,
        intercept=float(weights[0]),
        prediction=float(predict_rows(predict, pool.tail(1))[0]),
        row=pool.tail(1).reset_index(drop=True),
        neighbors=neighbors[fit],
        kernel_width=kernel_width,
    )


def _draw_near(
    column: pd.Series, ruler: Ruler, width: float, size: int, rng: np.random.Generator
) -> pd.Series:
    distance = np.abs(ruler.offsets(column))
    usable = np.flatnonzero(np.isfinite(distance))
    distance = distance[usable]
    if distance.any():
        width *= max(1, distance[distance > 0].min())
    chance = np.exp(-0.5 * (distance / width) ** 2)
    return pick(column, rng.choice(usable, size, p=chance / chance.sum()))


def _least_squares(design: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the weights, and sandwich standard errors, which hold where the model is curved."""
    solve = np.linalg.pinv(design)
    weights = solve @ y
    n, k = design.shape
    return weights, np.linalg.norm(solve * (y - design @ weights), axis=1) * np.sqrt(n / (n - k))
