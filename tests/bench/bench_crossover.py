"""The experiment of Crous, van Zyl and Roodt (2012): from what size does a GPU run plain conjugate gradients faster?

Arguments name the parts to run, which add to crossover.csv: sparse, dense, networks, cold, and plot, which draws that
table. With none, all of them run on a new table.
"""

from __future__ import annotations

import functools
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import scipy.sparse
from bench_cg import TOLERANCE, check
from crossover import ALL_CORES, COLD_GPU, ONE_CORE, WARM_GPU, Timings, record
from harness import Daemon, find_data, median_us, output_path, start_daemon

NODES_PER_RESERVOIR = 1000
REAL_NETWORKS = ("net1", "net3", "c-town", "ky4", "net6", "bwsn2")
TOWNS = (25_000, 50_000, 70_000, 100_000, 200_000, 400_000)
MOST_JUNCTIONS_BY_CG = 100_000
STEP, ONE, ALL = "an iteration, by the solver's clock", "a job of one iteration", "a job to convergence"
TABLE = output_path("crossover.csv")


def dense(n: int) -> Any:
    """Every node tied to every other. Row sums are zero but in the first, which is tied to a reservoir."""
    ties = np.random.default_rng(n).uniform(0.5, 1.5, 2 * n - 1)
    matrix = np.lib.stride_tricks.sliding_window_view(-ties, n).copy()
    matrix[np.diag_indices(n)] -= matrix.sum(axis=1)
    matrix[0, 0] += n
    return matrix


def sparse(n: int) -> Any:
    """Five entries a row: a grid of random conductances, with reservoirs scattered over it."""
    rng = np.random.default_rng(n)
    width = max(2, round(n**0.5))
    bands: Any = [rng.uniform(0.5, 1.5, n - 1), rng.uniform(0.5, 1.5, n - width)]
    ties: Any = scipy.sparse.diags(bands, [1, width])
    ties += ties.T
    diagonal = ties @ np.ones(n)
    diagonal[rng.choice(n, n // NODES_PER_RESERVOIR + 1, replace=False)] += 1
    return (scipy.sparse.diags(diagonal) - ties).tocsr()


MATRICES = {"sparse": sparse, "dense": dense}
POWERS = {"sparse": range(2, 20), "dense": range(1, 15)}
POWERS_WITHOUT_GPU = {"sparse": range(2, 15), "dense": range(1, 11)}
# A cold start is slow and hardly varies, so it is timed at fewer sizes.
COLD_POWERS = {"sparse": (2, 8, 14, 16, 17, 18, 19), "dense": (1, 6, 10, 12, 13, 14)}


def on_wire(matrix: Any) -> dict[str, Any]:
    if isinstance(matrix, np.ndarray):
        return {"dense": matrix}
    return {"n": matrix.shape[0], "indptr": matrix.indptr, "indices": matrix.indices, "data": matrix.data}


def right_side(matrix: Any) -> Any:
    return np.random.default_rng(0).standard_normal(matrix.shape[0])


def solve(daemon: Daemon, source: dict[str, Any], b: Any, backend: str, measure: str) -> Any:
    options = {"backend": backend, "method": "cg", "preconditioner": "none", "tolerance": TOLERANCE}
    limit = {"max_iterations": 1} if measure == ONE else {}
    return daemon.call("matrix.solve", matrix=source, b=b, binary=True, **options, **limit)


def typical_us(work: Callable[[], object]) -> float:
    """A median over as many calls as fit a twentieth of a second, and at least three. A long call is timed once."""
    once_us = median_us(work, 1, warm_ups=0)
    return once_us if once_us > 1e5 else median_us(work, min(15, max(3, int(5e4 / once_us))), warm_ups=0)


def time_resident(daemon: Daemon, backends: dict[str, str], kind: str, matrix: Any) -> None:
    b = right_side(matrix)
    source = {"handle": daemon.call("matrix.load", matrix=on_wire(matrix))["handle"]}
    result: dict[str, Any] = {}

    def job(backend: str, measure: str) -> None:
        result.update(solve(daemon, source, b, backend, measure))

    for series, backend in backends.items():
        try:
            job(backend, ONE)
        except RuntimeError as error:
            print(f"Skipped: {kind} {b.size:,}, {series} ({error})")
            continue
        for measure in (ONE, ALL):
            record(TABLE, kind, measure, series, b.size, typical_us(functools.partial(job, backend, measure)))
        record(TABLE, kind, STEP, series, b.size, float(np.median(result["iterations"]["microseconds"])))
        check(matrix, result["x"], b, f"{kind} {b.size}, {series},")
    daemon.call("release", **source)


def time_cold(kind: str, matrix: Any) -> None:
    """From starting a process to its answer, with the shaders in the driver's disk cache."""
    b = right_side(matrix)
    for measure in (ONE, ALL):
        start = time.perf_counter()
        with start_daemon() as daemon:
            solve(daemon, on_wire(matrix), b, "gpu", measure)
            record(TABLE, kind, measure, COLD_GPU, b.size, (time.perf_counter() - start) * 1e6)


def networks(real_gpu: bool) -> Iterator[bytes]:
    for name in REAL_NETWORKS:
        if path := find_data(f"networks/{name}.inp"):
            yield path.read_bytes()
    for count in TOWNS if real_gpu else TOWNS[:1]:
        yield subprocess.run(["cgctl", "generate", str(count)], capture_output=True, check=True).stdout


def time_network(daemon: Daemon, text: bytes, backends: dict[str, str]) -> None:
    loaded = daemon.call("network.load", inp=text, include=[])
    size = loaded["counts"]["junctions"]
    job = {"handle": loaded["handle"], "duration": 0, "quality": False, "report": {"fields": [], "times": []}}

    def run(method: str, backend: str) -> None:
        if daemon.call("network.solve", method=method, backend=backend, **job)["status"] != "solved":
            raise RuntimeError(f"{size} junctions did not converge by {method} on {backend}")

    for series, backend in backends.items():
        run("direct", backend)
        for method in ("direct", "cg") if size <= MOST_JUNCTIONS_BY_CG else ("direct",):
            label = ALL_CORES if (method, backend) == ("cg", "cpu") else series
            record(TABLE, "network", method, label, size, typical_us(functools.partial(run, method, backend)))
    daemon.call("release", handle=loaded["handle"])


def time_warm(part: str, daemon: Daemon, real_gpu: bool) -> None:
    gpu = {WARM_GPU: "gpu"} if real_gpu else {}
    if part == "networks":
        for text in networks(real_gpu):
            time_network(daemon, text, {ONE_CORE: "cpu"} | gpu)
        return
    with start_daemon("--no-gpu", "--threads", "1") as lone:
        for power in (POWERS if real_gpu else POWERS_WITHOUT_GPU)[part]:
            matrix = MATRICES[part](2**power)
            time_resident(lone, {ONE_CORE: "cpu"}, part, matrix)
            time_resident(daemon, {ALL_CORES: "cpu"} | gpu, part, matrix)


def measure_parts(parts: list[str]) -> None:
    with start_daemon() as daemon:
        daemon.call("info", wait=True)
        real_gpu = daemon.print_hardware()
        if not real_gpu:
            print("Skipped: the GPU and the largest sizes, which need a real GPU")
        for part in filter(lambda part: part != "cold", parts):
            time_warm(part, daemon, real_gpu)
    # Only now that the warm daemon has let go of the driver's disk cache can another process use it.
    for kind, powers in COLD_POWERS.items() if real_gpu and "cold" in parts else ():
        for power in powers:
            time_cold(kind, MATRICES[kind](2**power))


def main() -> None:
    every_part = [*MATRICES, "networks", "cold", "plot"]
    parts = sys.argv[1:] or every_part
    if not set(parts) <= set(every_part):
        sys.exit(__doc__)
    if not sys.argv[1:]:
        TABLE.unlink(missing_ok=True)
    if timed := [part for part in parts if part != "plot"]:
        measure_parts(timed)
    if "plot" in parts:
        timings = Timings(TABLE)
        timings.print_crossovers()
        timings.plot(("dense", "sparse"), (STEP, ONE, ALL), "unknowns", output_path("crossover-matrices.png"))
        timings.plot(("network",), ("direct", "cg"), "junctions", output_path("crossover-networks.png"))


if __name__ == "__main__":
    main()
