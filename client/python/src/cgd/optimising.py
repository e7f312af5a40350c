"""Pipe sizing and pump scheduling."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .client import Client
from .saving import save_inp
from .scenarios import Scenarios, ScenarioSource
from .search import Search, make_search
from .tables import Table, ids_in, numbers_in, read_table, required_param, seconds_in
from .times import Time, to_seconds
from .units import Units, as_ids
from .wire import Json

if TYPE_CHECKING:
    Tariff = Mapping[Time, float] | pd.Series[float] | pd.DataFrame | str | os.PathLike[str]

_BREACH_QUANTITIES = {"max_velocity": "max_velocity", "end_level": "min_level", "max_starts": "", "supply": ""}


@dataclass(frozen=True, repr=False, eq=False)
class Answer(Search):
    """A search whose answer must keep limits, and is written into the network's file."""

    breaches: pd.DataFrame = None  # type: ignore[assignment]
    """The limits that the answer breaks, worst first: limit, id, case, time, value and allowed."""
    _write: Callable[[], bytes] = bytes

    @property
    def cost(self) -> float:
        return float(self.raw["cost"])

    @cached_property
    def inp(self) -> bytes:
        """The file with the answer in it, which `Network` takes."""
        return self._write()

    def save(self, path: str | os.PathLike[str]) -> None:
        save_inp(path, self.inp)


@dataclass(frozen=True, repr=False, eq=False)
class Design(Answer):
    """`table` is the list of works."""

    front: pd.DataFrame | None = None
    """If it was asked for: a row for each design, by cost and resilience, with the diameter of each pipe."""


@dataclass(frozen=True, repr=False, eq=False)
class Schedule(Answer):
    """`table` has each pump's cost, starts and runs."""

    speeds: pd.DataFrame = None  # type: ignore[assignment]
    """Of each pump, from each time in seconds on; 0 is off."""
    levels: pd.DataFrame = None  # type: ignore[assignment]
    """Of each tank, at each hydraulic step."""

    @property
    def saving(self) -> float:
        """Against the file's own operation."""
        return float(self.raw["saving"])


def _sizes_param(sizes: Table, units: Units) -> Json:
    table = read_table(sizes, "sizes", "diameter cost", "roughness")
    factors = {
        "diameter": units.factor("diameter"),
        "cost": 1 / units.factor("length"),
        "roughness": units.factor("roughness"),
    }
    param = {name: numbers_in(table[name]) / factor for name, factor in factors.items() if name in table}
    return param | {"diameter": param["diameter"].round(9)}


def _limits_param(limits: Table | None, units: Units) -> Json | None:
    if limits is None:
        return None
    table = read_table(limits, "limits", "node", "min_pressure max_pressure")
    bounds = (name for name in ("min_pressure", "max_pressure") if name in table)
    param = {name: numbers_in(table[name]) / units.factor("pressure") for name in bounds}
    return {"node": ids_in(table["node"]), **param}


def _tariff_param(tariff: "Tariff") -> Json:
    if isinstance(tariff, Mapping | pd.Series):
        rows = [(to_seconds(time), float(price)) for time, price in dict(tariff).items()]
    else:
        table = read_table(tariff, "tariff", "time price")
        rows = list(zip(seconds_in(table["time"]), numbers_in(table["price"]), strict=True))
    rows.sort()
    return {"time": [time for time, _ in rows], "price": [price for _, price in rows]}


def _breaches(raw: Json, units: Units) -> pd.DataFrame:
    table = pd.DataFrame(raw["breaches"], columns=["limit", "id", "case", "time", "value", "allowed"])
    factors = np.array([units.factor(_BREACH_QUANTITIES.get(limit, "pressure")) for limit in table["limit"]], float)
    return table.assign(value=table["value"].astype(float) * factors, allowed=table["allowed"].astype(float) * factors)


class Optimising:
    """The part of `Network` that sizes pipes and schedules pumps.

    Both take `seconds` or `evaluations`, `seed`, and `on_best`, which is called with the cost as it falls. Ctrl-C
    returns the best so far. A table may be a DataFrame, a dict of columns, or the path of a plain CSV file.
    """

    if TYPE_CHECKING:
        client: Client
        _units: Units

        def edit(self, scenario: Mapping[str, Any] | None = None) -> bytes: ...

        def _search(self, method: str, params: Json) -> Json: ...

    def _write_answer(self, scenario: Mapping[str, Any] | None, answer: Json) -> bytes:
        return bytes(self.client.call("network.edit", {"inp": self.edit(scenario), "scenario": answer})["inp"])

    def _parts_of_answer(self, raw: Json, params: Json) -> Json:
        write = partial(self._write_answer, params.get("scenario"), raw["answer"])
        return {"breaches": _breaches(raw, self._units), "_write": write}

    def design(
        self,
        sizes: Table,
        *,
        pipes: Iterable[Any] | pd.DataFrame | str | None = None,
        limits: Table | None = None,
        cases: ScenarioSource | None = None,
        required: "float | pd.Series[float] | Table | None" = None,
        **params: Any,
    ) -> Design:
        """The cheapest `sizes`, a table of diameter and cost, that keep `min_pressure` or `limits` in every case.

        `limits` has node, min_pressure and perhaps max_pressure. `cases` are as for `batch`, and `required` as for
        `fireflow`.
        """
        if isinstance(pipes, pd.DataFrame):
            pipes = ids_in(read_table(pipes, "pipes", "link")["link"])
        params |= {"sizes": _sizes_param(sizes, self._units), "limits": _limits_param(limits, self._units)}
        params |= {"pipes": None if pipes is None else as_ids(pipes), "required": required_param(required)}
        raw = self._search("network.design", params | ({} if cases is None else Scenarios.read(cases).params()))
        front = None
        if "front" in raw:
            index = pd.MultiIndex.from_arrays(
                [raw["front"]["cost"], raw["front"]["resilience"]], names=["cost", "resilience"]
            )
            front = pd.DataFrame(raw["front"]["diameter"] * self._units.factor("diameter"), index, raw["front"]["link"])
        found = make_search(Design, raw, self._units, front=front, **self._parts_of_answer(raw, params))
        found.table["unit_cost"] /= self._units.factor("length")
        return found

    def schedule(
        self,
        *,
        tariff: "Tariff | None" = None,
        limits: Table | None = None,
        step: Time = 3600,
        pumps: Iterable[Any] | str | None = None,
        variable_speed: Iterable[Any] | str | None = None,
        **params: Any,
    ) -> Schedule:
        """The cheapest times to run the pumps that keep `min_pressure` or `limits`, the tanks and `max_starts`.

        `tariff` gives the price of a kWh from each time of day on, such as {"7:00": 0.2, "23:00": 0.08}. It may
        also be a DataFrame or a file of time and price.
        """
        if tariff is not None:
            params["scenario"] = {**(params.get("scenario") or {}), "tariff": _tariff_param(tariff)}
        chosen = {"pumps": pumps, "variable_speed": variable_speed}
        params |= {name: as_ids(ids) for name, ids in chosen.items() if ids is not None}
        params |= {"limits": _limits_param(limits, self._units), "step": to_seconds(step)}
        raw = self._search("network.schedule", params)
        times = pd.Index(np.arange(raw["speeds"].shape[1]) * int(raw["conditions"]["step"]), name="time")
        speeds = pd.DataFrame(raw["speeds"].T, times, raw["table"]["link"])
        run, tanks = raw["scheduled"], [tank["id"] for tank in raw["tanks"]]
        levels = pd.DataFrame(
            run["level"] * self._units.factor("min_level"), pd.Index(run["time"].astype(int), name="time"), tanks
        )
        return make_search(
            Schedule, raw, self._units, speeds=speeds, levels=levels, **self._parts_of_answer(raw, params)
        )
