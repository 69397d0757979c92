import pytest

import helpers


@pytest.fixture(scope="module")
def flights():
    return helpers.load_flights()


def test_the_sample_covers_the_year_in_order_of_schedule(flights):
    assert flights["date"].nunique() == 365
    assert flights.set_index(["date", "hour"]).index.is_monotonic_increasing
    assert not flights.duplicated().any()


def test_the_docstring_describes_every_column(flights):
    assert [name for name in flights if f"``{name}``" not in helpers.load_flights.__doc__] == []


def test_the_sample_resembles_its_source(flights):
    # Of all the source's flights with an arrival delay, 24.5% are 15 minutes late or more.
    assert (flights["arr_delay"].dropna() >= 15).mean() == pytest.approx(0.245, abs=0.01)
    assert flights["temp"].corr(flights["dewp"]) == pytest.approx(0.89, abs=0.02)


def test_the_dirt_is_left_in(flights):
    assert flights.loc[flights["wind_speed"] > 50, "wind_speed"].tolist() == [1048.4]
    assert flights[["dep_delay", "arr_delay", "temp", "pressure"]].isna().any().all()


def test_a_change_to_one_copy_does_not_reach_the_next():
    changed = helpers.load_flights()
    changed["hour"] = 0
    assert helpers.load_flights()["hour"].min() == 5
