"""Conditional importance: shuffle only the part of a feature that the others do not give away."""

from collections.abc import Hashable
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from helpers.core.models import Model
from helpers.core.named_scores import unit_of
from helpers.core.rows import Rows, Seed, is_quantity, require_count
from helpers.core.scorers import Scoring
from helpers.methods.importance import Groups, Importance, read_test_rows
from helpers.methods.shuffling import Shuffle, draw_donors, score_shuffles

Method = Literal["auto", "residual", "subgroups"]

SMALLEST_SUBGROUP = 10
MOST_LEVELS = 30


def conditional_importance(
    model: Model,
    X: Rows,
    y: ArrayLike,
    *,
    scoring: Scoring,
    n_repeats: int = 30,
    groups: Groups | None = None,
    method: Method = "auto",
    random_state: Seed = 0,
) -> Importance:
    """Measure how much the score relies on what a feature adds to the others.

    This is ``permutation_importance`` with a shuffle that keeps the feature's ties to the rest,
    so that the rows stay realistic. There are two such shuffles::

        "residual":   x_ij becomes g(x_i,-j) + (x_kj - g(x_k,-j)), with k a random row
        "subgroups":  x_ij becomes x_kj, with k another row, at random, of the same subgroup

    Here g is the least-squares fit of the feature to the others. It keeps straight-line ties
    only, and may give values outside the feature's range. The subgroups are the leaves, of at
    least ten rows, of a tree that predicts the feature from the others. They follow curves and
    give only real values, but a strong tie survives only in part. ``"auto"`` takes residuals for
    measurements, and subgroups for categories, dates, whole numbers that repeat, and anything with
    gaps. The caption says which. The interval takes g, or the tree, as given.

    >>> demo = helpers.load_demo()
    >>> data = demo.model, demo.X_test, demo.y_test
    >>> plain = helpers.permutation_importance(*data, scoring="roc_auc").table
    >>> given_the_rest = helpers.conditional_importance(*data, scoring="roc_auc").table
    >>> (given_the_rest["importance"] < plain["importance"] / 2).to_dict()
    {'x1': True, 'x2': True}
    """
    require_count(n_repeats, "n_repeats", 1)
    if method not in {"auto", "residual", "subgroups"}:
        raise ValueError(f"method is {method!r}. Choose 'auto', 'residual' or 'subgroups'.")
    rows, targets, named = read_test_rows(model, X, y, groups)
    rng = np.random.default_rng(random_state)
    donors, numbers = draw_donors(len(rows), n_repeats, rng), as_design(rows)
    ways = {name: choose_method(rows[columns], method) for name, columns in named.items()}
    shuffles = (
        conditional_shuffle(rows[columns], numbers, donors, ways[name])
        for name, columns in named.items()
    )
    found = score_shuffles(model, scoring, rows, targets, shuffles, len(named), n_repeats, rng)

    in_subgroups = [str(name) for name, way in ways.items() if way == "subgroups"]
    note = f"mean of {n_repeats} shuffles " + (
        "within subgroups" if len(in_subgroups) == len(ways) else "of linear residuals"
    )
    if 0 < len(in_subgroups) < len(ways):
        note += f" (within subgroups for {', '.join(in_subgroups)})"
    change = "shuffled given the rest"
    return Importance(list(named), *found, unit_of(scoring), "Conditional importance", change, note)


def choose_method(values: pd.DataFrame, method: Method) -> Method:
    """Settle ``"auto"``, and check that residuals can be taken where they are asked for."""
    if method == "subgroups":
        return method
    for name, column in values.items():
        if not is_quantity(column) or not np.isfinite(column.astype(float)).all():
            if method == "residual":
                raise ValueError(
                    f"{name!r} is not a number in every row, so it has no residuals. "
                    "Use method='auto' or method='subgroups'."
                )
            return "subgroups"
        repeats = column.nunique() <= len(column) / 2
        if method == "auto" and repeats and (column % 1 == 0).all():
            return "subgroups"
    return "residual"


def conditional_shuffle(
    values: pd.DataFrame, numbers: dict[Hashable, np.ndarray], donors: np.ndarray, method: Method
) -> Shuffle:
    """Turn free shuffles of some columns into shuffles given all the other columns."""
    n = len(values)
    # In order of name, so that a tree settles its ties alike for any order of the columns.
    others = [numbers[name] for name in sorted(numbers, key=str) if name not in values]
    design = np.hstack([np.ones((n, 1)), *others])
    if method == "residual":
        return _shuffle_residuals(values, design, donors)

    from sklearn.tree import DecisionTreeRegressor

    tree = DecisionTreeRegressor(min_samples_leaf=SMALLEST_SUBGROUP, random_state=0)
    leaf = tree.fit(design, np.hstack([numbers[name] for name in values])).apply(design)
    # A leaf's rows stand in a ring, in random order, and each takes the next one's value. So no
    # row keeps its own, which in small leaves would shrink the importance by up to a tenth.
    sizes = np.unique(leaf, return_counts=True)[1]
    following = np.arange(1, n + 1)
    following[sizes.cumsum() - 1] -= sizes
    within = np.empty_like(donors)
    for copy, order in enumerate(donors):
        rings = order[np.argsort(leaf[order], kind="stable")]
        within[copy, rings] = rings[following]
    return Shuffle(values, within, may_stay=False)


def _shuffle_residuals(values: pd.DataFrame, design: np.ndarray, donors: np.ndarray) -> Shuffle:
    measured = values.to_numpy(dtype=float)
    centred = measured - measured.mean(axis=0)
    weights, _, rank, _ = np.linalg.lstsq(design, centred, rcond=None)
    if rank >= len(design):
        raise ValueError(
            f"With {len(design)} rows, the other features fit {list(values)} exactly by chance. "
            "Pass more rows than features, or use method='subgroups'."
        )
    residuals = centred - design @ weights
    residuals[:, residuals.std(axis=0) <= 1e-12 * centred.std(axis=0)] = 0  # Only rounding is left.
    kept = pd.DataFrame(measured - residuals, columns=values.columns)
    return Shuffle(pd.DataFrame(residuals, columns=values.columns), donors, kept)


def as_design(rows: pd.DataFrame) -> dict[Hashable, np.ndarray]:
    """Write each column as numbers: standardised with a flag for gaps, or a flag for each level."""
    design = {}
    for name, column in rows.items():
        if is_quantity(column) or column.dtype.kind in "mM":
            is_date = column.dtype.kind in "mM"
            number = (column - column.min()).dt.total_seconds() if is_date else column
            values = number.to_numpy(dtype=float, na_value=np.nan)
            known = np.isfinite(values)
            scaled = np.zeros(len(values))
            if known.any():
                scaled[known] = (values[known] - values[known].mean()) / (values[known].std() or 1)
            design[name] = np.column_stack([scaled] if known.all() else [scaled, ~known])
        else:
            # Rare levels share one flag: a level of its own would give a row's value away.
            codes, _ = pd.factorize(column, use_na_sentinel=False)
            counts = np.bincount(codes)
            common = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
            flags = codes[:, None] == common[counts[common] > 1]
            design[name] = np.column_stack([flags, ~flags.any(axis=1)])
    return design
