import numpy as np
import pytest
from sklearn.inspection import permutation_importance
from sklearn.metrics import roc_auc_score

import helpers


def test_the_demo_gives_the_books_figures(demo):
    logistic = demo.model["logistic"]
    assert logistic.coef_[0] == pytest.approx([1.2804, 1.5629], abs=1e-3)
    assert logistic.intercept_[0] == pytest.approx(-0.9110, abs=1e-3)
    auc = roc_auc_score(demo.y_test, demo.model.decision_function(demo.X_test))
    assert auc == pytest.approx(0.9012, abs=1e-3)
    found = permutation_importance(
        demo.model, demo.X_test, demo.y_test, scoring="roc_auc", n_repeats=30, random_state=1
    )
    assert found.importances_mean == pytest.approx([0.1036, 0.1879], abs=1e-3)


def test_the_generator_follows_its_options():
    X, y = helpers.late_orders(40_000, correlation=-0.5, weights=(2, 0), intercept=0.5, seed=1)
    assert np.cov(X.T) == pytest.approx(np.array([[1, -0.5], [-0.5, 1]]), abs=0.03)
    fit = helpers.coefficients(helpers.demo_pipeline().fit(X, y), X)
    assert [fit.intercept, *fit.coef] == pytest.approx([0.5, 2, 0], abs=0.07)


def test_an_impossible_correlation_is_refused():
    with pytest.raises(ValueError, match="between -1 and 1"):
        helpers.late_orders(correlation=1.2)
