"""What a model can hold and an .inp file cannot say. It is refused by name, never dropped.

Nodes: a leak from a tank; under pressure-driven demand, a junction's own exponent; two sources at one node.

Controls and rules: an action on a node other than a leak at a time, on a pipe with a check valve, or on anything but a
link's status, setting or speed; a relative or function condition, or one on a value such as velocity that EPANET's
rules cannot test; a time that repeats, or a time of day that does not; an AND inside an OR; a `Control` that needs a
`Rule`.

Patterns and curves: interpolation; a pattern with a time step of its own; a pattern that does not wrap and ends before
the run; a curve with two different uses.

Others: a multi-species model; a link's initial quality; `report_timestep = "ALL"`; a negative minimum pressure, or a
required pressure within about a centimetre of it; an ID with a semicolon or a space.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ..errors import InputError
from . import series
from .classes import is_a
from .controls import is_rule
from .extras import is_leak_control
from .fields import LEAST_PRESSURE_SPAN, FileUnits, is_pressure_driven, leaves_pressure_span

_FAULTS_SHOWN = 10
_NODE_CONTROL_ATTRIBUTES = {"Tank": ("level", "pressure"), "Junction": ("pressure",)}
_RULE_ATTRIBUTES = (
    "demand",
    "head",
    "grade",
    "level",
    "pressure",
    "filltime",
    "draintime",
    "flow",
    "status",
    "setting",
)


def _element_faults(model: Any) -> Iterator[str]:
    for name in [*model.node_name_list, *model.link_name_list, *model.pattern_name_list, *model.curve_name_list]:
        if re.search(r'[\s;]|^["\[]|^\*$', name):
            yield f"the ID {name!r}"
    for name, node in model.tanks():
        if getattr(node, "_leak", False):
            yield f"the leak at tank {name}"
    if is_pressure_driven(model.options.hydraulic):
        for name, junction in model.junctions():
            if junction.pressure_exponent not in (None, model.options.hydraulic.pressure_exponent):
                yield f"junction {name}'s own pressure_exponent"


def _series_faults(model: Any) -> Iterator[str]:
    time = model.options.time
    for name, pattern in model.patterns():
        own = pattern.time_options or time
        if own is not time and (own.pattern_timestep != time.pattern_timestep or own.pattern_interpolation):
            yield f"pattern {name}'s own time_options"
        if series.ends(pattern) and (len(pattern) + 1) * time.pattern_timestep <= time.duration:
            yield f"pattern {name}, which ends early and does not wrap"
    for name, uses in series.curve_uses(model).items():
        if len(uses) > 1:
            yield f"curve {name}, which serves as both {' and '.join(sorted(uses))}"


def _quality_faults(model: Any, units: FileUnits) -> Iterator[str]:
    if units.quality_mode != "NONE":
        yield from (f"link {name}'s own initial_quality" for name, link in model.links() if link.initial_quality)
    if units.quality_mode == "CHEMICAL":
        counts = Counter(source.node_name for _, source in model.sources())
        yield from (f"{count} sources at node {name}" for name, count in counts.items() if count > 1)


def _option_faults(model: Any, units: FileUnits) -> Iterator[str]:
    hydraulic = model.options.hydraulic
    if is_pressure_driven(hydraulic) and not leaves_pressure_span(hydraulic, units.pressure_word):
        yield f"a required_pressure less than {LEAST_PRESSURE_SPAN * units.pressure:.4f} m above the minimum_pressure"
    if is_pressure_driven(hydraulic) and hydraulic.minimum_pressure < 0:
        yield "a minimum_pressure below 0"
    if model.options.time.pattern_interpolation:
        yield "options.time.pattern_interpolation"
    if isinstance(model.options.time.report_timestep, str):
        yield f"options.time.report_timestep = {model.options.time.report_timestep!r}"
    if getattr(model, "msx", None) is not None:
        yield "the multi-species model in msx"


def _condition_faults(condition: Any, within_or: bool = False) -> Iterator[str]:
    if is_a(condition, "AndCondition", "OrCondition"):
        is_or = is_a(condition, "OrCondition")
        if within_or and not is_or:
            yield "an AND inside an OR"
        yield from _condition_faults(condition._condition_1, is_or)
        yield from _condition_faults(condition._condition_2, is_or)
    elif is_a(condition, "SimTimeCondition"):
        if condition._repeat or condition._first_time:
            yield "a time with repeat or first_time"
    elif is_a(condition, "TimeOfDayCondition"):
        if not condition._repeat or condition._first_day:
            yield "a time of day that does not hold on every day"
    elif not is_a(condition, "ValueCondition"):
        yield f"a {type(condition).__name__}"
    elif condition._source_attr.lower() not in _RULE_ATTRIBUTES:
        yield f"a condition on {condition._source_attr}"


def _is_simple(condition: Any) -> bool:
    """Whether a line of [CONTROLS] can say it."""
    if is_a(condition, "SimTimeCondition", "TimeOfDayCondition"):
        return bool(condition._relation.name == "eq")
    if not is_a(condition, "ValueCondition") or condition._relation.name in ("eq", "ne"):
        return False
    return condition._source_attr in _NODE_CONTROL_ATTRIBUTES.get(getattr(condition._source_obj, "node_type", ""), ())


def _control_faults(control: Any) -> Iterator[str]:
    if is_leak_control(control):
        return
    for action in control.actions():
        target, attribute = action.target()
        if not is_a(target, "Link") or attribute not in ("status", "setting", "base_speed"):
            yield f"setting {attribute} of {target.name}"
        elif getattr(target, "check_valve", False):
            yield f"setting {attribute} of {target.name}, which has a check valve"
        elif attribute == "setting" and getattr(target, "valve_type", "") == "GPV":
            yield f"another curve for {target.name}"
    faults = list(_condition_faults(control.condition))
    yield from faults
    if not faults and not is_rule(control) and not _is_simple(control.condition):
        yield f"the condition {control.condition}, which needs a Rule"
    if not is_rule(control) and (len(control._then_actions) != 1 or control._else_actions):
        yield "more than one action, which needs a Rule"


def refuse_faults(model: Any, units: FileUnits) -> None:
    faults = [*_element_faults(model), *_series_faults(model), *_quality_faults(model, units)]
    faults += _option_faults(model, units)
    faults += [f"in control {name!r}, {fault}" for name, item in model.controls() for fault in _control_faults(item)]
    if faults:
        more = f"; and {len(faults) - _FAULTS_SHOWN} more" if len(faults) > _FAULTS_SHOWN else ""
        raise InputError(f"an .inp file cannot carry {'; '.join(faults[:_FAULTS_SHOWN])}{more}")
