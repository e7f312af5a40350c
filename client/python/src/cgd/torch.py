"""Batches as functions that PyTorch can differentiate. It needs the extra: `pip install 'cgd[torch]'`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from .derivatives import ids_of
from .errors import InputError
from .network import Network
from .results import Batch
from .units import as_ids
from .wire import Array, Json

Inputs = Mapping[str, "torch.Tensor | tuple[Iterable[Any], torch.Tensor]"]
"""For a property, a tensor [scenario, element] over all links or all nodes, or else a pair of IDs and such a tensor.

Without the first axis, the values hold for every scenario. Elements that lack the property are ignored.
"""

_VALVES = "prv psv pbv fcv tcv pcv"
_TYPES = {
    "roughness": "pipe cv",
    "diameter": f"pipe cv gpv {_VALVES}",
    "demand": "junction",
    "emitter": "junction",
    "setting": f"pump {_VALVES}",
    "speed": "pump",
}


@dataclass(frozen=True)
class _Column:
    name: str
    space: str
    ids: list[str]
    values: torch.Tensor


def _read_input(network: Network, name: str, given: Any) -> _Column:
    if name not in _TYPES:
        raise InputError(f"there is no gradient by {name!r}, only by {', '.join(_TYPES)}")
    space = "nodes" if _TYPES[name] == "junction" else "links"
    ids, values = (list(as_ids(given[0])), given[1]) if isinstance(given, tuple) else (None, given)
    every = ids_of(name, network.description)
    values = torch.atleast_2d(torch.as_tensor(values))
    if values.ndim != 2 or values.shape[1] != len(every if ids is None else ids):
        count = len(every if ids is None else ids)
        raise InputError(f"{name} needs a value for each of {count} {space}, not the shape {tuple(values.shape)}")
    if ids is not None:
        return _Column(name, space, ids, values)
    places = [i for i, kind in enumerate(getattr(network, space)["type"]) if kind in _TYPES[name].split()]
    return _Column(name, space, [every[i] for i in places], values[:, places])


def _read_inputs(network: Network, inputs: Inputs) -> list[_Column]:
    columns = [_read_input(network, name, given) for name, given in inputs.items()]
    counts = {len(column.values) for column in columns}
    if not columns or len(counts - {1}) > 1:
        raise InputError(f"the inputs must be at least one, and agree on the number of scenarios, not {sorted(counts)}")
    return [_Column(c.name, c.space, c.ids, c.values.expand(max(counts), -1)) for c in columns]


def _to_numpy(tensor: torch.Tensor) -> Array:
    return np.asarray(tensor.detach().to("cpu", torch.float64).numpy())


def _like(values: Array, tensor: torch.Tensor) -> torch.Tensor:
    return torch.tensor(values, dtype=tensor.dtype if tensor.is_floating_point() else None, device=tensor.device)


def _runner(network: Network, columns: Sequence[_Column], params: Json) -> Callable[[Json], Batch]:
    """It keeps copies of the inputs, which may have changed in place by the time of the backward pass."""
    table = {c.name: {c.space: c.ids, "values": _to_numpy(c.values).copy()} for c in columns}
    own = dict(params.pop("report", None) or {})
    return lambda report: network.batch(table, report=own | report, **params)


def _wanted(columns: Sequence[_Column]) -> list[str]:
    return [column.name for column in columns if column.values.requires_grad and torch.is_grad_enabled()]


def _gradients(batch: Batch, columns: Sequence[_Column]) -> list[torch.Tensor | None]:
    found = batch.gradient
    return [_like(found[c.name][c.ids].to_numpy(), c.values) if c.name in found else None for c in columns]


class _Solved(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    """Joins results that are known already to the inputs, through a function from their gradients to the inputs'."""

    @staticmethod
    def forward(context: Any, results: list[Array], pull_back: Any, *inputs: torch.Tensor) -> Any:
        context.pull_back = pull_back
        return tuple(_like(values, inputs[0]) for values in results)

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator, unused-ignore]
    def backward(context: Any, *weights: torch.Tensor) -> Any:
        return None, None, *context.pull_back(weights)


def misfit(network: Network, inputs: Inputs, observed: Sequence[Mapping[str, Any]], **params: Any) -> torch.Tensor:
    """Each scenario's misfit against `observed`, as in a batch's report. One batch gives it and its gradient."""
    columns = _read_inputs(network, inputs)
    batch = _runner(network, columns, params)({"observed": list(observed), "gradient": _wanted(columns)})

    def pull_back(weights: Sequence[torch.Tensor]) -> list[torch.Tensor | None]:
        return [None if g is None else weights[0].to(g)[:, None] * g for g in _gradients(batch, columns)]

    return _Solved.apply([batch.summary["misfit"].to_numpy()], pull_back, *(c.values for c in columns))[0]


def simulate(network: Network, inputs: Inputs, **params: Any) -> dict[str, torch.Tensor]:
    """For each field, a tensor [scenario, time, element]. The params are those of `Network.batch`.

    `fields` is pressure and flow unless given. The backward pass runs the batch again, with its adjoint.
    """
    spaces = [space for space in ("nodes", "links") if params.get(space) is not None] or ["nodes", "links"]
    params.setdefault("fields", ["pressure" if space == "nodes" else "flow" for space in spaces])
    columns = _read_inputs(network, inputs)
    run, wanted = _runner(network, columns, params), _wanted(columns)
    batch = run({})
    tables = {("nodes", name): table for name, table in batch.node.items()}
    tables |= {("links", name): table for name, table in batch.link.items()}

    def pull_back(weights: Sequence[torch.Tensor]) -> list[torch.Tensor | None]:
        given: dict[str, Json] = {"nodes": {}, "links": {}}
        for (space, name), weight in zip(tables, weights, strict=True):
            if weight.any():
                given[space]["flow" if name == "flowrate" else name] = _to_numpy(weight)
        return _gradients(run({"gradient": wanted, "weights": given}), columns)

    results = [table.to_numpy(float).reshape(len(batch.summary), -1, table.shape[1]) for table in tables.values()]
    tensors = _Solved.apply(results, pull_back, *(column.values for column in columns))
    return {name: tensor for (_, name), tensor in zip(tables, tensors, strict=True)}
