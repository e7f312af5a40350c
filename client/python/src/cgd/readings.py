"""A table of sensor readings, as the params of the leak study."""

import re
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .errors import InputError
from .reading_times import TIME_HEADINGS, seconds_of
from .tables import find_column, heading_key, split_unit
from .units import IN_SI, Units
from .wire import Json

_NAME_HEADINGS = ("sensor", "sensorid", "tagname", "id", "node", "tag", "pointname", "name")
_VALUE_HEADINGS = ("value", "pressure", "reading")
_BAD_FLAGS = "bad|uncertain|questionable|suspect|invalid|fail|error"
_OPC_GOOD = 192

_SPELLINGS = {"l/s": "lps", "l/min": "lpm", "ml/d": "mld", "m3/h": "cmh", "m3/d": "cmd", "m3/s": "cms", "mh2o": "m"}
_UNITS = {name.lower(): unit for name, unit in IN_SI.items()} | {"m": (1.0, "m"), "cm": (0.01, "m")}
_WEIGHED_UNITS = ("psi", "kpa", "bar")  # the height that these stand for depends on the liquid


def _numbers(cells: "pd.Series[Any]", sensor: str) -> "pd.Series[float]":
    """A word such as Bad or I/O Timeout is a missing reading."""
    numbers = pd.to_numeric(cells, errors="coerce").astype(float)
    words = cells[numbers.isna().to_numpy() & cells.notna().to_numpy()].astype(str).str.strip()
    words = words[(words != "").to_numpy()]
    for word in words.unique():
        if re.search(r"\d", word) and not word.startswith(("#", "[")):
            raise InputError(f"the reading of {sensor} is not a number: {word!r}")
    if len(words):
        warnings.warn(f"{sensor}: {len(words)} taken as missing, such as {words.iloc[0]!r}", stacklevel=2)
    return numbers


def _widen(table: pd.DataFrame, name: Any, value: Any) -> pd.DataFrame:
    """From a row for each reading to a column for each sensor, which is headed by its name and any unit."""
    cells, names = table[value].astype(object), table[name].astype(str).to_numpy(object)
    flag = find_column(table, ("opcquality", "quality", "status"))
    if flag is not None and find_column(table, ["kind"]) is None:
        codes = pd.to_numeric(table[flag], errors="coerce")
        is_bad = table[flag].astype(str).str.contains(_BAD_FLAGS, case=False, na=False).to_numpy()
        cells = cells.mask(is_bad | ((codes < _OPC_GOOD).to_numpy() & (codes == _OPC_GOOD).any()), "Bad")
    if (unit := find_column(table, ("unit", "units"))) is not None:
        names = names + " (" + table[unit].fillna("").astype(str).to_numpy(object) + ")"
    elif stated := split_unit(str(value))[1]:
        names = names + f" ({stated})"
    rows = pd.DataFrame({"time": table.index, "name": names, "cell": cells.to_numpy()}).drop_duplicates()
    if rows.duplicated(["time", "name"]).any():
        raise InputError(f"{rows['name'][rows.duplicated(['time', 'name'])].iloc[0]} has two readings for one time")
    return rows.pivot(index="time", columns="name", values="cell")[list(dict.fromkeys(names))]


def _field(sensor: str, description: Json) -> str:
    """A bare ID is a node's pressure, or else a link's flow."""
    prefix = sensor.partition(":")[0]
    if sensor in description["nodes"]["id"]:
        return "pressure"
    return prefix if prefix in ("pressure", "head", "level") else "flow"


def _stated_factor(sensor: str, unit: str, description: Json) -> float:
    """From the unit in a heading to the daemon's."""
    gravity = description["options"].get("specific_gravity", 1)
    given = unit.lower().replace("³", "3").replace(" ", "")
    given = _SPELLINGS.get(given, given)
    own = description["units"][_field(sensor, description).replace("level", "head")].lower()
    if given not in _UNITS or _UNITS[given][1] != _UNITS[own][1]:
        raise InputError(f"{sensor} is in {unit!r}, which cannot be converted to {own}")
    sizes = [_UNITS[name][0] / (gravity if name in _WEIGHED_UNITS else 1) for name in (given, own)]
    return float(sizes[0] / sizes[1])


def readings_params(
    observed: pd.DataFrame, chosen: Sequence[str] | None, date_order: str | None, description: Json, units: Units
) -> Json:
    if not isinstance(observed, pd.DataFrame):
        raise InputError(f"observed must be a DataFrame, as from pandas.read_csv, not a {type(observed).__name__}")
    if observed.empty:
        raise InputError("observed holds no readings")
    ids = {*description["nodes"]["id"], *description["links"]["id"]}
    time_columns = [column for column in observed.columns if heading_key(column) in TIME_HEADINGS and column not in ids]
    if isinstance(observed.index, pd.DatetimeIndex | pd.TimedeltaIndex):
        times = [observed.index.to_series()]
    else:
        times = [observed[column] for column in time_columns]
        if not times or heading_key(observed.index.name) in TIME_HEADINGS:
            times.insert(0, observed.index.to_series())
    seconds, is_clock = seconds_of(times, split_unit(str(times[0].name))[1] or heading_key(times[0].name), date_order)
    table = observed.drop(columns=time_columns).set_axis(seconds)
    name, value = find_column(table, _NAME_HEADINGS), find_column(table, _VALUE_HEADINGS)
    if name is not None and value is not None and not {name, value} & ids:
        table = _widen(table, name, value)
    table = table.sort_index(kind="stable")

    headings = [(str(column), "") if str(column) in ids else split_unit(str(column)) for column in table.columns]
    sensors = [sensor for sensor, _ in headings]
    if absent := [sensor for sensor in chosen or () if sensor not in sensors]:
        raise InputError(f"observed has no column for {', '.join(absent)}")
    places = range(len(sensors)) if chosen is None else [sensors.index(sensor) for sensor in chosen]
    values = np.empty((len(table), len(places)))
    for i, place in enumerate(places):
        sensor, unit = headings[place]
        values[:, i] = _numbers(table.iloc[:, place], sensor)
        if unit:
            values[:, i] *= _stated_factor(sensor, unit, description)
        else:
            values[:, i] /= units.factor(_field(sensor, description))
    return {
        "sensors": [sensors[place] for place in places],
        "observed": {"times": table.index.to_numpy(float), "values": values, "clock": is_clock},
    }
