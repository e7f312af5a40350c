"""How far from a leak `cgctl leaks` points, on l-town, from a day of noisy readings that EPANET simulated."""

from __future__ import annotations

import argparse
import ctypes
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import Daemon, elapsed_text, find_data, start_daemon
from numpy.typing import NDArray
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import dijkstra

Doubles = NDArray[np.float64]

NEAR_M = 300  # a median beyond this is a wrong answer
DAY_S, STEP_S = 86400, 300
LEAK_M3_PER_H = (3.0, 15.0)
PRESSURE_NOISE_M, FLOW_NOISE_M3_PER_H = 0.05, 1.0

# The toolkit's codes.
NODE_COUNT, TANK_COUNT, LINK_COUNT = 0, 1, 2
EMITTER, PRESSURE = 3, 11
LENGTH, ROUGHNESS, FLOW = 1, 2, 8
PIPE, ACCURACY, DURATION = 1, 1, 0


class Epanet:
    """One open project. Indices start at 1, and `get` supplies a function's last argument."""

    def __init__(self, path: Path) -> None:
        self._library = ctypes.CDLL(os.environ["EPANET_LIBRARY"])
        self._project = ctypes.c_void_p()
        self._library.EN_createproject(ctypes.byref(self._project))
        self.call("open", bytes(path), os.devnull.encode(), b"")
        self.junctions = range(1, self.count(NODE_COUNT) - self.count(TANK_COUNT) + 1)
        self.links = range(1, self.count(LINK_COUNT) + 1)
        self.pipes = [k for k in self.links if self.get("getlinktype", k, kind=ctypes.c_int) <= PIPE]

    def call(self, name: str, *arguments: Any) -> None:
        given = (ctypes.c_double(a) if isinstance(a, float) else a for a in arguments)
        if (code := getattr(self._library, f"EN_{name}")(self._project, *given)) > 100:
            raise RuntimeError(f"EN_{name} failed with {code}")

    def get(self, name: str, *arguments: Any, kind: Any = ctypes.c_double) -> Any:
        value = kind()
        self.call(name, *arguments, ctypes.byref(value))
        return value.value

    def count(self, what: int) -> int:
        return int(self.get("getcount", what, kind=ctypes.c_int))

    def index(self, space: str, name: str) -> int:
        return int(self.get(f"get{space}index", name.encode(), kind=ctypes.c_int))

    def close(self) -> None:
        self._library.EN_deleteproject(self._project)


@dataclass
class Case:
    label: str
    spread: float  # the standard deviation of the true demands and roughness around the model's
    has_meters: bool


def marked(path: Path, mark: str) -> list[str]:
    """The IDs on the lines whose comments name a kind of sensor."""
    return [line.split()[0] for line in path.read_text().splitlines() if mark in line]


def distances_m(network: Epanet, start: int) -> Doubles:
    """Along the pipes, to every node by its index."""
    ends = np.zeros((len(network.links), 2), np.intc)
    for k in network.links:
        network.call("getlinknodes", k, *(ctypes.c_void_p(ends[k - 1, i:].ctypes.data) for i in range(2)))
    lengths = [max(network.get("getlinkvalue", k, LENGTH), 1e-9) for k in network.links]
    size = network.count(NODE_COUNT) + 1
    graph = coo_matrix((np.array(lengths), (ends[:, 0], ends[:, 1])), (size, size))
    return np.asarray(dijkstra(graph, directed=False, indices=[start])[0])


def perturb(network: Epanet, spread: float, random: np.random.Generator) -> None:
    for j in network.junctions:
        for category in range(1, network.get("getnumdemands", j, kind=ctypes.c_int) + 1):
            demand = network.get("getbasedemand", j, category)
            network.call("setbasedemand", j, category, demand * random.normal(1, spread))
    for k in network.pipes:
        network.call("setlinkvalue", k, ROUGHNESS, network.get("getlinkvalue", k, ROUGHNESS) * random.normal(1, spread))


def simulate(network: Epanet, nodes: list[int], links: list[int], duration_s: int) -> Doubles:
    """Rows of the time, the nodes' pressures and the links' flows."""
    network.call("setoption", ACCURACY, 1e-6)
    network.call("settimeparam", DURATION, ctypes.c_long(duration_s))
    network.call("openH")
    network.call("initH", 0)
    rows = []
    while True:
        if (time_s := network.get("runH", kind=ctypes.c_long)) % STEP_S == 0:
            pressures = [network.get("getnodevalue", j, PRESSURE) for j in nodes]
            rows.append([time_s, *pressures, *(network.get("getlinkvalue", k, FLOW) for k in links)])
        if network.get("nextH", kind=ctypes.c_long) == 0:
            network.call("closeH")
            return np.array(rows)


def write_readings(path: Path, network: Epanet, case: Case, random: np.random.Generator, csv: Path) -> None:
    gauges = marked(path, "PRESSURE SENSOR")
    tanks, meters = (marked(path, mark) if case.has_meters else [] for mark in ("LEVEL SENSOR", "FLOW SENSOR"))
    nodes = [network.index("node", name) for name in gauges + tanks]
    rows = simulate(network, nodes, [network.index("link", name) for name in meters], DAY_S - STEP_S)
    noise = np.array([0] + [PRESSURE_NOISE_M] * len(nodes) + [FLOW_NOISE_M3_PER_H] * len(meters))
    header = ",".join(["time", *gauges, *tanks, *meters])
    np.savetxt(csv, rows + noise * random.normal(size=rows.shape), "%.2f", ",", header=header, comments="")


def try_leak(daemon: Daemon, path: Path, case: Case, seed: int, backend: str, junction: int) -> list[float]:
    """The distance to the junction ranked first, the size's relative error, whether it was clear, and the time."""
    random = np.random.default_rng([seed, junction])
    network = Epanet(path)
    flow = random.uniform(*LEAK_M3_PER_H)
    perturb(network, case.spread, random)
    network.call("setnodevalue", junction, EMITTER, float(flow / simulate(network, [junction], [], 0)[0, 1] ** 0.5))
    with tempfile.TemporaryDirectory() as folder:
        csv = Path(folder, "readings.csv")
        write_readings(path, network, case, random, csv)
        options = ["--observed", str(csv), "--backend", backend, "--socket", daemon.socket_path, "--json"]
        result = json.loads(subprocess.check_output(["cgctl", "leaks", str(path), *options]))
    distance_m = distances_m(network, junction)[network.index("node", result["table"]["node"][0])]
    network.close()
    is_clear = all(warning["code"] != "no_clear_leak" for warning in result["warnings"])
    return [distance_m, abs(result["table"]["leak_flow"][0] / flow - 1), is_clear, result["timing"]["total"]]


def report(case: Case, trials: Doubles) -> bool:
    distance_m, size_error, clear, time_us = trials.T
    median_m = float(np.median(distance_m))
    print(
        f"{case.label:38} median {median_m:4.0f} m,"
        f" 90% within {np.percentile(distance_m, 90):4.0f} m, worst {distance_m.max():4.0f} m,"
        f" {(distance_m <= NEAR_M).sum()} of {len(trials)} within {NEAR_M} m, {clear.sum():.0f} clear;"
        f" size off by {np.median(size_error):.0%}; {elapsed_text(float(np.median(time_us)))} each",
        flush=True,
    )
    return median_m <= NEAR_M


CASES = [
    Case("Exact model, pressures", 0.0, False),
    Case("Exact model, with meters and level", 0.0, True),
    Case("10% errors, pressures", 0.1, False),
    Case("10% errors, with meters and level", 0.1, True),
]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2020)
    parser.add_argument("--leaks", type=int, default=50)
    parser.add_argument("--jobs", type=int, default=1, help="leaks at once, which makes each take longer")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--case", type=int, choices=range(len(CASES)), action="append")
    arguments = parser.parse_args()
    path = find_data("networks/l-town.inp")
    if not path or not Path(os.environ.get("EPANET_LIBRARY", "")).is_file():
        print("Skipped: this needs l-town and EPANET_LIBRARY")
        return 0
    network = Epanet(path)
    junctions = np.random.default_rng(arguments.seed).choice(network.junctions, arguments.leaks, replace=False).tolist()
    network.close()
    passed = []
    with start_daemon() as daemon, ThreadPoolExecutor(arguments.jobs) as pool:
        daemon.print_hardware()
        for case in [CASES[i] for i in arguments.case or range(len(CASES))]:
            trials = pool.map(partial(try_leak, daemon, path, case, arguments.seed, arguments.backend), junctions)
            passed.append(report(case, np.array(list(trials))))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
