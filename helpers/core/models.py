"""Turn any model into a function from a frame to one number a row, on a known scale."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from helpers.core.rows import Rows, as_frame, require_columns

Model = Any  # A fitted estimator or pipeline, or a function from a frame to numbers.
Predict = Callable[[pd.DataFrame], np.ndarray]
Scale = Literal["probability", "logit", "score"]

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


@dataclass(frozen=True)
class Answer:
    """A ``Predict`` that keeps the model apart from what we ask of it.

    The same question can then be put to the later steps of a pipeline alone.
    """

    model: Model
    ask: Callable[[Model, Any], np.ndarray]

    def __call__(self, rows: pd.DataFrame) -> np.ndarray:
        return self.ask(self.model, model_input(self.model, rows))


def is_function(model: Model) -> bool:
    return not hasattr(model, "predict")


def classes_of(model: Model) -> list[Hashable]:
    """Return a classifier's labels, and an empty list for any other model."""
    classes = getattr(model, "classes_", [])
    if len(classes) and np.ndim(classes[0]) > 0:
        raise ValueError(
            "The model predicts several targets at once. Pass a function that returns one of "
            "them, such as lambda rows: model.predict_proba(rows)[0][:, 1]."
        )
    return np.asarray(classes).tolist()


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
    names, width = _fitted_columns(model)
    rows = as_frame(X, name, names)
    if names is not None and isinstance(X, pd.DataFrame | pd.Series | Mapping):
        require_columns(rows, names, name)
    elif width not in {None, rows.shape[1]}:
        raise ValueError(
            f"{name} has {rows.shape[1]} features, but the model was fitted on {width}. "
            "Pass the same features, in the same order, and leave the target out."
        )
    return rows


def model_input(model: Model, rows: pd.DataFrame) -> pd.DataFrame | np.ndarray:
    """Hand the rows over as the model met them in fitting: named and in order, or as an array."""
    names, width = _fitted_columns(model)
    if names is not None:
        return rows if names == list(rows.columns) else rows[names]
    if width is None:
        return rows
    if all(map(is_numeric_dtype, rows.dtypes)):
        numbers = rows.to_numpy()  # Flags or nullable numbers can make this an array of objects.
        return rows.to_numpy(dtype=float, na_value=np.nan) if numbers.dtype == object else numbers
    return rows.to_numpy() if isinstance(rows.columns[0], str) else rows


def _fitted_columns(model: Model) -> tuple[list[str] | None, int | None]:
    """Return the names and the number of the features met in fitting, where they are known."""
    owner = getattr(model, "__self__", model)  # A method, such as model.predict, has an owner.
    if not hasattr(owner, "n_features_in_"):  # A pipeline may begin with "passthrough".
        owner = next(iter(steps_of(owner)), None)
    names = getattr(owner, "feature_names_in_", None)
    return None if names is None else list(names), getattr(owner, "n_features_in_", None)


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


def walk(model: Model, *, into_branches: bool = False) -> Iterator[Any]:
    """Yield the model, then all that is inside its searches and pipelines, in order.

    The branches of a ColumnTransformer run side by side, so they are entered only on request.
    """
    model = getattr(model, "best_estimator_", model)
    if model is None or isinstance(model, str):
        return
    yield model
    branches = getattr(model, "transformers_", []) if into_branches else []
    for _, inner, *_ in model.steps if hasattr(model, "named_steps") else branches:
        yield from walk(inner, into_branches=into_branches)


def steps_of(model: Model) -> list[Any]:
    """List the steps that run one after the other, without the pipelines that hold them."""
    return [step for step in walk(model) if not hasattr(step, "named_steps")]


def predictor(
    model: Model, target: Hashable | None = None, scale: Scale | None = None
) -> tuple[Predict, Output]:
    """Return the function to explain, and a description of the numbers that it gives.

    A plain function is taken as it is, unless ``scale`` is given: then it must return
    probabilities, and ``"logit"`` turns them into log odds. ``"score"`` is a classifier's
    decision score, which is the default for one that gives no probabilities.
    """
    if scale not in {None, "probability", "logit", "score"}:
        raise ValueError(
            f"scale is {scale!r}. Choose 'probability' or 'logit', or 'score' for a decision score."
        )
    target = choose_class(model, target)
    if target is None:
        if scale == "score" or (scale and not is_function(model)):
            raise ValueError(f"scale={scale!r} is for classifiers. Leave it out for this model.")
        output = Output(scale or "prediction")
    else:
        output = Output(_classifier_scale(model, scale), target)

    def ask(estimator: Model, data: Any) -> np.ndarray:
        return as_numbers(_predict(estimator, output, data), len(data))

    return Answer(model, ask), output


def _classifier_scale(model: Model, scale: Scale | None) -> str:
    has_probabilities = hasattr(model, "predict_proba")
    if scale in {"probability", "logit"} and not has_probabilities:
        raise ValueError(
            "The classifier gives no probabilities. Use its decision_function (scale='score', or "
            "scoring='roc_auc'), or wrap it in CalibratedClassifierCV."
        )
    if scale != "score" and has_probabilities:
        return scale or "probability"
    if not hasattr(model, "decision_function"):
        raise ValueError(
            "The classifier has no decision_function. Use scale='probability' if it gives "
            "probabilities, or pass a function such as lambda rows: model.predict(rows) == label."
        )
    by_pairs = getattr(steps_of(model)[-1], "decision_function_shape", None) == "ovo"
    if by_pairs and len(classes_of(model)) > 2:
        raise ValueError(
            "The classifier scores pairs of classes, not single ones. "
            "Call set_params(decision_function_shape='ovr') on it first."
        )
    return "score"


def as_numbers(predictions: Any, n_rows: int) -> np.ndarray:
    """Return one finite float a row, or say what the model returned instead."""
    try:
        numbers = np.asarray(predictions, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"The model returned something other than numbers ({error}). Pass the classifier "
            "itself, or a function that returns one number for each row."
        ) from None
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


def _predict(model: Model, output: Output, data: Any) -> Any:
    if output.target is None:
        numbers = model(data) if is_function(model) else model.predict(data)
        if output.scale == "prediction":
            return numbers
        probability = as_numbers(numbers, len(data))
        if ((probability < 0) | (probability > 1)).any():
            raise ValueError(
                f"With scale={output.scale!r} the function must return probabilities, but it gave "
                "a number outside 0 to 1. Leave scale out to explain its numbers as they are."
            )
        return _log_odds(probability, 1 - probability) if output.scale == "logit" else probability

    position = classes_of(model).index(output.target)
    if output.scale == "probability":
        return model.predict_proba(data)[:, position]
    # A logistic model's own log odds stay exact where a probability would round to 1.
    if output.scale == "score" or _is_binary_logistic(model):
        return class_score(model.decision_function(data), position)
    probabilities = model.predict_proba(data)
    others = np.delete(probabilities, position, axis=1).sum(axis=1)
    return _log_odds(probabilities[:, position], others)


def class_score(scores: np.ndarray, position: int) -> np.ndarray:
    """Return one class's decision scores. Two classes share a column, which favours the second."""
    return scores[:, position] if scores.ndim == 2 else scores * (1 if position else -1)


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
