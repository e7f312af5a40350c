"""A model's patterns, demands and curves as the lines of their sections."""

import math
from collections.abc import Iterator
from typing import Any

from .fields import FileUnits, line

_FACTORS_PER_LINE = 12


def _flat_pattern(model: Any) -> str:
    """A name that none of the model's patterns has."""
    name = "flat"
    while name in model.pattern_name_list:
        name += "_"
    return name


def default_pattern(model: Any) -> str | None:
    name = str(model.options.hydraulic.pattern)
    return name if name in model.pattern_name_list else None


def file_default_pattern(model: Any) -> str:
    """Without the option it is '1', which is also the only one that WNTR's reader allows to be undefined."""
    return default_pattern(model) or (_flat_pattern(model) if "1" in model.pattern_name_list else "1")


def _is_constant(model: Any, demand: Any) -> bool:
    """A demand that follows the default pattern has its name, whether or not there is such a pattern."""
    return demand.pattern is None and (demand.pattern_name or "1") in ("1", model.options.hydraulic.pattern)


def _needs_flat_pattern(model: Any, demand: Any) -> bool:
    """In a file, a demand that names no pattern follows the default."""
    return _is_constant(model, demand) and demand.base_value != 0 and default_pattern(model) is not None


def _demands(model: Any) -> Iterator[tuple[str, Any]]:
    return ((name, demand) for name, junction in model.junctions() for demand in junction.demand_timeseries_list)


def demand_lines(model: Any, units: FileUnits) -> Iterator[str]:
    for name, demand in _demands(model):
        pattern = demand.pattern_name
        if _is_constant(model, demand):
            pattern = _flat_pattern(model) if _needs_flat_pattern(model, demand) else None
        category = ";" + " ".join(str(demand.category).split()) if demand.category else None
        yield line(name, demand.base_value / units.flow, pattern, category)


def ends(pattern: Any) -> bool:
    """Whether it is 0 after its last factor. To WNTR, a single factor holds for ever."""
    return not pattern.wrap and len(pattern) > 1


def pattern_lines(model: Any) -> Iterator[str]:
    time = model.options.time
    steps = math.floor((time.pattern_start + time.duration) / time.pattern_timestep) + 1
    for name, pattern in model.patterns():
        factors = list(pattern.multipliers) or [1.0]
        factors += [0.0] * (steps - len(factors) if ends(pattern) else 0)
        for first in range(0, len(factors), _FACTORS_PER_LINE):
            yield line(name, *factors[first : first + _FACTORS_PER_LINE])
    flat = _flat_pattern(model)
    if file_default_pattern(model) == flat or any(_needs_flat_pattern(model, demand) for _, demand in _demands(model)):
        yield line(flat, 1)


def curve_uses(model: Any) -> dict[str, set[str]]:
    """What each curve serves as. That decides its units, whatever `curve_type` it was given."""
    named = [(tank.vol_curve_name, "VOLUME") for _, tank in model.tanks()]
    named += [(pump.pump_curve_name, "HEAD") for _, pump in model.head_pumps()]
    named += [(getattr(pump.efficiency_curve, "name", None), "EFFICIENCY") for _, pump in model.pumps()]
    named += [(valve.headloss_curve_name, "HEAD") for _, valve in model.gpvs()]
    return {name: {use for curve, use in named if curve == name} for name in model.curve_name_list}


def curve_lines(model: Any, units: FileUnits) -> Iterator[str]:
    axes = {
        "VOLUME": (units.length, units.volume),
        "HEAD": (units.flow, units.length),
        "HEADLOSS": (units.flow, units.length),
        "EFFICIENCY": (units.flow, 1.0),
    }
    for name, uses in curve_uses(model).items():
        curve = model.get_curve(name)
        x_unit, y_unit = axes.get(min(uses, default=curve.curve_type), (1.0, 1.0))
        yield from (line(name, x / x_unit, y / y_unit) for x, y in curve.points)
