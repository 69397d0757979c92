import pytest

from helpers.selfcheck.personal import normalised_id, personal_numbers


@pytest.mark.parametrize("typed", ["ab12", " AB12\n", "\uff21\uff22\uff11\uff12"])
def test_numbers_follow_the_hash(typed):
    # sha256sum of "ab12|demo|a" ends in 9e, and of "ab12|demo|b" in fc.
    options = {"a": range(256), "b": range(16)}
    assert personal_numbers(typed, "demo", options) == {"a": 0x9E, "b": 0xC}


@pytest.mark.parametrize(
    ("typed", "meant"), [(None, ""), (..., ""), (20481, "20481"), ("O\u030brs", "\u0151rs")]
)
def test_an_id_is_normalised(typed, meant):
    assert normalised_id(typed) == meant
