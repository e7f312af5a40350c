"""Checking a network, comparing plans for it, and shutting part of it down."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from .client import Progress
from .errors import InputError
from .model import warn_if_not_converged
from .results import Result
from .tables import Table, ids_in, read_table, required_param
from .times import Time, to_seconds
from .units import Units, as_ids
from .wire import Json


def valves_param(valves: Table) -> Json:
    """From a table of link, node and perhaps id. A dict's column may be any collection of IDs, or one ID."""
    if isinstance(valves, Mapping):
        valves = {
            heading: pd.Series(as_ids(ids))
            for heading, ids in valves.items()
            if pd.api.types.is_list_like(ids) or isinstance(ids, str)
        }
    table = read_table(valves, "valves", "link node", "id")
    return {name: [one or "" for one in ids_in(table[name])] for name in table.columns}


@dataclass(frozen=True, repr=False, eq=False)
class Check(Result):
    @property
    def findings(self) -> pd.DataFrame:
        """Gravest first. The messages are in the file's units."""
        columns = ["severity", "code", "kind", "ids", "line", "message", "x", "y"]
        return pd.DataFrame(self.raw["findings"], columns=columns).astype({"line": "Int64"})

    @property
    def passed(self) -> bool:
        """Whether there is no error."""
        return bool(self.raw["severities"]["error"] == 0)

    def __repr__(self) -> str:
        lines = [f"{finding['severity']}: {finding['message']}" for finding in self.raw["findings"][:20]]
        return "\n".join([f"<Check: {self.raw['summary'][0]['text']}>", *lines])


@dataclass(frozen=True, repr=False, eq=False)
class _Runs(Result):
    """Runs that are set side by side."""

    _converter: Units

    @staticmethod
    def parts(raw: Json, units: Units) -> tuple[Json, dict[str, str], Units]:
        warn_if_not_converged(raw)
        return raw, {name: units.convert(unit)[1] for name, unit in raw["unit_of"].items()}, units

    def _table(self, name: str, columns: str = "") -> pd.DataFrame:
        table = pd.DataFrame(self.raw.get(name, []), columns=columns.split() or None)
        for column in table:
            if unit := self.raw["unit_of"].get(str(column).partition(":")[0]):
                table[column] = table[column].astype(float) * self._converter.convert(unit)[0]
        return table

    @property
    def series(self) -> dict[str, pd.DataFrame]:
        """By title, each with a row for each time and a column for each run."""
        series = self.raw["series"]
        index = pd.Index(series["time"], name="time").astype(int)
        return {
            chart["title"]: pd.DataFrame(dict(zip(series["labels"], chart["lines"], strict=True)), index)
            * self._converter.convert(chart["unit"])[0]
            for chart in series["charts"]
        }

    def __repr__(self) -> str:
        lines = [f"{line['label']:11} {line['text']}" for line in self.raw["summary"]]
        return "\n".join([f"<{type(self).__name__}>{self._warning_lines()}", *lines])


class Comparison(_Runs):
    @property
    def plans(self) -> pd.DataFrame:
        """The pressure, energy and cost of each, after those of "base"."""
        return self._table("plans").set_index("plan")

    @property
    def changes(self) -> pd.DataFrame:
        """What differs in the inputs. Each row names its unit, which is the base file's."""
        return self._table("changes", "plan kind id property before after unit time")

    @property
    def nodes(self) -> pd.DataFrame:
        """`min_pressure` and `cut_off_at`; for each plan the same with `:PLAN`, and `pressure_change:PLAN`."""
        return self._table("node_table").set_index("node")

    @property
    def links(self) -> pd.DataFrame:
        """`mean_flow`, and for each plan `mean_flow:PLAN` and `flow_change:PLAN`."""
        return self._table("link_table").set_index("link")

    @property
    def hydrants(self) -> pd.DataFrame:
        """Those that newly pass or fail at the `required` flow."""
        return self._table("hydrants", "plan node verdict flow_before flow_after")


class Shutdown(_Runs):
    @property
    def valves(self) -> pd.DataFrame:
        """Those to close, with what it takes if each sticks."""
        stuck = self._table("if_stuck", "close_instead more_customers open_to")
        return self._table("valves", "valve link node").join(stuck).set_index("valve")

    @property
    def customers(self) -> pd.DataFrame:
        """Those who go dry or low, worst first. `after` is in seconds."""
        return self._table("customers", "node state after min_pressure pressure_change volume_lost").set_index("node")

    @property
    def tanks(self) -> pd.DataFrame:
        """NaN hours mean that it does not empty."""
        return self._table("tanks", "node hours_to_empty hours_if_intact lowest_level").set_index("node").astype(float)


class Reviewing:
    """The part of `Network` that checks, compares and shuts down."""

    if TYPE_CHECKING:
        _units: Units

        def _call(self, method: str, params: Json, progress: Progress | None) -> Json: ...

        def _as_plan(self, plan: Any) -> Json: ...

        def _send(self, method: str, params: Json, progress: Progress | None = None) -> Json: ...

    def check(self, *, duration: Time | None = None, progress: Progress | None = None) -> Check:
        """Finds the likely mistakes in the network's file."""
        params = {"duration": None if duration is None else to_seconds(duration)}
        raw = self._send("network.check", params, progress)
        return Check(raw, raw["units"])

    def compare(self, plans: Mapping[str, Any], *, progress: Progress | None = None, **params: Any) -> Comparison:
        """Sets plans beside this network. Each has a name, and is a scenario or anything that `Network` takes."""
        if not isinstance(plans, Mapping):
            raise InputError('plans must be a dict by name, such as {"new main": scenario, "2030": "town-2030.inp"}')
        params["required"] = required_param(params.get("required"))
        params |= {key: as_ids(params[key]) for key in ("nodes", "links") if params.get(key) is not None}
        params["plans"] = [{"name": str(name)} | self._as_plan(plan) for name, plan in plans.items()]
        return Comparison(*_Runs.parts(self._call("network.compare", params, progress), self._units))

    def shutdown(self, link: Any, valves: Table, *, progress: Progress | None = None, **params: Any) -> Shutdown:
        """Takes a link out of service. `valves` is a table of id, link and node."""
        params |= {"link": str(link), "valves": valves_param(valves)}
        return Shutdown(*_Runs.parts(self._call("network.shutdown", params, progress), self._units))
