"""Shapley values of a model: each prediction as a game whose players are the features."""

from collections.abc import Hashable
from typing import Literal

import numpy as np
import pandas as pd

from helpers.core.models import Model, Predict, Scale, predictor
from helpers.core.prediction import predict_blocks
from helpers.core.progress import progress
from helpers.core.rows import Rows, Seed, pick, stack
from helpers.methods.coalitions import exact_plan, kernel_plan, sampled_plan
from helpers.methods.contributions import (
    Contributions,
    additive_contributions,
    closed_form_output,
    collect,
    read_with_background,
)

AUTO_EXACT_FEATURES = 12
VALUES_IN_MEMORY = 1_000_000


def shapley_values(
    model: Model,
    X: Rows,
    *,
    background: Rows,
    target: Hashable | None = None,
    scale: Scale | None = None,
    method: Literal["auto", "exact", "sampled", "kernel"] = "auto",
    n_samples: int | None = None,
    random_state: Seed = 0,
) -> Contributions:
    """Split each prediction of any model into a base and a Shapley value for each feature.

    A coalition S keeps the explained row's values, and the other features come from each
    ``background`` row in turn. All of the background is used, so its size sets the cost::

        v(S)  = mean over background rows b of f(x in S, b outside S)
        phi_j = sum over S without j of shapley_weight(|S|, p) * (v(S with j) - v(S))

    ``"exact"`` visits all 2^p coalitions. ``"sampled"`` averages over ``n_samples`` orders of the
    features (100 by default), each paired with its reverse. ``"kernel"`` fits a weighted
    regression to ``n_samples`` coalitions (2p + 1000 by default), each paired with its complement.
    Both round an odd number up, and put standard errors in ``error``. ``"auto"`` uses the closed
    form for a linear model, is exact up to 12 features, and samples beyond that. ``target`` and
    ``scale`` are as in ``partial_dependence``.

    >>> def product(rows):
    ...     return rows["a"] * rows["b"] + rows["b"]
    >>> result = helpers.shapley_values(product, {"a": 2, "b": 3}, background={"a": 0, "b": 0})
    >>> result.values.iloc[0].to_dict()
    {'a': 3.0, 'b': 6.0}
    """
    plans = {"exact": exact_plan, "sampled": sampled_plan, "kernel": kernel_plan}
    if method != "auto" and method not in plans:
        raise ValueError(f"method is {method!r}. Choose 'auto', 'exact', 'sampled' or 'kernel'.")
    rows, others = read_with_background(model, X, background, "background")
    predict, output = predictor(model, target, scale)
    if method == "auto":
        if output.scale != "probability" and closed_form_output(model, rows, target) == output:
            return additive_contributions(predict, output, rows, others)
        method = "exact" if rows.shape[1] <= AUTO_EXACT_FEATURES else "sampled"

    coalitions, share = plans[method](rows.shape[1], n_samples, np.random.default_rng(random_state))
    step = max(1, VALUES_IN_MEMORY // coalitions.size)
    pieces = [
        share(coalition_values(predict, rows.iloc[start : start + step], others, coalitions))
        for start in progress(range(0, len(rows), step), "Shapley values, groups of rows")
    ]
    values, error = (np.concatenate(part) for part in zip(*pieces, strict=True))
    return collect(
        predict, output, rows, others, values, method, None if method == "exact" else error
    )


def coalition_values(
    predict: Predict, rows: pd.DataFrame, background: pd.DataFrame, coalitions: np.ndarray
) -> np.ndarray:
    """Return v(S) for every row and coalition, with shape (rows, coalitions)."""
    distinct, position = np.unique(coalitions, axis=0, return_inverse=True)
    pool = stack(background, rows)

    def mix(copy: np.ndarray, background_row: np.ndarray) -> dict[Hashable, pd.Series]:
        row = copy // len(distinct)
        coalition = copy - row * len(distinct)
        # A feature inside the coalition is read this much further down the pool.
        to_explained_row = len(background) + row - background_row
        return {
            name: pick(column, background_row + inside.take(coalition) * to_explained_row)
            for (name, column), inside in zip(pool.items(), distinct.T, strict=True)
        }

    blocks = predict_blocks(predict, background, len(rows) * len(distinct), mix)
    values = np.concatenate([block.mean(axis=1) for block in blocks])
    return values.reshape(len(rows), -1)[:, position.ravel()]
