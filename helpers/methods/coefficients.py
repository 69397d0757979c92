"""The coefficients of a linear model, in raw units and per standard deviation."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from helpers.core.linear import Equation, read_equation
from helpers.core.models import Model, model_input, read_rows
from helpers.core.progress import progress
from helpers.core.results import OutputResult
from helpers.core.rows import Rows, Seed, as_targets, require_count, resample

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Coefficients(OutputResult):
    """What ``coefficients`` returns.

    ``intercept`` goes with ``coef``, in raw units. ``draws`` has a row of ``per_sd`` for each
    bootstrap refit. ``transformed`` names the rows that an encoder or a similar step made.

    >>> demo = helpers.load_demo()
    >>> result = helpers.coefficients(demo.model, demo.X_train)
    >>> result.target, result.unit
    (1, 'log odds')
    """

    coef: pd.Series
    per_sd: pd.Series
    standardized: pd.Series | None
    intercept: float
    draws: pd.DataFrame
    transformed: list[Hashable]

    @property
    def table(self) -> pd.DataFrame:
        """``coef`` and ``per_sd``, with ``standardized``, ``low`` and ``high`` where they apply."""
        table = pd.DataFrame({"coef": self.coef, "per_sd": self.per_sd})
        if self.standardized is not None:
            table["standardized"] = self.standardized
        if len(self.draws):
            table["low"], table["high"] = self.draws.quantile([0.025, 0.975]).to_numpy()
        return table

    @property
    def caption(self) -> str:
        text = f"Change in the {self.output} per unit (coef) and per standard deviation (per_sd)."
        if len(self.draws):
            text += f" Low to high is a 95% interval for per_sd, from {len(self.draws)} refits."
        if self.transformed:
            text += f" Transformed features, in their own units: {len(self.transformed)}."
        return text

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw a bar for each coefficient per standard deviation, with its interval if any."""
        from helpers.plots.bars import plot_coefficients

        return plot_coefficients(self, ax)


def coefficients(
    model: Model,
    X: Rows,
    y: ArrayLike | None = None,
    *,
    target: Hashable | None = None,
    n_bootstrap: int = 0,
    random_state: Seed = 0,
) -> Coefficients:
    """Read a linear model's coefficients, by feature name. Pass the training rows as ``X``.

    With s_j the standard deviation of feature j in ``X`` (ddof 0)::

        coef          beta_j               per raw unit, even behind a scaler
        per_sd        beta_j * s_j         per standard deviation
        standardized  beta_j * s_j / s_y   for a regression, when y is given

    After an encoder or a similar step, the rows are the transformed features. With ``y`` and
    ``n_bootstrap``, the model is refitted on that many resamples of the rows, and ``low`` and
    ``high`` enclose the middle 95% of their ``per_sd``.

    >>> demo = helpers.load_demo()
    >>> helpers.coefficients(demo.model, demo.X_train).table["per_sd"].round(2).to_dict()
    {'x1': 1.28, 'x2': 1.56}
    """
    require_count(n_bootstrap, "n_bootstrap", 0)
    rows = read_rows(model, X)
    targets = None if y is None else as_targets(y, len(rows))
    equation = read_equation(model, rows, target)
    per_sd = _per_sd(equation)

    standardized = None
    if targets is not None and equation.output.scale == "prediction":
        if targets.std() == 0:
            raise ValueError("y is constant, so nothing can be divided by its spread. Leave y out.")
        standardized = per_sd / targets.std()

    draws = []
    rng = np.random.default_rng(random_state)
    for _ in progress(range(n_bootstrap), "Bootstrap refits"):
        if targets is None:
            raise ValueError("A bootstrap refits the model, which needs the targets. Pass y too.")
        chosen = resample(targets, rng, keep_classes=equation.output.target is not None)
        sample = rows.iloc[chosen]
        refit = clone(model).fit(model_input(model, sample), targets[chosen])
        # A category that the resample lacks has no spread there, and so no effect per SD.
        draw = _per_sd(read_equation(refit, sample, target)).reindex(per_sd.index, fill_value=0.0)
        draws.append(draw.to_numpy())

    return Coefficients(
        output=equation.output,
        coef=pd.Series(equation.coef, index=per_sd.index),
        per_sd=per_sd,
        standardized=standardized,
        intercept=float(equation.intercept),
        draws=pd.DataFrame(draws, columns=per_sd.index, dtype=float),
        transformed=[term.name for term in equation.terms if term.transformed],
    )


def _per_sd(equation: Equation) -> pd.Series:
    return pd.Series(equation.per_sd, index=[term.name for term in equation.terms])
