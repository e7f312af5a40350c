"""Incompressible flow in two dimensions, with a free surface."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from .client import Client, Progress, default_client
from .errors import InputError
from .model import warn_if_not_converged
from .wire import Array, Json

FIELDS = ("u", "v", "pressure", "fill")
_BUILT_IN = ("cavity", "dam-break")


@dataclass(frozen=True)
class FlowFrame:
    """Arrays are [ny, nx], at the cells' centres, from the bottom row up; None if they were not asked for."""

    time: float
    step: int
    cell_size: float
    u: Array | None
    v: Array | None
    pressure: Array | None
    fill: Array | None
    """Percent of liquid, and 255 in an obstacle."""


@dataclass(frozen=True)
class Flow:
    converged: bool
    steady: bool
    frame: FlowFrame
    """The last."""
    history: dict[str, Array]
    """time, area, front, height and speed, for each frame."""
    centerline: dict[str, Array]
    """y and u, up the middle of the box."""
    midline: dict[str, Array]
    """x and v, across it."""
    raw: Json = field(repr=False)
    """The daemon's whole result."""


def _plain(value: Any) -> Any:
    """A scene holds lists, never binary arrays."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise InputError(f"a scene cannot hold a {type(value).__name__}")


def _scene_param(scene: str | os.PathLike[str] | Mapping[str, Any]) -> Any:
    if isinstance(scene, Mapping):
        return json.loads(json.dumps(dict(scene), default=_plain))
    if scene in _BUILT_IN:
        return scene
    try:
        return json.loads(Path(scene).read_bytes())
    except ValueError as error:
        raise InputError(f"{scene} is not valid JSON: {error}") from error


def _frame_of(message: Json) -> FlowFrame:
    frame = message["frame"]
    return FlowFrame(frame["time"], frame["step"], frame["cell_size"], *map(frame.get, FIELDS))


def simulate_fluid(
    scene: str | os.PathLike[str] | Mapping[str, Any],
    *,
    on_frame: Callable[[FlowFrame], object] | None = None,
    fields: Sequence[str] = FIELDS,
    progress: Progress | None = None,
    client: Client | None = None,
    **options: Any,
) -> Flow:
    """Runs a scene: a dict, a JSON file, "cavity" or "dam-break". `on_frame` takes each frame as it is made.

    The options are those of fluid.simulate, such as cells, duration, frames, reynolds and backend.
    """
    latest: list[FlowFrame] = []

    def take(chunk: Json) -> None:
        latest[:] = [_frame_of(chunk)]
        if on_frame:
            on_frame(latest[0])

    params = {**options, "scene": _scene_param(scene), "fields": list(fields), "stream": None}
    daemon = client or default_client
    result = daemon.call("fluid.simulate", params, progress=progress, on_chunk=take if on_frame else None)
    warn_if_not_converged(result)
    return Flow(
        converged=result["status"] == "solved",
        steady=result["steady"],
        frame=latest[0] if latest else _frame_of(result),
        history=result["history"],
        centerline=result["centerline"],
        midline=result["midline"],
        raw=result,
    )
