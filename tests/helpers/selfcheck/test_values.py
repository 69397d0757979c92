import numpy as np

from helpers.selfcheck.comparing import agrees
from helpers.selfcheck.values import from_json, plain, to_json


def test_a_complex_answer_counts_only_if_it_is_real():
    assert from_json(to_json(plain(np.array([2 + 0j, -1 + 1e-17j])))) == [2.0, -1.0]
    assert not agrees(plain(np.complex128(2 + 1j)), 2.0, tolerance=0.1)
