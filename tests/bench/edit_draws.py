"""Seeded scenarios of every kind that a file can say, for any network. Both a test and a benchmark write them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import cgd

Scenario = dict[str, Any]
Drawn = Iterator[tuple[str, Scenario]]
HOUR_S = 3600


class Draws:
    """Iterating gives a name and a scenario for each kind of change that the network has the elements for."""

    def __init__(self, network: cgd.Network, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.nodes, self.links, self.controls = network.nodes, network.links, network.controls
        self.patterns, self.curves = network.patterns, network.curves
        self.junctions = self.nodes[self.nodes["type"] == "junction"]
        self.pipes = self.links[self.links["type"] == "pipe"]
        self.flow = float(self.junctions["base_demand"].abs().mean()) or 1.0
        self.step_s = network.description["options"]["report_step"]

    def __iter__(self) -> Drawn:
        for kinds in (self.of_network, self.of_junctions, self.of_tanks, self.of_pipes, self.of_devices):
            yield from kinds()
        yield from self.of_controls()
        yield from self.of_structure()
        yield from self.of_quality()

    def near(self, value: float = 1, spread: float = 0.2) -> float:
        return float(value * self.random.uniform(1 - spread, 1 + spread))

    def one(self, table: pd.DataFrame) -> Iterator[tuple[str, Any]]:
        """A row at random, if there is any."""
        if len(table):
            row = table.iloc[self.random.integers(len(table))]
            yield str(row.name), row

    def period(self, step_s: int) -> Scenario:
        start_s = int(self.random.integers(1, 5 * HOUR_S // step_s + 2)) * step_s
        return {"start": start_s, "end": start_s + int(self.random.integers(1, 3 * HOUR_S // step_s + 2)) * step_s}

    def factors(self) -> list[float]:
        return [self.near(1, 0.1) for _ in range(self.random.integers(1, 15))]

    def of_network(self) -> Drawn:
        yield "demand_multiplier", {"demand_multiplier": self.near()}
        limits = {"minimum_pressure": self.near(3), "required_pressure": self.near(40)}
        yield "pda", {"demand_model": "pda", "pressure_exponent": self.near(0.6), **limits}
        yield "accuracy", {"accuracy": self.near(0.02)}
        yield "energy_price", {"energy_price": self.near(0.3)}
        for name, _ in self.one(self.patterns.T):
            yield "patterns", {"patterns": {name: self.factors()}}
        for name, _ in self.one(self.curves):
            points = self.curves.loc[[name], ["x", "y"]].to_numpy() * [1, self.near(0.95, 0.05)]
            yield "curves", {"curves": {name: points.tolist()}}
        yield "groups", {"groups": [{"links": "all", "roughness_scale": self.near(1, 0.1)}]}
        yield "timed group", {"groups": [{"nodes": "all", "demand_scale": self.near(), **self.period(self.step_s)}]}

    def of_junctions(self) -> Drawn:
        changes: dict[str, Scenario] = {
            "demand": {"demand": self.near(self.flow)},
            "add_demand": {"add_demand": self.near(self.flow)},
            "timed add_demand": {"add_demand": self.near(self.flow), **self.period(self.step_s)},
            "timed demand": {"demand": self.near(self.flow), "pattern": self.factors(), **self.period(self.step_s)},
            "pattern": {"demand": self.near(self.flow), "pattern": self.factors()},
            "no pattern": {"demand": self.near(self.flow), "pattern": []},
            "emitter": {"emitter": self.near(self.flow / 10)},
        }
        for kind, change in changes.items():
            for name, _ in self.one(self.junctions):
                yield kind, {"nodes": {name: change}}
        for name, junction in self.one(self.junctions):
            yield "elevation", {"nodes": {name: {"elevation": junction["elevation"] + self.near(2)}}}
            perched = {"elevation": junction["elevation"] + 500, "emitter": self.near(self.flow / 100)}
            yield "emitter_backflow", {"emitter_backflow": False, "nodes": {name: perched}}
            # An emitter's trials start from 1 cfs, and a loose ACCURACY stops them well above a small leak's flow.
            leak = {"nodes": {name: {"leak_opening": self.near(1e-4)}}}
            yield "leak_opening", {"emitter_backflow": False, "accuracy": 1e-5} | leak

    def of_tanks(self) -> Drawn:
        for name, _ in self.one(self.nodes[self.nodes["type"] == "reservoir"]):
            yield "head", {"nodes": {name: {"head_scale": self.near(1, 0.01), "pattern": [1, self.near(1, 0.01)]}}}
            yield "timed head", {"nodes": {name: {"head_scale": self.near(1, 0.01), **self.period(self.step_s)}}}
        for name, tank in self.one(self.nodes[self.nodes["type"] == "tank"]):
            low, high = tank["min_level"], tank["max_level"]
            levels = low + np.sort(self.random.uniform(0, 1, 3)) * (high - low)
            yield "level", {"nodes": {name: {"level": levels[1]}}}
            yield "limits", {"nodes": {name: dict(zip(("min_level", "level", "max_level"), levels, strict=True))}}
            yield "tank elevation", {"nodes": {name: {"elevation": tank["elevation"] + self.near(1)}}}
            yield "tank_diameter", {"nodes": {name: {"tank_diameter": self.near(2 * np.sqrt(tank["area"] / np.pi))}}}

    def of_pipes(self) -> Drawn:
        changes: dict[str, Scenario] = {
            "sizes": {"length_scale": self.near(), "diameter_scale": self.near(), "minor_loss": self.near(2)},
            "no pipe": {"diameter": 0},
            "closed": {"status": "closed"},
            "held open": {"status": "open", "hold": True},
            "timed closure": {"status": "closed", **self.period(60)},
            "leakage": {"leak_area": self.near(2), "leak_expansion": self.near(0.01)},
        }
        for kind, change in changes.items():
            for name, _ in self.one(self.pipes):
                yield kind, {"links": {name: change}}

    def of_devices(self) -> Drawn:
        pumps = self.links[self.links["type"] == "pump"]
        hours = [{"speed": self.near(1, 0.05), "start": hour * HOUR_S + 60 * hour, "hold": True} for hour in range(6)]
        changes: dict[str, Any] = {
            "speed": {"speed": self.near(1, 0.1)},
            "held speed": {"speed": self.near(1, 0.1), "hold": True},
            "schedule": {"schedule": self.factors()},
            "timed speeds": hours,
            "outage": {"status": "closed", **self.period(self.step_s)},
            "stop": {"status": "closed", "hold": False, **self.period(self.step_s)},
        }
        for kind, change in changes.items():
            for name, _ in self.one(pumps):
                yield kind, {"links": {name: change}}
        for name, pump in self.one(pumps[pumps["curve"].notna()]):
            flow, head = self.curves.loc[[pump["curve"]], ["x", "y"]].to_numpy().mean(axis=0)
            shapes = [[[1, 1]], [[0, 1.4], [1, 1], [1.8, 0.3]], [[0.2, 1.4], [0.7, 1.2], [1.2, 0.9], [2, 0.1]]]
            for shape in shapes:
                points = (np.array(shape) * [self.near(flow), self.near(head, 0.05)]).tolist()
                yield "pump curve", {"curves": {"drawn": points}, "links": {name: {"curve": "drawn"}}}
        for name, valve in self.one(self.links[self.links["setting"].notna() & (self.links["type"] != "pump")]):
            yield "valve", {"links": {name: {"setting_scale": self.near(), "diameter_scale": self.near()}}}
            yield "open valve", {"links": {name: {"status": "open", "minor_loss": self.near(3)}}}
            setting = self.near(valve["setting"])
            yield "timed setting", {"links": {name: {"setting": setting, "hold": True, **self.period(60)}}}

    def of_controls(self) -> Drawn:
        for name, _ in self.one(self.controls):
            yield "disabled control", {"controls": {name: {"enabled": False}}}
        for name, control in self.one(self.controls[self.controls["level"].notna()]):
            yield "control level", {"controls": {name: {"level": self.near(control["level"], 0.1)}}}
        for name, _ in self.one(self.controls[self.controls["time"].notna()]):
            yield "control time", {"controls": {name: {"time": self.period(60)["end"]}}}

    def of_structure(self) -> Drawn:
        for name, pipe in self.one(self.pipes):
            sizes = {size: self.near(pipe[size]) for size in ("length", "diameter", "roughness")}
            junction = {"id": "new", "elevation": self.junctions["elevation"].min(), "demand": self.near(self.flow)}
            halves = [{"id": f"new-{end}", "from": pipe[end], "to": "new", **sizes} for end in ("from", "to")]
            added = {"junctions": [junction | {"x": 1, "y": 2}], "pipes": halves}
            yield "add", {"add": added, "links": {"new-to": {"diameter_scale": self.near()}}}
            yield "remove", {"add": added, "remove": {"links": [name]}}

    def of_quality(self) -> Drawn:
        chemical = {"quality_type": "chemical"}
        yield "age", {"quality_type": "age"}
        yield "reactions", {**chemical, "bulk_coefficient": -self.near(), "wall_coefficient": -self.near(0.2)}
        for name, _ in self.one(self.nodes):
            source = {"source_type": "setpoint", "source_strength": self.near(2)}
            yield "trace", {"quality_type": "trace", "trace_node": name}
            yield "initial_quality", {**chemical, "nodes": {name: {"initial_quality": self.near()}}}
            yield "source", {**chemical, "nodes": {name: {**source, "source_pattern": self.factors()}}}
            yield "timed source", {**chemical, "nodes": {name: {**source, **self.period(self.step_s)}}}
        for name, _ in self.one(self.pipes):
            own = {"pipe_bulk_coefficient": -self.near(2), "pipe_wall_coefficient": -self.near(0.5)}
            yield "pipe reactions", {**chemical, "links": {name: own}}
