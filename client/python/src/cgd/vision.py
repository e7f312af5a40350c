"""Feature tracking and the JPEG 2000 wavelet transform, on NumPy images."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .client import Client, default_client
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
    result = client.call("track.frames", {"frames": np.asarray(frames), **params})
    return Tracks(**result["features"], raw=result)


def track(frames: ArrayLike, *, client: Client = default_client, **options: Any) -> Tracks:
    """Follows corners through 8-bit grey frames of the shape (frames, height, width).

    `options` are the params of `track.frames`, such as `max_features` and `backend`.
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
        tracks = _call_track(self._client, frames, {**self._options, "handle": self._handle, "keep": True})
        self._handle = tracks.raw.get("handle", self._handle)
        return tracks

    def close(self) -> None:
        """Forgets the frames so far. The daemon is told with the client's next call."""
        if self._handle:
            self._client.release_later(self._handle)
        self._handle = None

    def __del__(self) -> None:
        self.close()


def _call_wavelet(client: Client, wanted: str, tile: int | tuple[int, int] | None, params: Json) -> Array:
    width, height = tile if isinstance(tile, tuple) else (tile, tile)
    array: Array = client.call("wavelet.transform", {"tile_width": width, "tile_height": height, **params})[wanted]
    return array


def wavelet(
    image: ArrayLike, *, tile: int | tuple[int, int] | None = None, client: Client = default_client, **options: Any
) -> Array:
    """The coefficients of a (height, width), (height, width, 3) or (frames, height, width, channels) image.

    They have its shape, with LL at the top left. `tile` is a side or (width, height). `options` are the params of
    `wavelet.transform`: `filter`, `levels`, `bits`, `colour_transform` and `backend`.
    """
    return _call_wavelet(client, "coefficients", tile, {"image": np.asarray(image), **options})


def inverse_wavelet(
    coefficients: ArrayLike,
    *,
    tile: int | tuple[int, int] | None = None,
    client: Client = default_client,
    **options: Any,
) -> Array:
    """The image again, given the same options. Name `bits` if there were more than 8."""
    return _call_wavelet(client, "image", tile, {"coefficients": np.asarray(coefficients), **options})
