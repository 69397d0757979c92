import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "make_flights.py"))


@pytest.fixture
def joined():
    """Made-up flights at 9:00 to 20:00 local time, and reports whose values are their UTC hour."""
    times = pd.date_range("2013-01-01 14:00", periods=12, freq="h", tz="UTC")
    flights = pd.DataFrame({"time_hour": times.astype(str), "hour": range(9, 21)}).assign(
        year=2013, month=1, day=1, minute=0, carrier="UA", flight=1, origin="EWR", dest="BOS"
    )
    flights = flights.assign(distance=200, dep_delay=np.nan, arr_delay=np.nan)
    reports = pd.DataFrame({"time_hour": times.astype(str), "origin": "EWR"})
    reports[SCRIPT["WEATHER"]] = np.tile(times.hour.to_numpy(float)[:, None], 7)
    elsewhere = reports.assign(origin="JFK", temp=-1.0)
    return SCRIPT["join_weather"](flights, pd.concat([elsewhere, reports]))


def test_a_flight_gets_its_own_airports_report_from_three_hours_before(joined):
    np.testing.assert_array_equal(joined["temp"], [np.nan] * 3 + list(range(14, 23)))


def test_the_sample_is_repeatable_ordered_and_holds_the_windiest_flight(joined):
    sample = SCRIPT["draw_sample"](joined, 4)
    assert sample.equals(SCRIPT["draw_sample"](joined, 4))
    assert sample["hour"].nunique() == 4
    assert sample["hour"].is_monotonic_increasing
    assert SCRIPT["draw_sample"](joined, 1)["wind_speed"].tolist() == [22]


def test_another_archive_is_refused(tmp_path):
    archive = tmp_path / "other.tar.gz"
    archive.write_bytes(b"something else")
    with pytest.raises(SystemExit, match="checksum differs"):
        SCRIPT["read_tables"](archive)
