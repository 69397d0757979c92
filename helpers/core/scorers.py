"""Apply any scikit-learn scorer, or the caller's own, to any model."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils import get_tags

from helpers.core.models import Model, Predict, is_function, predictor

Scorer = Callable[[Any, Any, Any], float]
Scoring = str | Scorer

REGRESSION_WORDS = ("error", "deviance", "variance")


class FunctionRegressor(RegressorMixin, BaseEstimator):
    """A plain function dressed as the estimator that a scorer expects. It can still be called."""

    def __init__(self, function: Predict) -> None:
        self.function = function

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        return self.function(rows)

    __call__ = predict


class FunctionClassifier(ClassifierMixin, BaseEstimator):
    """A function that gives the probability of the second class, dressed as a classifier."""

    def __init__(self, function: Predict, classes: list) -> None:
        self.function = function
        self.classes = classes
        self.classes_ = np.array(classes)

    def predict_proba(self, rows: pd.DataFrame) -> np.ndarray:
        probability = self.function(rows)
        return np.column_stack([1 - probability, probability])

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        return self.classes_[self.predict_proba(rows).argmax(axis=1)]


class Replay:
    """Stands in for a model before a scorer, and answers from predictions that are made once.

    ``predict_all`` is given the name of one of the model's methods, and returns that method's
    output for every line. The scorer is then handed line numbers in place of rows.
    """

    def __init__(self, model: Model, predict_all: Callable[[str], np.ndarray]) -> None:
        self.model = model
        self.tags = get_tags(model)
        self.stored = cache(predict_all)

    def __sklearn_tags__(self) -> Any:
        return self.tags

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.model, name)
        if not name.startswith(("predict", "decision_function")):
            return found

        def answer(lines: np.ndarray) -> np.ndarray:
            return self.stored(name)[lines]

        answer.__name__ = name  # A scorer goes by the name to know what it is reading.
        return answer


def pack(outputs: np.ndarray) -> np.ndarray:
    """Make one record of a row's several outputs, such as class probabilities, for batching."""
    if outputs.ndim == 1:
        return outputs
    records = np.empty(len(outputs), [("outputs", outputs.dtype, outputs.shape[1:])])
    records["outputs"] = outputs
    return records


def unpack(records: np.ndarray) -> np.ndarray:
    """Undo ``pack``: a row's outputs come back along the last axis."""
    return records["outputs"] if records.dtype.names else records


def is_made_scorer(scoring: object) -> bool:
    """Say whether it came from ``make_scorer``, and so looks at nothing but the predictions."""
    return hasattr(scoring, "_score_func")


def scorer_for(model: Model, scoring: Scoring, y: np.ndarray) -> tuple[Scorer, Model]:
    """Return the scorer, and the model as an estimator that it can score."""
    if not callable(scoring) and scoring not in get_scorer_names():
        raise ValueError(
            f"scoring is {scoring!r}, which names no score. Choose 'roc_auc', 'r2', another of "
            "sklearn.metrics.get_scorer_names(), or a function of (model, X, y)."
        )
    scorer = get_scorer(scoring)
    if not is_function(model):
        return scorer, model
    if callable(scoring):
        as_it_is = getattr(scoring, "_response_method", "predict") == "predict"
    else:
        as_it_is = any(word in scoring for word in REGRESSION_WORDS)
    if as_it_is:
        return scorer, FunctionRegressor(predictor(model)[0])
    return scorer, FunctionClassifier(predictor(model, scale="probability")[0], function_classes(y))


def finite_score(value: float) -> float:
    """Return a scorer's answer, which must be a finite number."""
    if not np.isfinite(value):
        raise ValueError(f"The score came out as {value}. Choose one that suits these rows.")
    return float(value)


def function_classes(y: np.ndarray) -> list:
    """Return y's two classes. A plain function is read as the probability of the second."""
    classes = np.unique(y).tolist()
    if len(classes) != 2:
        raise ValueError(
            f"To score a plain function as a classifier, y needs two classes, not {len(classes)}. "
            "Pass a fitted classifier, or use a score such as 'neg_mean_squared_error'."
        )
    return classes
