"""Finite-element and graph matrices: `auto` against every fixed choice, and multigrid on elasticity against PyAMG.

Arguments name the parts to run; with none, all of them.
"""

from __future__ import annotations

import importlib
import sys
import time
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
import scipy.sparse
import scipy.sparse.csgraph
import scipy.spatial
from bench_cg import TOLERANCE, check, laplacian
from bench_matrix import Bench, as_csr, describe, noise
from harness import median_us, print_ratio, start_daemon

HEAT_STEPS = 100
SERIALS = count(1)


def afresh(matrix: Any) -> Any:
    """The same system to rounding, which the daemon has not seen."""
    return matrix * (1 + next(SERIALS) * 2.0**-48)


def beam() -> tuple[Any, Any, Any]:
    """A clamped beam of tetrahedra under its own weight: its stiffness, its loads and its free nodes."""
    skfem, model = importlib.import_module("skfem"), importlib.import_module("skfem.models.elasticity")
    mesh = skfem.MeshTet.init_tensor(np.linspace(0, 4, 53), *[np.linspace(0, 1, 14)] * 2)
    basis = skfem.Basis(mesh, skfem.ElementVector(skfem.ElementTetP1()), intorder=1)
    stiffness = model.linear_elasticity(*model.lame_parameters(1e3, 0.3)).assemble(basis)
    nodes = np.flatnonzero(mesh.p[0] > 0)
    free = basis.nodal_dofs[:, nodes].T.ravel()
    matrix = stiffness[free][:, free]
    matrix.sort_indices()
    return matrix, np.tile([0.0, 0.0, -1.0], nodes.size), np.ascontiguousarray(mesh.p[:, nodes].T)


def fixed_choices(bench: Bench, factors: bool) -> Iterator[dict[str, str]]:
    if factors:
        yield {"method": "direct"}
    for backend in ("gpu",) if bench.real else ():
        yield from ({"preconditioner": name, "backend": backend} for name in ("jacobi", "amg"))
    yield from ({"preconditioner": name, "backend": "cpu"} for name in ("jacobi", "amg"))


def compare(label: str, auto: Any, fixed: list[Any]) -> None:
    for result in (*fixed, auto):
        describe("  auto" if result is auto else "  fixed", result)
    print_ratio(label, auto["client_us"], "the best fixed choice", min(result["client_us"] for result in fixed))


def compare_once(bench: Bench, label: str, matrix: Any, b: Any, factors: bool, **described: Any) -> None:
    def solve(options: dict[str, str]) -> Any:
        result = bench.solve(1, 0, matrix=as_csr(afresh(matrix)) | described, b=b, **options)
        check(matrix, result["x"], b, label)
        return result

    solve({})  # so that no choice pays for the daemon's first memory
    compare(label, solve({}), [solve(options) for options in fixed_choices(bench, factors)])


def cube(bench: Bench) -> None:
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(64, 64))
    matrix = scipy.sparse.kronsum(laplacian(64), line, format="csr")
    compare_once(bench, "3-D Poisson, 262,144 unknowns", matrix, noise(64**3), factors=False)


def graph(bench: Bench) -> None:
    n = 100_000
    points = np.random.default_rng(4).random((n, 2))
    nearest = scipy.spatial.KDTree(points).query(points, 9)[1][:, 1:]
    links = scipy.sparse.csr_matrix((np.ones(8 * n), nearest.ravel(), 8 * np.arange(n + 1)))
    matrix = scipy.sparse.csgraph.laplacian(links.maximum(links.T)).tocsr()
    compare_once(bench, "Singular graph Laplacian, 100,000 nodes", matrix, matrix @ noise(n), factors=False)


def heat(bench: Bench) -> None:
    side = 250
    matrix = (scipy.sparse.identity(side**2) + 30 * laplacian(side)).tocsr()

    def march(options: dict[str, Any]) -> Any:
        result, fresh = {"x": noise(side**2)}, afresh(matrix)
        start = time.perf_counter()
        handle = bench.load(fresh)
        for _ in range(HEAT_STEPS):
            b = result["x"]
            result = bench.daemon.call("matrix.solve", matrix=handle, b=b, x0=b, binary=True, **options)
        client_us = 1e6 * (time.perf_counter() - start)
        check(matrix, result["x"], b, "a heat step")
        return result | {"client_us": client_us}

    fixed = [march(options) for options in fixed_choices(bench, factors=True)]
    compare("100 heat steps, 62,500 unknowns", march({"expected_solves": HEAT_STEPS}), fixed)


def elasticity(bench: Bench) -> None:
    matrix, b, points = beam()
    compare_once(bench, "Elasticity, 30,576 unknowns", matrix, b, factors=True, coordinates=points)
    describe("  auto without coordinates", bench.solve(1, 0, matrix=as_csr(afresh(matrix)), b=b))
    turns = [np.cross(axis, points).ravel() for axis in np.eye(3)]
    motions = np.column_stack([np.tile(np.eye(3), (len(points), 1)), *turns])
    given = as_csr(afresh(matrix)) | {"near_null_space": motions}
    ours = bench.solve(1, 0, matrix=given, b=b, preconditioner="amg", backend="cpu")
    check(matrix, ours["x"], b, "multigrid")
    describe("With its null space, on cpu", ours)
    pyamg = importlib.import_module("pyamg")
    residuals: list[float] = []

    def peer() -> None:
        levels = pyamg.smoothed_aggregation_solver(matrix.tobsr((3, 3)), B=motions)
        check(matrix, levels.solve(b, tol=TOLERANCE, accel="cg", maxiter=500, residuals=residuals), b, "PyAMG")

    peer_us = median_us(peer, 1, 0)
    print_ratio("  with set-up", ours["client_us"], f"PyAMG, {len(residuals) - 1} its", peer_us)


def small(bench: Bench) -> None:
    matrix, b = laplacian(10), noise(100)
    result = bench.solve(301, 20, matrix=bench.load(matrix), b=b, backend="gpu")
    check(matrix, result["x"], b, "the GPU")
    describe("100 unknowns on gpu, warm", result)


def main() -> None:
    parts = {part.__name__: part for part in (elasticity, cube, graph, heat, small)}
    with start_daemon() as daemon:
        bench = Bench(daemon, daemon.print_hardware(), None)
        for name in sys.argv[1:] or parts:
            parts[name](bench)


if __name__ == "__main__":
    main()
