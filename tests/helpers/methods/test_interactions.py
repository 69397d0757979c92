import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.inspection import partial_dependence

import helpers

FAIR = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]})


def both(rows):
    return 2 + 2 * rows.a + 3 * rows.b + 2 * rows.a * rows.b


def normal_rows(n, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(n, 3)), columns=["a", "b", "c"])


def test_the_joint_dependence_has_the_single_ones_as_its_margins():
    average = helpers.joint_dependence(both, FAIR, "a", "b").average
    assert average.tolist() == [[2, 5], [4, 9]]
    assert average.mean(axis=1).tolist() == [3.5, 6.5]
    assert average.mean(axis=0).tolist() == [3, 7]


def test_the_joint_dependence_agrees_with_scikit_learn(regression):
    X, y = regression
    model = GradientBoostingRegressor(n_estimators=10, random_state=0).fit(X, y)
    theirs = partial_dependence(model, X, ["c", "a"], method="brute", grid_resolution=4)
    ours = helpers.joint_dependence(model, X, "c", "a", grid=theirs["grid_values"])
    np.testing.assert_allclose(ours.average, theirs["average"][0])


def test_a_category_can_be_one_of_the_pair(one_hot):
    table = helpers.joint_dependence(*one_hot, "c", "a", grid=(None, [0, 0.5])).table
    assert table.loc["y", 0.5] == pytest.approx(11.5)
    assert table.loc["x", 0] == pytest.approx(0)


@pytest.mark.parametrize(("unit", "shift"), [(1, 0), (1e-20, 0), (1e20, 0), (1, 1e6)])
def test_h_squared_is_one_twenty_sixth_at_any_scale(unit, shift):
    result = helpers.interaction_strength(lambda rows: unit * both(rows) + shift, FAIR)
    found = result.table.loc[("a", "b")] / [1, unit, unit]
    assert found.to_dict() == pytest.approx(
        {"h_squared": 1 / 26, "interaction": 0.5, "joint": 6.5**0.5}
    )
    assert "all 4 rows" in result.caption


@pytest.mark.parametrize("model", [lambda r: 0.1 * r.c, lambda r: 0 * r.c + 0.1])
def test_a_pair_with_no_effect_gets_no_share(model):
    result = helpers.interaction_strength(model, normal_rows(40), pairs=[("a", "b")], n_samples=30)
    assert result.table[["h_squared", "error"]].isna().all(axis=None)
    assert "no joint effect" in result.caption


def test_a_sample_is_declared_and_its_error_matches_its_scatter():
    X = normal_rows(500)
    exact = helpers.interaction_strength(both, X, pairs=[("a", "b")], n_samples=500)
    results = [
        helpers.interaction_strength(both, X, pairs=[("a", "b")], n_samples=100, random_state=seed)
        for seed in range(80)
    ]
    assert "sample of 100 of the 500 rows" in results[0].caption
    found = pd.concat(result.table for result in results)
    assert found["error"].mean() == pytest.approx(found["h_squared"].std(), rel=0.25)
    assert found["h_squared"].mean() == pytest.approx(exact.table["h_squared"].item(), abs=0.02)


@pytest.mark.parametrize("pairs", [("a", "b"), [("a", "a")], [("a", "b", "a")], []])
def test_what_is_not_a_pair_is_refused(pairs):
    with pytest.raises(ValueError, match="pair"):
        helpers.interaction_strength(both, FAIR, pairs=pairs)
