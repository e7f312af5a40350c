"""Many right-hand sides for one matrix, and many small matrices with one pattern."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .client import Client, Progress, default_client
from .errors import InputError
from .matrix import as_reals, call_with_matrix, matrix_param
from .model import warn_if_not_converged
from .wire import Array, Json


@dataclass(frozen=True)
class Solutions:
    x: Array
    status: list[str]
    """For each system, "solved" or why not."""
    residual: Array
    """For each system, |b - A x| / |b|, recomputed from x."""
    raw: Json = field(repr=False)
    """The daemon's whole result."""

    @property
    def converged(self) -> bool:
        return all(status == "solved" for status in self.status)


def solve_many(
    matrix: Any, b: ArrayLike, *, client: Client | None = None, progress: Progress | None = None, **options: Any
) -> Solutions:
    """Solves A X = B for the columns of B, which share each pass over A. Takes what `cgd.solve` does, or a Matrix."""
    columns = as_reals(b, "b")
    if columns.ndim != 2:
        raise InputError(f"b must have a column for each right-hand side, not the shape {columns.shape}")
    if options.get("x0") is not None:
        options["x0"] = as_reals(options["x0"], "x0")
    raw = call_with_matrix(matrix, "matrix.solve", options | {"b": columns}, client, progress)
    warn_if_not_converged(raw)
    each = raw.get("systems") or {"status": [raw["status"]], "residual": [raw["residual"]]}
    return Solutions(raw["x"].reshape(columns.shape), each["status"], np.asarray(each["residual"]), raw)


def solve_batch(
    values: ArrayLike,
    b: ArrayLike,
    *,
    pattern: Any = None,
    client: Client | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Solutions:
    """Solves many small systems. `b` has a row for each, or one for all, and x has a row for each.

    `values` is a stack of dense matrices or, given a SciPy CSR matrix as `pattern`, a row for each system that stands
    in for `pattern.data`.
    """
    if pattern is None:
        matrix: Json = {"dense": as_reals(values, "values")}
    elif getattr(pattern, "format", None) == "csr":
        matrix = matrix_param(pattern) | {"data": as_reals(values, "values")}
    else:
        raise InputError("pattern must be a SciPy matrix in CSR form, which fixes the order of the values")
    params = options | {"matrix": matrix, "b": as_reals(b, "b")}
    raw = (client or default_client).call("matrix.batch", params, progress=progress)
    warn_if_not_converged(raw)
    return Solutions(raw["x"], raw["systems"]["status"], raw["systems"]["residual"], raw)
