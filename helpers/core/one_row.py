"""Read the one row that a local method explains, together with its background."""

import numpy as np
import pandas as pd

from helpers.core.models import Model, read_rows
from helpers.core.rows import Rows, as_frame, require_columns, stack


def read_pool(model: Model, row: Rows, background: Rows) -> pd.DataFrame:
    """Return the background with the row below it, in dtypes that hold the values of both."""
    others = read_rows(model, background, "background")
    if isinstance(row, list | tuple | np.ndarray) and np.ndim(row) == 1:
        row = np.array([row], dtype=object)
    own = as_frame(row, "row", others.columns)
    if len(own) != 1:
        raise ValueError(f"row holds {len(own)} rows. Pass one, such as X.iloc[[0]].")
    require_columns(own, others.columns, "row")
    require_columns(others, own.columns, "background")
    return stack(others, own)
