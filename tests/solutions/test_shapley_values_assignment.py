"""The oracles of shapley-values, against values worked by hand."""

import runpy

import pandas as pd
import pytest

from course.home import find_root

QUESTIONS = runpy.run_path(str(find_root() / "solutions/shapley-values/questions.py"))


def test_four_features_have_the_weights_a_quarter_and_a_twelfth():
    found = [QUESTIONS["multinomial_coefficient"](4, size) for size in range(4)]
    assert found == [[1, 4], [3, 12], [3, 12], [1, 4]]


def test_two_right_gloves_and_one_left():
    shares = QUESTIONS["mean_over_positions"](0, [0, 0, 0], [0, 1, 1], 1)
    assert shares == pytest.approx([1 / 6, 1 / 6, 2 / 3])


def test_airport_game():
    costs = {"a": 8, "b": 11, "c": 13, "d": 18}
    shares = QUESTIONS["shares_from_dividends"](
        list(costs), lambda group: max(map(costs.get, group), default=0)
    )
    assert shares == pytest.approx({"a": 2, "b": 3, "c": 4, "d": 9})


def test_a_model_with_an_interaction():
    corners = pd.DataFrame({"a": [0, 1, 0, 1], "b": [0, 0, 1, 1]})
    shares = QUESTIONS["row_from_dividends"](
        lambda rows: 2 + 2 * rows.a + 3 * rows.b + 2 * rows.a * rows.b, corners.iloc[3], corners
    )
    assert shares == pytest.approx({"a": 1.75, "b": 2.25})
