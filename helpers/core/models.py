"""Turn any model into a function from a frame to one number a row, on a known scale."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from helpers.core.rows import Rows, as_frame, require_columns

Model = Any  # A fitted estimator or pipeline, or a function from a frame to numbers.
Predict = Callable[[pd.DataFrame], np.ndarray]
Scale = Literal["probability", "logit"]

UNITS = {
    "probability": "probability",
    "logit": "log odds",
    "prediction": "prediction",
    "log": "log of the prediction",
    "score": "decision score",
}


@dataclass(frozen=True)
class Output:
    """Which of a model's numbers is explained: a scale, and for a classifier a class."""

    scale: str
    target: Hashable | None = None

    @property
    def unit(self) -> str:
        return UNITS[self.scale]

    def __str__(self) -> str:
        return self.unit if self.target is None else f"{self.unit} of class {self.target}"


def is_function(model: Model) -> bool:
    return not hasattr(model, "predict")


def classes_of(model: Model) -> list[Hashable]:
    """Return a classifier's labels, and an empty list for any other model."""
    return np.asarray(getattr(model, "classes_", [])).tolist()


def read_rows(model: Model, X: Rows, name: str = "X") -> pd.DataFrame:
    """Check that the model is ready and that ``X`` suits it, and return ``X`` as a frame."""
    if hasattr(model, "__sklearn_tags__"):
        from sklearn.utils.validation import check_is_fitted

        check_is_fitted(model, msg="This %(name)s is not fitted. Call model.fit(X, y) first.")
    if is_function(model) and not callable(model):
        raise TypeError(
            f"The model is a {type(model).__name__}, which cannot predict. Pass a fitted "
            "estimator, or a function from a frame to numbers, as the first argument."
        )
    fitted_names = getattr(model, "feature_names_in_", None)
    rows = as_frame(X, name, fitted_names)
    if fitted_names is not None:
        require_columns(rows, fitted_names, name)
    return rows


def model_input(model: Model, rows: pd.DataFrame) -> pd.DataFrame | np.ndarray:
    """Hand the rows over as the model met them in fitting: named and in order, or as an array."""
    if hasattr(model, "feature_names_in_"):
        names = list(model.feature_names_in_)
        return rows if names == list(rows.columns) else rows[names]
    if hasattr(model, "n_features_in_") and isinstance(rows.columns[0], str):
        return rows.to_numpy()
    return rows


def choose_class(model: Model, target: Hashable | None) -> Hashable | None:
    """Return the class to explain: ``target``, or else the second of two."""
    classes = classes_of(model)
    if not classes and target is not None:
        raise ValueError(f"target is {target!r}, but the model has no classes. Leave target out.")
    if not classes:
        return None
    if target is None and len(classes) == 2:
        return classes[1]
    if target not in classes:
        raise ValueError(
            f"target is {target!r}, but the model's classes are {classes}. "
            "Say which of them to explain with target=..."
        )
    return classes[classes.index(target)]


def steps_of(model: Model) -> list[Any]:
    """List the model's steps in order, looking inside searches and nested pipelines."""
    model = getattr(model, "best_estimator_", model)
    if hasattr(model, "named_steps"):
        return [inner for _, step in model.steps for inner in steps_of(step)]
    return [] if model is None or isinstance(model, str) else [model]


def predictor(
    model: Model, target: Hashable | None = None, scale: Scale | None = None
) -> tuple[Predict, Output]:
    """Return the function to explain, and a description of the numbers that it gives.

    A plain function is taken as it is, unless ``scale`` is given: then it must return
    probabilities, and ``"logit"`` turns them into log odds.
    """
    if scale not in {None, "probability", "logit"}:
        raise ValueError(f"scale is {scale!r}. Choose 'probability' or 'logit'.")
    target = choose_class(model, target)
    if target is None:
        if scale and not is_function(model):
            raise ValueError(f"scale={scale!r} is for classifiers. Leave it out for a regressor.")
        output = Output(scale or "prediction")
    else:
        if not hasattr(model, "predict_proba"):
            raise ValueError(
                "The classifier gives no probabilities. Pass model.decision_function in place of "
                "the model to explain its score, or wrap it in CalibratedClassifierCV."
            )
        output = Output(scale or "probability", target)
    return lambda rows: as_numbers(_predict(model, output, rows), len(rows)), output


def as_numbers(predictions: Any, n_rows: int) -> np.ndarray:
    """Return one finite float a row, or say what the model returned instead."""
    numbers = np.asarray(predictions, dtype=float)
    if numbers.shape not in {(n_rows,), (n_rows, 1)}:
        raise ValueError(
            f"The model returned shape {numbers.shape} for {n_rows} rows. "
            "Pass a function that returns one number for each row."
        )
    if not np.isfinite(numbers).all():
        raise ValueError(
            "The model returned a missing or infinite prediction. Make it handle missing values "
            "and every mix of the features' values, or leave out the rows that it cannot predict."
        )
    return numbers.ravel()


def _predict(model: Model, output: Output, rows: pd.DataFrame) -> Any:
    data = model_input(model, rows)
    if output.target is None:
        numbers = model(data) if is_function(model) else model.predict(data)
        if output.scale == "prediction":
            return numbers
        probability = as_numbers(numbers, len(rows))
        if ((probability < 0) | (probability > 1)).any():
            raise ValueError(
                f"With scale={output.scale!r} the function must return probabilities, but it gave "
                "a number outside 0 to 1. Leave scale out to explain its numbers as they are."
            )
        return _log_odds(probability, 1 - probability) if output.scale == "logit" else probability

    position = classes_of(model).index(output.target)
    if output.scale == "probability":
        return model.predict_proba(data)[:, position]
    if _is_binary_logistic(model):
        # Its own log odds stay exact where a probability would round to 1.
        return model.decision_function(data) * (1 if position else -1)
    probabilities = model.predict_proba(data)
    others = np.delete(probabilities, position, axis=1).sum(axis=1)
    return _log_odds(probabilities[:, position], others)


def _is_binary_logistic(model: Model) -> bool:
    from sklearn.linear_model import LogisticRegression

    return isinstance(steps_of(model)[-1], LogisticRegression) and len(model.classes_) == 2


def _log_odds(probability: np.ndarray, others: np.ndarray) -> np.ndarray:
    if (probability == 0).any() or (others == 0).any():
        raise ValueError(
            "The model predicts a probability of exactly 0 or 1, whose log odds are infinite. "
            "Use scale='probability'."
        )
    return np.log(probability) - np.log(others)
