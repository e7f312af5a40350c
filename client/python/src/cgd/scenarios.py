"""The scenarios of a batch, in any of the forms that callers hold them, as params that can be cut into pieces."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .cuda import DeviceArray, is_on_card
from .errors import InputError
from .wire import Array, Json

ScenarioSource = pd.DataFrame | Mapping[str, Any] | Iterable[Mapping[str, Any]]

_ID_COLUMNS = ("node", "link", "trace_node", "curve", "pattern", "schedule", "source_pattern")


def _id_text(cell: Any) -> Any:
    """pandas reads the ID 10 as a number, and as 10.0 in a column with gaps."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell if cell is None else str(cell)


def _cells(name: str, values: Any) -> Array:
    """Numbers with NaN for no change, which travel in binary; or else objects with None."""
    if isinstance(values, np.ma.MaskedArray):
        blank = np.array(np.nan if values.dtype.kind in "iuf" else None)
        values = np.where(values.mask, blank, values.data) if np.ma.is_masked(values) else values.data
    array = np.asarray(values) if hasattr(values, "__array__") else np.array(values, object)
    if array.dtype == object and array.ndim == 1 and array.size and np.ndim(array[0]) == 1:
        if len({np.shape(row) for row in array}) > 1:
            raise InputError(f"the rows of column {name!r} differ in length")
        array = np.array([list(row) for row in array], object)
    field = name.rpartition(".")[2]
    holds_ids = field in _ID_COLUMNS[:4] or (field in _ID_COLUMNS and array.ndim == 1)
    if array.dtype.kind in "iuf" and not holds_ids:
        return array
    cells: Array = np.where(pd.isna(array), np.array(None), array.astype(object))
    return np.asarray(np.frompyfunc(_id_text, 1, 1)(cells), object) if holds_ids else cells


def _column(name: str, values: Any) -> Json:
    """`values` may also be one value for all rows, or a whole column object such as {"name", "links", "values"}."""
    column = {"name": name, **values} if isinstance(values, Mapping) else {"name": name, "values": values}
    if "values" not in column:
        return column
    if is_on_card(column["values"]):
        return column | {"values": DeviceArray.behind(column["values"])}
    cells = _cells(column["name"], column.pop("values"))
    return column | ({"values": cells} if cells.ndim else {"value": cells.item()})


def is_plain_column(name: object) -> bool:
    """Whether numbers in it are values, and not IDs."""
    return isinstance(name, str) and name.rpartition(".")[2] not in (*_ID_COLUMNS, "id")


def table_columns(table: pd.DataFrame | Mapping[str, Any]) -> list[Json]:
    return [_column(str(name), values) for name, values in table.items() if name != "id"]


@dataclass(frozen=True)
class Scenarios:
    index: "pd.Index[Any]"
    objects: list[Mapping[str, Any]] | None = None
    columns: list[Json] | None = None

    @staticmethod
    def read(source: "ScenarioSource | Scenarios") -> "Scenarios":
        if isinstance(source, Scenarios):
            return source
        if isinstance(source, pd.DataFrame | Mapping):
            return Scenarios._read_table(source)
        objects = list(source)
        if not all(isinstance(scenario, Mapping) for scenario in objects):
            raise InputError("scenarios must be a list of dicts, a DataFrame, or a dict of columns")
        ids = [scenario.get("id", position) for position, scenario in enumerate(objects)]
        return Scenarios(pd.Index(ids, name="scenario"), objects)

    @staticmethod
    def _read_table(table: pd.DataFrame | Mapping[str, Any]) -> "Scenarios":
        columns = table_columns(table)
        lengths = {column["name"]: len(column["values"]) for column in columns if "values" in column}
        lengths |= {"id": len(table["id"])} if "id" in table else {}
        if len(set(lengths.values())) != 1:
            raise InputError(f"a table needs columns of one length, not {lengths}")
        if "id" in table:
            return Scenarios(pd.Index(table["id"]).rename("scenario"), columns=columns)
        if isinstance(table, pd.DataFrame):
            return Scenarios(table.index.to_flat_index().rename("scenario"), columns=columns)
        return Scenarios(pd.RangeIndex(max(lengths.values()), name="scenario"), columns=columns)

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, rows: slice) -> "Scenarios":
        if self.columns is None:
            return Scenarios(self.index[rows], (self.objects or [])[rows])
        columns = [
            column | {"values": column["values"][rows]} if "values" in column else column for column in self.columns
        ]
        return Scenarios(self.index[rows], columns=columns)

    def params(self) -> Json:
        if self.columns is None:
            return {"scenarios": self.objects}
        # The daemon needs IDs only to name a scenario in an error.
        names = [{"name": "id", "values": list(self.index)}] if self.index.inferred_type == "string" else []
        return {"table": {"columns": names + self.columns}}
