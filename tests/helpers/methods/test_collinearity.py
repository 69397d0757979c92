import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.outliers_influence import variance_inflation_factor

import helpers


def test_it_agrees_with_statsmodels_and_numpy(regression):
    X, _ = regression
    result = helpers.collinearity(X)
    design = sm.add_constant(X).to_numpy()
    np.testing.assert_allclose(
        result.vif, [variance_inflation_factor(design, j) for j in (1, 2, 3)]
    )
    np.testing.assert_allclose(result.correlation, X.corr())
    np.testing.assert_allclose(result.eigenvalues, np.linalg.eigvalsh(X.corr())[::-1])
    np.testing.assert_allclose(X.corr() @ result.directions, result.directions * result.eigenvalues)
    assert result.condition_number == pytest.approx(np.linalg.cond((X - X.mean()) / X.std()))


def test_only_the_features_in_an_exact_relation_have_an_infinite_vif(regression):
    X, _ = regression
    result = helpers.collinearity(X.assign(total=X.a + X.b))
    assert np.isinf(result.vif).tolist() == [True, True, False, True]
    assert result.vif["c"] == pytest.approx(helpers.collinearity(X).vif["c"])
    assert result.condition_number == np.inf


def test_more_features_than_rows():
    result = helpers.collinearity(np.random.default_rng(0).normal(size=(3, 5)))
    assert (result.eigenvalues > 0).tolist() == [True, True, False, False, False]


@pytest.mark.parametrize(
    ("column", "message"),
    [(["x", "y"], "not numeric"), ([1, np.nan], "missing"), ([0.1, 0.1], "constant")],
)
def test_an_unusable_column_is_named(column, message):
    with pytest.raises(ValueError, match=rf"\['b'\].*{message}"):
        helpers.collinearity(pd.DataFrame({"a": [1, 2], "b": column}))


def test_extreme_scales_change_nothing():
    X = pd.DataFrame({"a": [1, 2, 3, 4], "b": [1, 3, 2, 4]}) * [1e200, 1e-200]
    assert helpers.collinearity(X).eigenvalues == pytest.approx([1.8, 0.2])
