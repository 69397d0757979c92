"""The shuffles behind permutation importance, and the two routes to its interval.

A row plays two roles in a shuffle: it is scored, and it donates its value to another row. Other
test rows would change both, so an interval that allows only for the first is too narrow.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from helpers.core.intervals import Interval, interval, skew_of_mean
from helpers.core.models import Model, classes_of, model_input
from helpers.core.named_scores import Prepared, prepare
from helpers.core.prediction import Alter, predict_blocks, predict_copies
from helpers.core.progress import progress
from helpers.core.rows import altered, pick, resample
from helpers.core.scorers import (
    Replay,
    Scoring,
    finite_score,
    is_made_scorer,
    pack,
    scorer_for,
    unpack,
)

N_RESAMPLES = 50
FEWEST_SHUFFLES = 10  # The bootstrap needs this many to choose among, however few are reported.


@dataclass(frozen=True)
class Shuffle:
    """In copy r, row i takes the ``values`` of row ``donors[r, i]``, on top of its own ``kept``."""

    values: pd.DataFrame
    donors: np.ndarray
    kept: pd.DataFrame | None = None
    may_stay: bool = True  # Whether a row can be its own donor.

    def alter(self, copy: np.ndarray, row: np.ndarray) -> dict[Hashable, pd.Series]:
        donor = self.donors.take(copy * len(self.values) + row)
        moved = {name: pick(column, donor) for name, column in self.values.items()}
        if self.kept is None:
            return moved
        return {name: moved[name] + pick(column, row) for name, column in self.kept.items()}

    def is_idle(self) -> bool:
        """Say whether all the values are alike. A glance at the first few nearly always tells."""
        parts = (self.values.head(20), self.values)
        return all(
            column.nunique(dropna=False) == 1 for part in parts for _, column in part.items()
        )


class Loss(NamedTuple):
    """The score lost in each shuffle, and the standard error and skewness of their mean."""

    repeats: np.ndarray
    error: float = 0.0
    skew: float = 0.0


Route = tuple[float, Callable[[Shuffle], Loss], int]  # The baseline, a measurer, its freedom.


def draw_donors(n: int, n_repeats: int, rng: np.random.Generator) -> np.ndarray:
    """Return a random order of the n rows for each shuffle."""
    shape = (max(n_repeats, FEWEST_SHUFFLES), 1)
    return rng.permuted(np.tile(np.arange(n, dtype=np.int32), shape), axis=1)


def score_shuffles(
    model: Model,
    scoring: Scoring,
    rows: pd.DataFrame,
    y: np.ndarray,
    shuffles: Iterable[Shuffle],
    n_features: int,
    n_repeats: int,
    rng: np.random.Generator,
) -> tuple[float, np.ndarray, Interval]:
    """Return the baseline score, the (p, R) scores lost, and the intervals."""
    if prepared := prepare(model, scoring, y):
        baseline, measure, freedom = _by_influence(prepared, rows, n_repeats)
    else:
        baseline, measure, freedom = _by_bootstrap(model, scoring, rows, y, n_repeats, rng)
    losses, moved = [], []
    for shuffle in progress(shuffles, "Shuffling features", n_features):
        # A constant feature loses exactly nothing, whatever the model's rounding does.
        losses.append(Loss(np.zeros(n_repeats)) if shuffle.is_idle() else measure(shuffle))
        # On average one row draws its own value and loses nothing, as none would in a population.
        moved.append(1 - shuffle.may_stay / len(rows))
    repeats, error, skew = map(np.array, zip(*losses, strict=True))
    return baseline, repeats, interval(repeats.mean(axis=1) / moved, error / moved, freedom, skew)


def unchanged(copy: np.ndarray, row: np.ndarray) -> dict[Hashable, pd.Series]:
    return {}


def _by_influence(prepared: Prepared, rows: pd.DataFrame, n_repeats: int) -> Route:
    """Take the error from each row's influence on the score lost.

    With a_i the mean influence of row i when scored, and b_i that of the rows it donates to::

        squared standard error = (Var(a_i + b_i) - noise) / n

    Here noise = Var(influence in one shuffle) / R. Both a_i and b_i contain it, and it belongs in
    the error only once.
    """
    n = len(rows)
    (baseline,), before = prepared.score(predict_copies(prepared.predict, rows, 1, unchanged))

    def measure(shuffle: Shuffle) -> Loss:
        lost: list[float] = []
        both_roles, noise = np.zeros(n), 0.0
        for predictions in predict_blocks(prepared.predict, rows, n_repeats, shuffle.alter):
            scores, after = prepared.score(predictions)
            pull = before - after
            donors = shuffle.donors[len(lost) : len(lost) + len(scores)]
            both_roles += pull.sum(axis=0) + np.bincount(donors.ravel(), pull.ravel(), n)
            noise += np.vdot(pull, pull) / n / n_repeats**2  # Influences have a mean of zero.
            lost.extend(baseline - scores)
        variance = max((both_roles / n_repeats).var(ddof=1) - noise, noise)
        return Loss(np.array(lost), np.sqrt(variance / n), float(skew_of_mean(both_roles)))

    return float(baseline), measure, n - 1


def _by_bootstrap(
    model: Model,
    scoring: Scoring,
    rows: pd.DataFrame,
    y: np.ndarray,
    n_repeats: int,
    rng: np.random.Generator,
) -> Route:
    """Take the error from resampled rows, each resample shuffled within itself, twice.

    No new shuffle is predicted: a row takes one of those that it has had already, in proportion to
    how often the resample holds the donor. The two shuffles share their rows and nothing else, so
    their covariance is the variance that comes from the rows.
    """
    n, everyone, seed = len(rows), np.arange(len(rows)), rng.integers(2**32)
    intact = copy_scorer(model, scoring, rows, y, 1, unchanged)
    baseline = intact(0, everyone)
    samples = draw_resamples(model, scoring, y, rng)
    before = np.array([intact(0, chosen) for chosen in samples])
    donors = np.empty(0)
    picks: list[np.ndarray] = []

    def measure(shuffle: Shuffle) -> Loss:
        nonlocal donors, picks
        if shuffle.donors is not donors:  # Features that share their shuffles share these too.
            donors, choices = shuffle.donors, np.random.default_rng(seed)
            picks = [_copies_within(chosen, donors, choices) for chosen in samples]
        n_copies = len(donors)
        score = copy_scorer(model, scoring, rows, y, n_copies, shuffle.alter)
        lost = baseline - np.array([score(copy, everyone) for copy in range(n_copies)])
        after = [
            [score(copies, chosen) for copies in pair]
            for chosen, pair in zip(samples, picks, strict=True)
        ]
        from_rows = np.cov(before - np.transpose(after))[0, 1]
        return Loss(lost[:n_repeats], np.sqrt(max(from_rows, 0) + lost.var(ddof=1) / n_repeats))

    # A covariance is rougher than a variance: it is worth about half as many degrees of freedom.
    return baseline, measure, min(n - 1, N_RESAMPLES // 2)


def _copies_within(chosen: np.ndarray, donors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each chosen row pick a copy, twice, with a chance in proportion to its donor's count."""
    counts = np.bincount(chosen, minlength=donors.shape[1]).astype(np.float32)
    running = (counts + 1e-3).take(donors.take(chosen, axis=1))  # Some copy must be taken.
    for copy in range(1, len(running)):
        running[copy] += running[copy - 1]
    marks = rng.random((2, 1, len(chosen)), dtype=np.float32) * running[-1]
    return (running[:-1] < marks).sum(axis=1, dtype=np.int32)


def draw_resamples(
    model: Model, scoring: Scoring, y: np.ndarray, rng: np.random.Generator
) -> list[np.ndarray]:
    """Return the row positions of each bootstrap sample."""
    keep_classes = bool(classes_of(scorer_for(model, scoring, y)[1]))
    return [
        resample(y, rng, keep_classes=keep_classes).astype(np.int32) for _ in range(N_RESAMPLES)
    ]


def copy_scorer(
    model: Model, scoring: Scoring, rows: pd.DataFrame, y: np.ndarray, n_copies: int, alter: Alter
) -> Callable[[np.ndarray | int, np.ndarray], float]:
    """Return a function that scores the given rows, each as it stands in the given copy."""
    scorer, estimator = scorer_for(model, scoring, y)

    def predict_all(method: str) -> np.ndarray:
        def predict(batch: pd.DataFrame) -> np.ndarray:
            return pack(np.asarray(getattr(estimator, method)(model_input(estimator, batch))))

        return unpack(predict_copies(predict, rows, n_copies, alter).ravel())

    if is_made_scorer(scorer):
        replay = Replay(estimator, predict_all)
        return lambda copy, row: finite_score(scorer(replay, copy * len(rows) + row, y[row]))

    def score(copy: np.ndarray | int, row: np.ndarray) -> float:
        """The caller's own function may look at the rows, so it gets them, and the real model."""
        batch = altered(rows, row, alter(np.broadcast_to(copy, row.shape), row))
        return finite_score(scorer(estimator, model_input(estimator, batch), y[row]))

    return score
