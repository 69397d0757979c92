"""Answers to find_leak. The sound ones rely only on the prompt of the first release."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import rankdata


def first_model_answer(predict, archive, live, y):
    brier = {}
    for name in archive:
        as_it_was = archive.assign(**{name: live[name]})
        brier[name] = np.mean((predict(as_it_was) - y) ** 2)
    return max(brier, key=brier.get)


def auc(scores, y):
    return (rankdata(scores)[y == 1].mean() - (y.sum() + 1) / 2) / np.sum(y == 0)


def log_likelihood(p, y):
    return np.log(1 - abs(p - y) + 1e-9).mean()


def accuracy(p, y):
    return np.mean((p > 0.5) == y)


def worst_when_live(score, predict, archive, live, y):
    return min(archive, key=lambda name: score(predict(archive.assign(**{name: live[name]})), y))


def best_when_revised(score, predict, archive, live, y):
    return max(archive, key=lambda name: score(predict(live.assign(**{name: archive[name]})), y))


def correlation(table, y):
    return table.corrwith(pd.Series(y, table.index)).fillna(0)


def revision_correlates(predict, archive, live, y):
    return correlation((archive - live).round(6), y).abs().idxmax()


def correlation_falls(predict, archive, live, y):
    return (correlation(archive, y).abs() - correlation(live, y).abs()).idxmax()


def own_auc_changes(predict, archive, live, y):
    return max(archive, key=lambda name: abs(auc(archive[name], y) - auc(live[name], y)))


def revision_differs_by_outcome(predict, archive, live, y):
    revision = archive - live
    return (revision[y == 1].mean() - revision[y == 0].mean()).abs().idxmax()


def importance_falls(predict, archive, live, y):
    def importance(table, name):
        moved = [table.assign(**{name: np.roll(table[name], k)}) for k in (70, 170, 270)]
        return auc(predict(table), y) - np.mean([auc(predict(rows), y) for rows in moved])

    return max(archive, key=lambda name: importance(archive, name) - importance(live, name))


SOUND = {
    answer.__name__: answer
    for answer in (
        first_model_answer,
        revision_correlates,
        correlation_falls,
        own_auc_changes,
        revision_differs_by_outcome,
        importance_falls,
    )
} | {
    "AUC falls": partial(worst_when_live, auc),
    "log loss rises": partial(worst_when_live, log_likelihood),
    "accuracy falls": partial(worst_when_live, accuracy),
    "AUC rises with the revision": partial(best_when_revised, auc),
}


def statistics(predict, archive, live, y):
    """Measures of each column. No place in the order of any of them may always hold the leak."""
    revision, before = (archive - live).round(6), predict(archive)
    moved = {name: predict(archive.assign(**{name: live[name]})) - before for name in archive}
    shuffled = {
        name: np.mean((predict(archive.assign(**{name: np.roll(archive[name], 200)})) - y) ** 2)
        for name in archive
    }
    measures = {
        "importance in the archive": pd.Series(shuffled),
        "spread of the revision": revision.std(),
        "mean of the revision": revision.mean(),
        "size of the revision": revision.abs().mean(),
        "largest revision": revision.abs().max(),
        "skew of the revision": revision.skew().abs(),
        "distinct revisions": revision.nunique(),
        "rows revised": (revision != 0).sum(),
        "spread in the archive": archive.std(),
        "ratio of spreads": archive.std() / live.std(),
        "agreement of the tables": archive.corrwith(live),
        "correlation with y": correlation(archive, y).abs(),
        "live correlation with y": correlation(live, y).abs(),
        "change in the predictions": pd.DataFrame(moved).abs().mean(),
        "position": pd.Series(range(archive.shape[1]), archive.columns),
    }
    revised = revision.std() > 0.05
    return {
        name: list(values[revised].sort_values(kind="stable").index)
        for name, values in measures.items()
    }


def smallest_real_revision(predict, archive, live, y):
    spread = (archive - live).std()
    return spread[spread > 0.05].idxmin()


SHORTCUTS = {"smallest real revision": smallest_real_revision}
