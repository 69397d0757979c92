"""Interactions: the partial dependence on two features, and how far it is from a sum."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from helpers.core.fidelity import ROUNDING
from helpers.core.models import Model, Predict, Scale, predictor, read_rows
from helpers.core.prediction import predict_blocks, predict_copies, predict_rows
from helpers.core.progress import progress
from helpers.core.results import OutputResult
from helpers.core.rows import Rows, Seed, pick, require_columns, require_count
from helpers.methods.grids import grid_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NEGLIGIBLE = 0.001  # A joint effect below this share of the predictions' spread gets no H².


@dataclass(frozen=True, eq=False, repr=False)
class JointDependence(OutputResult):
    """What ``joint_dependence`` returns.

    ``average[g, h]`` is the mean prediction with ``first`` at ``first_grid[g]`` and ``second`` at
    ``second_grid[h]``. ``observed`` holds the pairs of values that really occur.

    >>> demo = helpers.load_demo()
    >>> helpers.joint_dependence(demo.model, demo.X_test, "x1", "x2", grid=(5, 3)).average.shape
    (5, 3)
    """

    first: Hashable
    second: Hashable
    first_grid: np.ndarray
    second_grid: np.ndarray
    average: np.ndarray
    observed: pd.DataFrame

    @property
    def table(self) -> pd.DataFrame:
        """The ``average``, with the first feature down the side and the second along the top."""
        return pd.DataFrame(
            self.average,
            pd.Index(self.first_grid, name=self.first),
            pd.Index(self.second_grid, name=self.second),
        )

    @property
    def caption(self) -> str:
        return (
            f"Partial dependence on {self.first} and {self.second}: "
            f"the mean {self.output} over {len(self.observed)} rows."
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw a map of the average. For two numeric features, dots show where the rows lie."""
        from helpers.plots.interactions import plot_joint

        return plot_joint(self, ax)


@dataclass(frozen=True, eq=False, repr=False)
class InteractionStrength(OutputResult):
    """What ``interaction_strength`` returns.

    ``pairs`` is the table. It rests on ``n_used`` of the ``n_rows`` rows given.

    >>> demo = helpers.load_demo()
    >>> result = helpers.interaction_strength(demo.model, demo.X_test, scale="logit")
    >>> float(result.table.loc[("x1", "x2"), "h_squared"])
    0.0
    """

    pairs: pd.DataFrame
    n_used: int
    n_rows: int

    @property
    def table(self) -> pd.DataFrame:
        """For each pair: ``h_squared``, the sizes of the ``interaction`` and of the ``joint``
        effect in the output's units, and for a sample the standard ``error`` of ``h_squared``."""
        return self.pairs

    @property
    def caption(self) -> str:
        text = f"Friedman's H² for the {self.output}, "
        if self.n_used < self.n_rows:
            text += f"estimated from a random sample of {self.n_used} of the {self.n_rows} rows."
        else:
            text += f"over all {self.n_rows} rows."
        if self.pairs["h_squared"].isna().any():
            text += " NaN: the pair has almost no joint effect of which to take a share."
        return text

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the sizes of the largest interactions, with H² beside each."""
        from helpers.plots.interactions import plot_strength

        return plot_strength(self, ax)


def joint_dependence(
    model: Model,
    X: Rows,
    first: Hashable,
    second: Hashable,
    *,
    grid: int | Sequence[Any] | None = None,
    target: Hashable | None = None,
    scale: Scale | None = None,
) -> JointDependence:
    """Set two features to each pair of grid values (t, u) in every row, and average.

    ::

        PD(t, u) = (1/n) * sum over i of f(t, u, the other features of row i)

    ``grid`` is a number of points for both features, or a pair with one grid for each. A grid,
    ``target`` and ``scale`` are as in ``partial_dependence``.

    >>> X = pd.DataFrame({"a": [0, 1], "b": [0, 1], "c": [0, 4]})
    >>> helpers.joint_dependence(lambda rows: rows.a * rows.b + rows.c, X, "a", "b").average
    array([[2., 2.],
           [2., 3.]])
    """
    rows = read_rows(model, X)
    _require_pair(rows, (first, second))
    grids = [grid, grid] if grid is None or np.isscalar(grid) else list(grid)  # type: ignore[arg-type]
    if len(grids) != 2:
        raise ValueError("grid must be a number of points, or a pair such as ([0, 1, 2], [5, 10]).")
    predict, output = predictor(model, target, scale)
    down, across = grid_for(rows[first], grids[0]), grid_for(rows[second], grids[1])

    def set_both(copy: np.ndarray, row: np.ndarray) -> dict[Hashable, pd.Series]:
        return {first: pick(down, copy // len(across)), second: pick(across, copy % len(across))}

    blocks = predict_blocks(predict, rows, len(down) * len(across), set_both)
    average = np.concatenate([block.mean(axis=1) for block in blocks]).reshape(len(down), -1)
    observed = rows[[first, second]].copy()
    return JointDependence(
        output, first, second, down.to_numpy(), across.to_numpy(), average, observed
    )


def interaction_strength(
    model: Model,
    X: Rows,
    *,
    pairs: Iterable[Sequence[Hashable]] | None = None,
    target: Hashable | None = None,
    scale: Scale | None = None,
    n_samples: int = 300,
    random_state: Seed = 0,
) -> InteractionStrength:
    """Measure the share of a pair's joint effect that is not a sum of its separate effects.

    With each partial dependence taken at the rows' own values, this is Friedman's H²::

        interaction = SD of (PD_jk - PD_j - PD_k)
        joint       = SD of PD_jk
        h_squared   = (interaction / joint)^2

    ``pairs`` lists pairs of features (all of them by default). A pair that hardly matters can
    have a large share, so read ``interaction`` too. If ``joint`` is under a thousandth of the
    predictions' standard deviation, ``h_squared`` is NaN. With correlated features it can pass 1.

    A pair costs n² predictions. With more than ``n_samples`` rows, a random sample of that size
    is used: the caption says so, and ``error`` holds the jackknife standard error of ``h_squared``.

    >>> X = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]})
    >>> result = helpers.interaction_strength(lambda r: 2 + 2 * r.a + 3 * r.b + 2 * r.a * r.b, X)
    >>> round(1 / result.table["h_squared"].item())
    26
    """
    rows = read_rows(model, X)
    chosen = list(combinations(rows.columns, 2) if pairs is None else pairs)
    if not chosen:
        raise ValueError("There is no pair to measure. Pass at least two features and one pair.")
    for pair in chosen:
        _require_pair(rows, pair)
    predict, output = predictor(model, target, scale)
    n_rows, n_used = len(rows), min(len(rows), require_count(n_samples, "n_samples", 10))
    if n_used < n_rows:
        rows = rows.iloc[np.random.default_rng(random_state).choice(n_rows, n_used, replace=False)]
    predictions = predict_rows(predict, rows)
    rounding = ROUNDING * np.abs(predictions).max()
    floor = max(NEGLIGIBLE * predictions.std(), rounding)
    alone = cache(lambda name: _crossed(predict, rows, [name]))

    records = []
    for first, second in progress(chosen, "Pairs of features"):
        joint = _crossed(predict, rows, [first, second])
        excess = joint - alone(first) - alone(second)
        if np.ptp(excess.mean(axis=1)) <= rounding:
            excess[:] = 0
        size, joint_size = excess.mean(axis=1).std(), joint.mean(axis=1).std()
        record = {"h_squared": np.nan, "interaction": size, "joint": joint_size}
        if joint_size > floor:
            record["h_squared"] = (size / joint_size) ** 2
        if n_used < n_rows:
            error = _jackknife_error(excess, joint, floor) if joint_size > floor else np.nan
            record["error"] = error * np.sqrt(1 - n_used / n_rows)
        records.append(record)
    index = pd.MultiIndex.from_tuples([tuple(pair) for pair in chosen], names=["first", "second"])
    return InteractionStrength(output, pd.DataFrame(records, index), n_used, n_rows)


def _crossed(predict: Predict, rows: pd.DataFrame, features: list[Hashable]) -> np.ndarray:
    """Entry (i, k) is the prediction for row k, given row i's values of the features."""
    return predict_copies(
        predict, rows, len(rows), lambda copy, row: {f: pick(rows[f], copy) for f in features}
    )


def _jackknife_error(excess: np.ndarray, joint: np.ndarray, floor: float) -> float:
    """Leave out each row in turn, both as a point on the curves and from their averages."""
    n = len(joint)

    def sizes(crossed: np.ndarray) -> np.ndarray:
        without = (crossed.sum(axis=1, keepdims=True) - crossed) / (n - 1)
        return without.std(axis=0, where=~np.eye(n, dtype=bool))

    if (joint_sizes := sizes(joint)).min() <= floor:
        return np.inf  # The whole effect rests on one row of the sample.
    return float(np.sqrt(n - 1) * ((sizes(excess) / joint_sizes) ** 2).std())


def _require_pair(rows: pd.DataFrame, pair: Sequence[Hashable]) -> None:
    if np.isscalar(pair) or len(pair) != 2 or pair[0] == pair[1]:
        raise ValueError(
            f"{pair!r} is not a pair of features. Name two different columns, "
            "and write a list of pairs as [('a', 'b')]."
        )
    require_columns(rows, pair)
