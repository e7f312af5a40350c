"""Scenarios stepped by the hour for a day, each with new pump speeds, against EPANET. Fails on a wrong answer."""

from __future__ import annotations

import argparse
import re
import sys
import tempfile
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
from harness import elapsed_text, find_data, start_daemon
from numpy.typing import NDArray
from workloads import CORES, PRESSURES, best_us, has_epanet, run_peer

import cgd

HOURS, HOUR_S = 24, 3600
PEER_ROWS = 512
NUDGES = np.linspace(-1e-5, 1e-5, 20)  # within the ACCURACY of the check


@dataclass(frozen=True)
class Row:
    network: str
    count: int
    pump_count: int

    @property
    def name(self) -> str:
        return f"{self.count}/{self.network}"


ROWS = [Row("net3", 4096, 2), Row("c-town", 4096, 11), Row("net3", 1, 2), Row("net6", 1, 2)]


class Day:
    """The file's controls go on acting. Each step returns the summary and 20 pressures."""

    def __init__(self, row: Row, path: Path, socket: str) -> None:
        self.row, self.path, self.socket = row, path, socket
        self.network = cgd.Network(path, client=cgd.Client(socket))
        self.nodes, links = self.network.nodes, self.network.links
        self.link_count = len(links)
        junction_count = int((self.nodes["type"] == "junction").sum())
        self.watched = (2 * np.arange(PRESSURES) + 1) * junction_count // (2 * PRESSURES)
        self.speeds = np.random.default_rng(1).uniform(0.9, 1.1, (HOURS, row.pump_count, row.count))
        names = [f"links.{pump}.speed" for pump in links.index[links["type"] == "pump"][: row.pump_count]]
        self.changes = [dict(zip(names, hour, strict=True)) for hour in self.speeds]

    def open(self, backend: str) -> cgd.Simulation:
        watched = self.nodes.index[self.watched]
        return self.network.simulation(self.row.count, nodes=watched, fields=["pressure"], backend=backend)

    def steps(self, simulation: cgd.Simulation) -> Iterator[cgd.Step]:
        simulation.reset()
        return (simulation.step(HOUR_S, changes) for changes in self.changes)

    def run(self, simulation: cgd.Simulation) -> None:
        for step in self.steps(simulation):
            _ = step.node["pressure"], step.verdict

    def peer(self, speeds: NDArray[np.float64], budget_s: float, threads: int) -> bytes:
        cells = speeds[:, :, :PEER_ROWS].transpose(2, 0, 1)
        sizes = (len(cells), cells[0].size, 0, int(budget_s * 1e6), threads)
        return run_peer("speeds", self.path, HOURS * HOUR_S, *sizes, cells=cells.tobytes())

    def answers(self, speeds: NDArray[np.float64], budget_s: float) -> NDArray[np.float64]:
        """For each day that fits the budget: whether EPANET converged, and its last pressures."""
        rows = np.frombuffer(self.peer(speeds, budget_s, 0)).reshape(-1, 1 + len(self.nodes) + self.link_count)
        return rows[:, [0, *(1 + self.watched)]]

    def agree(self, ours: NDArray[np.float64], theirs: NDArray[np.float64]) -> NDArray[np.bool_]:
        per_ft = {"psi": 0.4333, "m": 0.3048}[self.network.units["pressure"]]
        return np.asarray((abs(ours - theirs[:, 1:]) <= 0.03 * per_ft).all(axis=1))

    def agrees_once_nudged(self, scenario: int, ours: NDArray[np.float64]) -> bool:
        """A control trips at a whole second, so the last digits of a flow can decide the rest of a day."""
        return bool(self.agree(ours, self.answers(self.speeds[:, :, [scenario]] * (1 + NUDGES), 60)).any())

    def check(self, steps: list[cgd.Step], budget_s: float) -> bool:
        """Compares the pressures at the end of the day. Days that cut off demand, where EPANET is wrong, are apart."""
        theirs, ours = self.answers(self.speeds, budget_s), steps[-1].node["pressure"]
        count = len(theirs)
        agrees = self.agree(ours[:count], theirs)
        departs = np.any([step.summary["departures"][:count] != 0 for step in steps], axis=0)
        is_apart = np.any([step.verdict[:count] == 1 for step in steps], axis=0) | (theirs[:, 0] == 0)
        is_apart |= ~agrees & departs
        doubtful = np.flatnonzero(~agrees & ~is_apart)
        nudged = sum(self.agrees_once_nudged(int(scenario), ours[scenario]) for scenario in doubtful)
        differing = len(doubtful) - nudged
        print(
            f"{'':12} of {count} checked, {differing} differ from EPANET and {is_apart.sum()} are counted apart;"
            f" {nudged} agree only once EPANET's speeds move by up to {NUDGES.max():g} of themselves"
        )
        return differing == 0


def check_day(day: Day, backend: str, budget_s: float) -> bool:
    """At a tight ACCURACY. At c-town's own 0.01, a control may trip at another moment and change the rest of a day."""
    with tempfile.NamedTemporaryFile(suffix=".inp") as file:
        Path(file.name).write_bytes(re.sub(rb"(?im)^[ \t]*accuracy\s+\S+", b"ACCURACY 0.00001", day.path.read_bytes()))
        tight = Day(replace(day.row, count=min(day.row.count, PEER_ROWS)), Path(file.name), day.socket)
        with tight.open(backend) as simulation:
            return tight.check(list(tight.steps(simulation)), budget_s)


def time_day(day: Day, backend: str, cores: int, budget_s: float) -> bool:
    """Against EPANET on as many cores."""
    theirs_us = float(day.peer(day.speeds, budget_s, cores)) * day.row.count / HOURS
    with day.open(backend) as simulation:
        day.run(simulation)
        ours_us = best_us(lambda: day.run(simulation), budget_s, repeats=1) / HOURS
        where = f"cpu, {cores} of {cores}" if backend == "cpu" else simulation.backend
        timings = [step.raw["timing"] for step in day.steps(simulation)] if backend != "cpu" else []
    parts = "".join(
        f", {part} {elapsed_text(float(np.mean([timing[part] for timing in timings])))}"
        for part in (timings[0] if timings else [])
    )
    times = f"{elapsed_text(ours_us):>9} a step; EPANET {elapsed_text(theirs_us):>9}"
    print(f"{day.row.name:12} {where:14} {times}; {theirs_us / ours_us:6.1f} times{parts}", flush=True)
    return check_day(day, backend, budget_s)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=["*"], help="patterns such as '1/*' or '*/net3'")
    parser.add_argument("--only", choices=["gpu", "cpu"])
    parser.add_argument("--seconds", type=float, default=0.5, help="for each measurement")
    options = parser.parse_args()
    if not has_epanet():
        return 0
    warnings.simplefilter("ignore", cgd.ModelWarning)  # that controls change the pumps too
    passed = []
    with start_daemon() as every, start_daemon("--threads", "1", "--no-gpu") as one:
        on_gpu = every.print_hardware() and options.only != "cpu"
        for row in (row for pattern in options.rows for row in ROWS if fnmatch(row.name, pattern)):
            places = [(every, "gpu", 1)] * on_gpu + [(one, "cpu", 1), (every, "cpu", CORES)] * (options.only != "gpu")
            path = find_data(f"networks/{row.network}.inp")
            for daemon, backend, cores in places if row.count > 1 else [(every, "auto", 1)]:
                passed += (
                    [time_day(Day(row, path, daemon.socket_path), backend, cores, options.seconds)] if path else []
                )
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
