"""Feature tracking and the JPEG 2000 wavelet transform, on NumPy images."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .client import Client, default_client
from .errors import ModelWarning, warn
from .wire import Array, Json


@dataclass(frozen=True)
class Tracks:
    """A row for each feature in each frame but the last. `dx` and `dy` lead to the next frame; NaN means lost."""

    frame: Array
    id: Array
    x: Array
    y: Array
    dx: Array
    dy: Array
    raw: Json = field(repr=False)
    """The daemon's whole result."""


def _call_track(client: Client, frames: ArrayLike, params: Json) -> Tracks:
    points = None if params.get("points") is None else np.asarray(params["points"], float)
    result = client.call("track.frames", {"frames": np.asarray(frames), **params, "points": points})
    return Tracks(**result["features"], raw=result)


def track(frames: ArrayLike, *, client: Client = default_client, **options: Any) -> Tracks:
    """Follows corners through 8-bit grey frames of the shape (frames, height, width).

    `options` are the params of `track.frames`, such as `max_features` and `backend`. `points`, as rows of x and y in
    the first frame, are followed in place of corners, and their ids are their row numbers.
    """
    return _call_track(client, frames, options)


class Tracker:
    """Follows corners through frames as they come. The previous frame and its features stay in the daemon."""

    def __init__(self, *, client: Client = default_client, **options: Any) -> None:
        self._client = client
        self._options = options
        self._handle: str | None = None

    def add(self, frames: ArrayLike) -> Tracks:
        """Takes one frame or several, and gives the motion into each. The very first frame has none."""
        later = {"handle": self._handle, "points": None} if self._handle else {}
        tracks = _call_track(self._client, frames, {**self._options, **later, "keep": True})
        self._handle = tracks.raw.get("handle", self._handle)
        return tracks

    def close(self) -> None:
        """Forgets the frames so far. The daemon is told with the client's next call."""
        if self._handle:
            self._client.release_later(self._handle)
        self._handle = None

    def __del__(self) -> None:
        self.close()


class Coefficients(np.ndarray[Any, Any]):
    """An array that remembers the settings that made it, through copies and arithmetic that keep its shape."""

    settings: Json | None = None

    def __array_finalize__(self, source: Any) -> None:
        self.settings = getattr(source, "settings", None) if np.shape(source) == self.shape else None

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if array.shape != self.shape:
            return np.asarray(array)[()]
        wrapped = array.view(Coefficients)
        wrapped.settings = self.settings
        return wrapped


def _call_wavelet(client: Client, tile: int | tuple[int, int] | None, params: Json, known: Json | None = None) -> Json:
    width, height = tile if isinstance(tile, tuple) else (tile, tile)
    given = {
        key: value for key, value in {"tile_width": width, "tile_height": height, **params}.items() if value is not None
    }
    if given.keys() & {"bits", "real"}:
        known = {key: value for key, value in (known or {}).items() if key not in ("bits", "real")}
    result = client.call("wavelet.transform", (known or {}) | given)
    for warning in result["warnings"]:
        if warning["code"] == "guessed_settings":
            warn(warning["message"], ModelWarning)
    return result


def wavelet(
    image: ArrayLike, *, tile: int | tuple[int, int] | None = None, client: Client = default_client, **options: Any
) -> Array:
    """The coefficients of a (height, width), (height, width, 3) or (frames, height, width, channels) image.

    They have its shape, with LL at the top left. `tile` is a side or (width, height). `options` are the params of
    `wavelet.transform`: `filter`, `levels`, `bits`, `real`, `colour_transform` and `backend`.
    """
    result = _call_wavelet(client, tile, {"image": np.asarray(image), **options})
    bands = np.asarray(result["coefficients"]).view(Coefficients)
    kept = (
        "filter",
        "levels",
        "tile_width",
        "tile_height",
        "colour_transform",
        "real" if result.get("real") else "bits",
    )
    bands.settings = {key: result[key] for key in kept}
    return bands


def inverse_wavelet(
    coefficients: ArrayLike,
    *,
    tile: int | tuple[int, int] | None = None,
    client: Client = default_client,
    **options: Any,
) -> Array:
    """The image again. An array from `wavelet` knows its options; for any other, give them again."""
    known = coefficients.settings if isinstance(coefficients, Coefficients) else None
    image: Array = _call_wavelet(client, tile, {"coefficients": np.asarray(coefficients), **options}, known)["image"]
    return image
