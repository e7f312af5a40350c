"""A network fitted to what sensors and hydrant tests read."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .errors import InputError
from .saving import save_inp
from .search import Search, make_search
from .tables import Table, id_text, ids_in, numbers_in, read_table, seconds_in
from .units import Units, as_ids
from .wire import Json

_IN_SENSORS_UNIT = ["error", "bias", "error_before", "bias_before", "held_out_error", "held_out_bias"]


@dataclass(frozen=True, repr=False, eq=False)
class Calibration(Search):
    """`table` has each sensor's error and bias."""

    parameters: pd.DataFrame = None  # type: ignore[assignment]
    """A row for each group: its value, its error, the 95% range from low to high, and whether it is identified."""
    pipes: pd.DataFrame | None = None
    """With `each_pipe`, the same of each pipe's own factor."""
    readings: pd.DataFrame = None  # type: ignore[assignment]
    """By sensor and time: observed, before and modelled."""

    @property
    def inp(self) -> bytes:
        """The calibrated file, which `Network` takes."""
        if "inp" not in self.raw:
            raise InputError("the calibration was asked for no file")
        return bytes(self.raw["inp"])

    def save(self, path: str | os.PathLike[str]) -> None:
        save_inp(path, self.inp)

    def __repr__(self) -> str:
        shown = self.parameters if len(self.parameters) else self.table
        return f"<Calibration>{self._warning_lines()}\n{self.summary}\n{shown}"


def _group_factor(field: str, elements: str, units: Units) -> float:
    """Of a group's bounds and value: the caller's unit over the daemon's."""
    factors = np.unique(units.factor(field, elements.split()))
    if factors.size > 1:
        raise InputError(f"one {field} cannot serve links whose settings have different units: {elements}")
    return float(factors[0]) if factors.size else 1


def _elements(cell: Any, units: Units) -> str:
    text = " ".join(as_ids(cell)) if pd.api.types.is_list_like(cell) else id_text(cell) or ""
    if not text.startswith("diameter:") or units.factor("diameter") == 1:
        return text
    ends = pd.to_numeric(pd.Series(text.removeprefix("diameter:").split("-")), errors="coerce") / units.factor(
        "diameter"
    )
    return text if ends.isna().any() else "diameter:" + "-".join(f"{end:.9f}" for end in ends)


def groups_param(groups: Table, units: Units) -> Json:
    table = read_table(groups, "groups", "name property elements low high")
    fields, elements = as_ids(table["property"]), [_elements(cell, units) for cell in table["elements"]]
    factors = [_group_factor(field, chosen, units) for field, chosen in zip(fields, elements, strict=True)]
    bounds = {end: numbers_in(table[end]) / factors for end in ("low", "high")}
    return {"name": as_ids(table["name"]), "property": fields, "elements": elements} | bounds


def hydrants_param(hydrants: Table, units: Units) -> Json:
    table = read_table(hydrants, "hydrants", "hydrant flow residual", "gauge static time")
    param: Json = {name: ids_in(table[name]) for name in ("hydrant", "gauge") if name in table}
    for name, quantity in {"flow": "flow", "residual": "pressure", "static": "pressure"}.items():
        if name in table:
            param[name] = numbers_in(table[name]) / units.factor(quantity)
    if "time" in table:
        param["time"] = np.array(seconds_in(table["time"]), float)
    return param


def make_calibration(raw: Json, groups: Json | None, units: Units) -> Calibration:
    parameters = pd.DataFrame.from_dict(raw["parameters"], orient="index").rename_axis("name")
    if groups:
        factors = [_group_factor(*group, units) for group in zip(groups["property"], groups["elements"], strict=True)]
        parameters[["value", "error", "low", "high"]] = parameters[["value", "error", "low", "high"]].mul(
            factors, axis=0
        )
    factors, names = (list(part) for part in zip(*map(units.convert, raw["table"]["unit"]), strict=True))
    rows = raw["readings"]["sensor"].astype(int)
    index = pd.MultiIndex.from_arrays(
        [np.array(raw["table"]["sensor"], object)[rows], raw["readings"]["time"].astype(int)], names=["sensor", "time"]
    )
    values = {name: raw["readings"][name] * np.array(factors)[rows] for name in ("observed", "before", "modelled")}
    pipes = pd.DataFrame(raw["pipes"]).set_index("link") if "pipes" in raw else None
    readings = pd.DataFrame(values, index).sort_index()
    found = make_search(Calibration, raw, units, parameters=parameters, pipes=pipes, readings=readings)
    found.table[_IN_SENSORS_UNIT] = found.table[_IN_SENSORS_UNIT].mul(factors, axis=0)
    found.table["unit"] = names
    return found
