"""A WNTR model as an .inp file. WNTR's writer drops or alters what a file cannot say, so that is refused first."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .errors import InputError

_FAULTS_SHOWN = 10
_NODE_CONTROL_ATTRIBUTES = {"Tank": ("level", "pressure"), "Junction": ("pressure",)}


def is_wntr_model(source: object) -> bool:
    return _is_a(source, "WaterNetworkModel")


def _is_a(thing: object, *class_names: str) -> bool:
    """Spares those without WNTR its import."""
    return any(ancestor.__name__ in class_names for ancestor in type(thing).__mro__)


def _element_faults(model: Any) -> Iterator[str]:
    for name in [*model.node_name_list, *model.link_name_list, *model.pattern_name_list, *model.curve_name_list]:
        if re.search(r'[\s;]|^["\[]', name):
            yield f"the ID {name!r}"
    for name, node in model.nodes():
        if getattr(node, "_leak", False):
            yield f"the leak at {name} (an emitter can stand in)"
    if model.options.hydraulic.demand_model in ("PDD", "PDA"):
        for name, junction in model.junctions():
            for option in ("minimum_pressure", "required_pressure", "pressure_exponent"):
                if getattr(junction, option) not in (None, getattr(model.options.hydraulic, option)):
                    yield f"junction {name}'s own {option}"
    for name, pattern in model.patterns():
        if not pattern.wrap and len(pattern) * model.options.time.pattern_timestep < model.options.time.duration:
            yield f"pattern {name}, which ends early and does not wrap"


def _option_faults(model: Any) -> Iterator[str]:
    if model.options.time.pattern_interpolation:
        yield "options.time.pattern_interpolation"
    if isinstance(model.options.time.report_timestep, str):
        yield f"options.time.report_timestep = {model.options.time.report_timestep!r}"
    if getattr(model, "msx", None) is not None:
        yield "the multi-species model in msx"


def _condition_faults(condition: Any, within_or: bool = False) -> Iterator[str]:
    if _is_a(condition, "AndCondition", "OrCondition"):
        is_or = _is_a(condition, "OrCondition")
        if within_or and not is_or:
            yield "an AND inside an OR"
        yield from _condition_faults(condition._condition_1, is_or)
        yield from _condition_faults(condition._condition_2, is_or)
    elif _is_a(condition, "SimTimeCondition"):
        if condition._repeat or condition._first_time:
            yield "a time with repeat or first_time"
    elif _is_a(condition, "TimeOfDayCondition"):
        if not condition._repeat or condition._first_day:
            yield "a time of day that does not hold on every day"
    elif not _is_a(condition, "ValueCondition"):
        yield f"a {type(condition).__name__}"


def _is_simple(condition: Any) -> bool:
    """Whether a line of [CONTROLS] can say it."""
    if _is_a(condition, "SimTimeCondition", "TimeOfDayCondition"):
        return bool(condition._relation.name == "eq")
    if not _is_a(condition, "ValueCondition") or condition._relation.name in ("eq", "ne"):
        return False
    return condition._source_attr in _NODE_CONTROL_ATTRIBUTES.get(getattr(condition._source_obj, "node_type", ""), ())


def _control_faults(control: Any) -> Iterator[str]:
    is_rule = control.epanet_control_type.name == "rule"
    for action in control.actions():
        target, attribute = action.target()
        if not _is_a(target, "Link") or attribute not in ("status", "setting", *([] if is_rule else ["base_speed"])):
            yield f"setting {attribute} of {target.name}"
    faults = list(_condition_faults(control.condition))
    yield from faults
    if not faults and not is_rule and not _is_simple(control.condition):
        yield f"the condition {control.condition}, which needs a Rule"


def to_inp(model: Any) -> bytes:
    """The file that WNTR's EpanetSimulator would run."""
    import wntr

    faults = [*_element_faults(model), *_option_faults(model)]
    faults += [f"in control {name!r}, {fault}" for name, item in model.controls() for fault in _control_faults(item)]
    if faults:
        more = f"; and {len(faults) - _FAULTS_SHOWN} more" if len(faults) > _FAULTS_SHOWN else ""
        raise InputError(f"an .inp file cannot carry {'; '.join(faults[:_FAULTS_SHOWN])}{more}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.inp"
        wntr.network.write_inpfile(model, str(path))
        # Its heading holds the time of writing, which would defeat the daemon's cache.
        return re.sub(rb"\A(;.*\n)+", b"", path.read_bytes())
