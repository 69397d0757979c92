"""Apply any scikit-learn scorer, or the caller's own, to any model."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer, get_scorer_names

from helpers.core.models import Model, Predict, is_function, model_input, predictor
from helpers.core.scores import SCORES, function_classes

Scoring = str | Callable[[Any, Any, Any], float]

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


def scorer_for(
    model: Model, scoring: Scoring, y: np.ndarray
) -> tuple[Callable[[pd.DataFrame, np.ndarray], float], Model]:
    """Return a function from rows and targets to the score, and the estimator that it scores."""
    if not callable(scoring) and scoring not in get_scorer_names():
        raise ValueError(
            f"scoring is {scoring!r}, which names no score. Choose one of {list(SCORES)}, another "
            "of sklearn.metrics.get_scorer_names(), or a function of (model, X, y)."
        )
    scorer = get_scorer(scoring)
    if is_function(model):
        if callable(scoring) or any(word in scoring for word in REGRESSION_WORDS):
            model = FunctionRegressor(predictor(model)[0])
        else:
            model = FunctionClassifier(
                predictor(model, scale="probability")[0], function_classes(y)
            )

    def score(rows: pd.DataFrame, targets: np.ndarray) -> float:
        value = float(scorer(model, model_input(model, rows), targets))
        if not np.isfinite(value):
            raise ValueError(f"The score came out as {value}. Choose one that suits these rows.")
        return value

    return score, model
