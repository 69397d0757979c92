import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score
from sklearn.tree import DecisionTreeRegressor

import helpers


def test_the_tree_and_its_fidelity_agree_with_scikit_learn(demo):
    X = demo.X_train
    result = helpers.global_surrogate(demo.model, X)
    predictions, out = demo.model.predict_proba(X)[:, 1], result.held_out
    tree = DecisionTreeRegressor(max_depth=3, min_samples_leaf=3).fit(X[~out], predictions[~out])
    np.testing.assert_allclose(result.fitted[~out], tree.predict(X[~out]))
    assert result.fidelity == pytest.approx(r2_score(predictions[out], result.fitted[out]))
    assert result.table["share"].sum() == pytest.approx(1)


@pytest.mark.parametrize(("unit", "shift"), [(1, 0), (1e-12, 0), (1, 1e12)])
def test_a_printed_rule_picks_out_exactly_its_rows(demo, unit, shift):
    X = demo.X_train * unit + shift
    result = helpers.global_surrogate(lambda rows: (rows - shift).prod(axis=1), X, max_depth=4)
    assert len(result.table) > 6
    for rule in result.table.index:
        assert X.eval(rule.replace("≤", "<=")).equals(result.rule == rule)


def test_memorising_noise_earns_no_fidelity():
    X = pd.DataFrame({"a": np.random.default_rng(0).normal(size=400)})
    assert helpers.global_surrogate(lambda r: np.sin(1e6 * r.a), X, max_depth=12).fidelity < 0


@pytest.mark.parametrize(
    ("values", "outcome", "rules"),
    [
        ([1, 2, None], [0, 0, 1], ["a is not missing", "a is missing"]),
        ([1, 2, None], [0, 1, 0], ["(a ≤ 1.5 or missing)", "a > 1.5"]),
        (["x", "y", None], [1, 0, 0], ["a ≠ x", "a = x"]),
        (["x", "y", None], [0, 1, 2], ["a = x", "a = y", "a is missing"]),
        ([True, False], [1, 0], ["a = False", "a = True"]),
        (
            pd.to_datetime(["2020-01-01", "2021-01-01"]),
            [0, 1],
            ["a ≤ 2020-01-01", "a > 2020-01-01"],
        ),
        ([1, 2], [3, 3], ["every row"]),
    ],
)
def test_rules_are_in_the_features_own_terms(values, outcome, rules):
    X = pd.DataFrame({"a": list(values) * 20})
    lookup = dict(zip(map(str, X.a), outcome, strict=False))
    result = helpers.global_surrogate(lambda rows: [lookup[str(a)] for a in rows.a], X)
    assert list(result.table.index) == rules


def test_an_arrays_columns_are_not_mistaken_for_numbers():
    result = helpers.global_surrogate(lambda rows: rows[0], [[0], [1]] * 10)
    assert list(result.table.index) == ["column 0 ≤ 0", "column 0 > 0"]


def test_too_few_rows_are_refused(one_hot):
    with pytest.raises(ValueError, match="4 rows, too few"):
        helpers.global_surrogate(*one_hot)
