"""Scenarios that stay in the daemon, and go on step by step."""

import copy
import os
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .errors import InputError
from .results import warn_of_doubts
from .scenarios import table_columns
from .times import Time, to_seconds
from .units import SiUnits, Units
from .wire import Array, Json

if TYPE_CHECKING:
    from .network import Network


class Step:
    """What a step returns. Its arrays are its own, and have a row for each scenario."""

    def __init__(self, raw: Json, units: Units, ids: Mapping[str, list[str]]) -> None:
        self.raw = raw
        self._units = units
        self._ids = ids

    def _fields(self, space: str) -> dict[str, Array]:
        convert, ids = self._units.from_daemon, self._ids[space]
        fields = {name: convert(name, values[:, 0], ids) for name, values in self.raw.get(space, {}).items()}
        if "flow" in fields and isinstance(self._units, SiUnits):
            fields["flowrate"] = fields["flow"]
        return fields

    @cached_property
    def node(self) -> dict[str, Array]:
        """Each field at the end of the step, as [scenario, node]."""
        return self._fields("nodes")

    @cached_property
    def link(self) -> dict[str, Array]:
        """Each field at the end of the step, as [scenario, link]."""
        return self._fields("links")

    @cached_property
    def summary(self) -> dict[str, Array]:
        """The columns of a batch's summary, for this step. Nodes and links are given by position."""
        return {name: self._units.from_daemon(name, values) for name, values in self.raw["scenarios"].items()}

    def _column(self, name: str) -> Array:
        column: Array = self.raw["scenarios"][name]
        return column

    @property
    def time(self) -> Array:
        """Each scenario's clock, in seconds."""
        return self._column("end_time")

    @property
    def verdict(self) -> Array:
        """0 if solved, 1 if junctions were cut off, and 2 if it did not converge and has stopped until it is reset."""
        return self._column("verdict")

    @property
    def energy_cost(self) -> Array:
        """Of this step."""
        return self._column("energy_cost")

    @property
    def end_state(self) -> Array | None:
        """If it was asked for. A row is a `start_state` for any run, batch or simulation."""
        return self.raw.get("end_state")

    @property
    def warnings(self) -> list[Json]:
        return list(self.raw["warnings"])

    def __repr__(self) -> str:
        return f"<Step: {self.raw['status']}, node={list(self.node)}, link={list(self.link)}>"


class Simulation:
    """What `Network.simulation` returns. One thread uses it at a time.

    It has a connection of its own, and ends with that: when it is closed, collected or interrupted in a step.
    """

    def __init__(self, network: "Network", units: Units, params: Json) -> None:
        self._client = copy.copy(network.client)
        self._process = os.getpid()
        self._units = units

        def open_with(source: Json) -> Json:
            return self._client.call("simulation.open", units.to_daemon(params) | source)

        self.raw = network.with_handle(
            lambda handle: open_with({"handle": handle}), lambda: open_with({"inp": network.source.inp})
        )
        warn_of_doubts(self.raw)
        self._handle: str | None = self.raw["handle"]
        self._ids = {space: self.raw.get(space, {}).get("id", []) for space in ("nodes", "links")}
        self._warned: set[str] = set()
        self.count: int = self.raw["count"]
        self.backend: str = self.raw["backend"]
        self.nodes: list[str] = self._ids["nodes"]
        """The IDs behind the columns of `Step.node`."""
        self.links: list[str] = self._ids["links"]

    def _call(self, method: str, params: Json) -> Json:
        if not self._handle:
            raise InputError("the simulation is closed")
        return self._client.call(method, {"handle": self._handle} | params)

    def step(
        self, seconds: Time, changes: pd.DataFrame | Mapping[str, Any] | None = None, *, end_state: bool = False
    ) -> Step:
        """Makes the changes and takes every scenario on. With 0 seconds, it solves them where they stand.

        `changes` has the columns of `Network.batch`, each with one value for all scenarios or one for each. A value
        lasts until another replaces it, and NaN leaves it as it is.
        """
        params: Json = {"seconds": to_seconds(seconds)}
        if changes is not None and len(changes) > 0:
            params["table"] = {"columns": table_columns(changes)}
        if end_state:
            params["report"] = {"end_state": True}
        raw = self._call("simulation.step", self._units.to_daemon(params))
        if raw["warnings"]:
            self._warn_once(raw["warnings"])
        return Step(raw, self._units, self._ids)

    def _warn_once(self, warnings: list[Json]) -> None:
        warn_of_doubts({"warnings": [warning for warning in warnings if warning["code"] not in self._warned]})
        self._warned.update(warning["code"] for warning in warnings)

    def reset(self, scenarios: ArrayLike | None = None) -> None:
        """Takes scenarios back to their start, and undoes their changes: those in a mask, at positions, or all."""
        chosen = None if scenarios is None else np.atleast_1d(np.asarray(scenarios))
        if chosen is not None and chosen.dtype == bool:
            if chosen.shape != (self.count,):
                raise InputError(f"a mask needs a value for each of the {self.count} scenarios, not {chosen.shape}")
            chosen = np.flatnonzero(chosen)
        if chosen is None or chosen.size > 0:
            self._call("simulation.reset", {"scenarios": chosen})

    def close(self) -> None:
        """Frees the scenarios."""
        handle, self._handle = self._handle, None
        if handle and self._process == os.getpid():
            self._client.close()

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> Json:
        raise TypeError("a simulation stays with its connection: save a step's end_state instead")

    def __repr__(self) -> str:
        return f"<Simulation: {self.count} scenarios on the {self.backend}{'' if self._handle else ', closed'}>"
