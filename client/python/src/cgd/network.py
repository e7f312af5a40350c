"""Water networks: single runs, batches and studies."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import wntr_model
from .calibration import Calibration, groups_param, hydrants_param, make_calibration
from .client import Client, Progress
from .derivatives import weights_to_daemon
from .errors import InputError
from .model import Model, warn_if_not_converged
from .optimising import Optimising
from .out import adopt_filled, apart_from, fill_the_rest, out_param, read_out
from .readings import readings_params
from .results import Batch, Run, Study, Tables, defer_batch, make_run, make_study, warn_of_doubts
from .reviewing import Reviewing, valves_param
from .saving import save_inp
from .scenarios import Scenarios, ScenarioSource
from .sensors import SensorPlacement
from .stepping import Simulation
from .tables import Table, required_param
from .times import Time, to_seconds
from .units import DAY_S, SiUnits, Units, as_ids
from .wire import Array, Json

Ids = Iterable[Any] | str
Times = Iterable[Time] | str
"""Some of the report times, or "end" for the end of the run, whether or not that is one."""


@dataclass(frozen=True)
class Source:
    """A network that no daemon has seen yet."""

    inp: bytes
    is_wntr: bool = False
    traits: wntr_model.Traits = field(default_factory=wntr_model.Traits)

    @staticmethod
    def read(source: Any) -> "Source":
        if isinstance(source, Source | Network):
            return source.source if isinstance(source, Network) else source
        if wntr_model.is_wntr_model(source):
            return Source(wntr_model.to_inp(source), is_wntr=True, traits=wntr_model.Traits.of(source))
        if isinstance(source, str) and "\n" in source:
            return Source(source.encode())
        if isinstance(source, str | os.PathLike | bytes):
            return Source(source if isinstance(source, bytes) else Path(source).read_bytes())
        raise InputError(f"a network is a path, the content of a file or a WNTR model, not a {type(source).__name__}")


def _selection(nodes: Ids | None, links: Ids | None, fields: Ids | None, times: Times | None) -> Json:
    given = {"nodes": nodes, "links": links, "fields": fields}
    report: Json = {key: as_ids(ids) for key, ids in given.items() if ids is not None}
    if isinstance(report.get("fields"), list):
        report["fields"] = ["flow" if name == "flowrate" else name for name in report["fields"]]
    if times is not None:
        report["times"] = times if isinstance(times, str) else [to_seconds(time) for time in times]
    return report


def _fill_with_zeros(tables: Tables, names: list[str]) -> None:
    """WNTR has these tables even without water quality."""
    for like in list(tables.values())[:1]:
        tables |= {name: pd.DataFrame(0.0, like.index, like.columns) for name in names if name not in tables}


def _part_leaks_from_demand(tables: Tables) -> None:
    """As the WNTRSimulator does. Where nothing leaks, the tables stay the EpanetSimulator's."""
    leaks = tables.pop("leak_flow", pd.DataFrame()).fillna(0.0)
    if leaks.to_numpy().any():
        tables["leak_demand"] = leaks
        tables["demand"] = tables["demand"] - leaks


class Network(Model, Optimising, Reviewing):
    """A network kept in the daemon, from a path, the content of an .inp file, or a WNTR model as it is now.

    Values are in the file's units, or in SI for a WNTR model. Further keyword arguments of any call, such as
    `backend` and `scenario`, are the method's params.
    """

    def __init__(self, source: Any, *, client: Client | None = None) -> None:
        self.source = Source.read(source)
        include = ["topology", "values", "curves", "controls"] if self.source.is_wntr else None
        super().__init__("network.load", {"inp": self.source.inp, "include": include}, client)
        self._units = Units(self.description)
        if self.source.is_wntr:
            traits = self.source.traits
            self._units = SiUnits(
                self.description, traits.emitter_exponent, traits.specific_gravity, *traits.reaction_units
            )

    @property
    def units(self) -> Mapping[str, str]:
        return self._units.names

    @property
    def nodes(self) -> pd.DataFrame:
        """The type, coordinates, values and tag of each node."""
        return self._elements("nodes")

    @property
    def links(self) -> pd.DataFrame:
        """The type, ends, values and tag of each link."""
        return self._elements("links")

    @property
    def patterns(self) -> pd.DataFrame:
        """A column of factors for each pattern, and a row for each period. A shorter pattern ends in NaN."""
        factors = {name: pd.Series(values) for name, values in self._describe("patterns")["patterns"].items()}
        return pd.DataFrame(factors).rename_axis(index="period", columns="name")

    @property
    def curves(self) -> pd.DataFrame:
        """A row for each point of each curve, with what the curve is used for."""
        rows = [
            (name, curve["use"], x, y)
            for name, curve in self._describe("curves")["curves"].items()
            for x, y in np.multiply(curve["points"], self._units.curve_factors(name))
        ]
        return pd.DataFrame(rows, columns=["name", "use", "x", "y"]).set_index("name")

    @property
    def controls(self) -> pd.DataFrame:
        """The simple controls, by the position that a scenario's `controls` takes. A `level` may be a pressure."""
        columns = ["position", "link", "status", "setting", "trigger", "node", "level", "time", "enabled", "line"]
        table = pd.DataFrame(self._describe("controls")["controls"], columns=columns).set_index("position")
        table["setting"] = self._units.from_daemon("setting", table["setting"].to_numpy(float), list(table["link"]))
        table["level"] *= [self._units.control_factor(str(position)) for position in table.index]
        return table

    def description_with(self, scenario: Any) -> Json:
        """The `description`, with the elements that a scenario adds and without those that it removes."""
        if not isinstance(scenario, Mapping) or not (scenario.get("add") or scenario.get("remove")):
            return self.description
        return self._describe("ids", scenario=self._units.to_daemon({"scenario": scenario})["scenario"])

    def _describe(self, *parts: str, scenario: Json | None = None) -> Json:
        described = self._send("network.load", {"include": list(parts), "scenario": scenario})
        self.client.release_later(described["handle"])
        return described

    def _elements(self, space: str) -> pd.DataFrame:
        described = self._describe("topology", "coordinates", "values", "curves")
        ids, node_ids = described[space]["id"], np.array(described["nodes"]["id"], object)
        columns = {
            name: node_ids[values] if name in ("from", "to") else self._units.from_daemon(name, values, ids)
            for name, values in described[space].items()
            if name not in ("id", "vertex_count", "vertices")
        }
        return pd.DataFrame(columns, pd.Index(ids, name="name"))

    def _send(self, method: str, params: Json, progress: Progress | None = None) -> Json:
        is_search, on_best = "on_best" in params, params.pop("on_best", None)

        def send(network: Json) -> Json:
            if is_search:
                return self.client.search(method, params | network, progress=progress, on_best=on_best)
            return self.client.call(method, params | network, progress=progress)

        return self.with_handle(lambda handle: send({"handle": handle}), lambda: send({"inp": self.source.inp}))

    def _call(self, method: str, params: Json, progress: Progress | None) -> Json:
        for key in ("duration", "at"):
            if params.get(key) not in (None, "peak"):
                params[key] = to_seconds(params[key])
                self.source.traits.check_time(params[key])
        params = self.source.traits.added_to(params)
        raw = self._send(method, self._units.for_params(params).to_daemon(params), progress)
        warn_of_doubts(raw)
        return raw

    def solve(
        self,
        *,
        duration: Time | None = None,
        nodes: Ids | None = None,
        links: Ids | None = None,
        fields: Ids | None = None,
        times: Times | None = None,
        report: Mapping[str, Any] | None = None,
        progress: Progress | None = None,
        **params: Any,
    ) -> Run:
        """Simulates the network. Naming only nodes gives no links, and the reverse."""
        selection = _selection(nodes, links, fields, times) | dict(report or {})
        run = self._run(duration=duration, report=selection, progress=progress, **params)
        warn_if_not_converged(run.raw)
        return run

    def _run(self, *, report: Json | None = None, progress: Progress | None = None, **params: Any) -> Run:
        report = report or {}
        as_wntr = self.source.is_wntr and "fields" not in report
        report = report | {"fields": ["all", "leak_flow"]} if as_wntr else report
        raw = self._call("network.solve", {"report": report, "stream": True} | params, progress)
        run = make_run(raw, self._units.for_result(raw))
        if as_wntr:
            run.link.pop("state", None)
            _part_leaks_from_demand(run.node)
            _fill_with_zeros(run.node, ["quality"])
            _fill_with_zeros(run.link, ["quality", "reaction_rate"])
        return run

    def batch(
        self,
        scenarios: ScenarioSource | Scenarios,
        *,
        duration: Time | None = None,
        nodes: Ids | None = None,
        links: Ids | None = None,
        fields: Ids | None = None,
        times: Times | None = None,
        report: Mapping[str, Any] | None = None,
        start_state: Array | None = None,
        out: Mapping[str, Mapping[str, Any]] | None = None,
        progress: Progress | None = None,
        **params: Any,
    ) -> Batch:
        """Runs scenarios: a list of dicts, a DataFrame, or a dict of columns. Each one's verdict is in `summary`.

        `out` is shaped like `Batch.arrays`, and has arrays from `cgd.empty` for the results to go to.
        """
        rows, description = Scenarios.read(scenarios), self.description_with(params.get("scenario"))
        targets = {} if out is None else read_out(out)
        if targets:
            fields = [name for arrays in targets.values() for name in arrays] if fields is None else fields
            params["out"] = out_param(targets, is_in_place=not self.source.is_wntr)
            rows = apart_from(targets, rows)
        selection = _selection(nodes, links, fields, times) | dict(report or {})
        if isinstance(selection.get("weights"), Mapping):
            selection["weights"] = weights_to_daemon(selection, description, self._units)
        params |= {"duration": duration, "report": selection, "start_state": start_state, "stream": True}
        raw = self._call("network.batch", params | rows.params(), progress)
        batch = defer_batch(raw, rows.index, description, self._units.for_result(raw))
        if targets:
            adopt_filled(raw, targets)
            fill_the_rest(batch.arrays, targets)
        return batch

    def simulation(
        self,
        count: int = 1,
        *,
        nodes: Ids | None = None,
        links: Ids | None = None,
        fields: Ids | None = None,
        report: Mapping[str, Any] | None = None,
        **params: Any,
    ) -> Simulation:
        """Keeps `count` scenarios in the daemon, to be stepped. Each step returns the selected values at its end."""
        selection = _selection(nodes, links, fields, None) | dict(report or {})
        params = self.source.traits.added_to(params)
        return Simulation(self, self._units.for_params(params), params | {"count": count, "report": selection})

    def edit(self, scenario: Mapping[str, Any] | None = None) -> bytes:
        """The network's file with the scenario written into it. Only the lines that it affects change."""
        return bytes(self._call("network.edit", {"scenario": scenario}, None)["inp"])

    def save(self, path: str | os.PathLike[str], scenario: Mapping[str, Any] | None = None) -> None:
        """Writes what `edit` gives. A file that is there already is replaced only once the new one is whole."""
        save_inp(path, self.edit(scenario))

    def _as_plan(self, plan: Any) -> Json:
        """A scenario of this network, or another network, as `compare` sends it."""
        if not isinstance(plan, Mapping):
            other = plan if isinstance(plan, Network) else Network(plan, client=self.client)
            return {"inp": other.source.inp} | other._as_plan({})
        params = self.source.traits.added_to({"scenario": plan})
        return self._units.for_params(params).to_daemon(params)

    def _study(self, method: str, params: Json) -> Study:
        progress = params.pop("progress", None)
        params |= {key: as_ids(params[key]) for key in ("nodes", "links", "sensors") if params.get(key) is not None}
        raw = self._call(method, params, progress)
        warn_if_not_converged(raw)
        return make_study(raw, self._units)

    def _search(self, method: str, params: Json) -> Json:
        """Takes `progress` and `on_best` among the params. The result is for `search.make_search`."""
        progress = params.pop("progress", None)
        return self._call(method, {"on_best": None} | params, progress)

    def fireflow(self, *, required: "float | pd.Series[float] | Table | None" = None, **params: Any) -> Study:
        """The flow that each hydrant can give. `required` is one flow, a dict of them, or a table of node and required.

        The hydrants are every junction, or the `nodes`, or those that have the `tag`.
        """
        return self._study("network.fireflow", params | {"required": required_param(required)})

    def criticality(self, *, valves: Table | None = None, **params: Any) -> Study:
        """The demand lost while each pipe is closed, or its segment between `valves`, a table of link and node."""
        if valves is not None:
            params["valves"] = valves_param(valves)
        return self._study("network.criticality", params)

    def leaks(
        self,
        sensors: Ids | None = None,
        *,
        observed: pd.DataFrame | None = None,
        date_order: str | None = None,
        **params: Any,
    ) -> Study:
        """The change at each sensor for a leak at each junction; or the junctions that best explain `observed`.

        That has a column for each sensor, or a row for each reading. Its times are the index, or a column such as
        `time`. `date_order` is "dmy", "mdy" or "ymd", for dates such as 01/03/2024 that are in doubt.
        """
        if observed is None:
            return self._study("network.leaks", params | {"sensors": sensors})
        chosen = None if sensors is None else list(as_ids([sensors] if isinstance(sensors, str) else sensors))
        readings = readings_params(observed, chosen, date_order, self.description, self._units)
        return self._study("network.leaks", params | readings)

    def sensors(self, count: int | None = None, **params: Any) -> SensorPlacement:
        """Chooses `count` sensors that detect contamination, or scores those in `evaluate`.

        For a WNTR model, `mass` is in kg/s, `threshold` and `hazard` in kg/m3, and `decay` in 1/s.
        """
        lists = ("evaluate", "candidates", "existing")
        params |= {key: as_ids(params[key]) for key in lists if params.get(key) is not None}
        times = ("inject_for", "start_every", "start_within", "quality_step")
        params |= {key: to_seconds(params[key]) for key in times if params.get(key) is not None}
        if isinstance(self._units, SiUnits):
            # The daemon takes mg/min, mg/L and 1/day.
            in_si = {"mass": 1e-6 / 60, "threshold": 1e-3, "hazard": 1e-3, "decay": 1 / DAY_S}
            params |= {key: params[key] / unit for key, unit in in_si.items() if params.get(key) is not None}
        if params.get("threshold") is not None:  # elsewhere that name is a pressure, and will be converted as one
            params["threshold"] *= self._units.factor("threshold")
        return SensorPlacement.of(self._study("network.sensors", params | {"count": count}), self._units)

    def calibrate(
        self,
        observed: pd.DataFrame | None = None,
        groups: Table | None = None,
        *,
        hydrants: Table | None = None,
        hold_out: Time | None = None,
        date_order: str | None = None,
        **params: Any,
    ) -> Calibration:
        """Fits `groups`, a table of name, property, elements, low and high; without them it only compares.

        `observed` is as for `leaks`. `hydrants` has the columns hydrant, flow and residual, and may have gauge, static
        and time.
        """
        chosen = params.pop("sensors", None)
        if observed is not None:
            chosen = None if chosen is None else list(as_ids([chosen] if isinstance(chosen, str) else chosen))
            params |= readings_params(observed, chosen, date_order, self.description, self._units)
        given: Json = {
            "groups": None if groups is None else groups_param(groups, self._units),
            "hydrants": None if hydrants is None else hydrants_param(hydrants, self._units),
            "hold_out": None if hold_out is None else to_seconds(hold_out),
            "with_inp": True,
        }
        return make_calibration(self._search("network.calibrate", given | params), given["groups"], self._units)

    def montecarlo(self, **params: Any) -> Study:
        """Each junction's pressure under uncertain demands and roughness. With `keep`, the samples too."""
        return self._study("network.montecarlo", {"stream": params.get("keep") not in (None, "none")} | params)

    def __repr__(self) -> str:
        counts = self.description["counts"]
        return f"<Network: {counts['nodes']} nodes, {counts['links']} links, flows in {self.units['flow']}>"
