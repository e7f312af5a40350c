"""The small tables that studies take, such as valves and sizes, found by their headings as `cgctl` finds them."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from .errors import InputError
from .times import to_seconds
from .wire import Array

Table = pd.DataFrame | Mapping[str, Any] | str | os.PathLike[str]
"""A DataFrame, a dict of columns, or the path of a plain CSV file."""

# Other headings for a column, in lower case and with only their letters.
_ALIASES = {
    "node": "nodeid junction junctionid hydrant",
    "link": "linkid pipe pipeid",
    "id": "valve valveid",
    "required": "requiredflow fireflow flow",
    "residual": "residualpressure pressure",
    "static": "staticpressure",
    "min_pressure": "minimumpressure",
    "max_pressure": "maximumpressure",
    "cost": "unitcost",
}


def split_unit(heading: str) -> tuple[str, str]:
    match = re.fullmatch(r"(.+?)\s*[(\[](.*)[)\]]\s*", heading)
    return (match[1], match[2]) if match else (heading.strip(), "")


def heading_key(heading: Any) -> str:
    return re.sub(r"\W|_", "", split_unit(str(heading))[0]).lower()


def find_column(table: pd.DataFrame, keys: Iterable[str]) -> Any:
    return next((column for key in keys for column in table.columns if heading_key(column) == key), None)


def _as_frame(table: Table, name: str) -> pd.DataFrame:
    if isinstance(table, str | os.PathLike):
        return pd.read_csv(table, dtype=str, keep_default_na=False, na_values=[""], skipinitialspace=True)
    try:
        frame = pd.DataFrame(table)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a DataFrame, a dict of columns or a path: {error}") from error
    return frame if frame.index.name in (None, *frame.columns) else frame.reset_index()


def read_table(table: Table, name: str, needed: str, optional: str = "") -> pd.DataFrame:
    """The columns that are named, with spaces between them, under those names."""
    frame, columns = _as_frame(table, name), {}
    for column in f"{needed} {optional}".split():
        heading = find_column(frame, [heading_key(column), *_ALIASES.get(column, "").split()])
        if heading is None and column in needed.split():
            raise InputError(f"{name} has no column {column}")
        if heading is None:
            continue
        if split_unit(str(heading))[1]:
            raise InputError(f"{name} has {heading!r}: give its values in the network's units, and head it {column}")
        columns[column] = frame[heading]
    return pd.DataFrame(columns)


def id_text(cell: Any) -> str | None:
    """pandas reads the ID 10 as a number, and as 10.0 in a column with gaps."""
    return None if pd.isna(cell) else str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def ids_in(column: "pd.Series[Any]") -> list[str | None]:
    return [id_text(cell) for cell in column]


def numbers_in(column: "pd.Series[Any]") -> Array:
    try:
        return column.to_numpy(float, na_value=float("nan"))
    except (TypeError, ValueError) as error:
        raise InputError(f"the column {column.name} must hold numbers: {error}") from error


def seconds_in(column: "pd.Series[Any]") -> list[float]:
    """In a table, as in the files of `cgctl`, a time without a colon is in hours."""
    is_hours = ~column.astype(str).str.contains(":")
    hours = numbers_in(column.astype(object).where(is_hours))
    return [
        round(bare * 3600, 0) if is_bare else to_seconds(time)
        for time, bare, is_bare in zip(column, hours, is_hours, strict=True)
    ]


def required_param(required: Any) -> Any:
    """From one flow, a flow for each of some nodes, or a table of node and required."""
    is_table = isinstance(required, pd.DataFrame | str | os.PathLike) or (
        isinstance(required, Mapping) and any(map(pd.api.types.is_list_like, required.values()))
    )
    if not is_table:
        is_by_node = isinstance(required, Mapping | pd.Series)
        return {str(node): flow for node, flow in required.items()} if is_by_node else required
    table = read_table(required, "required", "node required")
    if (twice := table["node"][table["node"].duplicated()]).size:
        raise InputError(f"required names {twice.iloc[0]!r} twice")
    return dict(zip(map(str, ids_in(table["node"])), numbers_in(table["required"]), strict=True))
