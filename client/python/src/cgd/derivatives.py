"""A batch's gradient and Jacobian, in the caller's units."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .units import Units
from .wire import Array, Json

VALIDITIES = ["smooth", "switching", "invalid"]
"""In the order of the daemon's codes."""


def ids_of(variable: str, description: Json) -> list[str]:
    return list(description["nodes" if variable in ("demand", "emitter") else "links"]["id"])


def _per_callers_unit(variable: str, values: Array, ids: list[str], units: Units) -> Array:
    factor = units.factor(variable, ids)
    return values if np.all(factor == 1) else values / np.asarray(factor, values.dtype)


def gradient_tables(raw: Json, scenarios: "pd.Index[Any]", description: Json, units: Units) -> dict[str, pd.DataFrame]:
    tables = {}
    for variable, values in raw.get("gradient", {}).items():
        ids = ids_of(variable, description)
        cells = _per_callers_unit(variable, values, ids, units)
        tables[variable] = pd.DataFrame(cells, scenarios, pd.Index(ids, name="name"), copy=False)
    return tables


def jacobian_tables(raw: Json, scenarios: "pd.Index[Any]", description: Json, units: Units) -> dict[str, pd.DataFrame]:
    if "jacobian" not in raw:
        return {}
    sensors = [f"{sensor['field']}:{sensor['id']}" for sensor in raw["sensors"]]
    factors = np.concatenate([np.atleast_1d(units.factor(s["field"], [s["id"]])) for s in raw["sensors"]])
    rows = pd.MultiIndex.from_product([scenarios, raw["times"], sensors], names=["scenario", "time", "sensor"])
    tables = {}
    for variable, values in raw["jacobian"].items():
        ids = ids_of(variable, description)
        cells = _per_callers_unit(variable, values if np.all(factors == 1) else values * factors[:, None], ids, units)
        tables[variable] = pd.DataFrame(cells.reshape(len(rows), -1), rows, pd.Index(ids, name="name"), copy=False)
    return tables


def weights_to_daemon(report: Mapping[str, Any], description: Json, units: Units) -> Json:
    """A weight grows as its value shrinks, so that their product is the same."""
    links = report.get("links", "all")
    ids = description["links"]["id"] if isinstance(links, str) else links
    return {
        space: {field: np.asarray(values, float) * units.factor(field, ids) for field, values in fields.items()}
        for space, fields in report["weights"].items()
    }
