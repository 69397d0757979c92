"""The shuffles behind permutation importance, and the two routes to its interval.

A row plays two roles in a shuffle: it is scored, and it donates its value to another row. Other
test rows would change both, so an interval that allows only for the first is too narrow.

Each route returns the baseline score, the (p, R) scores lost, and half of each interval's width.
"""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from helpers.core.models import Model, Predict, classes_of
from helpers.core.prediction import altered, pick, predict_blocks, predict_rows
from helpers.core.rows import resample
from helpers.core.scorers import Scoring, scorer_for
from helpers.core.scores import Measure

N_RESAMPLES = 100

Found = tuple[float, np.ndarray, np.ndarray]


def shuffle_with_influences(
    predict: Predict,
    measure: Measure,
    rows: pd.DataFrame,
    y: np.ndarray,
    groups: list[list[Hashable]],
    n_repeats: int,
    rng: np.random.Generator,
) -> Found:
    """Take the interval from each row's influence on the score lost.

    With a_i the mean influence of row i when scored, and b_i that of the rows it donates to::

        squared standard error = (Var(a_i + b_i) - noise) / n

    Here noise = Var(influence in one shuffle) / R. Both a_i and b_i contain it, and it belongs in
    the error only once.
    """
    n = len(rows)
    before = predict_rows(predict, rows)
    (baseline,), baseline_influence = measure(y, before[None])
    # All the features meet the same shuffles, so the order of the columns changes nothing.
    donors = rng.permuted(np.tile(np.arange(n, dtype=np.int32), (n_repeats, 1)), axis=1)

    def shuffle(columns: list[Hashable]) -> tuple[np.ndarray, float]:
        def alter(copy: np.ndarray, row: np.ndarray) -> dict[Hashable, pd.Series]:
            return {name: pick(rows[name], donors[copy, row]) for name in columns}

        if all(rows[name].nunique(dropna=False) == 1 for name in columns):
            return np.zeros(n_repeats), 0.0  # Exactly, whatever the model's rounding does.
        lost: list[float] = []
        both_roles, noise = np.zeros(n), 0.0
        for after in predict_blocks(predict, rows, n_repeats, alter):
            scores, influence = measure(y, after)
            pull = baseline_influence - influence
            block_donors = donors[len(lost) : len(lost) + len(after)]
            both_roles += pull.sum(axis=0) + np.bincount(block_donors.ravel(), pull.ravel(), n)
            noise += pull.var(axis=1).sum() / n_repeats**2
            lost.extend(baseline - scores)
        variance = max((both_roles / n_repeats).var(ddof=1) - noise, noise)
        return np.array(lost), np.sqrt(variance / n)

    repeats, errors = zip(*map(shuffle, groups), strict=True)
    return float(baseline), np.array(repeats), stdtrit(n - 1, 0.975) * np.array(errors)


def shuffle_with_bootstrap(
    model: Model,
    scoring: Scoring,
    rows: pd.DataFrame,
    y: np.ndarray,
    groups: list[list[Hashable]],
    n_repeats: int,
    rng: np.random.Generator,
) -> Found:
    """Take the interval from resampled rows, each resample shuffled within itself, twice.

    The two shuffles share their rows and nothing else, so their covariance is the variance that
    comes from the rows. Their difference measures the shuffle noise, which R repeats divide by R.
    """
    score, estimator = scorer_for(model, scoring, y)

    def lost(chosen: np.ndarray, n_shuffles: int) -> np.ndarray:
        before = score(altered(rows, chosen, {}), y[chosen])
        after = [
            [
                score(altered(rows, chosen, {c: pick(rows[c], donors) for c in columns}), y[chosen])
                for columns in groups
            ]
            for donors in (rng.permutation(chosen) for _ in range(n_shuffles))
        ]
        return before - np.array(after)

    everyone = np.arange(len(rows))
    repeats = lost(everyone, n_repeats).T
    keep_classes = bool(classes_of(estimator))
    draws = np.array(
        [lost(resample(y, rng, keep_classes=keep_classes), 2) for _ in range(N_RESAMPLES)]
    )
    first, second = (draws - draws.mean(axis=0)).transpose(1, 0, 2)
    from_rows = (first * second).sum(axis=0) / (N_RESAMPLES - 1)
    from_shuffles = (first - second).var(axis=0, ddof=1) / 2
    variance = np.maximum(from_rows, 0) + from_shuffles / n_repeats
    # A covariance is rougher than a variance: it is worth about half as many degrees of freedom.
    freedom = min(len(rows) - 1, N_RESAMPLES // 2)
    return score(altered(rows, everyone, {}), y), repeats, stdtrit(freedom, 0.975) * variance**0.5
