"""The arrays that a caller gives for a batch's fields."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .cuda import DeviceArray, is_on_card
from .errors import InputError
from .scenarios import Scenarios
from .wire import Json, Out

Arrays = dict[str, dict[str, Any]]
"""By "nodes" or "links", and then by field."""

SPACES = ("nodes", "links")


def daemons_name(field: str) -> str:
    return "flow" if field == "flowrate" else field


def read_out(out: object) -> Arrays:
    if not isinstance(out, Mapping) or not all(key in SPACES and isinstance(out[key], Mapping) for key in out):
        raise InputError('out is shaped like Batch.arrays, such as {"nodes": {"pressure": array}}')
    for space, arrays in out.items():
        for name, array in arrays.items():
            if not (is_on_card(array) or (isinstance(array, np.ndarray) and array.flags.writeable)):
                raise InputError(f"out[{space!r}][{name!r}] must be an array that can be written, as from cgd.empty")
    return {space: dict(arrays) for space, arrays in out.items()}


def out_param(out: Arrays, *, is_in_place: bool) -> Json:
    """A null only has the daemon check the name."""
    return {
        space: {daemons_name(name): Out(array) if is_in_place else None for name, array in arrays.items()}
        for space, arrays in out.items()
    }


def apart_from(out: Arrays, rows: Scenarios) -> Scenarios:
    """Copies the columns on the host that results would overwrite before they are read."""
    targets = [array for arrays in out.values() for array in arrays.values() if isinstance(array, np.ndarray)]

    def apart(column: Json) -> Json:
        values = column.get("values")
        if isinstance(values, np.ndarray) and any(np.may_share_memory(values, target) for target in targets):
            return column | {"values": values.copy()}
        return column

    return rows if rows.columns is None else replace(rows, columns=[apart(column) for column in rows.columns])


def adopt_filled(raw: Json, out: Arrays) -> None:
    """Puts each array that the daemon has filled in the place of its reference."""
    for space, arrays in out.items():
        for name, array in arrays.items():
            if isinstance(raw[space].get(daemons_name(name)), dict):
                raw[space][daemons_name(name)] = array


def fill_the_rest(arrays: Arrays, out: Arrays) -> None:
    """Copies into those that the daemon could not reach, and puts them among `arrays`."""
    for space, targets in out.items():
        for name, target in targets.items():
            key = next((key for key in arrays[space] if daemons_name(key) == daemons_name(name)), None)
            if key is None or (values := arrays[space][key]) is target:
                continue
            place = DeviceArray.behind(target) if is_on_card(target) else target
            if place.shape != values.shape or place.dtype.kind != values.dtype.kind:
                raise InputError(
                    f"out[{space!r}][{name!r}] must have the shape {values.shape} and a type like {values.dtype}, "
                    f"not {place.shape} and {place.dtype}"
                )
            if isinstance(place, DeviceArray):
                place.copy_from(values)
            else:
                place[...] = values
            arrays[space][key] = target
