"""Drop-column importance: the score that is lost when the model is fitted without a feature."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from helpers.core.fitting import Train, draw_seed, read_train, refit
from helpers.core.intervals import interval, skew_of_mean, standard_error
from helpers.core.models import Model
from helpers.core.named_scores import prepare, unit_of
from helpers.core.prediction import predict_copies
from helpers.core.progress import progress
from helpers.core.rows import Rows, Seed, altered, is_quantity, like_column, pick
from helpers.core.scorers import Scoring
from helpers.methods.importance import Groups, Importance, read_test_rows
from helpers.methods.shuffling import copy_scorer, draw_resamples, unchanged


def drop_column_importance(
    model: Model,
    X: Rows,
    y: ArrayLike,
    *,
    train: Train,
    scoring: Scoring,
    groups: Groups | None = None,
    random_state: Seed = 0,
) -> Importance:
    """Measure how much worse the model would be had it never seen a feature.

    ``X`` and ``y`` are the test rows, and ``train`` is ``(X_train, y_train)``::

        drop_j = M(model fitted to all the features) - M(model fitted without feature j)

    That is p + 1 fits. The other features can stand in for the one dropped, so two copies of a
    feature both get nothing. A feature is dropped by giving it one value in every row, which
    leaves nothing to learn from it and keeps a pipeline that names the column working.

    ``low`` and ``high`` are a 95% interval for the gap between these two fitted models in the
    population. It does not allow for other training rows, which would give two other models.

    >>> demo = helpers.load_demo()
    >>> result = helpers.drop_column_importance(
    ...     demo.model, demo.X_test, demo.y_test,
    ...     train=(demo.X_train, demo.y_train), scoring="roc_auc",
    ... )
    >>> (result.table["importance"] < 0.05).to_dict()  # Each can stand in for the other.
    {'x1': True, 'x2': True}
    """
    rows, targets, named = read_test_rows(model, X, y, groups)
    train_rows, train_targets = read_train(train, rows)
    rng = np.random.default_rng(random_state)
    seed, everyone = draw_seed(rng), np.arange(len(rows))
    by_influence = prepare(model, scoring, targets) is not None
    samples = [] if by_influence else draw_resamples(model, scoring, targets, rng)

    def score_without(columns: list[Hashable]) -> tuple[float, np.ndarray]:
        """Return the score, with each row's influence on it or its value in each resample."""
        fill = {name: _filler(train_rows[name]) for name in columns}
        fitted, test = refit(model, _held(train_rows, fill), train_targets, seed), _held(rows, fill)
        if by_influence and (prepared := prepare(fitted, scoring, targets)):
            scores, influences = prepared.score(
                predict_copies(prepared.predict, test, 1, unchanged)
            )
            return scores[0], influences[0]
        score = copy_scorer(fitted, scoring, test, targets, 1, unchanged)
        return score(0, everyone), np.array([score(0, chosen) for chosen in samples])

    baseline, before = score_without([])
    found = [
        score_without(columns) for columns in progress(named.values(), "Refitting", len(named))
    ]
    scores, after = map(np.array, zip(*found, strict=True))
    lost, gaps = baseline - scores, (before - after).T
    if by_influence:
        ends = interval(lost, standard_error(gaps), len(gaps) - 1, skew_of_mean(gaps))
    else:
        ends = interval(lost, gaps.std(axis=0, ddof=1), min(len(rows), len(gaps)) - 1)
    words = unit_of(scoring), "Drop-column importance", "dropped", "one refit for each line"
    return Importance(list(named), float(baseline), lost[:, None], ends, *words)


def _filler(column: pd.Series) -> pd.Series:
    """Zero if the column spans it, since zero adds nothing to a sum; else its commonest value."""
    present = column.dropna()
    if is_quantity(column) and len(present) and present.min() <= 0 <= present.max():
        return like_column([0], column)
    return present.mode() if len(present) else column


def _held(rows: pd.DataFrame, fill: dict[Hashable, pd.Series]) -> pd.DataFrame:
    first = np.zeros(len(rows), dtype=int)
    return altered(rows, np.arange(len(rows)), {name: pick(v, first) for name, v in fill.items()})
