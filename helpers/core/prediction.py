"""Predict on altered copies of the rows: the one idea behind nearly every method.

A call to a model has a fixed cost, so small copies are stacked and predicted together. A huge
stack is slow again and fills the memory, so no call gets more than ``BATCH_ROWS`` rows.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from helpers.core.models import Predict

BATCH_ROWS = 30_000

# Given the copy number and the row position of each line in a batch, the new columns.
Alter = Callable[[np.ndarray, np.ndarray], Mapping[Hashable, Any]]


def predict_blocks(
    predict: Predict, rows: pd.DataFrame, n_copies: int, alter: Alter
) -> Iterator[np.ndarray]:
    """Yield the predictions a few whole copies at a time, in blocks of shape (copies, n)."""
    n = len(rows)
    copies_per_block = max(1, BATCH_ROWS // n)
    for first in range(0, n_copies, copies_per_block):
        end = min(first + copies_per_block, n_copies) * n
        batches = []
        for start in range(first * n, end, BATCH_ROWS):
            copy, row = np.divmod(np.arange(start, min(start + BATCH_ROWS, end)), n)
            batches.append(predict(altered(rows, row, alter(copy, row))))
        yield np.concatenate(batches).reshape(-1, n)


def predict_copies(predict: Predict, rows: pd.DataFrame, n_copies: int, alter: Alter) -> np.ndarray:
    """Return the predictions for all the altered copies, with shape (n_copies, n)."""
    return np.concatenate(list(predict_blocks(predict, rows, n_copies, alter)))


def predict_rows(predict: Predict, rows: pd.DataFrame) -> np.ndarray:
    """Return the predictions for the rows as they are."""
    return predict_copies(predict, rows, 1, lambda copy, row: {})[0]


def altered(rows: pd.DataFrame, row: np.ndarray, changes: Mapping[Hashable, Any]) -> pd.DataFrame:
    """Return a new frame of the rows at the given positions, with some columns replaced."""
    columns = {name: changes[name] if name in changes else pick(rows[name], row) for name in rows}
    return pd.DataFrame(columns, copy=False)


def pick(column: pd.Series, positions: np.ndarray) -> pd.Series:
    """Return the column's values at the positions, in its own dtype, with a fresh index."""
    return pd.Series(column.array.take(positions), dtype=column.dtype, copy=False)
