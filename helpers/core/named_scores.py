"""The scorers that ``helpers.core.scores`` can stand in for, and what each reads from a model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import get_scorer

from helpers.core import scores
from helpers.core.models import (
    Answer,
    Model,
    Predict,
    as_numbers,
    classes_of,
    is_function,
    predictor,
)
from helpers.core.scorers import Scoring, function_classes, is_made_scorer, pack, unpack
from helpers.core.scores import Measure, over_classes


@dataclass(frozen=True)
class Score:
    """How to measure a score, what it reads from the model, and what a fall in it is called.

    ``classes`` says which it looks at: "any" that occur, "each" in turn, or just "one" of two.
    """

    measure: Measure
    reads: str
    unit: str
    classes: str = "any"


SCORES = {
    "neg_mean_squared_error": Score(scores.squared_error, "number", "rise in mean squared error"),
    "neg_root_mean_squared_error": Score(scores.root_squared_error, "number", "rise in RMSE"),
    "neg_mean_absolute_error": Score(
        scores.absolute_error, "number", "rise in mean absolute error"
    ),
    "neg_mean_absolute_percentage_error": Score(scores.relative_error, "number", "rise in MAPE"),
    "r2": Score(scores.r_squared, "number", "R² lost"),
    "explained_variance": Score(scores.explained_variance, "number", "explained variance lost"),
    "neg_brier_score": Score(scores.brier, "probability", "rise in Brier score"),
    "neg_log_loss": Score(scores.log_loss, "probability", "rise in log loss"),
    "roc_auc": Score(scores.roc_auc, "ranking", "ROC AUC lost", "one"),
    "average_precision": Score(
        scores.average_precision, "ranking", "average precision lost", "one"
    ),
    "accuracy": Score(scores.accuracy, "label", "accuracy lost"),
    "matthews_corrcoef": Score(scores.matthews, "label", "Matthews correlation lost", "each"),
    "balanced_accuracy": Score(
        over_classes(scores.recall), "label", "balanced accuracy lost", "each"
    ),
}
for _suffix, _weighted in (("", False), ("_weighted", True)):
    SCORES[f"roc_auc_ovr{_suffix}"] = Score(
        over_classes(scores.roc_auc, weighted=_weighted), "probability", "ROC AUC lost", "each"
    )
for _word, _measure in (
    ("F1", scores.f1),
    ("precision", scores.precision),
    ("recall", scores.recall),
    ("Jaccard", scores.jaccard),
):
    SCORES[_word.lower()] = Score(_measure, "label", f"{_word} lost", "one")
    for _mean in ("macro", "weighted"):
        SCORES[f"{_word.lower()}_{_mean}"] = Score(
            over_classes(_measure, weighted=_mean == "weighted"),
            "label",
            f"{_mean} {_word} lost",
            "each",
        )
SCORES |= dict.fromkeys(["f1_micro", "precision_micro", "recall_micro"], SCORES["accuracy"])


def find_score(scoring: Scoring) -> Score | None:
    """Return the score of that name, or the one that a ``make_scorer`` object amounts to."""
    if not is_made_scorer(scoring):
        return SCORES.get(scoring) if isinstance(scoring, str) else None
    made: Any = scoring
    for name, score in SCORES.items():
        known = get_scorer(name)
        if known._score_func is made._score_func and _settings(known) == _settings(made):
            if made._response_method == known._response_method:
                return score
            if made._response_method == "predict_proba" and score.reads == "ranking":
                return replace(score, reads="probability")
    return None


def _settings(scorer: Any) -> str:
    defaults = {name: p.default for name, p in signature(scorer._score_func).parameters.items()}
    settings = defaults | scorer._kwargs
    if (
        settings.get("average") in {"macro", "micro", "weighted"}
        and settings.get("pos_label") is None
    ):
        settings["pos_label"] = defaults.get("pos_label")
    return repr((scorer._sign, sorted(settings.items())))


def unit_of(scoring: Scoring) -> str:
    """Say what a fall in the score is called."""
    score = find_score(scoring)
    return score.unit if score else f"{scoring if isinstance(scoring, str) else 'score'} lost"


@dataclass(frozen=True)
class Prepared:
    """What to predict, and how to score it."""

    predict: Predict
    measure: Measure
    y: np.ndarray

    def score(self, predictions: np.ndarray) -> scores.Scored:
        return self.measure(self.y, unpack(predictions))


def prepare(model: Model, scoring: Scoring, y: np.ndarray) -> Prepared | None:
    """Fit a known score to the model and the targets, or return None if there is none that fits."""

    def method(name: str, finish: Callable[[Any], np.ndarray] = np.asarray) -> Predict:
        return Answer(model, lambda steps, data: finish(getattr(steps, name)(data)))

    score = find_score(scoring)
    if score is None:
        return None
    if score.reads == "number":
        number = predictor(model)[0] if is_function(model) else method("predict", _numbers)
        return Prepared(number, score.measure, y.astype(float))

    classes = function_classes(y) if is_function(model) else classes_of(model)
    codes = _code_classes(y, classes, allow_unseen=score.reads == "label")
    if score.classes == "each" and set(np.unique(codes)) != set(range(len(classes))):
        return None
    if score.classes == "one" and (len(classes) > 2 or codes.min() < 0):
        return None
    # As in scikit-learn, a score about one class is about the label 1, even where that comes first.
    flip = score.classes == "one" and classes[0] == 1
    codes = 1 - codes if flip else codes

    if score.reads == "label":
        if is_function(model):
            chance, _ = predictor(model, scale="probability")
            return Prepared(lambda rows: (chance(rows) > 0.5) != flip, score.measure, codes)
        coding = pd.Index(classes[::-1] if flip else classes)
        label = method("predict", lambda labels: coding.get_indexer(np.ravel(labels)))
        return Prepared(label, score.measure, codes)
    if len(classes) > 2:
        predictor(model, classes[0], "probability")  # It says what to do if there are none.
        return Prepared(method("predict_proba", pack), score.measure, codes)
    if score.reads == "ranking" and hasattr(model, "decision_function"):
        rank = method("decision_function")
    else:
        rank, _ = predictor(model, scale=None if score.reads == "ranking" else "probability")
    # Either of two classes has the same AUC against the other, so there is nothing to average.
    measure = scores.roc_auc if score.classes == "each" else score.measure
    return Prepared((lambda rows: -rank(rows)) if flip else rank, measure, codes)


def _numbers(predictions: Any) -> np.ndarray:
    return as_numbers(predictions, len(predictions))


def _code_classes(y: np.ndarray, classes: list, *, allow_unseen: bool) -> np.ndarray:
    """Return each target's position among the classes, and -1 for a label new to the model."""
    if not classes:
        raise ValueError(
            "This score is for classifiers, but the model has no classes. "
            "Use a score such as 'r2' or 'neg_mean_squared_error'."
        )
    codes = np.select([y == label for label in classes], list(range(len(classes))), -1)
    if codes.max() < 0 or (codes.min() < 0 and not allow_unseen):
        raise ValueError(
            f"y holds the labels {np.unique(y).tolist()}, but the model's classes are {classes}. "
            "Code y as it was coded for fitting."
        )
    return codes
