"""Arrays that the daemon reads and writes where they lie."""

import math
import operator
import re
from collections.abc import Iterable
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import DTypeLike

from .blocks import CAN_SHARE, HostBlock, Lease
from .client import Client, default_client
from .cuda import DeviceArray, DeviceBlock, card_uuids
from .errors import BackendError, InputError
from .wire import DTYPE_NAMES, Array


def _card(device: str, client: Client) -> int:
    cards, number = card_uuids(), device.partition(":")[2]
    if number and int(number) >= len(cards):
        raise BackendError(f"there is no {device}: CUDA sees {len(cards)} cards")
    if number or len(cards) == 1:
        return int(number or 0)
    daemons = client.info()["device"]
    if daemons.get("uuid") not in cards:
        raise BackendError(f"the daemon uses {daemons['name']}, which is none of the cards that CUDA sees here")
    return cards.index(daemons["uuid"])


@overload
def empty(shape: int | Iterable[int], dtype: DTypeLike = ..., device: Literal["cpu"] = ...) -> Array: ...
@overload
def empty(shape: int | Iterable[int], dtype: DTypeLike = ..., device: str = ..., *, client: Client = ...) -> Any: ...
def empty(
    shape: int | Iterable[int], dtype: DTypeLike = np.float64, device: str = "cpu", *, client: Client = default_client
) -> Any:
    """An array that is never copied on its way to or from a daemon on this machine, for a table or for `out=`.

    On "cpu" it is a NumPy array. On "cuda", which means the card of `client`'s daemon, or on "cuda:N", it is a
    `DeviceArray`.
    """
    sizes = tuple(map(operator.index, shape if isinstance(shape, Iterable) else [shape]))
    kind = np.dtype(dtype)
    if kind.str not in DTYPE_NAMES:
        raise InputError(f"the daemon takes float64, float32, int64, int32, uint16 and uint8, not {kind}")
    if min(sizes, default=-1) < 0:
        raise InputError(f"a shape is one or more sizes from 0, not {sizes}")
    size_bytes = math.prod(sizes) * kind.itemsize
    if device == "cpu" and not CAN_SHARE:
        return np.empty(sizes, kind)
    if device == "cpu":
        return np.asarray(Lease(HostBlock(size_bytes), size_bytes)).view(kind).reshape(sizes)
    if not re.fullmatch(r"cuda(:\d+)?", str(device)):
        raise InputError(f'device is "cpu", "cuda" or "cuda:N", not {device!r}')
    return DeviceArray(DeviceBlock(size_bytes, _card(str(device), client)), sizes, kind)
