import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from sklearn.tree import DecisionTreeClassifier

import helpers

BOX = pd.DataFrame({"a": [0, 0.5, 10], "b": [0, 0.5, 10]})
ONES = {"a": 1, "b": 1}


def line(rows):
    return 2 * rows.a + rows.b


def test_one_change_to_a_logistic_model_is_the_log_odds_over_the_coefficient(demo):
    row = pd.DataFrame({"x1": [-0.2], "x2": [0.1]})
    result = helpers.counterfactuals(demo.model, row, background=demo.X_train, goal=1)
    slopes = demo.model["logistic"].coef_[0] / demo.model["scale"].scale_
    steps = -demo.model.decision_function(row)[0] / slopes
    np.testing.assert_allclose(result.rows - row.iloc[0], np.diag(steps)[::-1], atol=1e-7)
    np.testing.assert_allclose(result.distance, (steps / demo.X_train.std(ddof=0))[::-1], atol=1e-7)
    assert demo.model.predict(result.rows).tolist() == [1, 1]


@pytest.mark.parametrize("seed", range(6))
def test_a_linear_model_gets_the_fewest_changes_and_their_least_distance(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(50, 6)) * 10.0 ** rng.integers(-6, 6, size=6))
    spread, row = X.std(ddof=0).to_numpy(), X.iloc[0].to_numpy()
    beta = rng.normal(size=6) / spread
    room = np.abs(np.where(beta > 0, X.max(), X.min()) - row)
    gains, size = np.sort(room * np.abs(beta))[::-1], 1 + seed % 3
    needed = gains[:size].sum() - 0.3 * gains[size - 1]
    result = helpers.counterfactuals(
        lambda rows: rows @ beta, row, background=X, goal=(row @ beta + needed, None)
    )
    used = result.changed.iloc[0].to_numpy()
    assert used.sum() == size
    bounds = [(0, most) for most in (room / spread)[used]]
    best = linprog(np.ones(size), [-np.abs(beta * spread)[used]], [-needed], bounds=bounds)
    assert result.distance.iloc[0] == pytest.approx(best.fun, rel=1e-6)
    assert ((result.rows >= X.min()) & (result.rows <= X.max())).all(axis=None)


@pytest.mark.parametrize(("goal", "b"), [((7, None), 5), ((7.01, 7.02), 5.01), ((None, 2.5), 0.5)])
def test_a_fixed_feature_stays_and_the_near_edge_of_the_goal_is_reached(goal, b):
    result = helpers.counterfactuals(line, ONES, background=BOX, goal=goal, fixed="a")
    assert result.rows.to_dict("records") == [{"a": 1, "b": pytest.approx(b)}]


@pytest.mark.parametrize("dtype", ["int64", "uint16", "Int64", "float32"])
def test_whole_numbers_stay_whole(dtype):
    X = pd.DataFrame({"a": [0, 1000], "b": [0, 1000]}, dtype=dtype)
    result = helpers.counterfactuals(line, ONES, background=X, goal=(333.5, None))
    assert result.rows.to_numpy().tolist() == [[167, 1], [1, 332]]
    assert result.rows.dtypes.equals(X.dtypes)


def test_a_category_is_changed_only_to_one_that_occurs(one_hot):
    model, X = one_hot
    result = helpers.counterfactuals(model, X.iloc[0], background=X, goal=(12, None))
    assert result.rows.to_dict("records") == [{"c": "y", "a": 1}]


def test_a_row_outside_the_range_moves_into_it():
    result = helpers.counterfactuals(line, {"a": 50, "b": 0}, background=BOX, goal=(None, 90))
    assert result.rows.to_dict("records") == [{"a": 10, "b": 0}]


def test_changes_that_only_work_together_are_found():
    X = pd.DataFrame(np.random.default_rng(0).uniform(size=(200, 5)), columns=list("abcde"))
    result = helpers.counterfactuals(
        lambda r: (r.a > 0.7) & (r.c > 0.6) & (r.e < 0.2), [0.5] * 5, background=X, goal=(1, None)
    )
    np.testing.assert_allclose(result.rows, [[0.7, 0.5, 0.6, 0.5, 0.2]], atol=1e-7)


def test_the_goal_can_be_one_of_several_classes():
    X = pd.DataFrame({"a": [0, 1, 2, 3, 4, 5]})
    tree = DecisionTreeClassifier().fit(X, ["low", "low", "mid", "mid", "high", "high"])
    result = helpers.counterfactuals(tree, {"a": 5}, background=X, goal="mid")
    assert result.rows["a"].tolist() == [3]
    assert (result.start, result.prediction[1]) == (0, 1)


@pytest.mark.parametrize(
    "options",
    [{"goal": (31, None)}, {"fixed": ["a", "b"]}, {"fixed": ["b"]}, {"max_changes": 1}],
)
def test_finding_none_is_said_plainly(options):
    result = helpers.counterfactuals(line, ONES, background=BOX, **{"goal": (25, None)} | options)
    assert not result.found
    assert "No counterfactual was found" in repr(result)


def test_a_row_that_meets_the_goal_is_left_alone():
    result = helpers.counterfactuals(line, ONES, background=BOX, goal=(0, 5))
    assert result.rows.to_dict("records") == [ONES]
    assert "already meets" in repr(result)


@pytest.mark.parametrize("goal", [0.5, "late", (None, None), (2, 1), (np.nan, 1), ("a", "b")])
def test_a_goal_that_cannot_be_read_is_refused(demo, goal):
    with pytest.raises(ValueError, match=r"Give a range .* classes \[0, 1\]"):
        helpers.counterfactuals(demo.model, demo.X_test[:1], background=demo.X_train, goal=goal)


def test_a_misspelt_fixed_feature_is_refused():
    with pytest.raises(ValueError, match="no column 'A'"):
        helpers.counterfactuals(line, ONES, background=BOX, goal=(7, None), fixed=["A"])


def test_a_feature_named_distance_keeps_a_column_of_its_own():
    X = pd.DataFrame({"distance": [0, 10]})
    result = helpers.counterfactuals(
        lambda rows: rows["distance"], {"distance": 1}, background=X, goal=(6, None)
    )
    assert result.table["distance (feature)"].tolist() == [1, 6]
    assert result.table.columns.is_unique
