"""Local contributions: one prediction of a linear model, split among its features."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from helpers.core.models import (
    Model,
    Output,
    Predict,
    Scale,
    classes_of,
    predictor,
    read_rows,
    steps_of,
)
from helpers.core.prediction import predict_copies, predict_rows
from helpers.core.results import OutputResult
from helpers.core.rows import Rows, as_frame, pick, require_columns, stack

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Contributions(OutputResult):
    """What ``local_contributions`` and ``shapley_values`` return.

    ``values`` is a frame like ``rows``, the rows explained. ``base`` plus the sum of a row's
    values is its ``prediction``. ``error`` holds an estimate's standard errors, and is None when
    the values are exact. ``method`` says how they were found.

    >>> demo = helpers.load_demo()
    >>> result = helpers.local_contributions(demo.model, demo.X_test, reference=demo.X_train)
    >>> np.allclose(result.base + result.values.sum(axis=1), result.prediction)
    True
    """

    base: float
    values: pd.DataFrame
    prediction: pd.Series
    rows: pd.DataFrame
    method: str
    error: pd.DataFrame | None = None

    @property
    def table(self) -> pd.DataFrame:
        """For each row: the ``base``, each feature's contribution, and the ``prediction``."""
        numbers = np.column_stack(
            [np.full(len(self.rows), self.base), self.values, self.prediction]
        )
        return pd.DataFrame(numbers, self.rows.index, ["base", *self.values, "prediction"])

    @property
    def caption(self) -> str:
        if self.error is None:
            return f"Contributions to the {self.output}."
        return (
            f"Estimated contributions to the {self.output} ({self.method} method; "
            f"the largest standard error is {self.error.to_numpy().max():.2g})."
        )

    def plot(self, ax: "Axes | None" = None, row: int = 0) -> "Axes":
        """Draw a waterfall from the base to the prediction, for the row at position ``row``."""
        from helpers.plots.waterfall import plot_waterfall

        return plot_waterfall(self, ax, row)

    def plot_summary(self, ax: "Axes | None" = None) -> "Axes":
        """Draw every row's contribution as a point, with a line of points for each feature."""
        from helpers.plots.shapley import plot_summary

        return plot_summary(self, ax)

    def plot_dependence(
        self, feature: Hashable, color_by: Hashable | None = None, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw a feature's contributions against its values, coloured by another feature."""
        from helpers.plots.shapley import plot_dependence

        return plot_dependence(self, feature, color_by, ax)


def local_contributions(
    model: Model, X: Rows, *, reference: Rows, target: Hashable | None = None
) -> Contributions:
    """Split each prediction of a linear model into a base and a part for each feature.

    With r the reference, and in log odds for a two-class logistic regression::

        base  = f(r)
        phi_j = beta_j * (x_j - r_j)

    ``reference`` is one row (a Series or a dict), or a frame whose mean is used. Behind an
    encoder, the mean is that of the encoded columns, and their parts go to the original feature.
    For any other linear classifier, or with more classes, f is the decision score of ``target``.

    >>> demo = helpers.load_demo()
    >>> result = helpers.local_contributions(demo.model, demo.X_test, reference=demo.X_train)
    >>> round(result.base, 2), result.values.shape
    (-0.91, (100, 2))
    """
    rows, references = read_with_background(model, X, reference, "reference")
    output = closed_form_output(model, rows, target)
    if output is None or output.scale == "log":
        raise ValueError(
            "The model's prediction cannot be read as a sum with one part for each feature. "
            "local_contributions needs a linear regression or a linear classifier; "
            "use shapley_values for any other model."
        )
    # A linear classifier's weighted sum is its decision score, whether or not that is log odds.
    scale: Scale = "score" if hasattr(model, "decision_function") else "logit"
    predict, _ = predictor(model, target, scale if classes_of(model) else None)
    return additive_contributions(predict, output, rows, references)


def read_with_background(
    model: Model, X: Rows, background: Rows, name: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the rows to explain and the rows to compare them with, in the same columns."""
    rows = read_rows(model, X)
    # An array is in the model's order of columns, which need not be that of X.
    others = as_frame(background, name, getattr(model, "feature_names_in_", rows.columns))
    require_columns(others, rows.columns, name)
    return rows, others[list(rows.columns)]


def closed_form_output(model: Model, rows: pd.DataFrame, target: Hashable | None) -> Output | None:
    """Return the output that is known to be a sum with one part for each feature, if any."""
    if not hasattr(steps_of(model)[-1], "coef_"):
        return None
    from helpers.core.linear import additive_output  # It loads scikit-learn, which is slow.

    return additive_output(model, rows, target)


def additive_contributions(
    predict: Predict, output: Output, rows: pd.DataFrame, background: pd.DataFrame
) -> Contributions:
    """Split the predictions of a model that is a sum with one part for each feature.

    In such a model, what feature j adds does not depend on the others. So we can hold them at any
    one row, and compare the prediction at x_j with its mean over the background's values of j.
    """
    pool = stack(background, rows)

    def keep_one(copy: np.ndarray, row: np.ndarray) -> dict[Hashable, pd.Series]:
        return {name: pick(pool[name], np.where(copy == j, row, 0)) for j, name in enumerate(pool)}

    parts = predict_copies(predict, pool, pool.shape[1], keep_one).T
    values = parts[len(background) :] - parts[: len(background)].mean(axis=0)
    return collect(predict, output, rows, background, values, "closed form")


def collect(
    predict: Predict,
    output: Output,
    rows: pd.DataFrame,
    background: pd.DataFrame,
    values: np.ndarray,
    method: str,
    error: np.ndarray | None = None,
) -> Contributions:
    """Label the values, and put the base and the model's own predictions beside them."""
    predictions = predict_rows(predict, stack(background, rows))
    return Contributions(
        output=output,
        base=float(predictions[: len(background)].mean()),
        values=pd.DataFrame(values, rows.index, rows.columns),
        prediction=pd.Series(predictions[len(background) :], rows.index, name="prediction"),
        rows=rows.copy(),
        method=method,
        error=None if error is None else pd.DataFrame(error, rows.index, rows.columns),
    )
