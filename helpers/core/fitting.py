"""Fit the caller's kind of model again, leaving the caller's own as it is."""

from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from helpers.core.models import Model, model_input
from helpers.core.rows import Rows, as_frame, as_targets, require_columns

Train: TypeAlias = tuple[Rows, ArrayLike]


def read_train(train: Train, like: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the training rows, with the same columns as the test rows, and their targets."""
    if not isinstance(train, tuple | list) or len(train) != 2:
        raise ValueError("train must be a pair. Pass train=(X_train, y_train).")
    rows = as_frame(train[0], "train[0]", like.columns)
    require_columns(rows, like.columns, "train[0]")
    return rows[list(like.columns)], as_targets(train[1], len(rows))


def refit(model: Model, rows: pd.DataFrame, y: np.ndarray, seed: int) -> Model:
    """Fit a copy with the same settings. Any ``random_state`` left at None is set to ``seed``."""
    if not hasattr(model, "fit") or not hasattr(model, "get_params"):
        raise TypeError(
            f"This method fits the model again, which cannot be done to a {type(model).__name__}. "
            "Pass a scikit-learn estimator or pipeline, or use permutation_importance."
        )
    fresh = clone(model)
    unseeded = [
        name
        for name, value in fresh.get_params().items()
        if name.split("__")[-1] == "random_state" and value is None
    ]
    return fresh.set_params(**dict.fromkeys(unseeded, seed)).fit(model_input(model, rows), y)


def draw_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))
