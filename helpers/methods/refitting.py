"""Explanations of the learning method: fit again on random halves of the rows, and explain each.

The halves overlap, so K of them are worth far less than K new data sets. But a random half differs
from the whole about as much as the whole differs from the population. With s the standard
deviation over the refits::

    squared standard error = s² * (1 + 1 / K)
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import train_test_split

from helpers.core.fitting import draw_seed, refit
from helpers.core.intervals import Interval, interval
from helpers.core.models import Model, Scale, classes_of
from helpers.core.progress import progress
from helpers.core.rows import Rows, Seed, require_columns, require_count
from helpers.core.scorers import Scoring
from helpers.methods.dependence import PartialDependence, partial_dependence
from helpers.methods.grids import grid_for
from helpers.methods.importance import Groups, Importance, permutation_importance, read_test_rows


@dataclass(frozen=True, eq=False, repr=False)
class RefitImportance(Importance):
    """What ``refit_importance`` returns. ``repeats`` has a column for each refit.

    >>> X, y = helpers.late_orders()
    >>> model = helpers.load_demo().model
    >>> result = helpers.refit_importance(model, X, y, scoring="roc_auc", n_refits=5)
    >>> result.repeats.shape, list(result.table)
    ((2, 5), ['importance', 'low', 'high', 'share_first'])
    """

    @property
    def table(self) -> pd.DataFrame:
        """``importance``, ``low``, ``high``, and the share of refits that put the feature first."""
        first = self.repeats == self.repeats.max(axis=0)
        return super().table.assign(share_first=(first / first.sum(axis=0)).mean(axis=1))


@dataclass(frozen=True, eq=False, repr=False)
class RefitDependence(PartialDependence):
    """What ``refit_dependence`` returns. ``individual`` holds the PDP of each refit.

    >>> X, y = helpers.late_orders()
    >>> helpers.refit_dependence(helpers.load_demo().model, X, y, "x1", n_refits=5).individual.shape
    (5, 20)
    """

    curve_names: ClassVar[tuple[str, str]] = ("Single PDPs", "refits")

    @property
    def interval(self) -> Interval:
        return _over_halves(self.individual)


def refit_importance(
    model: Model,
    X: Rows,
    y: ArrayLike,
    *,
    scoring: Scoring,
    n_refits: int = 20,
    n_repeats: int = 10,
    groups: Groups | None = None,
    random_state: Seed = 0,
) -> RefitImportance:
    """Measure a feature's importance to models of this kind. Pass all your rows as ``X``.

    Each refit learns from a random half of the rows, and its permutation importance is measured on
    the other half. ``low`` and ``high`` are a 95% interval for the mean importance of such models,
    fitted to n / 2 rows from the population.

    >>> X, y = helpers.late_orders()
    >>> result = helpers.refit_importance(helpers.load_demo().model, X, y, scoring="roc_auc")
    >>> (result.table["low"] > 0).to_dict()
    {'x1': True, 'x2': True}
    """
    require_count(n_repeats, "n_repeats", 1)
    rows, targets, named = read_test_rows(model, X, y, groups)
    found = [
        permutation_importance(
            fitted,
            rows.iloc[rest],
            targets[rest],
            scoring=scoring,
            n_repeats=n_repeats,
            groups=named,
            random_state=seed,
        )
        for fitted, rest, seed in _refits(model, rows, targets, n_refits, random_state)
    ]
    draws = np.array([one.repeats.mean(axis=1) for one in found])
    return RefitImportance(
        list(named),
        float(np.mean([one.baseline for one in found])),
        draws.T,
        _over_halves(draws),
        found[0].unit,
        method="Importance to the learning method",
        note=f"mean of {n_refits} refits to random halves of the rows",
    )


def refit_dependence(
    model: Model,
    X: Rows,
    y: ArrayLike,
    feature: Hashable,
    *,
    n_refits: int = 20,
    grid: int | ArrayLike | None = None,
    target: Hashable | None = None,
    scale: Scale | None = None,
    random_state: Seed = 0,
) -> RefitDependence:
    """Find the partial dependence of models of this kind. Pass all your rows as ``X``.

    Each refit learns from a random half of the rows, and its PDP is averaged over the other half.
    The band is for the mean PDP of such models, fitted to n / 2 rows from the population. A bias
    that they all share is not in it.

    >>> X, y = helpers.late_orders()
    >>> result = helpers.refit_dependence(helpers.load_demo().model, X, y, "x1", grid=[-1, 1])
    >>> bool(result.high[0] < result.low[1])
    True
    """
    rows, targets, _ = read_test_rows(model, X, y, None)
    require_columns(rows, [feature])
    values = grid_for(rows[feature], grid)
    curves = []
    for fitted, rest, _seed in _refits(model, rows, targets, n_refits, random_state):
        one = partial_dependence(
            fitted, rows.iloc[rest], feature, grid=values, target=target, scale=scale
        )
        curves.append(one.average)
    return RefitDependence(one.output, feature, one.grid, np.array(curves), rows[feature].copy())


def _refits(
    model: Model, rows: pd.DataFrame, y: np.ndarray, n_refits: int, random_state: Seed
) -> Iterator[tuple[Model, np.ndarray, int]]:
    """Yield a model fitted to half of the rows, the positions of the other half, and a seed."""
    rng = np.random.default_rng(random_state)
    classes = y if classes_of(model) else None
    for _ in progress(range(require_count(n_refits, "n_refits", 2)), "Refitting"):
        seed = draw_seed(rng)
        half, rest = train_test_split(
            np.arange(len(rows)), test_size=0.5, stratify=classes, random_state=seed
        )
        yield refit(model, rows.iloc[half], y[half], seed), rest, seed


def _over_halves(draws: np.ndarray) -> Interval:
    error = draws.std(axis=0, ddof=1) * np.sqrt(1 + 1 / len(draws))
    return interval(draws.mean(axis=0), error, len(draws) - 1)
