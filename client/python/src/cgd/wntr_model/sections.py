"""A model as the sections of an .inp file."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..units import DAY_S
from . import series
from .controls import control_lines, rule_lines, status_word
from .fields import FileUnits, clock, is_pressure_driven, label, leaves_pressure_span, line

_MIXING_MODELS = ("MIXED", "2COMP", "FIFO", "LIFO")
_PLAIN_OPTIONS = (
    "headloss specific_gravity viscosity trials accuracy checkfreq maxcheck damplimit headerror flowchange "
    "demand_multiplier emitter_exponent pressure_exponent"
)
_TIMES = (
    "duration hydraulic_timestep quality_timestep rule_timestep pattern_timestep pattern_start report_timestep "
    "report_start"
)


def _given(words: str, value: Any, unit: float = 1.0) -> Iterator[str]:
    """A line, if the model has the value."""
    if value is not None:
        yield line(words, value if isinstance(value, str) else value / unit)


def _tank(tank: Any, units: FileUnits) -> str:
    lengths = (tank.elevation, tank.init_level, tank.min_level, tank.max_level, tank.diameter)
    shape = (tank.min_vol / units.volume, tank.vol_curve_name or "*", "YES" if tank.overflow else "NO")
    return line(tank.name, *(length / units.length for length in lengths), *shape)


def _link(link: Any, *fields: Any) -> str:
    return line(link.name, link.start_node_name, link.end_node_name, *fields)


def _pipe(pipe: Any, units: FileUnits) -> str:
    status = "CLOSED" if pipe.initial_status == 0 else "CV" if pipe.check_valve else "OPEN"
    sizes = (pipe.length / units.length, pipe.diameter / units.diameter, pipe.roughness / units.roughness)
    return _link(pipe, *sizes, pipe.minor_loss, status)


def _pump(pump: Any, units: FileUnits) -> str:
    law = pump.pump_curve_name if pump.pump_type == "HEAD" else pump.power / units.power
    return _link(pump, pump.pump_type, law, "SPEED", pump.base_speed, *_given("PATTERN", pump.speed_pattern_name))


def _valve(valve: Any, units: FileUnits) -> str:
    setting = valve.headloss_curve_name if valve.valve_type == "GPV" else valve.initial_setting / units.setting(valve)
    return _link(valve, valve.diameter / units.diameter, valve.valve_type, setting, valve.minor_loss)


def _statuses(model: Any) -> Iterator[str]:
    for name, pump in model.pumps():
        if pump.initial_status == 0:
            yield line(name, "CLOSED")
        elif pump.initial_setting not in (None, 1):
            yield line(name, pump.initial_setting)
    for name, valve in model.valves():
        if (status := status_word(valve.initial_status)) != "ACTIVE":
            yield line(name, status)


def _energy(model: Any, units: FileUnits) -> Iterator[str]:
    energy = model.options.energy
    yield from _given("GLOBAL EFFICIENCY", energy.global_efficiency)
    yield from _given("GLOBAL PRICE", energy.global_price, units.price)
    yield from _given("GLOBAL PATTERN", energy.global_pattern)
    yield from _given("DEMAND CHARGE", energy.demand_charge)
    for name, pump in model.pumps():
        yield from _given(f"PUMP {name} EFFICIENCY", getattr(pump.efficiency_curve, "name", None))
        yield from _given(f"PUMP {name} PRICE", pump.energy_price, units.price)
        yield from _given(f"PUMP {name} PATTERN", pump.energy_pattern)


def _source(source: Any, units: FileUnits) -> str:
    kind, strength = source.source_type.upper(), source.strength_timeseries
    unit = units.mass_rate if kind == "MASS" else units.concentration
    return line(source.node_name, kind, strength.base_value / unit, strength.pattern_name)


def _reactions(model: Any, units: FileUnits) -> Iterator[str]:
    reaction = model.options.reaction
    yield from (line("ORDER", place, getattr(reaction, f"{place}_order")) for place in ("bulk", "tank", "wall"))
    yield line("GLOBAL BULK", reaction.bulk_coeff / units.bulk)
    yield line("GLOBAL WALL", reaction.wall_coeff / units.wall)
    yield from _given("LIMITING POTENTIAL", reaction.limiting_potential)
    yield from _given("ROUGHNESS CORRELATION", reaction.roughness_correl)
    for name, tank in model.tanks():
        yield from _given(f"TANK {name}", tank.bulk_coeff, units.bulk)
    for name, pipe in model.pipes():
        yield from _given(f"BULK {name}", pipe.bulk_coeff, units.bulk)
        yield from _given(f"WALL {name}", pipe.wall_coeff, units.wall)


def _mixing(model: Any) -> Iterator[str]:
    for name, tank in model.tanks():
        if tank.mixing_model is not None:
            yield line(name, _MIXING_MODELS[tank.mixing_model.value], tank.mixing_fraction)


def _quality_mode(quality: Any, units: FileUnits) -> str:
    if units.quality_mode != "CHEMICAL":
        return line(units.quality_mode, quality.trace_node if units.quality_mode == "TRACE" else None)
    name = str(quality.chemical_name)
    # A file takes these names for keywords, and CHEMICAL is always in mg/L.
    if name.upper().startswith(("NONE", "AGE", "TRACE", *(["CHEM"] if units.is_micrograms else []))):
        name = "Substance"
    return line(label(name), "ug/L" if units.is_micrograms else "mg/L")


def _options(model: Any, units: FileUnits) -> Iterator[str]:
    hydraulic, quality = model.options.hydraulic, model.options.quality
    yield line("UNITS", units.flow_word)
    yield line("PRESSURE", units.pressure_word)
    yield from (line(name.replace("_", " "), getattr(hydraulic, name)) for name in _PLAIN_OPTIONS.split())
    yield line("UNBALANCED", hydraulic.unbalanced, hydraulic.unbalanced_value)
    yield line("PATTERN", series.file_default_pattern(model))
    yield line("DEMAND MODEL", "PDA" if is_pressure_driven(hydraulic) else "DDA")
    # A scenario may turn to pressure-driven demand, so the limits go along wherever a file can hold them.
    if leaves_pressure_span(hydraulic, units.pressure_word) and hydraulic.minimum_pressure >= 0:
        yield line("MINIMUM PRESSURE", hydraulic.minimum_pressure / units.pressure)
        yield line("REQUIRED PRESSURE", hydraulic.required_pressure / units.pressure)
    yield from _given("HYDRAULICS", hydraulic.hydraulics)
    yield line("QUALITY", _quality_mode(quality, units))
    yield line("DIFFUSIVITY", quality.diffusivity)
    yield line("TOLERANCE", quality.tolerance)


def _times(time: Any) -> Iterator[str]:
    yield from (line(name.replace("_", " "), clock(getattr(time, name))) for name in _TIMES.split())
    is_afternoon, since_s = divmod(round(time.start_clocktime) % DAY_S, DAY_S // 2)
    yield line("START CLOCKTIME", clock(since_s), "PM" if is_afternoon else "AM")
    yield line("STATISTIC", time.statistic)


def _title(model: Any) -> Iterator[str]:
    """A line that begins with a bracket would open a section."""
    title = getattr(model, "title", "")
    whole = title if isinstance(title, str) else "\n".join(map(str, title))
    return (text.lstrip("[ \t") for text in whole.splitlines())


def inp_text(model: Any, units: FileUnits) -> str:
    nodes, links = list(model.nodes()), list(model.links())
    sections: dict[str, Iterable[str]] = {
        "TITLE": _title(model),
        "TIMES": _times(model.options.time),
        "PATTERNS": series.pattern_lines(model),
        "CURVES": series.curve_lines(model, units),
        "JUNCTIONS": (line(name, node.elevation / units.length) for name, node in model.junctions()),
        "RESERVOIRS": (
            line(name, node.base_head / units.length, node.head_pattern_name) for name, node in model.reservoirs()
        ),
        "TANKS": (_tank(tank, units) for _, tank in model.tanks()),
        "PIPES": (_pipe(pipe, units) for _, pipe in model.pipes()),
        "PUMPS": (_pump(pump, units) for _, pump in model.pumps()),
        "VALVES": (_valve(valve, units) for _, valve in model.valves()),
        "DEMANDS": series.demand_lines(model, units),
        "EMITTERS": (
            line(name, node.emitter_coefficient / units.emitter)
            for name, node in model.junctions()
            if node.emitter_coefficient
        ),
        "STATUS": _statuses(model),
        "CONTROLS": control_lines(model, units),
        "RULES": rule_lines(model, units),
        "ENERGY": _energy(model, units),
        "QUALITY": (line(name, node.initial_quality / units.quality) for name, node in nodes if node.initial_quality),
        "SOURCES": (_source(source, units) for _, source in model.sources()),
        "REACTIONS": _reactions(model, units),
        "MIXING": _mixing(model),
        "OPTIONS": _options(model, units),  # EPANET wants a traced node to be defined first
        "TAGS": (
            line(kind, name, label(element.tag))
            for kind, elements in [("NODE", nodes), ("LINK", links)]
            for name, element in elements
            if element.tag
        ),
        "COORDINATES": (line(name, *node.coordinates) for name, node in nodes),
        "VERTICES": (line(name, *vertex) for name, link in links for vertex in link.vertices),
    }
    return "".join(f"{text}\n" for name, lines in sections.items() for text in (f"[{name}]", *lines))
