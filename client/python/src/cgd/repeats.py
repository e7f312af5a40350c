"""Small calls that differ from the last only in their numbers, made without writing or reading any JSON."""

import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from . import wire
from .wire import Array, Json

_NUMBERS = (float, int, np.floating, np.integer)
_ARRAYS_END = b',"status":'  # in a reply's line, what follows changes from call to call


class TableRequest:
    """A request whose `table` has columns with these names, and a number in each for `row_count` rows."""

    def __init__(self, method: str, params: Json, names: tuple[str, ...], row_count: int) -> None:
        columns = [{"name": name, "values": np.zeros(row_count)} for name in names]
        params = params | {"binary": True} | ({"table": {"columns": columns}} if names else {})
        self.message = bytearray(b"".join(wire.encode({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})))
        self._shape = (row_count,)
        self._cells = np.ndarray((len(names), row_count), "<f8", self.message, self.message.index(b"\n") + 1)

    def fill(self, table: Mapping[str, Any]) -> bool:
        """Returns False if a column is anything but one number, or one for each row."""
        for position, values in enumerate(table.values()):
            if not isinstance(values, _NUMBERS):
                is_flat = type(values) is np.ndarray and values.shape == self._shape
                if not (values.dtype.kind in "fiu" if is_flat else self._is_list_of_numbers(values)):
                    return False
            self._cells[position] = values
        return True

    def _is_list_of_numbers(self, values: Any) -> bool:
        return isinstance(values, list) and (len(values),) == self._shape and all(type(v) in _NUMBERS for v in values)


class Layout:
    """Where the arrays lie in the payload of every reply whose line begins with `head`."""

    def __init__(self, line: bytes) -> None:
        self.head = line[: line.index(_ARRAYS_END)]
        self.places = {
            group: {name: wire.place_of(reference) for name, reference in references.items()}
            for group, references in json.loads(self.head + b"}}")["result"].items()
        }


class Reply:
    """A result of objects of arrays, which is parsed only if it is wanted whole."""

    def __init__(self, line: bytes, payload: Array, layout: Layout) -> None:
        self._line, self._payload, self._places = line, payload, layout.places

    def array(self, group: str, name: str) -> Array:
        shape, dtype, offset = self._places[group][name]
        return np.ndarray(shape, dtype, self._payload, offset)

    def group(self, group: str) -> dict[str, Array]:
        return {name: self.array(group, name) for name in self._places.get(group, ())}

    @cached_property
    def raw(self) -> Json:
        result: Json = wire.resolve(json.loads(self._line)["result"], self._payload)
        return result


class ParsedReply:
    """The same for a result that came the usual way."""

    def __init__(self, raw: Json) -> None:
        self.raw = raw

    def array(self, group: str, name: str) -> Array:
        array: Array = self.raw[group][name]
        return array

    def group(self, group: str) -> dict[str, Array]:
        return dict(self.raw.get(group, {}))
