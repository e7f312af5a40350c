"""Fire flow and criticality against a plain loop over EPANET: bisection at each junction, and each pipe closed in turn.

Fails if any row differs by more than its tolerance. Arguments name other networks, which must be in GPM and psi.
"""

from __future__ import annotations

import ctypes
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from epanet import toolkit as en
from harness import find_data, start_daemon
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

Values = NDArray[np.float64]

LIMIT_PSI, MAX_GPM = 20.0, 10000.0
BISECTION_TOLERANCE = 1e-4
FLOW_TOLERANCE = 1.5e-3  # the study's 0.1%, the bisection's, and what is left of the two solvers' errors
LOSS_TOLERANCE_GPM = 0.05  # EPANET's closed pipes leak a little


class Peer:
    """EPANET, solved at one time. It stays there, and solves again after each change."""

    def __init__(self, project: Any, time_s: int) -> None:
        self.project = project
        node_count = en.getcount(project, en.NODECOUNT)
        self.junction_count = node_count - en.getcount(project, en.TANKCOUNT)
        self._buffer = en.doubleArray(node_count)
        self._view = np.ctypeslib.as_array((ctypes.c_double * node_count).from_address(int(self._buffer.cast())))
        links = range(1, en.getcount(project, en.LINKCOUNT) + 1)
        self._ends = np.array([en.getlinknodes(project, link) for link in links]) - 1
        self._time_s = time_s
        self._accuracy = en.getoption(project, en.ACCURACY)
        en.addpattern(project, "constant")
        en.settimeparam(project, en.DURATION, time_s)
        en.openH(project)
        self.restart()

    def restart(self) -> None:
        """Simulate from time 0 as the file says, then tighten the accuracy."""
        model = en.getdemandmodel(self.project)
        en.setdemandmodel(self.project, en.DDA, *model[1:])
        en.setoption(self.project, en.ACCURACY, self._accuracy)
        en.initH(self.project, 10)
        while en.runH(self.project) < self._time_s:
            en.nextH(self.project)
        en.setoption(self.project, en.ACCURACY, 1e-6)
        en.setdemandmodel(self.project, *model)

    def supplied(self) -> NDArray[np.bool_]:
        """Which junctions have an open path to a tank or a reservoir."""
        is_open = [en.getlinkvalue(self.project, link + 1, en.STATUS) > 0 for link in range(len(self._ends))]
        ends = self._ends[is_open].T
        graph = coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(len(self._view),) * 2)
        part = connected_components(graph, directed=False)[1]
        return np.isin(part[: self.junction_count], part[self.junction_count :])

    def values(self, kind: int) -> Values:
        en.getnodevalues(self.project, kind, self._buffer)
        return self._view[: self.junction_count].copy()

    def solve(self) -> Values:
        en.runH(self.project)
        return self.values(en.PRESSURE)


@contextmanager
def open_peer(path: Path, time_s: int) -> Iterator[Peer]:
    project = en.createproject()
    try:
        en.open(project, str(path), os.devnull, "")
        yield Peer(project, time_s)
    finally:
        en.deleteproject(project)


def bisect(peer: Peer, junction: int, kept: NDArray[np.bool_]) -> float:
    """The largest flow at the junction that leaves the kept junctions at the limit or above."""
    node, multiplier = junction + 1, en.getoption(peer.project, en.DEMANDMULT)
    en.adddemand(peer.project, node, 0, "constant", "")
    category = en.getnumdemands(peer.project, node)

    def allows(flow: float) -> bool:
        en.setbasedemand(peer.project, node, category, flow / multiplier)
        return bool(peer.solve()[kept].min() >= LIMIT_PSI)

    low, high = (MAX_GPM, MAX_GPM) if allows(MAX_GPM) else (0.0, MAX_GPM)
    while high - low > max(BISECTION_TOLERANCE * low, 0.001):
        middle = (low + high) / 2
        low, high = (middle, high) if allows(middle) else (low, middle)
    en.deletedemand(peer.project, node, category)
    return low


def report(label: str, ids: list[str], ours: Values, theirs: Values, allowed: Values | float) -> bool:
    difference = np.abs(ours - theirs)
    wrong = np.flatnonzero(~(difference <= allowed))
    worst = int(np.argmax(difference / allowed))
    print(f"{label:32} {len(ids) - len(wrong)} of {len(ids)} agree; worst: {ours[worst]:.6g} for {theirs[worst]:.6g}")
    for row in wrong[:10]:
        print(f"    {ids[row]}: {ours[row]:.6g}, EPANET {theirs[row]:.6g}")
    return len(wrong) == 0


def compare_fire_flow(name: str, peer: Peer, table: dict[str, Any]) -> bool:
    static = peer.solve()
    watched = (peer.values(en.DEMAND) > 0) & (static > LIMIT_PSI)
    available, own = np.zeros_like(static), np.zeros_like(static)
    for junction in map(int, np.flatnonzero(static > LIMIT_PSI)):
        hydrant = np.arange(len(static)) == junction
        available[junction], own[junction] = bisect(peer, junction, watched | hydrant), bisect(peer, junction, hydrant)
    verdicts = [
        report(f"{name}, {column}", table["node"], table[column], theirs, allowed)
        for column, theirs, allowed in [
            ("static_pressure", static, np.full_like(static, 0.01)),
            ("available_flow", available, FLOW_TOLERANCE * available + 0.01),
            ("hydrant_flow", own, FLOW_TOLERANCE * own + 0.01),
        ]
    ]
    return all(verdicts)


def close_in_turn(peer: Peer, ids: list[str]) -> Iterator[tuple[Values, float]]:
    """The pressures, NaN where cut off, and the unmet demand, with each of these pipes held closed."""
    project, intact = peer.project, peer.solve()
    controls = range(1, en.getcount(project, en.CONTROLCOUNT) + 1)
    for link in (en.getlinkindex(project, name) for name in ids):
        own_controls = [control for control in controls if en.getcontrol(project, control)[1] == link]
        status = en.getlinkvalue(project, link, en.STATUS)
        for control in own_controls:
            en.setcontrolenabled(project, control, 0)
        en.setlinkvalue(project, link, en.STATUS, 0)
        pressure = peer.solve()
        yield np.where(peer.supplied(), pressure, np.nan), float(peer.values(en.DEMANDDEFICIT).sum())
        en.setlinkvalue(project, link, en.STATUS, status)
        for control in own_controls:
            en.setcontrolenabled(project, control, 1)
        if not np.allclose(peer.solve(), intact, atol=0.001):  # a pump that the closure stalled stays so
            peer.restart()


def compare_criticality(name: str, peer: Peer, table: dict[str, Any]) -> bool:
    customers = peer.values(en.DEMAND) > 0
    en.setdemandmodel(peer.project, en.PDA, 0, LIMIT_PSI, 0.5)
    limits = np.where(peer.solve() >= LIMIT_PSI, LIMIT_PSI, -np.inf)
    intact = peer.values(en.DEMANDDEFICIT).sum()
    outcomes = [
        (unmet - intact, np.sum(customers & ~(pressure >= limits)), np.nanmin(pressure[customers]))
        for pressure, unmet in close_in_turn(peer, table["link"])
    ]
    lost, affected, lowest = np.array(outcomes).T
    verdicts = [
        report(f"{name}, {column}", table["link"], table[column], theirs, allowed)
        for column, theirs, allowed in [
            ("demand_lost", lost, LOSS_TOLERANCE_GPM),
            ("nodes_affected", affected, 0.5),
            ("min_pressure", lowest, 0.01),
        ]
    ]
    return all(verdicts)


def main() -> int:
    warnings.simplefilter("ignore")  # the toolkit warns of every negative pressure
    agreed = True
    with start_daemon() as daemon:
        for name in sys.argv[1:] or ["net3", "ky4"]:
            if not (path := find_data(f"networks/{name}.inp")):
                continue
            for method, compare in ("fireflow", compare_fire_flow), ("criticality", compare_criticality):
                result = daemon.call(f"network.{method}", inp=path.read_bytes(), binary=True)
                with open_peer(path, result["conditions"]["time"]) as peer:
                    agreed &= compare(name, peer, result["table"])
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
