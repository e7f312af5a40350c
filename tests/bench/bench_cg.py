"""One conjugate gradient iteration on a resident five-point Laplacian, against CuPy's cg."""

from __future__ import annotations

import importlib
import inspect
from typing import Any

import numpy as np
import scipy.sparse
from harness import Daemon, elapsed_text, median_us, print_ratio, start_daemon

TOLERANCE = 1e-8
REPEATS = 3


def laplacian(side: int) -> Any:
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
    return scipy.sparse.kronsum(line, line, format="csr")


def find_residual(matrix: Any, x: Any, b: Any) -> float:
    """Without BLAS, whose threads would go on spinning on the cores that the next job is timed on."""
    product = np.einsum("ij,j", matrix, x) if isinstance(matrix, np.ndarray) else matrix @ x
    return float(np.sqrt(np.square(b - product).sum() / np.square(b).sum()))


def check(matrix: Any, x: Any, b: Any, solver: str) -> None:
    residual = find_residual(matrix, x, b)
    if not residual <= 1.1 * TOLERANCE:
        raise RuntimeError(f"{solver} left a residual of {residual:.2g}")


def time_ours(daemon: Daemon, matrix: Any, b: Any, backend: str) -> tuple[float, float]:
    """Microseconds an iteration: the whole round trip over the count, and the median of the measured ones."""
    csr = {"n": b.size, "indptr": matrix.indptr, "indices": matrix.indices, "data": matrix.data}
    handle = daemon.call("matrix.load", matrix=csr)["handle"]
    result: dict[str, Any] = {}

    def solve() -> None:
        options = {"backend": backend, "method": "cg", "preconditioner": "none", "tolerance": TOLERANCE}
        result.update(daemon.call("matrix.solve", matrix={"handle": handle}, b=b, binary=True, **options))

    total_us = median_us(solve, REPEATS)
    daemon.call("release", handle=handle)
    check(matrix, result["x"], b, backend)
    return total_us / result["iterations"]["count"], float(np.median(result["iterations"]["microseconds"]))


def time_cupy(cupy: Any, matrix: Any, b: Any) -> float:
    """Microseconds an iteration, with the matrix, b and x all staying on the device."""
    cg = importlib.import_module("cupyx.scipy.sparse.linalg").cg
    device_matrix, device_b = importlib.import_module("cupyx.scipy.sparse").csr_matrix(matrix), cupy.asarray(b)
    options = {"rtol" if "rtol" in inspect.signature(cg).parameters else "tol": TOLERANCE}
    steps: list[None] = []
    x, _ = cg(device_matrix, device_b, callback=lambda _: steps.append(None), **options)
    check(matrix, x.get(), b, "CuPy")

    def solve() -> None:
        cg(device_matrix, device_b, **options)
        cupy.cuda.Device().synchronize()

    return median_us(solve, REPEATS, warm_ups=0) / len(steps)


def find_cupy() -> Any:
    try:
        cupy = importlib.import_module("cupy")
        cupy.zeros(1)
    except (ImportError, RuntimeError) as error:
        print(f"Skipped: the comparison with CuPy ({error})")
        return None
    return cupy


def main() -> None:
    with start_daemon() as daemon:
        real = daemon.print_hardware()
        if not real:
            print("Skipped: the GPU and CuPy, which need a real GPU")
        cupy = find_cupy() if real else None
        for side in [32, 100, 317, 1000][: None if real else 3]:
            matrix = laplacian(side)
            b = np.random.default_rng(side).standard_normal(side * side)
            for backend in ("gpu", "cpu") if real else ("cpu",):
                label = f"Iteration on {backend}, {b.size:,} unknowns"
                client_us, own_us = time_ours(daemon, matrix, b, backend)
                if cupy and backend == "gpu":
                    print_ratio(label, client_us, "CuPy", time_cupy(cupy, matrix, b))
                else:
                    print(f"{label:40} {elapsed_text(client_us)}")
                print(f"{'  by its own clock':40} {elapsed_text(own_us)}", flush=True)


if __name__ == "__main__":
    main()
