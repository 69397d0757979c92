"""A global surrogate: a small tree that imitates the model, written out as rules."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from helpers.core.fidelity import Surrogate, measure_fidelity
from helpers.core.models import Model, Scale, predictor, read_rows
from helpers.core.prediction import predict_rows
from helpers.core.rows import Rows, Seed, require_count
from helpers.methods.rules import Levels

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FEWEST_ROWS = 8
Allowed = dict[Levels, np.ndarray]  # For each feature asked about, the values still possible.


@dataclass(frozen=True, eq=False, repr=False)
class GlobalSurrogate(Surrogate):
    """What ``global_surrogate`` returns.

    For each row given, ``rule`` is the rule that it meets, ``fitted`` is that rule's prediction,
    and ``held_out`` says whether it was kept from the tree. ``fidelity`` is the tree's R² against
    the model on the held-out rows, with the standard error ``fidelity_error``.

    >>> demo = helpers.load_demo()
    >>> result = helpers.global_surrogate(demo.model, demo.X_train, max_depth=2)
    >>> len(result.table), int(result.held_out.sum()), 0.7 < result.fidelity < 0.95
    (4, 75, True)
    """

    rules: pd.DataFrame
    rule: pd.Series
    fitted: pd.Series
    held_out: pd.Series

    @property
    def table(self) -> pd.DataFrame:
        """For each rule: its ``prediction``, its ``share`` of the rows, and ``rmse``, the root
        mean square gap from the model on its held-out rows (NaN if it has none)."""
        return self.rules

    @property
    def caption(self) -> str:
        fidelity = self._fidelity_on(f"{self.held_out.sum()} held-out rows")
        return f"Rules that imitate the model's {self.output}. {fidelity}"

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each rule's prediction, and how far the model strays from it."""
        from helpers.plots.surrogates import plot_rules

        return plot_rules(self, ax)


def global_surrogate(
    model: Model,
    X: Rows,
    *,
    max_depth: int = 3,
    target: Hashable | None = None,
    scale: Scale | None = None,
    random_state: Seed = 0,
) -> GlobalSurrogate:
    """Fit a small tree g to the model's predictions, and say how well it imitates them.

    The tree asks at most ``max_depth`` questions of a row, and each rule covers at least 1% of
    the rows that it is fitted to. Those are a random three quarters. On the remaining quarter::

        fidelity = 1 - sum of (f(x) - g(x))^2 / sum of (f(x) - mean of f)^2

    The rules describe the model only as far as the fidelity is high, and say nothing of whether
    the model is right. Other rules may imitate it just as well: try another ``random_state``.

    >>> X = pd.DataFrame({"a": [1, 2, 3, 4] * 20, "c": ["x"] * 40 + ["y"] * 40})
    >>> result = helpers.global_surrogate(lambda r: (r.a > 2) * (10 + 2 * (r.c == "y")), X)
    >>> result.table["prediction"].to_dict()
    {'a ≤ 2': 0.0, 'a > 2 and c = x': 10.0, 'a > 2 and c = y': 12.0}
    """
    from sklearn.tree import DecisionTreeRegressor

    rows = read_rows(model, X)
    max_depth = require_count(max_depth, "max_depth", 1)
    if len(rows) < FEWEST_ROWS:
        raise ValueError(
            f"X has {len(rows)} rows, too few to fit a tree and test it. "
            f"Pass at least {FEWEST_ROWS}; they need no targets."
        )
    predict, output = predictor(model, target, scale)
    predictions = predict_rows(predict, rows)
    held_out = np.random.default_rng(random_state).permutation(len(rows)) < len(rows) // 4
    seen = predictions[~held_out]
    smallest_leaf = int(np.ceil(0.01 * len(seen)))

    features = [Levels.of(rows[name]) for name in sorted(rows, key=str)]
    questions = [(levels, key) for levels in features for key in levels.keys(smallest_leaf)]
    design = np.column_stack([key[levels.codes] for levels, key in questions])
    tree = DecisionTreeRegressor(
        max_depth=max_depth,
        min_samples_leaf=smallest_leaf,
        min_impurity_decrease=1e-12,  # No split on rounding errors.
        random_state=0,
    ).fit(design[~held_out], (seen - seen.mean()) / (seen.std() or 1))

    names = dict(_read_rules(tree.tree_, questions, 0, {}))
    leaf = pd.Series(tree.apply(design))
    means = pd.Series(predictions)[~held_out].groupby(leaf).mean()
    fitted = leaf.map(means).to_numpy()
    misses = pd.Series((predictions - fitted) ** 2)[held_out].groupby(leaf).mean()
    rules = pd.DataFrame(
        {"prediction": means, "share": leaf.value_counts(normalize=True), "rmse": misses**0.5}
    )
    return GlobalSurrogate(
        output,
        *measure_fidelity(predictions[held_out], fitted[held_out]),
        rules=rules.sort_values("prediction").rename(index=names).rename_axis("rule"),
        rule=leaf.map(names).set_axis(rows.index),
        fitted=pd.Series(fitted, rows.index),
        held_out=pd.Series(held_out, rows.index),
    )


def _read_rules(
    tree: Any, questions: list[tuple[Levels, np.ndarray]], node: int, allowed: Allowed
) -> Iterator[tuple[int, str]]:
    """Yield each leaf below the node with its rule, in which a feature appears only once."""
    if tree.children_left[node] < 0:
        conditions = [levels.describe(values) for levels, values in allowed.items()]
        yield node, " and ".join(conditions) or "every row"
        return
    levels, key = questions[tree.feature[node]]
    left = np.where(np.isnan(key), tree.missing_go_to_left[node] == 1, key <= tree.threshold[node])
    for child, side in [(tree.children_left[node], left), (tree.children_right[node], ~left)]:
        narrowed = allowed | {levels: side & allowed.get(levels, True)}
        yield from _read_rules(tree, questions, child, narrowed)
