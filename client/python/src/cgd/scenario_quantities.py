"""What each field of a scenario or a result measures. Written by `make reference`."""

SCENARIO_QUANTITIES: dict[str, str] = {
    "demand": "flow",
    "add_demand": "flow",
    "emitter": "emitter",
    "level": "head",
    "head": "head",
    "roughness": "roughness",
    "diameter": "diameter",
    "length": "head",
    "setting": "setting",
    "leak_area": "leakage",
    "leak_expansion": "leakage",
    "initial_quality": "quality",
    "source_strength": "source",
    "pipe_bulk_coefficient": "bulk_rate",
    "pipe_wall_coefficient": "wall_rate",
    "bulk_coefficient": "bulk_rate",
    "wall_coefficient": "wall_rate",
    "start": "time",
    "end": "time",
    "minimum_pressure": "pressure",
    "required_pressure": "pressure",
}

# Each result field's unit, or the member of `units` that names it.
FIELD_UNITS: dict[str, str] = {
    "head": "head",
    "pressure": "pressure",
    "demand": "flow",
    "flow": "flow",
    "velocity": "velocity",
    "level": "head",
    "percent_full": "%",
    "leak_flow": "flow",
    "emitter_flow": "flow",
    "deficit": "flow",
    "power": "kW",
    "efficiency": "%",
}
