"""Results of networks as pandas tables. `raw` is always the daemon's own result, in the file's units."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .cuda import DeviceArray, is_on_card
from .derivatives import VALIDITIES, gradient_tables, jacobian_tables
from .errors import ModelWarning, warn
from .out import SPACES, Arrays
from .scenario_quantities import FIELD_UNITS
from .units import SiUnits, Units
from .wire import Array, Json

Tables = dict[str, pd.DataFrame]

# These tell how the network fared or how its file was saved, which a loop over failures meets at every turn.
_ROUTINE_WARNINGS = (
    "unbalanced unstable disconnected negative_pressure tank_empty pump_out_of_range valve_cannot_deliver departure "
    "mass_imbalance tank_overrun encoding ignored_input"
)
_NODE_COLUMNS = ("min_pressure_node", "max_quality_node", "min_quality_node", "detection_node")


def warn_of_doubts(raw: Json) -> None:
    """Raises as Python's own those warnings that put the answer itself in doubt."""
    for warning in raw.get("warnings", []):
        if warning["code"] not in _ROUTINE_WARNINGS.split():
            warn(f"{warning['code']}: {warning['message']}", ModelWarning)


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    raw: Json
    units: Mapping[str, str]

    @property
    def converged(self) -> bool:
        return bool(self.raw["status"] == "solved")

    @property
    def warnings(self) -> list[Json]:
        """Each has a `code` and a `message`."""
        return list(self.raw["warnings"])

    def _warning_lines(self) -> str:
        return "".join(f"\nwarning: {warning['message']}" for warning in self.warnings)


@dataclass(frozen=True, repr=False, eq=False)
class Run(Result):
    """For each field, a table with a row for each time in seconds and a column for each ID."""

    node: Tables
    link: Tables

    @property
    def end_state(self) -> Array | None:
        """If `report` asked for it: a `start_state` for any run, batch or simulation."""
        return self.raw.get("end_state")

    def __repr__(self) -> str:
        return f"<Run: {self.raw['status']}, node={list(self.node)}, link={list(self.link)}>{self._warning_lines()}"


@dataclass(frozen=True, repr=False, eq=False)
class Batch(Result):
    """`summary` has a row for each scenario. The tables of `node` and `link` have one for each scenario and time."""

    summary: pd.DataFrame
    node: Tables
    link: Tables
    end_state: Array | None = None
    gradient: Tables = field(default_factory=dict)
    """For each property of `report["gradient"]`, a row for each scenario and a column for each link or node."""
    jacobian: Tables = field(default_factory=dict)
    """Likewise for `report["jacobian"]`, with a row for each scenario, time and sensor."""

    @cached_property
    def arrays(self) -> Arrays:
        """The values of `node` and `link` as NumPy, such as arrays["nodes"]["pressure"][scenario, time, element]."""
        if "_makings" not in vars(self):
            spaces = zip(SPACES, (self.node, self.link), strict=True)
            return {space: _as_arrays(tables, len(self.summary)) for space, tables in spaces}
        units = vars(self)["_makings"][2]
        return {space: _arrays(self.raw.get(space, {}), units) for space in SPACES}

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            """Builds the tables of a deferred batch when they are first used."""
            if name not in self.__dataclass_fields__ or "_makings" not in vars(self):
                raise AttributeError(f"'Batch' object has no attribute {name!r}")
            if name == "summary":
                raw = {key: self.raw[key] for key in ("verdicts", "scenarios") if key in self.raw}
                return vars(self).setdefault(name, make_batch(raw, *self._makings).summary)
            vars(self).update(vars(make_batch(self.raw, *self._makings)) | vars(self))
            return vars(self)[name]

    def __repr__(self) -> str:
        node, link = (list(self.arrays[space]) for space in SPACES)
        return f"<Batch: {self.raw['verdicts']}, node={node}, link={link}>{self._warning_lines()}"


@dataclass(frozen=True, repr=False, eq=False)
class Study(Result):
    """`table` has a row for each node or link. `units` covers its columns and the `conditions`."""

    table: pd.DataFrame
    conditions: Json
    samples: pd.DataFrame | None = None
    """Those that a Monte Carlo study was asked to keep."""

    @property
    def failing(self) -> list[str]:
        """The IDs of the rows that fail, worst first."""
        return list(self.raw["failing"])

    @property
    def missing(self) -> list[str]:
        """The IDs of the rows that did not converge."""
        return list(self.raw["missing"])

    @property
    def to_fix(self) -> "pd.Series[int]":
        """Of a fire flow with `required`: how many failures each link causes, the most first."""
        counts = {row["link"]: row["failures"] for row in self.raw.get("to_fix", [])}
        return pd.Series(counts, dtype=int, name="failures").rename_axis("link")

    def __repr__(self) -> str:
        return f"<Study {self.raw['study']}: {self.conditions}>{self._warning_lines()}\n{self.table}"


def _callers_name(field: str, units: Units) -> str:
    return "flowrate" if field == "flow" and isinstance(units, SiUnits) else field


def _arrays(group: Json, units: Units) -> dict[str, Any]:
    ids = group.get("id", [])
    fields = ((name, values) for name, values in group.items() if name != "id")
    return {_callers_name(name, units): units.from_daemon(name, values, ids) for name, values in fields}


def _as_arrays(tables: Tables, count: int) -> dict[str, Any]:
    shapes = {name: (count, len(table) // max(count, 1), table.shape[1]) for name, table in tables.items()}
    return {name: table.to_numpy().reshape(shapes[name]) for name, table in tables.items()}


def _tables(group: Json, index: "pd.Index[Any]", units: Units) -> Tables:
    ids = group.get("id", [])
    columns = pd.Index(ids, name="name")
    tables = {}
    for name, values in group.items():
        if name == "id":
            continue
        on_host = DeviceArray.behind(values).numpy() if is_on_card(values) else values
        cells = units.from_daemon(name, np.reshape(on_host, (len(index), len(ids))), ids)
        if cells.dtype == np.uint8:  # codes, of which 255 is null
            cells = np.where(cells == 255, np.nan, cells) if (cells == 255).any() else cells.astype(int)
        tables[_callers_name(name, units)] = pd.DataFrame(cells, index, columns, copy=False)
    return tables


def _unit_names(raw: Json, units: Units) -> dict[str, str]:
    """The network's units, and those of any fields that have one of their own, such as power."""
    fields = [*raw.get("nodes", {}), *raw.get("links", {})]
    own = {name: FIELD_UNITS[name] for name in fields if name in FIELD_UNITS and FIELD_UNITS[name] not in units.names}
    return units.names | {name: units.convert(unit)[1] for name, unit in own.items()}


def make_run(raw: Json, units: Units) -> Run:
    times = pd.Index(np.asarray(raw.get("times", []), np.int64))
    return Run(
        raw,
        _unit_names(raw, units),
        _tables(raw.get("nodes", {}), times, units),
        _tables(raw.get("links", {}), times, units),
    )


def make_batch(raw: Json, scenarios: "pd.Index[Any]", description: Json, units: Units) -> Batch:
    words = {
        "verdict": list(raw["verdicts"]),  # the daemon counts them in the order of their codes
        **dict.fromkeys(_NODE_COLUMNS, description["nodes"]["id"]),
        "max_velocity_link": description["links"]["id"],
        "validity": VALIDITIES,
        "switch_link": description["links"]["id"],
    }
    summary = {
        name: pd.Categorical.from_codes(values, pd.Index(words[name]))
        if name in words
        else units.from_daemon(name, values)
        for name, values in raw.get("scenarios", {}).items()
    }
    rows = pd.MultiIndex.from_product([scenarios, raw.get("times", [])], names=["scenario", "time"])
    node, link = (_tables(raw.get(space, {}), rows, units) for space in ("nodes", "links"))
    derivatives = (make(raw, scenarios, description, units) for make in (gradient_tables, jacobian_tables))
    table = pd.DataFrame(summary, scenarios)
    return Batch(raw, _unit_names(raw, units), table, node, link, raw.get("end_state"), *derivatives)


def defer_batch(raw: Json, scenarios: "pd.Index[Any]", description: Json, units: Units) -> Batch:
    """Like `make_batch`, but builds no table until one is used."""
    batch = object.__new__(Batch)
    vars(batch).update(raw=raw, units=_unit_names(raw, units), end_state=raw.get("end_state"))
    vars(batch)["_makings"] = (scenarios, description, units)
    return batch


def _samples(kept: Json, units: Units) -> pd.DataFrame:
    factors = np.array([units.factor(name.partition(":")[0]) for name in kept["columns"]])
    return pd.DataFrame(kept["values"] * factors, columns=kept["columns"], copy=False)


def make_study(raw: Json, units: Units) -> Study:
    converted = {name: units.convert(unit) for name, unit in raw["unit_of"].items()}

    def in_callers_units(values: Json) -> Json:
        factors = {name: factor for name, (factor, _) in converted.items() if factor != 1}
        return {name: value * factors[name] if name in factors else value for name, value in values.items()}

    table = pd.DataFrame(in_callers_units(raw["table"]))
    names = {name: unit for name, (_, unit) in converted.items()}
    samples = _samples(raw["samples"], units) if "samples" in raw else None
    return Study(raw, names, table.set_index(table.columns[0]), in_callers_units(raw["conditions"]), samples)
