"""Readings as pandas gets them from historians and spreadsheets."""

import io

import numpy as np
import pandas as pd
import pytest

import cgd
from cgd.readings import readings_params
from cgd.units import Units

NETWORK = {
    "nodes": {"id": ["A", "B"]},
    "links": {"id": ["P"]},
    "units": {"flow": "LPS", "head": "m", "pressure": "m"},
    "options": {},
}


def read(text, date_order=None, **options):
    table = pd.read_csv(io.StringIO(text), **options)
    return readings_params(table, None, date_order, NETWORK, Units(NETWORK))


@pytest.mark.parametrize(
    "text",
    [
        "time,A\n2024-03-13 23:00,1\n2024-03-14 01:00,2",
        "time,A\n14.03.2024 01:00,2\n13.03.2024 23:00,1",
        "time,A\n3/13/2024 11:00 PM,1\n3/14/2024 1:00 AM,2",
        "Date,Time,A\n13/03/24,23:00,1\n14/03/24,01:00,2",
        "time,A\n2024-03-13T23:00+01:00,1\n2024-03-14T02:00+02:00,2",
        "timestamp,A\n1710370800,1\n1710378000,2",
        "timestamp,A\n1710370800000,1\n1710378000000,2",
        "time,A\n45364.958333,1\n45365.041667,2",
        "DateTime,TagName,Value,Quality\n2024-03-13 23:00,A,1,Good\n2024-03-14 01:00,A,2,Good",
    ],
)
@pytest.mark.parametrize("index_col", [None, 0])
def test_every_form_of_time_gives_the_same_readings(text, index_col):
    params = read(text, index_col=index_col)
    assert (params["sensors"], params["observed"]["clock"]) == (["A"], True)
    assert params["observed"]["times"].tolist() == [23 * 3600, 25 * 3600]
    assert params["observed"]["values"].tolist() == [[1], [2]]


def test_day_and_month_in_doubt_need_an_argument():
    text = "time,A\n01/03/2024 23:00,1\n02/03/2024 01:00,2"
    with pytest.raises(cgd.InputError, match="date_order"):
        read(text)
    assert read(text, "dmy")["observed"]["times"].tolist() == [23 * 3600, 25 * 3600]


def test_units_in_headings_are_converted_or_refused():
    params = read("time (h),A (ft),P [m³/h]\n1,100,36")
    assert (params["sensors"], params["observed"]["times"].tolist()) == (["A", "P"], [3600])
    assert params["observed"]["values"][0] == pytest.approx([30.48, 10])
    with pytest.raises(cgd.InputError, match="P is in 'psi'"):
        read("time,P (psi)\n0,1")


@pytest.mark.parametrize("text", ["time,A\n0,1\n60,I/O Timeout", "time,Tag,Value,Quality\n0,A,1,192\n60,A,0,24"])
def test_a_failed_reading_is_missing_with_a_warning(text):
    with pytest.warns(UserWarning, match="A: 1 taken as missing"):
        np.testing.assert_array_equal(read(text)["observed"]["values"], [[1], [np.nan]])
