"""Compare a feature's importance with those of null features, which are useless by construction."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from helpers.core.fitting import Train, draw_seed, read_train, refit
from helpers.core.models import Model
from helpers.core.named_scores import unit_of
from helpers.core.progress import progress
from helpers.core.results import Result
from helpers.core.rows import Rows, Seed, altered, require_count, stack
from helpers.core.scorers import Scoring
from helpers.methods.conditional import as_design, choose_method, conditional_shuffle
from helpers.methods.importance import Groups, permutation_importance, read_test_rows
from helpers.methods.shuffling import Shuffle, draw_donors

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class NullComparison(Result):
    """What ``compare_with_nulls`` returns. ``nulls`` has shape (p, K): each null's importance.

    >>> demo = helpers.load_demo()
    >>> result = helpers.compare_with_nulls(
    ...     demo.model, demo.X_test, demo.y_test,
    ...     train=(demo.X_train, demo.y_train), scoring="roc_auc", n_nulls=4,
    ... )
    >>> result.nulls.shape, list(result.table)
    ((2, 4), ['importance', 'largest_null', 'p_value'])
    """

    features: list[Hashable]
    importance: np.ndarray
    nulls: np.ndarray
    unit: str

    @property
    def table(self) -> pd.DataFrame:
        """``importance``, ``largest_null`` and ``p_value``, in the order of the features."""
        as_large = (self.nulls >= self.importance[:, None]).sum(axis=1)
        columns = {
            "importance": self.importance,
            "largest_null": self.nulls.max(axis=1),
            "p_value": (1 + as_large) / (1 + self.nulls.shape[1]),
        }
        return pd.DataFrame(columns, index=self.features)

    @property
    def caption(self) -> str:
        n_nulls = self.nulls.shape[1]
        return (
            f"Permutation importance ({self.unit}) against {n_nulls} null features each. "
            f"The smallest possible p-value is {1 / (n_nulls + 1):.2g}."
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw a bar for each importance, and a circle for each of its nulls."""
        from helpers.plots.bars import plot_nulls

        return plot_nulls(self, ax)


def compare_with_nulls(
    model: Model,
    X: Rows,
    y: ArrayLike,
    *,
    train: Train,
    scoring: Scoring,
    n_nulls: int = 19,
    n_repeats: int = 10,
    groups: Groups | None = None,
    conditional: bool = True,
    random_state: Seed = 0,
) -> NullComparison:
    """Ask whether each feature is more important than a useless one would be by luck.

    ``X`` and ``y`` are the test rows, and ``train`` is ``(X_train, y_train)``. A null is a shuffled
    copy of the feature, put in its place before the model is fitted again. A useless feature and
    its K = ``n_nulls`` nulls are all alike, so it is as likely to take any place among them::

        p_j = (1 + number of nulls at least as important as feature j) / (K + 1)

    That is p * K + 1 fits. The nulls keep the feature's ties to the others, by the shuffle of
    ``conditional_importance``. With ``conditional=False`` they are plain shuffles: the test is then
    exact for a feature unrelated to everything, but too often passes a useless one that is
    correlated with others. Each p-value stands alone, so expect one useless feature in twenty to
    reach 0.05. A large p-value does not show that a feature is useless.

    >>> demo = helpers.load_demo()
    >>> result = helpers.compare_with_nulls(
    ...     demo.model, demo.X_test, demo.y_test,
    ...     train=(demo.X_train, demo.y_train), scoring="roc_auc",
    ... )
    >>> result.table["p_value"].to_dict()
    {'x1': 0.05, 'x2': 0.05}
    """
    require_count(n_nulls, "n_nulls", 1)
    require_count(n_repeats, "n_repeats", 1)
    rows, targets, named = read_test_rows(model, X, y, groups)
    train_rows, train_targets = read_train(train, rows)
    both, n_train = stack(train_rows, rows), len(train_rows)
    rng = np.random.default_rng(random_state)
    seed, donors, everyone = (
        draw_seed(rng),
        draw_donors(len(both), n_nulls, rng),
        np.arange(len(both)),
    )
    numbers = as_design(both) if conditional else {}

    def importances(data: pd.DataFrame, wanted: Groups) -> np.ndarray:
        fitted = refit(model, data.iloc[:n_train], train_targets, seed)
        return permutation_importance(
            fitted,
            data.iloc[n_train:],
            targets,
            scoring=scoring,
            n_repeats=n_repeats,
            groups=wanted,
            random_state=seed,
        ).repeats.mean(axis=1)

    real, nulls = importances(both, named), np.empty((len(named), n_nulls))
    for j, (name, columns) in enumerate(progress(named.items(), "Fitting to nulls", len(named))):
        values = both[columns]
        shuffle = Shuffle(values, donors)
        if conditional:
            shuffle = conditional_shuffle(values, numbers, donors, choose_method(values, "auto"))
        for k in range(n_nulls):
            null = altered(both, everyone, shuffle.alter(np.full(len(both), k), everyone))
            (nulls[j, k],) = importances(null, {name: columns})
    return NullComparison(list(named), real, nulls, unit_of(scoring))
