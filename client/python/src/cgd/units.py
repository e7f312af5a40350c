"""SI for WNTR models. The daemon works in the units of the model's file, so values are scaled both ways."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from .cuda import DeviceArray, is_on_card
from .errors import InputError
from .scenario_quantities import SCENARIO_QUANTITIES
from .wire import Array, Json

_FOOT_M, _GALLON_M3, DAY_S = 0.3048, 0.003785411784, 86400
_PSI_M = _FOOT_M / 0.4333  # the weight of water as EPANET and WNTR take it

# Each of the daemon's units, as a multiple of an SI unit.
IN_SI: dict[str, tuple[float, str]] = {
    "CFS": (0.0283168466, "m3/s"),
    "GPM": (_GALLON_M3 / 60, "m3/s"),
    "MGD": (1e6 * _GALLON_M3 / DAY_S, "m3/s"),
    "IMGD": (1e6 * 0.00454609 / DAY_S, "m3/s"),
    "AFD": (1233.48184 / DAY_S, "m3/s"),
    "LPS": (1e-3, "m3/s"),
    "LPM": (1e-3 / 60, "m3/s"),
    "MLD": (1e3 / DAY_S, "m3/s"),
    "CMH": (1 / 3600, "m3/s"),
    "CMD": (1 / DAY_S, "m3/s"),
    "CMS": (1, "m3/s"),
    "ft": (_FOOT_M, "m"),
    "in": (0.0254, "m"),
    "mm": (1e-3, "m"),
    "psi": (_PSI_M, "m"),
    "kPa": (_PSI_M / 6.895, "m"),
    "bar": (_PSI_M / 0.068948, "m"),
    "ft/s": (_FOOT_M, "m/s"),
    "ft3": (_FOOT_M**3, "m3"),
    "gal": (_GALLON_M3, "m3"),
}

# The other params, fields and columns that have a unit, by the member of `units` that names it.
_QUANTITIES = {
    "flow": "flow leak_flow emitter_flow deficit base_demand demand_not_met required max_flow size flow_noise",
    "head": "elevation initial_level min_level max_level level_noise",
    "pressure": "pressure min_pressure fire_pressure node_pressure threshold noise bias",
    "velocity": "velocity max_velocity",
}
_QUALITIES = "quality initial_quality max_quality min_quality"


def emitter_in_si(flow_m3_s: float, is_us: bool, exponent: float, specific_gravity: float) -> float:
    """A file's unit of emitter coefficient. Whatever its unit of pressure, the law takes psi or metres of head."""
    return float(flow_m3_s / (_PSI_M if is_us else specific_gravity) ** exponent)


class Units:
    """A file's own units, which need no conversion."""

    def __init__(self, description: Json) -> None:
        self.names: dict[str, str] = dict(description["units"])

    def convert(self, unit: str) -> tuple[float, str]:
        """The factor from one of the daemon's units to the caller's, and the name of that."""
        return 1, unit

    def factor(self, name: str, links: Sequence[str | None] = ()) -> float | Array:
        """The caller's value of a param or field over the daemon's: one for each of `links` where their type tells."""
        return 1

    def for_params(self, params: Json) -> "Units":
        """These units for one call, whose scenarios may have another type of water quality than the file."""
        return self

    def for_result(self, raw: Json) -> "Units":
        """Likewise for its result."""
        units = copy.copy(self)
        units.names = self.names | raw.get("units", {})
        return units

    def curve_factors(self, curve: str) -> tuple[float, float]:
        """The same for the x and the y of a curve."""
        return 1, 1

    def control_factor(self, position: str) -> float:
        """The same for a control's level, which at a junction is a pressure."""
        return 1

    def to_daemon(self, params: Json) -> Json:
        return params

    def keeps_column(self, name: str) -> bool:
        """Whether a table's column goes to the daemon as it is."""
        return True

    def from_daemon(self, name: str, values: Array, links: Sequence[str] = ()) -> Array:
        factor = self.factor(name, links)
        is_same = factor == 1 if np.isscalar(factor) else np.all(factor == 1)
        return values if is_same else values * np.asarray(factor, values.dtype)


class SiUnits(Units):
    """WNTR's: m, m3/s, m of water, s and kg/m3."""

    def __init__(
        self,
        description: Json,
        emitter_exponent: float = 0.5,
        specific_gravity: float = 1,
        bulk: float = 1 / DAY_S,
        wall: float | None = None,
    ) -> None:
        """`bulk` and `wall` are the file's units of those coefficients, where the reactions are not of order 1."""
        units, options, links = description["units"], description["options"], description["links"]
        self.names = {quantity: self.convert(unit)[1] for quantity, unit in units.items()}
        self._factors = {name: self.convert(units[q])[0] for q, names in _QUANTITIES.items() for name in names.split()}
        length, pressure, flow = (self.convert(units[quantity])[0] for quantity in ("head", "pressure", "flow"))
        of_quantity = {quantity: self.convert(unit)[0] for quantity, unit in units.items()} | {
            "roughness": length / 1000 if options["headloss"] == "D-W" else 1,
            "emitter": emitter_in_si(flow, units["head"] == "ft", emitter_exponent, specific_gravity),
            "area": length**2,
            "bulk_rate": bulk,
            "wall_rate": wall or length / DAY_S,
        }
        self._factors |= {name: of_quantity[q] for name, q in SCENARIO_QUANTITIES.items() if q in of_quantity}
        concentration = self._concentration = 1e-6 if units.get("quality", "").lower().startswith("u") else 1e-3
        self._quality_type: str = options["quality"]
        self._set_quality_type(self._quality_type)
        self._factors |= {
            "volume_not_met": length**3,
            "volume_consumed": length**3,
            "mass_consumed": concentration / 1000,
            "area": length**2,
            "reaction_rate": concentration / DAY_S,
        }
        self._watts = 745.699872 if units["head"] == "ft" else 1000
        self._curve_uses = {name: curve["use"] for name, curve in description.get("curves", {}).items()}
        self._curve_factors = {"volume": (length, length**3), "efficiency": (flow, 1.0), "valve": (1.0, 1.0)}
        tanks = {
            name
            for name, kind in zip(*map(description["nodes"].get, ("id", "type")), strict=True)
            if kind != "junction"
        }
        self._control_factors = {
            str(control["position"]): length if control.get("node") in tanks else pressure
            for control in description.get("controls", [])
        }
        self._link_ids: list[str] = links["id"]
        self._link_types = dict(zip(links["id"], links["type"], strict=True))
        self._link_tags = dict(zip(links["id"], links["tag"], strict=True))
        self._by_link_type = {
            "headloss": dict.fromkeys(links["type"], length) | {"pipe": 1e-3, "cv": 1e-3},
            "setting": dict.fromkeys(["prv", "psv", "pbv"], pressure)
            | {"pipe": self._factors["roughness"], "fcv": self._factors["flow"]},
        }

    def _set_quality_type(self, quality_type: str) -> None:
        in_si = {"age": (3600.0, "s"), "chemical": (self._concentration, "kg/m3"), "trace": (1.0, "%")}
        factor, name = in_si.get(quality_type, (1.0, None))
        self._factors = self._factors | dict.fromkeys(_QUALITIES.split(), factor)
        self.names = self.names | ({"quality": name} if name else {})

    def for_params(self, params: Json) -> "Units":
        def types_in(scenario: Any) -> list[Any]:
            given = scenario if isinstance(scenario, Mapping) else {}
            return [given.get("quality_type") or ("trace" if given.get("trace_node") is not None else None)]

        shared = params.get("quality_type") or types_in(params.get("scenario"))[0] or self._quality_type
        own = [found for scenario in params.get("scenarios") or [] for found in types_in(scenario)]
        for column in params.get("table", {}).get("columns", []):
            if column["name"] == "quality_type":
                own += list(np.ravel(column.get("values", column.get("value"))))
        types = {str(found or shared).lower().partition(":")[0] for found in own or [shared]} - {"none"}
        types |= set(params.get("quality_uses") or []) - {"changes"}
        if len(types) > 1:
            raise InputError(f"in SI, the scenarios of one call need one quality_type, not {sorted(types)}")
        units = copy.copy(self)
        units._set_quality_type(types.pop() if types else self._quality_type)
        return units

    def for_result(self, raw: Json) -> "Units":
        unit = raw.get("units", {}).get("quality")
        return self.for_params({"quality_type": unit and {"hrs": "age", "%": "trace"}.get(unit, "chemical")})

    def _strength_factor(self, source_type: Any) -> Array:
        """A source of mass is in kg/s, and any other in kg/m3."""
        if source_type is None:
            raise InputError("in SI, source_strength needs a source_type beside it, which says what it measures")
        is_mass = np.isin(np.char.lower(np.asarray(source_type).astype(str)), ["mass", "1", "1.0"])
        return np.where(is_mass, self._concentration / 1000 / 60, self._concentration)

    def convert(self, unit: str) -> tuple[float, str]:
        return IN_SI.get(unit, (1, unit))

    def factor(self, name: str, links: Sequence[str | None] = ()) -> float | Array:
        if SCENARIO_QUANTITIES.get(name) == "leakage":
            raise InputError(f"{name} has no counterpart in a WNTR model: give an emitter, or load an .inp file")
        if name not in self._by_link_type:
            return self._factors.get(name, 1)
        return np.array([self._by_link_type[name].get(self._link_types.get(link), 1) for link in links], float)

    def curve_factors(self, curve: str) -> tuple[float, float]:
        """One that the model lacks, or does not use, is head against flow."""
        return self._curve_factors.get(self._curve_uses.get(curve, ""), (self._factors["flow"], self._factors["head"]))

    def control_factor(self, position: str) -> float:
        return self._control_factors.get(position, 1)

    def to_daemon(self, params: Json) -> Json:
        converted: Json = self._fields(params)
        if params.get("scenario"):
            converted["scenario"] = self._scenario(params["scenario"])
        if "scenarios" in params:
            converted["scenarios"] = [self._scenario(scenario) for scenario in params["scenarios"]]
        if "table" in params:
            columns = params["table"]["columns"]
            converted["table"] = {"columns": [self._column(column, columns) for column in columns]}
        if "report" in params:
            converted["report"] = self._fields(params["report"])
        for holder in (converted, converted.get("report", {})):
            if isinstance(holder.get("observed"), list):
                holder["observed"] = [self._observation(series) for series in holder["observed"]]
        return converted

    def keeps_column(self, name: str) -> bool:
        field = name.rpartition(".")[2]
        return not name.startswith("controls.") and field not in self._by_link_type and self.factor(field) == 1

    def _fields(self, fields: Any, links: Sequence[str] = ()) -> Any:
        """An object of named values, or a list of them. Whatever is malformed goes on, for the daemon to name."""
        if isinstance(fields, list):
            return [self._fields(item, links) for item in fields]
        if not isinstance(fields, Mapping):
            return fields
        converted = {name: _divide(value, self._shared_factor(name, links)) for name, value in fields.items()}
        if fields.get("source_strength") is not None:
            factor = float(self._strength_factor(fields.get("source_type")))
            converted["source_strength"] = _divide(fields["source_strength"], factor)
        if isinstance(fields.get("quality"), Mapping):
            limits = {name: self.factor("quality") for name in ("low", "high", "threshold", "hazard")}
            converted["quality"] = {name: _divide(v, limits.get(name, 1)) for name, v in fields["quality"].items()}
        return converted

    def _shared_factor(self, name: str, links: Sequence[str]) -> float:
        factors = np.unique(self.factor(name, links))
        if factors.size > 1:
            raise InputError(f"one {name} cannot serve links whose settings have different units: {', '.join(links)}")
        return float(factors[0]) if factors.size else 1

    def _valves_in(self, group: Mapping[str, Any]) -> list[str]:
        """The links of a group that take a setting."""
        members = self._link_ids if isinstance(group.get("links", "all"), str) else group["links"]
        tagged = (link for link in members if group.get("tag") in (None, self._link_tags.get(link)))
        return [link for link in tagged if self._link_types.get(link) not in ("pipe", "cv", "pump")]

    def _scenario(self, scenario: Any) -> Any:
        if not isinstance(scenario, Mapping):
            return scenario
        converted = self._fields(scenario)
        for space in ("nodes", "links"):
            if isinstance(scenario.get(space), Mapping):
                converted[space] = {key: self._fields(change, [key]) for key, change in scenario[space].items()}
        if isinstance(scenario.get("groups"), list):
            converted["groups"] = [
                self._fields(g, self._valves_in(g) if "setting" in g else ()) for g in scenario["groups"]
            ]
        if isinstance(scenario.get("controls"), Mapping):
            converted["controls"] = {key: self._control(str(key), c) for key, c in scenario["controls"].items()}
        if isinstance(scenario.get("add"), Mapping):
            converted["add"] = {kind: self._additions(kind, items) for kind, items in scenario["add"].items()}
        if "curves" in scenario:
            converted["curves"] = self._curves(scenario["curves"])
        return converted

    def _control(self, position: str, change: Any) -> Any:
        if not isinstance(change, Mapping):
            return change
        return {**change, "level": _divide(change.get("level"), self.control_factor(position))}

    def _curves(self, curves: Any) -> Any:
        if not isinstance(curves, Mapping):
            return curves
        return {name: _divide(points, np.array(self.curve_factors(name))) for name, points in curves.items()}

    def _additions(self, kind: str, elements: Any) -> Any:
        if kind == "curves":
            return self._curves(elements)
        if not isinstance(elements, list) or not all(isinstance(element, Mapping) for element in elements):
            return elements
        if kind == "tanks" and any(element.get("curve") not in (None, *self._curve_uses) for element in elements):
            raise InputError("in SI, a new curve is head against flow: add a tank's volume curve to the model")
        length = self._factors["head"]
        own = {"power": self._watts, "min_volume": length**3} | ({"diameter": length} if kind == "tanks" else {})

        def factor(name: str, element: Mapping[str, Any]) -> Any:
            if name == "setting":
                return self._by_link_type[name].get(element.get("type", ""), 1)
            return own.get(name) or self.factor(name)

        return [{name: _divide(value, factor(name, item)) for name, value in item.items()} for item in elements]

    def _column(self, column: Json, columns: list[Json]) -> Json:
        kind, _, rest = column["name"].partition(".")
        key, _, name = rest.rpartition(".") if rest else ("", "", kind)
        if kind == "patterns":
            return column
        factor = self._setting_factor(column, kind, key, columns) if name == "setting" else self.factor(name)
        if kind == "controls":
            factor = self.control_factor(key) if name == "level" else 1
        if name == "source_strength":
            types = next((c for c in columns if c["name"] == column["name"].removesuffix("strength") + "type"), {})
            factor = self._strength_factor(types.get("values", types.get("value")))
        if np.ndim(factor) > 0 and "value" in column:
            return {"name": column["name"], "values": _divide(column["value"], factor)}
        return column | {part: _divide(column[part], factor) for part in ("value", "values") if part in column}

    def _setting_factor(self, column: Json, kind: str, key: str, columns: list[Json]) -> float | Array:
        if kind != "setting" or "links" in column or "tag" in column:
            groups: dict[str, Json] = {"links": {"links": [key]}, "tags": {"tag": key}}
            links = self._valves_in(groups.get(kind, column))
            is_per_link = np.ndim(column.get("values", 0)) == 2
            return self.factor("setting", links) if is_per_link else self._shared_factor("setting", links)
        chooser = next((c for c in columns if c["name"] in ("link", "link_index")), {"name": "link"})
        chosen = np.asarray(chooser.get("values", chooser.get("value")), object)
        named = dict(enumerate(self._link_ids)) if chooser["name"] == "link_index" else {}
        factors = np.reshape(self.factor("setting", [named.get(link, link) for link in chosen.flat]), chosen.shape)
        if factors.ndim == 2 and np.ndim(column.get("values", 0)) != 2:
            raise InputError("with several links in a row, setting needs a value for each")
        return factors

    def _observation(self, series: Json) -> Json:
        """The weight grows as the values shrink, so that a misfit is in SI."""
        factor = self._shared_factor(series.get("field", ""), ())
        return series | {"values": _divide(series.get("values"), factor), "weight": series.get("weight", 1) * factor**2}


def _divide(value: Any, factor: float | Array) -> Any:
    if value is None or isinstance(value, bool | str) or (np.ndim(factor) == 0 and factor == 1):
        return value
    if isinstance(value, Mapping):
        return {key: _divide(item, factor) for key, item in value.items()}
    try:
        return np.asarray(DeviceArray.behind(value).numpy() if is_on_card(value) else value, float) / factor
    except (TypeError, ValueError):
        return value


def as_ids(ids: Iterable[Any] | str) -> list[str] | str:
    """IDs as the daemon takes them: from one ID, "all", or any collection, whose numbers are taken as text."""
    if isinstance(ids, str):
        return ids if ids == "all" else [ids]
    return [str(one) for one in ids]
