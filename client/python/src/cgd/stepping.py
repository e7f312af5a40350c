"""Scenarios that stay in the daemon, and go on step by step."""

import contextlib
import json
import os
import re
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .errors import Error, InputError, from_reply
from .repeats import Layout, ParsedReply, Reply, TableRequest
from .results import warn_of_doubts
from .scenarios import is_plain_column, table_columns
from .sharing import LEAST_SHARED_BYTES
from .times import Time, to_seconds
from .units import SiUnits, Units
from .wire import Array, Json

if TYPE_CHECKING:
    from .network import Network

_WARNING_CODE = re.compile(rb'{"code":"(\w+)"')
_TABLES = (dict, pd.DataFrame, Mapping)
_SEQUENCES = (list, np.ndarray, pd.Series)
_MOST_REQUESTS = 64  # that are kept to be repeated


class Step:
    """What a step returns. Its arrays are its own, and have a row for each scenario."""

    def __init__(self, reply: Reply | ParsedReply, units: Units, ids: Mapping[str, list[str]]) -> None:
        self._reply = reply
        self._units = units
        self._ids = ids

    @property
    def raw(self) -> Json:
        """The daemon's own result, in the file's units."""
        return self._reply.raw

    def _fields(self, space: str) -> dict[str, Array]:
        fields = {name: values[:, 0] for name, values in self._reply.group(space).items()}
        if not isinstance(self._units, SiUnits):
            return fields
        fields = {name: self._units.from_daemon(name, values, self._ids[space]) for name, values in fields.items()}
        return fields | {"flowrate": fields["flow"]} if "flow" in fields else fields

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
        return {name: self._units.from_daemon(name, values) for name, values in self._reply.group("scenarios").items()}

    @property
    def time(self) -> Array:
        """Each scenario's clock, in seconds."""
        return self._reply.array("scenarios", "end_time")

    @property
    def verdict(self) -> Array:
        """0 if solved, 1 if junctions were cut off, and 2 if it did not converge and has stopped until it is reset."""
        return self._reply.array("scenarios", "verdict")

    @property
    def energy_cost(self) -> Array:
        """Of this step."""
        return self._reply.array("scenarios", "energy_cost")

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
        self._process = os.getpid()
        self._units = units
        self._connection = network.client.connect()

        def open_with(source: Json) -> Json:
            return self._ask("simulation.open", units.to_daemon(params) | source)

        self.raw = network.with_handle(
            lambda handle: open_with({"handle": handle}), lambda: open_with({"inp": network.source.inp})
        )
        warn_of_doubts(self.raw)
        self._handle = {"handle": self.raw["handle"]}
        self._ids = {space: self.raw.get(space, {}).get("id", []) for space in ("nodes", "links")}
        self._warned: set[bytes] = set()
        self._is_small = False  # until a step has shown the size of a reply
        self._requests: dict[tuple[Any, ...], TableRequest | None] = {}
        self._layout: Layout | None = None
        self.count: int = self.raw["count"]
        self.backend: str = self.raw["backend"]
        self.nodes: list[str] = self._ids["nodes"]
        """The IDs behind the columns of `Step.node`."""
        self.links: list[str] = self._ids["links"]

    def _check_open(self) -> None:
        if not self._connection.is_open or self._process != os.getpid():
            raise InputError("the simulation has ended: it was closed or interrupted, or is another process's")

    def _ask(self, method: str, params: Json) -> Json:
        self._check_open()
        given = {key: value for key, value in params.items() if value is not None} | {"binary": True}
        reply = self._connection.ask(method, given, lambda _kind, _content: None, (), is_whole=True)
        if "error" in reply:
            raise from_reply(reply["error"])
        result: Json = reply["result"]
        return result

    def step(
        self, seconds: Time, changes: pd.DataFrame | Mapping[str, Any] | None = None, *, end_state: bool = False
    ) -> Step:
        """Makes the changes and takes every scenario on. With 0 seconds, it solves them where they stand.

        `changes` has the columns of `Network.batch`, each with one value for all scenarios or one for each. A value
        lasts until another replaces it, and NaN leaves it as it is.
        """
        table = {} if changes is None else changes
        if not isinstance(table, _TABLES):
            raise InputError('changes are a DataFrame or a dict of columns, such as {"links.Pump.speed": speeds}')
        if isinstance(seconds, _SEQUENCES):
            raise InputError("a step has one length for all scenarios")
        if self._is_small and not end_state and isinstance(table, dict):
            request = self._request_for(seconds, tuple(table))
            if request and request.fill(table):
                return Step(self._repeat(request), self._units, self._ids)
        columns = table_columns(table)
        params: Json = {"seconds": to_seconds(seconds)} | ({"table": {"columns": columns}} if columns else {})
        params |= {"report": {"end_state": True}} if end_state else {}
        raw = self._ask("simulation.step", self._handle | self._units.to_daemon(params))
        self._warn_once(raw["warnings"])
        size_bytes = sum(a.nbytes for group in ("scenarios", "nodes", "links") for a in raw.get(group, {}).values())
        self._is_small = size_bytes < LEAST_SHARED_BYTES and "end_state" not in raw
        return Step(ParsedReply(raw), self._units, self._ids)

    def _request_for(self, seconds: Time, names: tuple[str, ...]) -> TableRequest | None:
        """None unless the columns take numbers as they are."""
        key = (seconds, names)
        if key not in self._requests:
            if len(self._requests) >= _MOST_REQUESTS:
                self._requests.clear()
            is_plain = all(is_plain_column(name) and self._units.keeps_column(name) for name in names)
            params = self._handle | {"seconds": to_seconds(seconds)}
            self._requests[key] = TableRequest("simulation.step", params, names, self.count) if is_plain else None
        return self._requests[key]

    def _repeat(self, request: TableRequest) -> Reply:
        self._check_open()
        line, payload = self._connection.exchange_unparsed(request.message)
        if not (self._layout and line.startswith(self._layout.head)):
            if error := json.loads(line).get("error"):
                raise from_reply(error)
            self._layout = Layout(line)
        reply = Reply(line, payload, self._layout)
        if not self._warned.issuperset(_WARNING_CODE.findall(line, len(self._layout.head))):
            self._warn_once(reply.raw["warnings"])
        return reply

    def _warn_once(self, warnings: list[Json]) -> None:
        fresh = [warning for warning in warnings if warning["code"].encode() not in self._warned]
        self._warned.update(warning["code"].encode() for warning in fresh)
        warn_of_doubts({"warnings": fresh})

    def reset(self, scenarios: ArrayLike | None = None) -> None:
        """Takes scenarios back to their start, and undoes their changes: those in a mask, at positions, or all."""
        chosen = None if scenarios is None else np.atleast_1d(np.asarray(scenarios))
        if chosen is not None and chosen.dtype == bool:
            if chosen.shape != (self.count,):
                raise InputError(f"a mask needs a value for each of the {self.count} scenarios, not {chosen.shape}")
            chosen = np.flatnonzero(chosen)
        if chosen is None or chosen.size > 0:
            self._ask("simulation.reset", self._handle | {"scenarios": chosen})

    def close(self) -> None:
        """Frees the scenarios."""
        with contextlib.suppress(Error):  # closing frees them too, but a moment later
            self._ask("release", self._handle)
        self._connection.close()

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> Json:
        raise TypeError("a simulation stays with its connection: save a step's end_state instead")

    def __repr__(self) -> str:
        state = f"on the {self.backend}" if self._connection.is_open else "ended"
        return f"<Simulation: {self.count} scenarios, {state}>"
