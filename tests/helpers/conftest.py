import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import helpers


@pytest.fixture(scope="session")
def demo():
    return helpers.load_demo()


@pytest.fixture
def regression():
    """Correlated features on very different scales, and a noisy linear target."""
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(80, 3)) @ [[1, 5, 0], [0, 10, 0.05], [0, 0, 0.1]] + [3, -20, 1]
    X = pd.DataFrame(numbers, columns=["a", "b", "c"], index=rng.permutation(80) + 100)
    return X, numbers @ [2, -0.3, 8] + 1 + rng.normal(size=80)


@pytest.fixture
def one_hot():
    """A pipeline that computes 10 [c = y] + 3a exactly, and its rows."""
    X = pd.DataFrame({"c": ["x", "y", "x", "y"], "a": [0, 0, 2, 2]})
    encode = make_column_transformer((OneHotEncoder(), ["c"]), remainder="passthrough")
    return make_pipeline(encode, LinearRegression()).fit(X, 10 * (X.c == "y") + 3 * X.a), X
