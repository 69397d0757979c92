import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.linear_model import LinearRegression

import helpers

NORMAL = pd.DataFrame({"a": norm.ppf((np.arange(2000) + 0.5) / 2000)})


def test_a_linear_model_is_its_own_surrogate(regression):
    X, y = regression
    model = LinearRegression().fit(X, y)
    result = helpers.local_surrogate(model, X.iloc[3], background=X)
    np.testing.assert_allclose(result.table["coef"], model.coef_)
    np.testing.assert_allclose(result.table["per_sd"], model.coef_ * X.std(ddof=0))
    assert result.intercept == pytest.approx(model.predict(X)[3])
    assert result.fidelity == pytest.approx(1)


@pytest.mark.parametrize("width", [0.2, 0.75, 3])
def test_the_slope_and_fidelity_on_a_parabola_follow_the_closed_form(width):
    # A normal feature under a normal kernel at 1 is normal again, with this mean and variance.
    mean, variance = 1 / (1 + width**2), width**2 / (1 + width**2)
    result = helpers.local_surrogate(
        lambda r: r.a**2, {"a": 1}, background=NORMAL, kernel_width=width
    )
    assert result.table["coef"]["a"] == pytest.approx(2 * mean, abs=4 * result.table["error"]["a"])
    fidelity = 2 * mean**2 / (2 * mean**2 + variance)
    assert result.fidelity == pytest.approx(fidelity, abs=4 * result.fidelity_error)


def test_the_errors_match_the_scatter_between_seeds():
    results = [
        helpers.local_surrogate(
            lambda r: r.a**2, {"a": 1}, background=NORMAL, n_samples=500, random_state=seed
        )
        for seed in range(80)
    ]
    slopes = pd.concat(result.table for result in results)
    assert slopes["error"].mean() == pytest.approx(slopes["per_sd"].std(), rel=0.25)
    scatter = np.std([result.fidelity for result in results])
    assert np.mean([result.fidelity_error for result in results]) == pytest.approx(scatter, rel=0.3)


def test_dates_gaps_and_rare_flags_get_slopes_and_a_constant_gets_none():
    X = pd.DataFrame(
        {
            "day": pd.date_range("2020-01-01", periods=100, tz="UTC"),
            "gap": [np.nan, 1.0] * 50,
            "rare": [0] * 97 + [1] * 3,
            "same": 7,
        }
    )

    def model(rows):
        return 2 * (rows.day - X.day[0]).dt.days + 5 * rows.gap.isna() - 4 * rows.rare

    result = helpers.local_surrogate(model, X.iloc[[50]], background=X)
    np.testing.assert_allclose(result.table["coef"], [2, 5, -4, np.nan])
    assert "hardly varied" in result.caption


def test_a_flat_model_has_no_fidelity():
    result = helpers.local_surrogate(lambda r: 0 * r.a + 0.1, {"a": 1}, background=NORMAL)
    assert np.isnan(result.fidelity)
    assert "undefined" in result.caption


@pytest.mark.parametrize(
    ("row", "options", "words"),
    [
        (NORMAL, {}, "Pass one"),
        ({"b": 1}, {}, "no column 'a'"),
        ({"a": 1}, {"kernel_width": 0}, "positive"),
        ({"a": 1}, {"n_samples": 3}, "at least 20"),
    ],
)
def test_bad_input_is_named(row, options, words):
    with pytest.raises(ValueError, match=words):
        helpers.local_surrogate(lambda r: r.a, row, background=NORMAL, **options)
