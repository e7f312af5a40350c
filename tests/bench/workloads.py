"""Seeded tables of scenarios, and the same work done by cgd and by EPANET."""

from __future__ import annotations

import math
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import cgd

CORES = len(os.sched_getaffinity(0))
PRESSURES = 20
PEER_CELLS = 1 << 20  # EPANET goes round the rows that these hold
CUT_OFF = 1
PER_GPM = {"GPM": 1.0, "LPS": 0.0630902, "CMH": 0.227125}


def has_epanet() -> bool:
    found = Path(os.environ.get("EPANET_LIBRARY", "")).is_file()
    if not found:
        print("Skipped: EPANET_LIBRARY does not name EPANET's library")
    return found


def run_peer(*arguments: object, cells: bytes = b"") -> bytes:
    return subprocess.run(["epanet_peer", *map(str, arguments)], input=cells, stdout=subprocess.PIPE, check=True).stdout


def best_us(work: Callable[[], object], budget_s: float, repeats: int = 2) -> float:
    """The quickest of `repeats` calls, or of as many as fit the budget."""
    times_s: list[float] = []
    while len(times_s) < repeats or sum(times_s) < budget_s:
        start = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - start)
    return min(times_s) * 1e6


@dataclass(frozen=True)
class Agreement:
    checked: int
    differing: int
    apart: int
    """Those that cut off demand, where EPANET is wrong; that EPANET fails on; or that differ by a departure."""


@dataclass(frozen=True)
class Workload:
    path: Path
    network: cgd.Network
    change: str
    """fire, closure, diameters or demands."""
    count: int
    duration_s: int = 0
    returns_all: bool = False

    @cached_property
    def _nodes(self) -> pd.DataFrame:
        return self.network.nodes

    @cached_property
    def _links(self) -> pd.DataFrame:
        return self.network.links

    @cached_property
    def _junction_count(self) -> int:
        return int((self._nodes["type"] == "junction").sum())

    @cached_property
    def _is_pipe(self) -> NDArray[np.bool_]:
        return np.asarray(self._links["type"].isin(["pipe", "cv"]))

    @cached_property
    def _cells(self) -> NDArray[Any]:
        random, links = np.random.default_rng(1), self._links
        if self.change == "fire":
            return random.integers(self._junction_count, size=self.count, dtype=np.int32)
        if self.change == "closure":  # the toolkit cannot close a check valve
            return random.choice(np.flatnonzero(links["type"] == "pipe").astype(np.int32), self.count)
        if self.change == "demands":
            return random.uniform(0.8, 1.2, (self.count, self._junction_count))
        diameters = links["diameter"].to_numpy()[self._is_pipe]
        return np.asarray(random.uniform(0.75, 1.25, (self.count, diameters.size)) * diameters)

    @cached_property
    def _fire_flow(self) -> float:
        """500 gpm at one instant; a tenth of that for a whole day, which a town's tanks can bear."""
        return (50 if self.duration_s else 500) * PER_GPM[self.network.units["flow"].upper()]

    @cached_property
    def _watched(self) -> NDArray[Any]:
        if self.returns_all:
            return np.arange(len(self._nodes))
        return (2 * np.arange(PRESSURES) + 1) * self._junction_count // (2 * PRESSURES)

    def _table(self, cells: Any) -> dict[str, Any]:
        if self.change == "fire":
            return {"node_index": cells, "add_demand": self._fire_flow}
        if self.change == "closure":
            return {"link_index": cells, "status": "closed"}
        if self.change == "demands":
            return {"demand_scale": {"nodes": "all", "values": cells}}
        pipes = "all" if self._is_pipe.all() else list(self._links.index[self._is_pipe])
        return {"diameter": {"links": pipes, "values": cells}}

    def call(
        self, backend: str, count: int, network: cgd.Network | None = None, cells: Any = None, **more: Any
    ) -> Callable[[], cgd.Batch]:
        """The batch of the first scenarios, ready to be timed. `network` is the same file in another daemon."""
        table, chosen = self._table(self._cells[:count] if cells is None else cells), network or self.network
        if self.returns_all:
            more |= {"nodes": "all", "links": "all", "fields": ["pressure", "flow"]}
        else:
            more |= {"nodes": list(self._nodes.index[self._watched]), "fields": ["pressure"]}
        return lambda: chosen.batch(table, duration=self.duration_s, times=[self.duration_s], backend=backend, **more)

    def call_on_card(self) -> Callable[[], cgd.Batch]:
        """The whole batch, with its result on the card if it returns everything, and otherwise its table."""
        empty = partial(cgd.empty, device="cuda", client=self.network.client)
        if self.returns_all:
            pressures, flows = (empty((self.count, 1, len(elements))) for elements in (self._nodes, self._links))
            return self.call("gpu", self.count, out={"nodes": {"pressure": pressures}, "links": {"flow": flows}})
        cells: Any = empty(self._cells.shape)
        cells.copy_from(self._cells)
        return self.call("gpu", self.count, cells=cells)

    def _run_peer(self, budget_s: float, threads: int, reads_flows: bool) -> bytes:
        cells = self._cells[: max(PEER_CELLS // self._cells[0].size, 1)].astype(float)
        if self.change == "fire":
            cells = np.column_stack([cells, np.full(len(cells), self._fire_flow)])
        elif self.change == "diameters":
            drawn, cells = cells, np.full((len(cells), self._is_pipe.size), math.nan)
            cells[:, self._is_pipe] = drawn
        sizes = (len(cells), cells[0].size, int(reads_flows), int(budget_s * 1e6), threads)
        return run_peer(self.change, self.path, self.duration_s, *sizes, cells=cells.tobytes())

    def epanet_us(self, threads: int, budget_s: float) -> float:
        """For one scenario."""
        return float(self._run_peer(budget_s, threads, self.returns_all))

    def answers(self, budget_s: float) -> NDArray[np.float64]:
        """EPANET's, for the edited files of the first scenarios."""
        return np.frombuffer(self._run_peer(budget_s, 0, True)).reshape(-1, 1 + len(self._nodes) + len(self._links))

    def check(self, batch: cgd.Batch, theirs: NDArray[np.float64]) -> Agreement:
        nodes, summary = self._nodes, batch.raw["scenarios"]
        count = min(len(theirs), len(summary["verdict"]))
        converged, pressures, flows = np.split(theirs[:count], [1, 1 + len(nodes)], axis=1)
        pressures = pressures[:, self._watched]
        per_ft = {"psi": 0.4333, "m": 0.3048}[self.network.units["pressure"]]
        ours = batch.node["pressure"].to_numpy()[:count]
        agrees = (abs(ours - pressures) <= 0.03 * per_ft + 1e-5 * abs(pressures)).all(axis=1)
        if self.returns_all:  # ACCURACY bounds only the sum of the flows' errors
            errors = abs(batch.link["flow"].to_numpy()[:count] - flows)
            agrees &= errors.sum(axis=1) <= 0.002 * abs(flows).sum(axis=1)
        is_apart = (summary["verdict"][:count] == CUT_OFF) | (converged[:, 0] == 0)
        is_apart |= ~agrees & (summary["departures"][:count] != 0)
        return Agreement(count, int((~agrees & ~is_apart).sum()), int(is_apart.sum()))
