"""The times of sensor readings, as historians and spreadsheets export them."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .errors import InputError
from .units import DAY_S
from .wire import Array

_UNITS_S = {"s": 1, "times": 1, "seconds": 1, "min": 60, "minutes": 60, "h": 3600, "hours": 3600, "d": DAY_S}
TIME_HEADINGS = ("time", "date", "datetime", "timestamp", "times", "seconds", "minutes", "hours")
_EPOCH_OF_2000_S, _SERIAL_OF_1970, _SERIAL_OF_2100 = 946684800, 25569, 73051


def _from_midnight(seconds: Array) -> Array:
    return np.asarray(seconds - np.round(seconds.min()) // DAY_S * DAY_S, float).round()


def _from_stamps(stamps: pd.DatetimeIndex) -> Array:
    return np.asarray((stamps - stamps.min().normalize()).total_seconds(), float).round()


def _from_numbers(numbers: Array, unit: str) -> tuple[Array, bool]:
    """Seconds of the simulation, unless their size shows them to be dates."""
    if unit in _UNITS_S and numbers.min() < _EPOCH_OF_2000_S:
        return np.round(numbers * _UNITS_S[unit]), False
    if numbers.min() >= _EPOCH_OF_2000_S:
        while numbers.min() >= 100 * _EPOCH_OF_2000_S:  # milliseconds, or finer
            numbers = numbers / 1000
        return _from_midnight(numbers), True
    is_serial = numbers.min() >= _SERIAL_OF_1970 and numbers.max() < _SERIAL_OF_2100
    if is_serial and (np.diff(np.unique(numbers)) < 1).any():
        return _from_midnight(numbers * DAY_S), True
    return numbers.round(), False


def _read_in_order(texts: "pd.Series[str]", order: str) -> Array | None:
    """None unless every date can be read so. pandas would swap the day and the month of one that cannot."""
    parts = texts.str.extract(r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d{2})(?!\d)(.*)")
    if parts.notna().all(axis=None):
        year, month, day = (parts[order.index(letter)] for letter in "ymd")
        texts = year.str.rjust(3, "0").str.rjust(4, "2") + "-" + month + "-" + day + parts[3]
        if (month.astype(int) > 12).any():
            return None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of the offsets that differ
            stamps = pd.DatetimeIndex(pd.to_datetime(texts, format="mixed", utc=True))
            zone = pd.Timestamp(texts.iloc[int(stamps.argmin())]).tz
    except ValueError:
        return None
    return _from_stamps(stamps.tz_convert(zone))


def _from_texts(texts: "pd.Series[str]", date_order: str | None) -> tuple[Array, bool]:
    if texts.str.fullmatch(r"\d+:\d\d(:\d\d)?").all():
        spans = pd.to_timedelta(texts.where(texts.str.count(":") == 2, texts + ":00"))
        return spans.dt.total_seconds().to_numpy(float), False
    has_points = texts.str.match(r"\d+\.\d+\.").all()
    orders = [date_order] if date_order else ["dmy"] if has_points else ["dmy", "mdy"]
    readings = [seconds for order in orders if (seconds := _read_in_order(texts, order)) is not None]
    if not readings:
        raise InputError(f"observed has times that cannot be read, from {texts.iloc[0]!r} to {texts.iloc[-1]!r}")
    # The study takes only the time of day and the time that passes, so within one day the order does not matter.
    if not np.array_equal(readings[0], readings[-1]):
        raise InputError(
            f"the date {texts.iloc[0]!r} may have its day or its month first: give date_order='dmy' or 'mdy'"
        )
    return readings[0], True


def seconds_of(columns: Sequence["pd.Series[Any]"], unit: str, date_order: str | None) -> tuple[Array, bool]:
    """Each row's time, and whether those count from a midnight. Two columns may be a date and a time of day."""
    if date_order not in (None, "dmy", "mdy", "ymd"):
        raise InputError(f"date_order must be 'dmy', 'mdy' or 'ymd', not {date_order!r}")
    by_name = {str(column.name).strip().lower(): column for column in columns}
    times = columns[0]
    if times.isna().any():
        raise InputError("observed has a row without a time")
    if "date" in by_name and "time" in by_name:
        times = by_name["date"].astype(str).str.strip() + " " + by_name["time"].astype(str)
    if pd.api.types.is_timedelta64_dtype(times):
        return np.asarray(pd.TimedeltaIndex(times).total_seconds(), float).round(), False
    if pd.api.types.is_datetime64_any_dtype(times):
        return _from_stamps(pd.DatetimeIndex(times)), True
    numbers = pd.to_numeric(times, errors="coerce")
    if numbers.notna().all():
        return _from_numbers(numbers.to_numpy(float), unit.lower())
    return _from_texts(times.astype(str).str.strip().reset_index(drop=True), date_order)
