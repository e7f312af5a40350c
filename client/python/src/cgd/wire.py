"""Messages as bytes: a line of JSON, then a payload that holds the arrays and files, unless shared memory does."""

import io
import json
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .cuda import DeviceArray, is_on_card
from .errors import BackendError, Error, InputError
from .sharing import LEAST_SHARED_BYTES, Sharing

Json = dict[str, Any]
Array = NDArray[Any]

_DTYPES = {"f64": "<f8", "f32": "<f4", "i64": "<i8", "i32": "<i4", "u16": "<u2", "u8": "|u1"}
DTYPE_NAMES = {code: name for name, code in _DTYPES.items()}
_CONTAINERS = (dict, list)
_ALIGNMENT = 8  # lets the daemon read an array where it lies
_THREAD_BYTES, _MOST_THREADS = 4 << 20, 12  # of a copy, which one core makes far more slowly than the memory could


@dataclass(frozen=True)
class Out:
    """An array for the daemon to fill. If the daemon cannot reach it, it is left out of the request."""

    array: Any


def _reference(array: Array | DeviceArray, dtype: str, place: dict[str, int]) -> Json:
    reference: Json = {"dtype": DTYPE_NAMES[dtype], **place, "count": array.size}
    return reference | {"shape": array.shape} if array.ndim > 1 else reference


def _copy(target: Array, source: Array) -> None:
    threads = min(target.nbytes // _THREAD_BYTES, _MOST_THREADS)
    if threads < 2:
        target[...] = source
        return
    threads = min(threads, len(os.sched_getaffinity(0)))
    if source.flags.c_contiguous:
        target, source = target.reshape(-1), source.reshape(-1)
    axis = 0 if len(source) >= threads else int(np.argmax(source.shape))
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(np.copyto, np.array_split(target, threads, axis), np.array_split(source, threads, axis)))


class _Payload:
    def __init__(self, sharing: Sharing | None) -> None:
        self._sharing = sharing
        self._arrays: list[tuple[Array, str, int]] = []  # each with the type that it is sent as, and its offset
        self.size = 0
        self.is_named = False

    def _in_place(self, array: Array) -> Json | None:
        can_lie = self._sharing and array.flags.c_contiguous and array.dtype.str in DTYPE_NAMES
        place = self._sharing.locate(array) if self._sharing and can_lie else None
        return _reference(array, array.dtype.str, place) if place else None

    def _on_card(self, array: DeviceArray) -> Json:
        if not self._sharing:
            raise BackendError("an array on the card can be shared only with a daemon on a Unix socket")
        if array.dtype.str not in DTYPE_NAMES:
            raise TypeError(f"the daemon takes no {array.dtype} values on the card")
        self._sharing.share(array.block)
        return _reference(array, array.dtype.str, {"memory": array.block.number, "offset": array.offset})

    def _add(self, array: Array) -> Json:
        if array.nbytes >= LEAST_SHARED_BYTES and (reference := self._in_place(array)):
            return reference
        dtype = array.dtype.str
        if dtype not in DTYPE_NAMES:
            dtype = "<i8" if array.dtype.kind in "bi" else "<f8"
        offset, size = self.size, array.size * int(dtype[2])
        self._arrays.append((array, dtype, offset))
        self.size += size + -size % _ALIGNMENT
        self.is_named = True
        return _reference(array, dtype, {"offset": offset})

    def to_json(self, value: object) -> object:
        """What stands in the line for a value that JSON lacks."""
        if isinstance(value, Out):
            array = value.array
            return self._on_card(DeviceArray.behind(array)) if is_on_card(array) else self._in_place(array)
        if is_on_card(value):
            return self._on_card(DeviceArray.behind(value))
        if isinstance(value, bytes | bytearray | memoryview):
            return self._add(np.frombuffer(value, np.uint8))
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, range):
            return list(value)
        array = np.asarray(value)
        if not hasattr(value, "__array__") or array.dtype.kind not in "biufOU":
            raise TypeError(f"the daemon takes no {getattr(value, 'dtype', type(value).__name__)} values")
        return self._add(array) if array.ndim > 0 and array.dtype.kind in "biuf" else array.tolist()

    def write_to(self, room: Array) -> None:
        for array, dtype, offset in self._arrays:
            _copy(np.ndarray(array.shape, dtype, room, offset), array)

    def parts(self, line: bytes) -> list[memoryview]:
        """Small arrays join what comes before them, to be sent at one go."""
        parts, small = [], [line]
        for array, dtype, _ in self._arrays:
            content = np.ascontiguousarray(array, dtype)
            if content.nbytes < LEAST_SHARED_BYTES:
                small.append(content.tobytes())
            else:
                parts += [memoryview(b"".join(small)), content.reshape(-1).view(np.uint8).data]
                small = []
            small.append(bytes(-content.nbytes % _ALIGNMENT))
        return [part for part in [*parts, memoryview(b"".join(small))] if part.nbytes]


def encode(message: Json, sharing: Sharing | None = None) -> list[memoryview]:
    """The parts to send, in order. With `sharing`, a large payload is left in shared memory instead."""
    payload = _Payload(sharing)
    try:
        line = json.dumps(message, default=payload.to_json, allow_nan=False, separators=(",", ":"))
    except Error:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot send these params: {error}") from None
    if not payload.is_named:
        return [memoryview(f"{line}\n".encode())]
    if sharing and (room := sharing.room_for_request(payload.size)):
        payload.write_to(room[1])
        return [memoryview(f'{line[:-1]},"payload_in":{room[0]}}}\n'.encode())]
    return payload.parts(f'{line[:-1]},"bytes":{payload.size}}}\n'.encode())


def place_of(reference: Json) -> tuple[tuple[int, ...], np.dtype[Any], int]:
    """The shape, type and offset of an array in a payload."""
    return (
        tuple(reference.get("shape") or [reference["count"]]),
        np.dtype(_DTYPES[reference["dtype"]]),
        reference["offset"],
    )


def resolve(value: Any, payload: Array) -> Any:
    """Replaces each reference in a parsed message by its array."""
    if type(value) is list:
        return [resolve(item, payload) for item in value] if value and type(value[0]) is dict else value
    if type(value) is not dict:
        return value
    if "offset" in value and type(value.get("dtype")) is str:
        if "memory" in value:  # the caller knows its own array
            return value
        return np.ndarray(value.get("shape") or value["count"], _DTYPES[value["dtype"]], payload, value["offset"])
    for key, item in value.items():
        if type(item) in _CONTAINERS:
            value[key] = resolve(item, payload)
    return value


def read(stream: io.BufferedIOBase, sharing: Sharing | None = None) -> Json:
    """The next message, whose arrays are writable views of its payload. Raises EOFError if the stream ends first."""
    line = stream.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    message = json.loads(line)
    if sharing and "shared_bytes" in message:
        payload = sharing.take_reply(message["shared_bytes"])
    else:
        payload = np.empty(message.get("bytes", 0), np.uint8)
        if payload.size and stream.readinto(payload.data) != payload.size:
            raise EOFError
    resolved: Json = resolve(message, payload)
    return resolved


def read_unparsed(stream: io.BufferedIOBase) -> tuple[bytes, Array]:
    """The line and the payload of the daemon's next message, which has the size of that as its last member."""
    line = stream.readline()
    _, has_payload, size = line[-32:].rpartition(b',"bytes":')
    payload = np.empty(int(size[:-2]) if has_payload else 0, np.uint8)
    if not line.endswith(b"\n") or stream.readinto(payload.data) != payload.size:
        raise EOFError
    return line, payload


class _GrowingArray:
    """Grows by `realloc`, which moves the pages of a large block without copying, so that no result is held twice."""

    def __init__(self, first: Array) -> None:
        self._dtype, self._row_shape, self._row_count = first.dtype, first.shape[1:], 0
        self._memory = bytearray()
        self.append(first)

    def append(self, rows: Array) -> None:
        self._row_count += len(rows)
        if rows.size:
            self._memory += np.ascontiguousarray(rows, self._dtype).data

    def finish(self) -> Array:
        return np.ndarray((self._row_count, *self._row_shape), self._dtype, self._memory)


def append_chunk(rows: Json, chunk: Json) -> None:
    """Adds a chunk's rows to those before it, for `with_rows`."""
    for key, part in chunk.items():
        if isinstance(part, dict):
            append_chunk(rows.setdefault(key, {}), part)
        elif key not in rows:
            rows[key] = part
        elif isinstance(part, np.ndarray):
            if isinstance(rows[key], np.ndarray):
                rows[key] = _GrowingArray(rows[key])
            rows[key].append(part)
        elif isinstance(part, list):
            rows[key] += part


def with_rows(result: Json, rows: Json) -> Json:
    """A streamed result as it would have come whole. What the reply itself holds stands."""
    for key, value in rows.items():
        if isinstance(value, dict):
            result[key] = with_rows(result.get(key, {}), value)
        else:
            result.setdefault(key, value.finish() if isinstance(value, _GrowingArray) else value)
    return result
