"""Choose the values of a feature at which a curve is computed."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from helpers.core.rows import is_quantity, like_column, require_count

GRID_POINTS = 20


def grid_for(column: pd.Series, grid: int | ArrayLike | None) -> pd.Series:
    """Return the grid that was asked for, in the column's dtype wherever that loses nothing."""
    if grid is not None and np.ndim(grid) > 0:
        return given_values(column, grid, "grid")
    size = GRID_POINTS if grid is None else require_count(grid, "grid", 2)
    is_date = column.dtype.kind in "mM"
    if not is_quantity(column) and not is_date:
        levels = column.drop_duplicates()
        ordered = isinstance(column.dtype, pd.CategoricalDtype)
        key = None if ordered else lambda values: values.map(str, na_action="ignore")
        return levels.sort_values(key=key)

    present = present_values(column)
    is_new = np.append(True, np.asarray(present.array[1:] != present.array[:-1], dtype=bool))
    if is_new.sum() <= size:
        return present[is_new]
    if is_date:
        return present.quantile(np.linspace(0.05, 0.95, size), interpolation="nearest")
    ends = _inner_range(present.to_numpy(dtype=float))
    points = np.linspace(ends[0], ends[1], size)
    if column.dtype.kind in "iu":
        points = np.unique(points.round())
    return pd.Series(points).astype(column.dtype)


def given_values(column: pd.Series, values: ArrayLike, name: str) -> pd.Series:
    """Check the caller's own values for a feature."""
    if np.ndim(values) != 1 or np.size(values) == 0:
        raise ValueError(f"{name} must be a flat list with at least one value, or a whole number.")
    return like_column(values, column)


def present_values(column: pd.Series) -> pd.Series:
    """Return the column's values in order, without the missing and infinite ones."""
    present = column.dropna()
    if is_quantity(column):
        present = present[np.isfinite(present.to_numpy(dtype=float))]
    if present.empty:
        raise ValueError(f"Every value of {column.name!r} is missing. Choose another feature.")
    return present.sort_values()


def _inner_range(ordered: np.ndarray) -> np.ndarray:
    """Return the 5th and 95th percentiles, or the whole range if hardly any values lie between."""
    # Cunnane's plotting positions, which put the grid where scikit-learn put it up to 1.9.
    positions = (np.arange(len(ordered)) + 0.6) / (len(ordered) + 0.2)
    ends = np.interp([0.05, 0.95], positions, ordered)
    inside = ordered[(ordered >= ends[0]) & (ordered <= ends[1])]
    return ends if np.count_nonzero(np.diff(inside)) >= 2 else ordered[[0, -1]]
