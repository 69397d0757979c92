"""Collinearity: how nearly each feature is a weighted sum of the others."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from helpers.core.results import Result
from helpers.core.rows import Rows, as_frame

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Collinearity(Result):
    """What ``collinearity`` returns.

    ``eigenvalues`` are those of the ``correlation`` matrix, largest first. ``directions`` has a
    column for each (PC1, PC2, ...): the mix of standardised features that has that variance.

    >>> X, y = helpers.late_orders()
    >>> helpers.collinearity(X).directions.abs().round(2).to_numpy().tolist()
    [[0.71, 0.71], [0.71, 0.71]]
    """

    correlation: pd.DataFrame
    eigenvalues: np.ndarray
    directions: pd.DataFrame
    vif: pd.Series

    @property
    def condition_number(self) -> float:
        """The square root of the largest eigenvalue over the smallest."""
        largest, smallest = self.eigenvalues[[0, -1]]
        return float(np.sqrt(largest / smallest)) if smallest > 0 else np.inf

    @property
    def table(self) -> pd.DataFrame:
        """The variance inflation factor, ``vif``, of each feature."""
        return self.vif.to_frame("vif")

    @property
    def caption(self) -> str:
        return f"Variance inflation factors. The condition number is {self.condition_number:,.1f}."

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the eigenvalues. A short bar is a direction in which the rows hardly vary."""
        from helpers.plots.bars import plot_eigenvalues

        return plot_eigenvalues(self, ax)


def collinearity(X: Rows) -> Collinearity:
    """Find the features that move together, from their correlation matrix.

    With R2_j the R² of a linear regression of feature j on all the others::

        vif_j            = 1 / (1 - R2_j)
        condition number = sqrt(largest eigenvalue / smallest eigenvalue)

    Both are 1 for uncorrelated features, and infinite when a feature is an exact mix of others.

    >>> X = pd.DataFrame({"a": [1, 2, 3, 4], "b": [1, 3, 2, 4]})
    >>> result = helpers.collinearity(X)
    >>> result.eigenvalues.round(2), round(result.condition_number, 2)
    (array([1.8, 0.2]), 3.0)
    """
    rows = as_frame(X)
    numbers = _as_varying_numbers(rows)
    n, p = numbers.shape
    # A power of two changes no digit, and keeps the squares of huge or tiny values in range.
    numbers = np.ldexp(numbers, -np.frexp(np.abs(numbers).max(axis=0))[1])
    standardized = (numbers - numbers.mean(axis=0)) / numbers.std(axis=0)

    # Singular values keep small eigenvalues accurate, which forming the matrix first would not.
    _, singular, directions = np.linalg.svd(standardized, full_matrices=n < p)
    singular = np.pad(singular, (0, p - len(singular)))
    flat = singular < 1e-12 * singular[0]
    eigenvalues = np.where(flat, 0.0, singular**2 / n)
    # A direction's sign is arbitrary, so make its largest entry positive.
    largest = np.abs(directions).round(10).argmax(axis=1)
    directions = directions.T * np.sign(directions[range(p), largest])

    vif = directions[:, ~flat] ** 2 @ (1 / eigenvalues[~flat])
    vif[(np.abs(directions[:, flat]) > 1e-8).any(axis=1)] = np.inf
    return Collinearity(
        correlation=pd.DataFrame(standardized.T @ standardized / n, rows.columns, rows.columns),
        eigenvalues=eigenvalues,
        directions=pd.DataFrame(directions, rows.columns, [f"PC{k + 1}" for k in range(p)]),
        vif=pd.Series(vif, rows.columns),
    )


def _as_varying_numbers(rows: pd.DataFrame) -> np.ndarray:
    if names := [name for name in rows if not is_numeric_dtype(rows[name])]:
        raise ValueError(f"The columns {names} are not numeric. Encode them, or leave them out.")
    numbers = rows.to_numpy(dtype=float, na_value=np.nan)
    if names := list(rows.columns[~np.isfinite(numbers).all(axis=0)]):
        raise ValueError(f"The columns {names} have missing or infinite values. Fill those in.")
    if names := list(rows.columns[np.ptp(numbers, axis=0) == 0]):
        raise ValueError(f"The columns {names} are constant, with no correlation. Leave them out.")
    return numbers
