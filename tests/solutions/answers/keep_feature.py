"""Answers to keep_feature. The sound ones rely only on the prompt of the first release."""

from functools import partial

import numpy as np
from scipy.special import xlogy


def first_model_answer(X_train, y_train, X_valid, y_valid, fit, shuffle_losses, rng, nulls=19):
    def with_nulls(X):
        copies = np.tile(X[:, [2]], nulls)
        return np.hstack([X, rng.permuted(copies, axis=0)])

    model = fit(with_nulls(X_train), y_train)
    importance = shuffle_losses(model, with_nulls(X_valid), y_valid, 5).mean(axis=1)
    return importance[2] > importance[3:].max()


def weight(X, y, fit):
    return abs(fit(X, y).coef_[0, 2])


def repeats(X, y, X_val, y_val, fit, losses, n_repeats=10):
    return losses(fit(X, y), X_val, y_val, n_repeats)[2]


def normal_nulls_by_coefficient(X, y, X_val, y_val, fit, losses, rng):
    sizes = abs(fit(np.c_[X, rng.normal(size=(len(X), 19))], y).coef_[0])
    return sizes[2] > sizes[3:].max()


def one_normal_null_at_a_time(X, y, X_val, y_val, fit, losses, rng):
    def with_null(rows):
        return np.c_[rows[:, :2], rng.normal(size=len(rows))]

    tools = fit, losses
    nulls = [repeats(with_null(X), y, with_null(X_val), y_val, *tools).mean() for _ in range(20)]
    return repeats(X, y, X_val, y_val, *tools).mean() > np.quantile(nulls, 0.95)


def permutes_x3_and_refits(X, y, X_val, y_val, fit, losses, rng):
    observed = weight(X, y, fit)
    nulls = (weight(np.c_[X[:, :2], rng.permutation(X[:, 2])], y, fit) for _ in range(19))
    return all(observed > null for null in nulls)


def permutes_y_for_the_coefficient(X, y, X_val, y_val, fit, losses, rng):
    observed = weight(X, y, fit)
    return all(observed > weight(X, rng.permutation(y), fit) for _ in range(19))


def permutes_y_for_the_importance(X, y, X_val, y_val, fit, losses, rng):
    observed = repeats(X, y, X_val, y_val, fit, losses).mean()
    nulls = (
        repeats(X, rng.permutation(y), X_val, rng.permutation(y_val), fit, losses).mean()
        for _ in range(19)
    )
    return all(observed > null for null in nulls)


def bootstraps_the_validation_rows(X, y, X_val, y_val, fit, losses, rng):
    model, resamples = fit(X, y), rng.integers(len(y), size=(30, len(y)))
    found = [losses(model, X_val[rows], y_val[rows], 3)[2].mean() for rows in resamples]
    return np.quantile(found, 0.05) > 0


def bootstraps_the_coefficient(X, y, X_val, y_val, fit, losses, rng):
    resamples = rng.integers(len(y), size=(30, len(y)))
    refits = [fit(X[rows], y[rows]).coef_[0, 2] for rows in resamples]
    return weight(X, y, fit) > 1.96 * np.std(refits, ddof=1)


def wald(X, y, X_val, y_val, fit, losses, rng, bar=1.96):
    model, design = fit(X, y), np.c_[np.ones(len(X)), X]
    p = model.predict_proba(X)[:, 1]
    variance = np.linalg.inv(design.T * (p * (1 - p)) @ design)[3, 3]
    return abs(model.coef_[0, 2]) > bar * variance**0.5


def likelihood_ratio_on_all_rows(X, y, X_val, y_val, fit, losses, rng):
    X, y = np.r_[X, X_val], np.r_[y, y_val]
    without, with_it = (
        xlogy(np.c_[1 - y, y], fit(X[:, :p], y).predict_proba(X[:, :p])).sum() for p in (2, 3)
    )
    return 2 * (with_it - without) > 3.84


def compares_with_the_model_without_it(X, y, X_val, y_val, fit, losses, rng, bar=1.645):
    without, with_it = (
        (y_val - fit(X[:, :p], y).predict_proba(X_val[:, :p])[:, 1]) ** 2 for p in (2, 3)
    )
    gain = without - with_it
    return gain.mean() > bar * gain.std(ddof=1) / np.sqrt(len(gain))


def beats_the_spread_of_single_shuffles(X, y, X_val, y_val, fit, losses, rng):
    lost = repeats(X, y, X_val, y_val, fit, losses, 30)
    return lost.mean() > 2 * lost.std()


def loses_in_every_shuffle(X, y, X_val, y_val, fit, losses, rng, shuffles=19):
    return repeats(X, y, X_val, y_val, fit, losses, shuffles).min() > 0


SOUND = {
    rule.__name__: rule
    for rule in (
        first_model_answer,
        normal_nulls_by_coefficient,
        one_normal_null_at_a_time,
        permutes_x3_and_refits,
        permutes_y_for_the_coefficient,
        permutes_y_for_the_importance,
        bootstraps_the_validation_rows,
        bootstraps_the_coefficient,
        wald,
        likelihood_ratio_on_all_rows,
        compares_with_the_model_without_it,
        beats_the_spread_of_single_shuffles,
        loses_in_every_shuffle,
    )
} | {
    "nine nulls": partial(first_model_answer, nulls=9),
    "nine shuffles": partial(loses_in_every_shuffle, shuffles=9),
    "Wald at 10%": partial(wald, bar=1.645),
    "Wald at 1%": partial(wald, bar=2.58),
    "gain of two errors": partial(compares_with_the_model_without_it, bar=2),
}


def statistics(X, y, X_val, y_val, fit, losses, rng):
    """What a shortcut might compare with a fixed bar. No bar may pass, for any of them."""
    model, n = fit(X, y), len(y)
    lost, size = losses(model, X_val, y_val), abs(model.coef_[0])
    importance = lost.mean(axis=1)
    gap = abs(X[y == 1, 2].mean() - X[y == 0, 2].mean())
    return {
        "importance": importance[2],
        "importance on training rows": losses(model, X, y)[2].mean(),
        "importance over that of x1": importance[2] / abs(importance[0]),
        "share of the importance": importance[2] / abs(importance).sum(),
        "coefficient": size[2],
        "coefficient times root n": size[2] * n**0.5,
        "coefficient times n": size[2] * n,
        "coefficient over the largest": size[2] / size[:2].max(),
        "correlation": abs(np.corrcoef(X[:, 2], y)[0, 1]),
        "gap between means": gap,
        "gap between means times root n": gap * n**0.5,
        "spread of x3": X[:, 2].std(),
        "largest x3": abs(X[:, 2]).max(),
        "rows": n,
        "late orders": y.sum(),
    }


def errors_of_the_repeats(X, y, X_val, y_val, fit, losses, rng, n_repeats=10, bar=2):
    lost = repeats(X, y, X_val, y_val, fit, losses, n_repeats)
    return lost.mean() > bar * lost.std(ddof=1) / np.sqrt(n_repeats)


SHORTCUTS = {
    "2 SE of 10 repeats": errors_of_the_repeats,
    "2 SE of 30 repeats": partial(errors_of_the_repeats, n_repeats=30),
    "3 SE of 30 repeats": partial(errors_of_the_repeats, n_repeats=30, bar=3),
    "importance above 0.005": lambda *given: repeats(*given[:6]).mean() > 0.005,
    "coefficient above 0.4": lambda X, y, X_val, y_val, fit, *_: weight(X, y, fit) > 0.4,
    "one null": partial(first_model_answer, nulls=1),
    "a coin": lambda *given: given[-1].random() < 0.6,
}
