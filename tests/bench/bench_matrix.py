"""Resident, repeated and batched solves against CuPy and SciPy, and `auto` against every fixed choice.

Arguments name the parts to run; with none, all of them.
"""

from __future__ import annotations

import gzip
import importlib
import inspect
import re
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse.linalg
from bench_cg import TOLERANCE, check, find_cupy, find_residual, laplacian
from harness import Daemon, elapsed_text, find_data, median_us, print_ratio, start_daemon

import cgd


@dataclass
class Bench:
    daemon: Daemon
    real: bool  # there is a real GPU
    cupy: Any

    @cached_property
    def client(self) -> cgd.Client:
        """The Python package's, which passes large arrays through shared memory."""
        return cgd.Client(self.daemon.socket_path)

    def load(self, matrix: Any) -> dict[str, str]:
        return {"handle": self.daemon.call("matrix.load", matrix=as_csr(matrix))["handle"]}

    def solve(self, repeats: int, warm_ups: int = 1, method_name: str = "matrix.solve", **params: Any) -> Any:
        """The last result, with the median time at the client as `client_us`."""
        result: dict[str, Any] = {}
        client_us = median_us(lambda: result.update(self.client.call(method_name, params)), repeats, warm_ups)
        return result | {"client_us": client_us}

    def cupy_cg(self, matrix: Any, b: Any, **options: Any) -> Any:
        cg = importlib.import_module("cupyx.scipy.sparse.linalg").cg
        x, _ = cg(matrix, b, **{"rtol" if "rtol" in inspect.signature(cg).parameters else "tol": TOLERANCE}, **options)
        self.cupy.cuda.Device().synchronize()
        return x

    def to_cupy(self, matrix: Any, b: Any) -> tuple[Any, Any]:
        return importlib.import_module("cupyx.scipy.sparse").csr_matrix(matrix), self.cupy.asarray(b)


def as_csr(matrix: Any) -> dict[str, Any]:
    return {"n": matrix.shape[0], "indptr": matrix.indptr, "indices": matrix.indices, "data": matrix.data}


def noise(*shape: int) -> Any:
    return np.random.default_rng(1).standard_normal(shape)


def describe(label: str, result: Any) -> None:
    stages = ", ".join(f"{name} {elapsed_text(us)}" for name, us in result["timing"].items() if us and name != "queue")
    how = f"{result['method']}, {result.get('preconditioner', 'none')}, {result['backend']}"
    print(f"{label:40} {elapsed_text(result['client_us'])} ({how}; {result['iterations']['count']} its; {stages})")


def check_course(matrix: Any, b: Any, result: Any) -> None:
    """An unfinished run must have left the residual that its last iteration claims."""
    residual = find_residual(matrix, result["x"], b)
    if not abs(residual - result["iterations"]["residual"][-1]) <= 1e-6 * residual + 1e-13:
        raise RuntimeError(f"the true residual is {residual:.3g}, not the iteration's")


def poisson(bench: Bench) -> None:
    matrix = laplacian(1000)
    b = noise(matrix.shape[0])
    firsts = [bench.solve(1, 0, matrix=as_csr(matrix * scale), b=b) for scale in (1, 2, 4)]
    again = bench.solve(9 if bench.real else 1, matrix=bench.load(matrix), b=b)
    for label, result, scale in [("First solve", firsts[0], 1), ("Third matrix", firsts[2], 4), ("Resident", again, 1)]:
        check(matrix * scale, result["x"], b, label)
        describe(f"{label}, 1 million unknowns", result)
    if not bench.cupy:
        return
    resident = bench.to_cupy(matrix, b)
    check(matrix, bench.cupy_cg(*resident).get(), b, "CuPy")
    peer_us = median_us(lambda: bench.cupy_cg(*resident), 1, 0)
    print_ratio("Resident Poisson", again["client_us"], "CuPy", peer_us)
    peer_us = median_us(lambda: bench.cupy_cg(*bench.to_cupy(matrix, b)).get(), 1, 0)
    print_ratio("First solve, with set-up", firsts[0]["client_us"], "CuPy", peer_us)
    print_ratio("  of the third matrix", firsts[2]["client_us"], "CuPy", peer_us)


def iteration(bench: Bench) -> None:
    matrix, count = laplacian(3163), 200
    b = noise(matrix.shape[0])
    handle = bench.load(matrix)
    result = bench.solve(1, matrix=handle, b=b, backend="gpu", preconditioner="none", max_iterations=count)
    bench.daemon.call("release", **handle)
    check_course(matrix, b, result)
    resident = bench.to_cupy(matrix, b)
    peer_us = median_us(lambda: bench.cupy_cg(*resident, maxiter=count), 2) / count
    print_ratio("Iteration, 10 million unknowns", result["timing"]["solve"] / count, "CuPy", peer_us)
    print(f"{'  by its own clock':40} {elapsed_text(float(np.median(result['iterations']['microseconds'])))}")


def dense(bench: Bench) -> None:
    n = 16384
    u, b = np.random.default_rng(2).random(n), noise(n)
    matrix = np.multiply.outer(-u, u)
    matrix[np.diag_indices(n)] += u * u.sum() + 1
    result = bench.solve(1, 0, matrix={"dense": matrix}, b=b, backend="gpu", preconditioner="none", max_iterations=30)
    check_course(matrix, b, result)
    on_card, x = bench.cupy.ones((n, n)), bench.cupy.ones(n)

    def read_ten_times() -> None:
        for _ in range(10):
            on_card.dot(x)
        bench.cupy.cuda.Device().synchronize()

    ours_us, peer_us = float(np.median(result["iterations"]["microseconds"])), median_us(read_ten_times, 5) / 10
    print_ratio("Dense iteration, 16,384 unknowns", ours_us, "cuBLAS reads it in", peer_us)
    print(f"{'  bandwidth':40} {matrix.nbytes / ours_us / 1e6:.2f} of {matrix.nbytes / peer_us / 1e6:.2f} TB/s")


def many(bench: Bench) -> None:
    matrix = laplacian(317)
    handle, b = bench.load(matrix), noise(matrix.shape[0], 32)
    for preconditioner in ("auto", "none") if bench.real else ("auto",):
        options: dict[str, Any] = {"matrix": handle, "preconditioner": preconditioner}
        together = bench.solve(3, b=b, **options)
        apart = [bench.solve(1, int(k == 0), b=b[:, k].copy(), **options) for k in range(32)]
        for k, alone in enumerate(apart):
            check(matrix, together["x"][:, k], b[:, k], "together")
            check(matrix, alone["x"], b[:, k], "apart")
        describe("32 right-hand sides", together)
        describe("One of them", apart[-1])
        print_ratio("  at the client", together["client_us"], "apart", sum(r["client_us"] for r in apart))
        apart_us = sum(r["timing"]["solve"] for r in apart)
        print_ratio("  in timing.solve", together["timing"]["solve"], "apart", apart_us)


def batch(bench: Bench) -> None:
    pattern, count = laplacian(10), 10000
    rows = np.repeat(np.arange(100), np.diff(pattern.indptr))
    scales, b = 1 + np.random.default_rng(3).random((count, 100)), noise(count, 100)
    data = np.ascontiguousarray(pattern.data * (scales[:, rows] * scales[:, pattern.indices]))
    systems = [scipy.sparse.csc_matrix((values, pattern.indices, pattern.indptr)) for values in data]
    peer: list[Any] = []
    peer_us = median_us(lambda: peer.extend(map(scipy.sparse.linalg.spsolve, systems, b)), 1, 0)
    for backend in ("auto", "gpu") if bench.real else ("auto",):
        result = bench.solve(5, 1, "matrix.batch", matrix=as_csr(pattern) | {"data": data}, b=b, backend=backend)
        if result["solved"] != count or not np.allclose(result["x"], peer, rtol=0, atol=1e-11):
            raise RuntimeError("the batch differs from SciPy")
        describe("10,000 systems of 100 unknowns", result)
        print_ratio("  at the client", result["client_us"], "SciPy", peer_us)
        print_ratio("  in timing.solve", result["timing"]["solve"], "SciPy", peer_us)


def first_solve(bench: Bench, content: bytes, **options: Any) -> Any:
    """Set-up and solve of a matrix that the daemon has not seen: a comment at its end makes it new."""
    fresh = content + f"\n% {np.random.default_rng().integers(1 << 62)}\n".encode()
    result = bench.daemon.call("matrix.solve", matrix={"mtx": fresh}, b="A*ones", summary=True, **options)
    return result | {"work_us": result["timing"]["total"] - result["timing"]["parse"] - result["timing"]["queue"]}


def auto(bench: Bench) -> None:
    folder = find_data("matrices")
    fixed = [{"method": "direct", "backend": "cpu"}] + [
        {"preconditioner": name, "backend": backend, "max_iterations": 4000}
        for name in ("jacobi", "amg")
        for backend in (("cpu", "gpu") if bench.real else ("cpu",))
    ]
    for path in sorted(folder.glob("*.mtx.gz")) if folder else []:
        content = gzip.decompress(path.read_bytes())
        runs = [first_solve(bench, content, **options) | {"options": options} for options in fixed]
        best = min((run for run in runs if run["status"] == "solved"), key=lambda run: run["work_us"])
        again = [first_solve(bench, content, **best["options"]) for _ in range(2)]
        best = min(best, *again, key=lambda run: run["work_us"])
        ours = min((first_solve(bench, content) for _ in range(3)), key=lambda run: run["work_us"])
        if not ours["backward_error"] <= TOLERANCE:
            raise RuntimeError(f"{path.name} has a backward error of {ours['backward_error']:.2g}")
        how, peer = ("{method} {preconditioner} {backend}".format(**run) for run in (ours, best))
        print_ratio(f"{path.name[:-7]}: {how}", ours["work_us"], peer, best["work_us"])


def memory() -> None:
    def peak_bytes(daemon: Daemon) -> int:
        status = Path(f"/proc/{daemon.pid}/status").read_text()
        return 1024 * max(map(int, re.findall(r"Vm(?:HWM|RSS):\s*(\d+)", status)))

    for side in (317, 563, 1000):
        with start_daemon() as daemon:
            daemon.call("info", wait=True)
            before = peak_bytes(daemon)
            daemon.call("matrix.solve", matrix=as_csr(laplacian(side)), b=noise(side * side), summary=True)
            each = (peak_bytes(daemon) - before) / side**2
            print(f"{f'Memory, {side * side:,} unknowns':40} {each:.0f} bytes for each", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (poisson, many, batch, auto, iteration, dense)}
    names = sys.argv[1:] or [*parts, "memory"]
    with start_daemon() as daemon:
        real = daemon.print_hardware()
        bench = Bench(daemon, real, find_cupy() if real else None)
        for name in names:
            if name in ("iteration", "dense") and not bench.cupy:
                print(f"Skipped: {name}, which needs a real GPU and CuPy")
            elif name != "memory":
                parts[name](bench)
    if "memory" in names:  # whose daemons need the driver's shader cache to themselves
        memory()


if __name__ == "__main__":
    main()
