"""An answer is judged by its meaning, whatever holds it."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from helpers.selfcheck.comparing import agrees
from helpers.selfcheck.judging import ExpectedOutputs, judge
from helpers.selfcheck.values import from_json, plain, to_json


@pytest.mark.parametrize(
    "answer",
    [
        (0.25, 0.51),
        [Fraction(1, 4), np.float32(0.5)],
        np.array([[0.25], [0.5]]),
        pd.Series([0.25, 0.5], index=["a", "b"]),
        pd.DataFrame({"a": [0.25, 0.5]}),
    ],
)
def test_any_container_will_do(answer):
    assert agrees(plain(answer), [0.25, 0.5], tolerance=0.01)


@pytest.mark.parametrize(
    "answer", [0.25, [0.5, 0.25], [0.25, 0.52], [0.25, np.nan], [], None, "0.25", [[0.25], 0.5]]
)
def test_other_values_do_not_agree(answer):
    assert not agrees(plain(answer), [0.25, 0.5], tolerance=0.01)


def test_labels_decide_over_order():
    assert agrees({"b": 2, "a": 1}, {"a": 1, "b": 2}, 0)
    assert not agrees({"b": 1, "a": 2}, {"a": 1, "b": 2}, 0)


def test_a_frame_survives_the_journey():
    frame = pd.DataFrame({"n": [1, 2], "x": [0.1, np.nan], "flag": [True, False]}, index=[7, 3])
    pd.testing.assert_frame_equal(from_json(to_json(frame)), frame)


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ([0.9, [1, 2]], "You gave one number as item 1; give 2 numbers."),
        ([[1, 2], 0.5], "With x=1 you gave 0.5 as item 2, not 0.9."),
    ],
)
def test_the_fault_in_a_mixed_pair_is_placed(answer, said):
    test = ExpectedOutputs([{"x": 1}], [[[1, 2], 0.9]], {}, tolerance=0.01)
    assert judge(test, {"status": "answered", "outputs": [answer]}, {}, "").detail == said
