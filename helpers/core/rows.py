"""Read the caller's rows, targets and options, and say what is wrong with them."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_numeric_dtype

Rows: TypeAlias = pd.DataFrame | pd.Series | Mapping[Any, Any] | ArrayLike
Seed = int | np.random.Generator | None
Changes = Mapping[Hashable, Any]  # New columns, by name.


def as_frame(X: Rows, name: str = "X", columns: ArrayLike | None = None) -> pd.DataFrame:
    """Return a frame. A Series or a dict is one row; an array takes ``columns``, or 0, 1, ..."""
    if isinstance(X, pd.DataFrame):
        frame = X
    elif isinstance(X, pd.Series | Mapping):
        label = getattr(X, "name", None)
        frame = pd.DataFrame([dict(X)], index=[0 if label is None else label])
        if not all(pd.api.types.is_scalar(value) for value in frame.iloc[0]):
            raise ValueError(f"A dict is read as one row. For several, pass pd.DataFrame({name}).")
    elif hasattr(X, "toarray"):
        raise ValueError(f"{name} is a sparse matrix. Pass {name}.toarray(), or some of its rows.")
    elif np.ndim(X) == 2:
        frame = pd.DataFrame(X).infer_objects()
        if columns is not None and np.size(columns) == frame.shape[1]:
            frame.columns = pd.Index(columns)
    else:
        raise ValueError(
            f"{name} must be a table of rows and features, but its shape is {np.shape(X)}. "
            "Pass a DataFrame or a two-dimensional array; write a single row as [[...]]."
        )
    if frame.empty:
        raise ValueError(f"{name} is empty. Pass at least one row and one feature.")
    if frame.columns.has_duplicates:
        repeated = list(frame.columns[frame.columns.duplicated()])
        raise ValueError(f"{name} repeats the column names {repeated}. Give each its own name.")
    return frame


def require_columns(frame: pd.DataFrame, wanted: Iterable[Hashable], name: str = "X") -> None:
    """Raise unless the frame has every wanted column."""
    missing = [column for column in wanted if column not in list(frame.columns)]
    if missing:
        raise ValueError(
            f"{name} has no column {', '.join(map(repr, missing))}. "
            f"Its columns are {list(frame.columns)}: check the spelling, or add what is missing."
        )


def require_count(value: object, name: str, least: int) -> int:
    """Return the option, which must be a whole number of at least ``least``."""
    if not isinstance(value, int | np.integer) or value < least:
        raise ValueError(f"{name} is {value!r}. Give a whole number of at least {least}.")
    return int(value)


def as_targets(y: ArrayLike, n_rows: int) -> np.ndarray:
    """Return one target a row, matched by position."""
    targets = np.asarray(y)
    if targets.shape not in {(n_rows,), (n_rows, 1)}:
        raise ValueError(
            f"y has shape {targets.shape}, but X has {n_rows} rows. Pass one target for each row."
        )
    if pd.isna(targets).any():
        raise ValueError("y has missing values. Leave those rows out of both X and y.")
    return targets.ravel()


def is_quantity(column: pd.Series) -> bool:
    """Say whether there are values between the column's values: true of numbers, not of flags."""
    return is_numeric_dtype(column) and column.dtype.kind != "b"


def like_column(values: ArrayLike, column: pd.Series) -> pd.Series:
    """Give the values the column's dtype, unless that would change one (0.5 among integers)."""
    given = pd.Series(values).reset_index(drop=True)
    if isinstance(column.dtype, pd.CategoricalDtype):
        known = column.cat.categories
        unseen = list(given[given.notna() & ~given.isin(known)].unique())
        return given.astype(object).astype(column.cat.add_categories(unseen).dtype)
    try:
        converted = given.astype(column.dtype)
    except (TypeError, ValueError, OverflowError):
        return given
    present = given.notna()
    same_gaps = converted.notna().equals(present)
    return converted if same_gaps and (converted[present] == given[present]).all() else given


def altered(rows: pd.DataFrame, row: np.ndarray, changes: Changes) -> pd.DataFrame:
    """Return a new frame of the rows at the given positions, with some columns replaced."""
    dtypes = {*rows.dtypes, *(values.dtype for values in changes.values())}
    if dtypes == {np.dtype(float)}:
        # One array behind the frame saves the model from gluing the columns together again.
        numbers = np.empty((rows.shape[1], len(row)))
        for line, name in zip(numbers, rows, strict=True):
            line[:] = np.asarray(changes[name]) if name in changes else rows[name].to_numpy()[row]
        return pd.DataFrame(numbers.T, columns=rows.columns, copy=False)
    columns = {name: changes[name] if name in changes else pick(rows[name], row) for name in rows}
    return pd.DataFrame(columns, copy=False)


def pick(column: pd.Series, positions: np.ndarray) -> pd.Series:
    """Return the column's values at the positions, in its own dtype, with a fresh index."""
    if column.dtype == float:  # The commonest case, where pandas would only add work.
        return pd.Series(column.to_numpy()[positions], copy=False)
    return pd.Series(column.array[positions], dtype=column.dtype, copy=False)


def stack(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Put one frame above the other, in dtypes that hold the values of both."""
    if first.dtypes.equals(second.dtypes):
        return pd.concat([first, second], ignore_index=True)
    columns = {}
    for name in first.columns:
        upper, lower = first[name], second[name]
        typed = lower if isinstance(lower.dtype, pd.CategoricalDtype) else upper
        if upper.dtype != lower.dtype:
            values = [*upper, *lower]
            if typed.dtype.kind == "b" and is_quantity(lower):
                values = [*upper.astype(float), *lower]
            columns[name] = like_column(values, typed)
        else:
            columns[name] = pd.concat([upper, lower], ignore_index=True)
    return pd.DataFrame(columns)


def resample(y: np.ndarray, rng: np.random.Generator, *, keep_classes: bool) -> np.ndarray:
    """Draw the row positions of one bootstrap sample.

    With ``keep_classes``, a class that the draw missed gets one row added, since a classifier
    can be neither refitted nor scored without it.
    """
    chosen = rng.integers(len(y), size=len(y))
    if not keep_classes:
        return chosen
    missed = np.setdiff1d(y, y[chosen])
    return np.append(chosen, [rng.choice(np.flatnonzero(y == c)) for c in missed]).astype(int)
