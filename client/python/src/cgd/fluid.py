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
_BUILT_IN = ("cavity", "dam-break", "cylinder")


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
class Force:
    """Of the liquid on one obstacle, in N for each metre of depth."""

    x: Array
    y: Array
    """At each frame."""
    since: float
    """The rest are of every step from this time on: the last third of the run. Lists are [x, y]."""
    mean: list[float]
    least: list[float]
    most: list[float]
    frequency: list[float | None]
    """In Hz; None for a force that does not swing evenly."""
    drag: float | None = None
    """This and the rest are coefficients, given if the scene has one inflow."""
    peak_drag: float | None = None
    lift: float | None = None
    peak_lift: float | None = None
    strouhal: float | None = None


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
    forces: list[Force] = field(default_factory=list)
    """On each obstacle."""


def _plain(value: Any) -> Any:
    """Apart from its masks, a scene holds lists and no binary arrays."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise InputError(f"a scene cannot hold a {type(value).__name__}")


def _as_json(value: Any) -> Any:
    return json.loads(json.dumps(value, default=_plain))


def _dark_pixels(path: Path) -> Array:
    """Those below half of white, as cgctl finds them."""
    from PIL import Image

    try:
        with Image.open(path) as image:
            deep = image.mode.startswith("I")
            dark: Array = np.asarray(image) < 1 << 15 if deep else np.asarray(image.convert("L")) < 1 << 7
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the image {path}: {error}") from error
    if dark.all() or not dark.any():
        shade = "dark" if dark.any() else "light"
        raise InputError(f"{path} is all {shade}: draw the shape dark on a light background that is not transparent")
    return dark


def _mask_param(mask: Any) -> Array:
    try:
        values = np.asarray(mask)
    except ValueError as error:
        raise InputError("a mask's rows must have equal lengths") from error
    return values.view(np.uint8) if values.dtype == bool else values


def _shape_param(shape: Any, folder: Path) -> Any:
    """Whatever is malformed is passed on, for the daemon to name."""
    if not isinstance(shape, Mapping):
        return _as_json(shape)
    image, mask = shape.get("image"), shape.get("mask")
    if image is not None:
        if mask is not None or not isinstance(image, str | os.PathLike):
            raise InputError("a shape's image must be the name of a file, and an array goes in its place as mask")
        mask = _dark_pixels(folder / image)
    rest = _as_json({key: value for key, value in shape.items() if key not in ("image", "mask")})
    return rest if mask is None else rest | {"mask": _mask_param(mask)}


def _with_masks(scene: Any, folder: Path) -> Any:
    if not isinstance(scene, Mapping):
        return scene
    return {
        key: [_shape_param(shape, folder) for shape in value]
        if key in ("liquid", "obstacles") and isinstance(value, list | tuple)
        else _as_json(value)
        for key, value in scene.items()
    }


def _scene_param(scene: str | os.PathLike[str] | Mapping[str, Any]) -> Any:
    if isinstance(scene, Mapping):
        return _with_masks(scene, Path())
    if scene in _BUILT_IN:
        return scene
    try:
        parsed = json.loads(Path(scene).read_bytes())
    except ValueError as error:
        raise InputError(f"{scene} is not valid JSON: {error}") from error
    return _with_masks(parsed, Path(scene).parent)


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
    """Runs a scene: a dict, a JSON file, "cavity", "dam-break" or "cylinder".

    A shape's `mask` may be a NumPy array, and Pillow reads its `image`. `on_frame` takes each frame as it is made.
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
        forces=[Force(**force) for force in result.get("forces", [])],
    )
