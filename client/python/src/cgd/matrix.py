"""Linear systems, from SciPy, NumPy, or a Matrix Market, .npy or .npz file."""

import os
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .client import Client, Progress, default_client
from .errors import InputError
from .model import Model, warn_if_not_converged
from .wire import Array, Json

_DESCRIBING = ("triangle", "near_null_space", "coordinates")


def as_reals(values: ArrayLike, name: str) -> Array:
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}")
    return array.astype(np.float64, copy=False)


def _as_vector(values: ArrayLike, name: str) -> Array:
    array = as_reals(values, name)
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise InputError(f"{name} must be a vector or one column, not of shape {array.shape}")
    return array.reshape(-1)


def matrix_param(matrix: Any) -> Json:
    """The `matrix` of a request, which shares the caller's arrays where it can."""
    if isinstance(matrix, str | os.PathLike):
        return {"mtx": Path(matrix).read_bytes()}
    if hasattr(matrix, "matvec"):
        raise InputError("the daemon needs the entries of A, which a LinearOperator does not give")
    shape = np.shape(matrix)
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"A must be square, not of shape {shape}")
    if not hasattr(matrix, "tocsr"):
        return {"dense": as_reals(matrix, "A")}
    rows = matrix.tocsr()
    count = rows.indptr[-1]
    return {
        "n": shape[0],
        "indptr": rows.indptr,
        "indices": rows.indices[:count],
        "data": as_reals(rows.data[:count], "A"),
    }


def _describe(options: Json) -> Json:
    """Those of the options that belong to the matrix."""
    given = {name: options[name] for name in _DESCRIBING if options.get(name) is not None}
    return {name: value if name == "triangle" else as_reals(value, name) for name, value in given.items()}


def _copied(param: Json) -> Json:
    return {key: value.copy() if isinstance(value, np.ndarray) else value for key, value in param.items()}


@dataclass(frozen=True)
class Solution:
    x: Array
    converged: bool
    iterations: int
    residual: float
    """|b - A x| / |b|, recomputed from x."""
    raw: Json = field(repr=False)
    """The daemon's whole result."""


class Matrix(Model):
    """A matrix kept in the daemon, for many solves. Later changes to the caller's arrays do not reach it.

    `triangle` is "lower" or "upper" if only that half of a symmetric matrix is stored. Multigrid needs one of
    `near_null_space` and `coordinates` for elasticity. All three hold through updates.
    """

    def __init__(
        self,
        matrix: Any,
        *,
        triangle: str | None = None,
        near_null_space: ArrayLike | None = None,
        coordinates: ArrayLike | None = None,
        client: Client | None = None,
    ) -> None:
        described = {"triangle": triangle, "near_null_space": near_null_space, "coordinates": coordinates}
        self._described = _copied(_describe(described))
        super().__init__("matrix.load", {"matrix": _copied(matrix_param(matrix)) | self._described}, client)

    @property
    def shape(self) -> tuple[int, int]:
        return self.description["n"], self.description["n"]

    def solve(self, b: ArrayLike, *, progress: Progress | None = None, **options: Any) -> Solution:
        """As `cgd.solve`."""
        solution = _solve(self, b, None, progress, options)
        warn_if_not_converged(solution.raw)
        return solution

    def update(self, matrix: Any) -> None:
        """Replaces the matrix. If the pattern is the same, only its values are sent and the analysis is reused."""
        old, new = self._params["matrix"], _copied(matrix_param(matrix)) | self._described
        name = "dense" if "dense" in new else "data"
        same = name in old and name in new and old[name].shape == new[name].shape
        load = partial(self.client.call, "matrix.load", {"matrix": new})
        if same and all(np.array_equal(old[key], new[key]) for key in new if key != name):
            description = self.with_handle(
                lambda handle: self.client.call("matrix.update", {"handle": handle, "data": new[name]}), load
            )
        else:
            description = load()
        self._params = {"matrix": new}
        self._adopt(description)

    def call(self, method: str, params: Json, progress: Progress | None = None) -> Json:
        """Calls any method that takes `matrix`."""

        def send(matrix: Json) -> Json:
            return self.client.call(method, {"matrix": matrix, **params}, progress=progress)

        return self.with_handle(lambda handle: send({"handle": handle}), lambda: send(self._params["matrix"]))


def call_with_matrix(
    matrix: Any, method: str, params: Json, client: Client | None, progress: Progress | None = None
) -> Json:
    """Calls a method that takes `matrix`: by its handle if it is a Matrix, else with its entries."""
    described = _describe(params)
    params = {name: value for name, value in params.items() if name not in _DESCRIBING}
    if not isinstance(matrix, Matrix):
        params["matrix"] = matrix_param(matrix) | described
        return (client or default_client).call(method, params, progress=progress)
    if described:
        raise InputError(f"{next(iter(described))} belongs to the matrix: give it to cgd.Matrix")
    return matrix.call(method, params, progress)


def _solve(matrix: Any, b: ArrayLike, client: Client | None, progress: Progress | None, options: Json) -> Solution:
    params = options | {"b": _as_vector(b, "b")}
    if options.get("x0") is not None:
        params["x0"] = _as_vector(options["x0"], "x0")
    raw = call_with_matrix(matrix, "matrix.solve", params, client, progress)
    return Solution(raw["x"], raw["status"] == "solved", raw["iterations"]["count"], raw["residual"], raw)


def solve(
    matrix: Any, b: ArrayLike, *, client: Client | None = None, progress: Progress | None = None, **options: Any
) -> Solution:
    """Solves A x = b. `options` are the params of `matrix.solve`, such as `tolerance`, `x0` and `backend`, or
    those of `Matrix`, such as `coordinates`.
    """
    solution = _solve(matrix, b, client, progress, options)
    warn_if_not_converged(solution.raw)
    return solution


def cg(
    A: Any,
    b: ArrayLike,
    x0: ArrayLike | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: object = None,
    callback: object = None,
    client: Client | None = None,
    **options: Any,
) -> tuple[Array, int]:
    """Stands in for `scipy.sparse.linalg.cg`: returns x and 0, or the count of iterations if it did not converge.

    The iteration stops at |b - A x| <= max(rtol |b|, atol). It runs in the daemon, so `M` can only name one of the
    daemon's preconditioners, and there can be no `callback`.
    """
    if callback is not None:
        raise InputError("callback cannot run inside the daemon; cgd.solve returns the residual of every iteration")
    if M is not None and not isinstance(M, str):
        raise InputError('M cannot run inside the daemon; leave it out, or name a preconditioner such as "jacobi"')
    if not (rtol >= 0 and atol >= 0):
        raise InputError(f"rtol and atol must be 0 or more, not {rtol} and {atol}")
    norm = float(np.linalg.norm(_as_vector(b, "b"))) if atol else 0.0
    tolerance = min(max(rtol, atol / norm if norm > 0 else 0.0), 1.0)
    params = {
        "x0": x0,
        "tolerance": tolerance,
        "max_iterations": maxiter,
        "preconditioner": M,
        "method": "cg",
    } | options
    solution = _solve(A, b, client, None, params)
    return solution.x, 0 if solution.converged else max(solution.iterations, 1)
