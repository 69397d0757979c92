"""Permutation importance: the score that a model loses when a feature is shuffled."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from helpers.core.intervals import Interval
from helpers.core.models import Model, read_rows
from helpers.core.named_scores import unit_of
from helpers.core.results import Result
from helpers.core.rows import Rows, Seed, as_targets, require_columns, require_count
from helpers.core.scorers import Scoring
from helpers.methods.shuffling import Shuffle, draw_donors, score_shuffles

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Groups = Mapping[Any, Sequence[Hashable]]


@dataclass(frozen=True, eq=False, repr=False)
class Importance(Result):
    """What ``permutation_importance`` and the other measures of importance return.

    ``baseline`` is the score before any shuffle. ``repeats`` has shape (p, R): the score lost in
    each shuffle, for each of ``features``. ``error`` is each importance's standard error.

    >>> demo = helpers.load_demo()
    >>> X, y = demo.X_test, demo.y_test
    >>> result = helpers.permutation_importance(demo.model, X, y, scoring="roc_auc")
    >>> round(result.baseline, 2), result.repeats.shape, result.unit
    (0.9, (2, 30), 'ROC AUC lost')
    """

    features: list[Hashable]
    baseline: float
    repeats: np.ndarray
    interval: Interval
    unit: str
    method: str = "Permutation importance"
    change: str = "shuffled"
    note: str = ""

    @property
    def error(self) -> np.ndarray:
        """The standard error of each importance, from the rows and the shuffles together."""
        return self.interval.error

    @property
    def table(self) -> pd.DataFrame:
        """``importance``, ``low`` and ``high``, in the order of the features."""
        mean = self.repeats.mean(axis=1)
        columns = {"importance": mean, "low": self.interval.low, "high": self.interval.high}
        return pd.DataFrame(columns, index=self.features)

    @property
    def caption(self) -> str:
        basis = self.note or f"mean of {self.repeats.shape[1]} shuffles"
        return f"{self.method} ({self.unit}), {basis}. Low to high is a 95% interval."

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw a bar and an interval for each importance, the largest at the top."""
        from helpers.plots.bars import plot_importance

        return plot_importance(self, ax)


def permutation_importance(
    model: Model,
    X: Rows,
    y: ArrayLike,
    *,
    scoring: Scoring,
    n_repeats: int = 30,
    groups: Groups | None = None,
    random_state: Seed = 0,
) -> Importance:
    """Measure how much the model's score relies on each feature. Pass test rows as ``X``.

    With M a score for which higher is better, and R = ``n_repeats``::

        PI_j = M(X, y) - (1/R) * sum over r of M(X with column j in shuffle r, y)

    ``scoring`` is the name of a scikit-learn scorer, or a function of ``(model, X, y)``.
    ``groups`` maps a name to columns that are shuffled together; the table then has a row for
    each group, and no others.

    ``low`` and ``high`` are a 95% interval for this fitted model's importance in the population
    that the rows were drawn from, independently. More rows narrow it; more repeats hardly do.
    It is too narrow when a few extreme rows dominate the score. The common scores are fast; any
    other needs a bootstrap.

    >>> demo = helpers.load_demo()
    >>> X, y = demo.X_test, demo.y_test
    >>> result = helpers.permutation_importance(demo.model, X, y, scoring="roc_auc")
    >>> result.table["importance"].round(1).to_dict()
    {'x1': 0.1, 'x2': 0.2}
    """
    require_count(n_repeats, "n_repeats", 1)
    rows, targets, named = read_test_rows(model, X, y, groups)
    rng = np.random.default_rng(random_state)
    # All the features meet the same shuffles, so the order of the columns changes nothing.
    donors = draw_donors(len(rows), n_repeats, rng)
    shuffles = (Shuffle(rows[columns], donors) for columns in named.values())
    found = score_shuffles(model, scoring, rows, targets, shuffles, len(named), n_repeats, rng)
    return Importance(list(named), *found, unit_of(scoring))


def read_test_rows(
    model: Model, X: Rows, y: ArrayLike, groups: Groups | None
) -> tuple[pd.DataFrame, np.ndarray, dict[Hashable, list[Hashable]]]:
    """Return the rows to score, their targets, and the columns behind each line of the table."""
    rows = read_rows(model, X)
    targets = as_targets(y, len(rows))
    if len(rows) < 2:
        raise ValueError("X has one row, too few to measure an importance. Pass more rows.")
    return rows, targets, _read_groups(rows, groups)


def _read_groups(rows: pd.DataFrame, groups: Groups | None) -> dict[Hashable, list[Hashable]]:
    if groups is None:
        return {name: [name] for name in rows.columns}
    if not isinstance(groups, Mapping) or not groups:
        raise ValueError("groups must map names to columns, as in {'size': ['height', 'width']}.")
    named: dict[Hashable, list[Hashable]] = {}
    for name, columns in groups.items():
        named[name] = [columns] if isinstance(columns, str | int) else list(columns)
        if not named[name]:
            raise ValueError(f"The group {name!r} is empty. Give it at least one column.")
        require_columns(rows, named[name])
    return named
