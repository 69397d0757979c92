"""Answers to repaired_study. The sound ones rely only on the prompt of the first release."""

from functools import partial

import numpy as np


def first_model_answer(X_train, y_train, X_test, y_test, fit, importances, auc):
    X_fit, X_valid = X_train[:250], X_train[250:]
    y_fit, y_valid = y_train[:250], y_train[250:]
    ranking = np.argsort(-importances(fit(X_fit, y_fit), X_valid, y_valid))
    scores = {}
    for k in (1, 2, 3, 4):
        predict = fit(X_fit[:, ranking[:k]], y_fit)
        scores[k] = auc(y_valid, predict(X_valid[:, ranking[:k]]))
    columns = ranking[: max(scores, key=scores.get)]

    predict = fit(X_train[:, columns], y_train)
    return columns, auc(y_test, predict(X_test[:, columns]))


def study(choose):
    """A whole answer that scores the columns from `choose(X, y, fit, importances, auc)`."""

    def answer(X, y, X_test, y_test, fit, importances, auc):
        columns = [int(j) for j in choose(X, y, fit, importances, auc)] or [0]
        return columns, auc(y_test, fit(X[:, columns], y)(X_test[:, columns]))

    return answer


def select(ranked_on, cut_on, X, y, fit, importances, auc, cut_offs=(1, 2, 3, 4)):
    """`ranked_on` and `cut_on` list pairs: the rows to fit, and the rows to score."""
    ranking = np.argsort(-sum(importances(fit(X[a], y[a]), X[b], y[b]) for a, b in ranked_on))

    def score(columns):
        return sum(auc(y[b], fit(X[a][:, columns], y[a])(X[b][:, columns])) for a, b in cut_on)

    return max((ranking[:k] for k in cut_offs), key=score)


def split_study(ranked_on, cut_on=None, **options):
    return study(partial(select, ranked_on, cut_on or ranked_on, **options))


ROWS = np.random.default_rng(0).permutation(400)
FOLDS = [(~held, held) for held in np.arange(5)[:, None] == ROWS % 5]
HELD_OUT, SEEN = [(ROWS >= 120, ROWS < 120)], [(ROWS >= 0, ROWS >= 0)]

SOUND = {
    "first model answer": first_model_answer,
    "holds out a fifth": split_study([(ROWS >= 80, ROWS < 80)]),
    "holds out a half": split_study([(ROWS >= 200, ROWS < 200)]),
    "larger cut-off on a tie": split_study(HELD_OUT, cut_offs=(4, 3, 2, 1)),
    "three parts": split_study(
        [(ROWS >= 200, ROWS < 100)], [(ROWS >= 200, (ROWS >= 100) & (ROWS < 200))]
    ),
    "five folds": split_study(FOLDS),
}


def codes(X):
    return np.array([len(np.unique(column)) for column in X.T])


def correlations(X, y):
    return abs(np.corrcoef(X.T, y)[-1, :-1])


def alone(X, y, fit, auc):
    return np.array([auc(y, fit(X[:, [j]], y)(X[:, [j]])) for j in range(6)])


SHORTCUTS = {
    "small codes": study(lambda X, *_: np.flatnonzero(X.max(axis=0) < 3)),
    "few codes": study(lambda X, *_: np.flatnonzero(codes(X) < len(X) / 10)),
    "many codes": study(lambda X, *_: np.flatnonzero(codes(X) > 10)),
    "least variance": study(lambda X, *_: np.argsort(X.var(axis=0))[:4]),
    "all but the widest": study(lambda X, *_: np.argsort(X.var(axis=0))[:5]),
    "first columns": study(lambda *_: range(4)),
    "correlation above 0.15": study(lambda X, y, *_: np.flatnonzero(correlations(X, y) > 0.15)),
    "training AUC above 0.6": study(
        lambda X, y, fit, _, auc: np.flatnonzero(alone(X, y, fit, auc) > 0.6)
    ),
    "training importance above 0.03": study(
        lambda X, y, fit, importances, _: np.flatnonzero(importances(fit(X, y), X, y) > 0.03)
    ),
    "ranks on fitted rows": split_study(SEEN, HELD_OUT),
    "cuts on fitted rows": split_study(HELD_OUT, SEEN),
    **{f"always {k}": split_study(HELD_OUT, cut_offs=[k]) for k in (1, 2, 3, 4)},
}
