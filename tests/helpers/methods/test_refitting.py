import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

import helpers

pytestmark = pytest.mark.filterwarnings("error")
MSE = "neg_mean_squared_error"


def test_halves_of_a_mean_give_its_standard_error(regression):
    X, y = regression
    result = helpers.refit_dependence(DummyRegressor().fit(X, y), X, y, "a", grid=[0], n_refits=200)
    assert result.interval.error[0] == pytest.approx(y.std(ddof=1) / np.sqrt(len(y)), rel=0.15)


def test_every_refit_of_an_exact_line_has_its_slope(regression):
    X = regression[0]
    y = 2 * X.a - X.b
    result = helpers.refit_dependence(LinearRegression().fit(X, y), X, y, "a", grid=[0, 3])
    assert result.centered().table.loc[3].tolist() == pytest.approx([6, 6, 6])


def test_it_sees_the_luck_of_the_fit_that_one_models_interval_does_not():
    a, other, noise = np.random.default_rng(0).normal(size=(3, 400))
    X, y = pd.DataFrame({"a": a, "twin": a + 0.05 * other}), 2 * a + noise
    model = LinearRegression().fit(X, y)
    refits = helpers.refit_importance(model, X, y, scoring=MSE)
    assert (refits.error > 3 * helpers.permutation_importance(model, X, y, scoring=MSE).error).all()
    assert refits.table["share_first"].sum() == pytest.approx(1)


def test_it_scores_on_rows_that_the_refit_has_not_seen():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 1)), rng.normal(size=200)
    result = helpers.refit_importance(DecisionTreeRegressor().fit(X, y), X, y, scoring="r2")
    assert result.baseline < 0
    assert result.table.loc[0, "low"] < 0 < result.table.loc[0, "high"]


def test_one_refit_is_refused(demo):
    with pytest.raises(ValueError, match="at least 2"):
        helpers.refit_importance(demo.model, demo.X_test, demo.y_test, scoring="r2", n_refits=1)
