"""Messages as bytes: a line of JSON, then a payload that holds the arrays and files."""

import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

Json = dict[str, Any]
Array = NDArray[Any]

_DTYPES = {"f64": "<f8", "f32": "<f4", "i64": "<i8", "i32": "<i4", "u16": "<u2", "u8": "|u1"}
_NAMES = {code: name for name, code in _DTYPES.items()}
_ALIGNMENT = 8  # lets the daemon read an array where it lies


class _Payload:
    def __init__(self) -> None:
        self.parts: list[memoryview] = []
        self.size = 0

    def add(self, array: Array) -> Json:
        if array.dtype.str not in _NAMES:
            array = array.astype("<i8" if array.dtype.kind in "bi" else "<f8")
        reference = {"dtype": _NAMES[array.dtype.str], "offset": self.size, "count": array.size}
        padding = -array.nbytes % _ALIGNMENT
        self.parts += [np.ascontiguousarray(array).reshape(-1).view(np.uint8).data, memoryview(bytes(padding))]
        self.size += array.nbytes + padding
        return reference | {"shape": array.shape} if array.ndim > 1 else reference

    def to_json(self, value: object) -> object:
        """What stands in the line for a value that JSON lacks."""
        if isinstance(value, bytes | bytearray | memoryview):
            return self.add(np.frombuffer(value, np.uint8))
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, range):
            return list(value)
        array = np.asarray(value)
        if not hasattr(value, "__array__") or array.dtype.kind not in "biufOU":
            raise TypeError(f"the daemon takes no {getattr(value, 'dtype', type(value).__name__)} values")
        return self.add(array) if array.ndim > 0 and array.dtype.kind in "biuf" else array.tolist()


def encode(message: Json) -> list[memoryview]:
    """The parts to send, in order. Contiguous arrays of a type that the daemon knows are not copied."""
    payload = _Payload()
    try:
        line = json.dumps(message, default=payload.to_json, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot send these params: {error}") from None
    if payload.parts:
        line = f'{line[:-1]},"bytes":{payload.size}}}'
    return [memoryview(f"{line}\n".encode()), *(part for part in payload.parts if part.nbytes)]


def _resolve(value: Any, payload: Array) -> Any:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [_resolve(item, payload) for item in value]
    if not isinstance(value, dict):
        return value
    if isinstance(value.get("dtype"), str) and "offset" in value:
        array = np.frombuffer(payload.data, _DTYPES[value["dtype"]], value["count"], value["offset"])
        return array.reshape(value.get("shape", -1))
    return {key: _resolve(item, payload) for key, item in value.items()}


def read(stream: io.BufferedIOBase) -> Json:
    """The next message, whose arrays are writable views of its payload. Raises EOFError if the stream ends first."""
    line = stream.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    message = json.loads(line)
    payload = np.empty(message.get("bytes", 0), np.uint8)
    if payload.size and stream.readinto(payload.data) != payload.size:
        raise EOFError
    resolved: Json = _resolve(message, payload)
    return resolved


def join_chunks(result: Json, chunks: list[Json]) -> Json:
    """A streamed result as it would have come whole. What the reply itself holds stands."""
    joined = dict(result)
    for key in dict.fromkeys(key for chunk in chunks for key in chunk):
        parts = [chunk[key] for chunk in chunks if key in chunk]
        if isinstance(parts[0], dict):
            joined[key] = join_chunks(result.get(key, {}), parts)
        elif key in result:
            continue
        elif isinstance(parts[0], np.ndarray):
            joined[key] = np.concatenate(parts) if len(parts) > 1 else parts[0]
        elif isinstance(parts[0], list):
            joined[key] = [item for part in parts for item in part]
        else:
            joined[key] = parts[0]
    return joined
