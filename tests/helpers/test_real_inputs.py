"""Every kind of model, on every kind of data, through every one of the basic methods.

Each expected value comes from the model's own predictions, on frames made with plain pandas.
"""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import helpers

pytestmark = pytest.mark.filterwarnings("error")

N = 36
A, B, NOISE = np.random.default_rng(0).normal(size=(3, N))
SIGNAL = A + B + NOISE
LEVEL = np.digitize(B, [-0.5, 0.5])
GAPS = np.arange(N) % 7 == 3
WORDS = pd.Series(np.array(["low", "mid", "high"])[LEVEL])

# Feature a is always a number. The kind of data is that of feature b.
COLUMNS = {
    "float32": np.float32(B),
    "integer": LEVEL,
    "bool": B > 0,
    "nullable": pd.Series(LEVEL, dtype="Int64").mask(GAPS),
    "missing": np.where(GAPS, np.nan, B),
    "constant": np.ones(N),
    "huge": 1e15 * B,
    "tiny": 1e-15 * B,
    "string": WORDS.mask(GAPS),
    "category": WORDS.astype("category"),
    "datetime": pd.Timestamp("2020-01-01", tz="UTC") + pd.to_timedelta(LEVEL, "D"),
}
LAYOUTS = ["array", "fitted on an array", "given an array", "reordered"]

TWO = np.where(SIGNAL > 0, "late", "early")
THREE = np.array([7, -1, 3])[np.digitize(SIGNAL, [-0.7, 0.7])]
# The last step, the targets, the class to explain, and the method that gives what is explained.
MODELS = {
    "regressor": (LinearRegression(), SIGNAL, None, "predict"),
    "function": (LinearRegression(), SIGNAL, None, "predict"),
    "binary": (LogisticRegression(), TWO, "early", "predict_proba"),
    "search": (LogisticRegression(), SIGNAL > 0, True, "predict_proba"),
    "multiclass": (LogisticRegression(), THREE, 3, "predict_proba"),
    "forest": (RandomForestClassifier(2, random_state=0), THREE, 7, "predict_proba"),
    "calibrated": (CalibratedClassifierCV(SVC(), cv=2), TWO, "late", "predict_proba"),
    "no probabilities": (SVC(kernel="linear"), TWO, "early", "decision_function"),
}
NOT_LINEAR = {"function", "forest", "calibrated"}


def days(frame):
    return frame.apply(lambda column: column.dt.day)


def preprocessing(kind):
    if kind in {"string", "category"}:
        encode = (OneHotEncoder(), ["b"])
        sparse = float(kind == "category")
        return [make_column_transformer(encode, remainder="passthrough", sparse_threshold=sparse)]
    if kind == "datetime":
        return [
            make_column_transformer((FunctionTransformer(days), ["b"]), remainder="passthrough")
        ]
    return [SimpleImputer(), StandardScaler()]


class Case:
    def __init__(self, model_kind, kind):
        last, self.y, self.target, self.method = MODELS[model_kind]
        self.frame = pd.DataFrame({"a": A, "b": COLUMNS.get(kind, B)})
        self.frame = self.frame.astype({"a": "float32"}) if kind == "float32" else self.frame
        self.frame.index = [f"row {i // 2}" for i in range(N, 0, -1)]
        self.bare = kind in {"array", "fitted on an array"}
        self.fitted = clone(make_pipeline(*preprocessing(kind), last))
        if model_kind == "search":
            choices = {"logisticregression__fit_intercept": [False, True]}
            self.fitted = GridSearchCV(self.fitted, choices, cv=2)
        self.fitted.fit(self.frame.to_numpy() if self.bare else self.frame, self.y)
        self.model = self.function if model_kind == "function" else self.fitted
        self.linear = model_kind not in NOT_LINEAR
        self.X = self.frame.iloc[:, ::-1].copy() if kind == "reordered" else self.frame.copy()
        if kind in {"array", "given an array"}:
            self.X = self.frame.to_numpy(copy=True)
        unnamed = kind == "array" or (kind == "given an array" and model_kind == "function")
        self.a, self.b = (0, 1) if unnamed else "ab"

    def function(self, rows):
        return self.output(rows[[self.a, self.b]].set_axis(["a", "b"], axis=1))

    def output(self, frame, method=None):
        method = method or self.method
        numbers = getattr(self.fitted, method)(frame.to_numpy() if self.bare else frame)
        if self.target is None:
            return numbers
        position = list(self.fitted.classes_).index(self.target)
        return numbers[:, position] if numbers.ndim == 2 else numbers * (2 * position - 1)

    def with_value(self, name, value):
        return self.frame.assign(**{name: pd.array([value] * N, dtype=self.frame[name].dtype)})

    def shapley_of_first_row(self, method=None):
        first = [self.with_value(name, self.frame[name].iloc[0]) for name in "ab"]
        none, a, b, both = (
            self.output(frame, method).mean() for frame in [self.frame, *first, self.frame[:1]]
        )
        return [(a - none + both - b) / 2, (b - none + both - a) / 2]


fit_case = cache(Case)


@pytest.fixture(params=[(m, kind) for m in MODELS for kind in [*COLUMNS, *LAYOUTS]], ids="-".join)
def case(request):
    found = fit_case(*request.param)
    before = pd.DataFrame(found.X).copy()
    yield found
    pd.testing.assert_frame_equal(pd.DataFrame(found.X), before)


def close(found, expected):
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_curves(case):
    ice = helpers.partial_dependence(case.model, case.X, case.b, grid=3, target=case.target)
    close(ice.individual.T, [case.output(case.with_value("b", value)) for value in ice.grid])
    ale = helpers.accumulated_effects(
        case.model, case.X, case.a, edges=1, centered=False, target=case.target
    )
    low, high = (case.output(case.with_value("a", edge)) for edge in (A.min(), A.max()))
    close(ale.effect, [0, np.mean(high - low)])


def test_importance(case):
    scoring = "r2" if case.target is None else "accuracy"
    result = helpers.permutation_importance(
        case.model, case.X, case.y, scoring=scoring, n_repeats=5
    )
    rows = case.frame.to_numpy() if case.bare else case.frame
    close(result.baseline, case.fitted.score(rows, case.y))
    assert result.table.loc[case.a, "importance"] > 0
    assert np.isfinite(result.table.to_numpy()).all()


def test_shapley_values(case):
    result = helpers.shapley_values(case.model, case.X[:1], background=case.X, target=case.target)
    close(result.values[[case.a, case.b]].iloc[0], case.shapley_of_first_row())


def test_coefficients_and_contributions(case):
    options = {"reference": case.X, "target": case.target}
    if not case.linear:
        with pytest.raises(ValueError, match="no coefficients"):
            helpers.coefficients(case.model, case.X, target=case.target)
        with pytest.raises(ValueError, match="use shapley_values"):
            helpers.local_contributions(case.model, case.X, **options)
        return
    method = "predict" if case.target is None else "decision_function"
    at_0, at_1 = (case.output(case.with_value("a", value), method)[0] for value in (0, 1))
    table = helpers.coefficients(case.model, case.X, target=case.target).table
    close(table.loc[case.a, ["coef", "per_sd"]], (at_1 - at_0) * np.array([1, A.std()]))
    result = helpers.local_contributions(case.model, case.X[:1], **options)
    close(result.values[[case.a, case.b]].iloc[0], case.shapley_of_first_row(method))
