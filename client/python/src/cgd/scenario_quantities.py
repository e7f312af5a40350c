"""What each scenario field measures. Generated from daemon/water/scenario/property_list.h."""

SCENARIO_QUANTITIES: dict[str, str] = {
    "demand": "flow",
    "add_demand": "flow",
    "emitter": "emitter",
    "level": "head",
    "head": "head",
    "roughness": "roughness",
    "diameter": "diameter",
    "setting": "setting",
    "leak_area": "leakage",
    "leak_expansion": "leakage",
    "start": "time",
    "end": "time",
    "minimum_pressure": "pressure",
    "required_pressure": "pressure",
}
