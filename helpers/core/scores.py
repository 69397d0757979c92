"""Common scores, computed for many sets of predictions at once, with each row's influence.

A row's influence says how much it pulls the score: the score's sampling error is close to the
mean of the influences. For a score that is itself a mean, it is the row's term less that mean.
Higher is better throughout, so losses are negated, as in scikit-learn.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from helpers.core.models import (
    Model,
    Predict,
    as_numbers,
    classes_of,
    is_function,
    model_input,
    predictor,
)

# From n targets and (copies, n) predictions to a score a copy, and (copies, n) influences.
Scored = tuple[np.ndarray, np.ndarray]
Measure = Callable[[np.ndarray, np.ndarray], Scored]


def _mean_of(terms: np.ndarray) -> Scored:
    score = terms.mean(axis=1)
    return score, terms - score[:, None]


def squared_error(y: np.ndarray, predictions: np.ndarray) -> Scored:
    return _mean_of(-((y - predictions) ** 2))


def absolute_error(y: np.ndarray, predictions: np.ndarray) -> Scored:
    return _mean_of(-np.abs(y - predictions))


def accuracy(y: np.ndarray, predictions: np.ndarray) -> Scored:
    return _mean_of((y == predictions).astype(float))


def log_loss(y: np.ndarray, predictions: np.ndarray) -> Scored:
    # The floor is part of scikit-learn's definition: it keeps one sure mistake finite.
    of_true_class = np.where(y == 1, predictions, 1 - predictions)
    return _mean_of(np.log(np.maximum(of_true_class, np.finfo(float).eps)))


def r_squared(y: np.ndarray, predictions: np.ndarray) -> Scored:
    """R² = 1 - MSE / Var(y). A row pulls on both the MSE and the variance."""
    variance = y.var()
    if variance == 0:
        raise ValueError("y is constant, so R² is undefined. Use 'neg_mean_squared_error'.")
    score, influence = squared_error(y, predictions)
    on_variance = (y - y.mean()) ** 2 / variance - 1
    return 1 + score / variance, (influence - score[:, None] * on_variance) / variance


def roc_auc(y: np.ndarray, predictions: np.ndarray) -> Scored:
    """The share of (positive, negative) pairs in the right order, with a tie counted as half."""
    positive = y == 1
    if positive.all() or not positive.any():
        raise ValueError("y holds one class only, so ROC AUC is undefined. Pass rows of both.")
    order = np.argsort(predictions, axis=1)
    ordered = np.take_along_axis(predictions, order, axis=1)
    is_positive = positive[order]
    n_positive, n_negative = positive.sum(), (~positive).sum()
    # The share of its own pairs that each row gets right.
    right = np.where(
        is_positive,
        _count_below(ordered, ~is_positive) / n_negative,
        1 - _count_below(ordered, is_positive) / n_positive,
    )
    np.put_along_axis(right, order, right.copy(), axis=1)
    score = np.where(positive, right, 0).sum(axis=1) / n_positive
    class_share = np.where(positive, n_positive, n_negative) / len(y)
    return score, (right - score[:, None]) / class_share


def _count_below(ordered: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """For each value in sorted rows, count the flagged values below it, and half of its ties."""
    starts_run = np.ones(ordered.shape, dtype=bool)
    starts_run[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    run = np.cumsum(starts_run).reshape(ordered.shape) - 1
    in_run = np.bincount(run.ravel(), counted.ravel())
    # The running count carries on from one row to the next, so take off the earlier rows' totals.
    earlier_rows = np.arange(len(ordered))[:, None] * counted[0].sum()
    return (np.cumsum(in_run) - in_run / 2)[run] - earlier_rows


@dataclass(frozen=True)
class Score:
    """How to measure a score, what it reads from the model, and what a fall in it is called."""

    measure: Measure
    reads: str
    unit: str


SCORES = {
    "roc_auc": Score(roc_auc, "ranking", "ROC AUC lost"),
    "neg_brier_score": Score(squared_error, "probability", "rise in Brier score"),
    "neg_log_loss": Score(log_loss, "probability", "rise in log loss"),
    "accuracy": Score(accuracy, "label", "accuracy lost"),
    "neg_mean_squared_error": Score(squared_error, "number", "rise in mean squared error"),
    "neg_mean_absolute_error": Score(absolute_error, "number", "rise in mean absolute error"),
    "r2": Score(r_squared, "number", "R² lost"),
}


def prepare(score: Score, model: Model, y: np.ndarray) -> tuple[Predict, np.ndarray] | None:
    """Return what to predict and the targets to compare it with, or None if these do not apply."""

    def method(name: str) -> Predict:
        return lambda rows: getattr(model, name)(model_input(model, rows))

    if score.reads == "number":
        predict = model if is_function(model) else method("predict")
        return lambda rows: as_numbers(predict(rows), len(rows)), y.astype(float)

    classes = function_classes(y) if is_function(model) else classes_of(model)
    if not classes:
        raise ValueError(
            "This score is for classifiers, but the model has no classes. "
            "Use a score such as 'r2' or 'neg_mean_squared_error'."
        )
    if not set(y.tolist()) & set(classes) or (score.reads != "label" and set(y) - set(classes)):
        raise ValueError(
            f"y holds the labels {np.unique(y).tolist()}, but the model's classes are {classes}. "
            "Code y as it was coded for fitting."
        )
    if score.reads == "label" and not is_function(model):
        return method("predict"), y
    if len(classes) > 2:
        return None
    positive = (y == classes[1]).astype(float)
    if score.reads == "ranking" and hasattr(model, "decision_function"):
        return method("decision_function"), positive
    probability, _ = predictor(model, scale=None if score.reads == "ranking" else "probability")
    if score.reads == "label":
        return lambda rows: probability(rows) > 0.5, positive
    return probability, positive


def function_classes(y: np.ndarray) -> list:
    """Return y's two classes. A plain function is read as the probability of the second."""
    classes = np.unique(y).tolist()
    if len(classes) != 2:
        raise ValueError(
            f"To score a plain function as a classifier, y needs two classes, not {len(classes)}. "
            "Pass a fitted classifier, or use a score such as 'neg_mean_squared_error'."
        )
    return classes
