"""A model's controls and rules as the lines of [CONTROLS] and [RULES]."""

from collections.abc import Iterator
from typing import Any

from ..units import DAY_S
from .classes import is_a
from .extras import is_leak_control
from .fields import FileUnits, control_time, label, line

_STATUSES = ("CLOSED", "OPEN", "ACTIVE")


def is_rule(control: Any) -> bool:
    return bool(control.epanet_control_type.name == "rule")


def status_word(status: Any) -> str:
    return status.upper() if isinstance(status, str) else _STATUSES[int(status)]


def _command(action: Any, units: FileUnits) -> str:
    link, attribute = action.target()
    return status_word(action._value) if attribute == "status" else line(float(action._value) / units.setting(link))


def _trigger(condition: Any, units: FileUnits) -> str:
    if is_a(condition, "SimTimeCondition", "TimeOfDayCondition"):
        return line(
            "AT", "TIME" if is_a(condition, "SimTimeCondition") else "CLOCKTIME", control_time(condition._threshold)
        )
    node, side = condition._source_obj, "BELOW" if condition._relation.name in ("lt", "le") else "ABOVE"
    unit = units.length if node.node_type == "Tank" else units.pressure
    return line("IF NODE", node.name, side, condition._threshold / unit)


def control_lines(model: Any, units: FileUnits) -> Iterator[str]:
    """Of two controls that act at once the later line wins, so that is the one of higher priority."""
    simple = [control for _, control in model.controls() if not (is_rule(control) or is_leak_control(control))]
    for control in sorted(simple, key=lambda control: int(control.priority)):
        (action,) = control.actions()
        yield line("LINK", action.target()[0].name, _command(action, units), _trigger(control.condition, units))


def _premise(condition: Any, units: FileUnits) -> str:
    relation, threshold = condition._relation.symbol, condition._threshold
    if is_a(condition, "SimTimeCondition"):
        return line("SYSTEM TIME", relation, control_time(threshold))
    if is_a(condition, "TimeOfDayCondition"):
        is_noon_hour = DAY_S <= threshold < DAY_S + 3600  # WNTR holds "12:30 PM" as 24:30
        return line("SYSTEM CLOCKTIME", relation, control_time(threshold - DAY_S / 2 if is_noon_hour else threshold))
    element, attribute = condition._source_obj, condition._source_attr.lower()
    unit = {
        "demand": units.flow,
        "flow": units.flow,
        "head": units.length,
        "level": units.length,
        "pressure": units.pressure,
        "setting": units.setting(element),
    }.get(attribute, 1.0)
    value = status_word(threshold) if attribute == "status" else threshold / unit
    return line("LINK" if is_a(element, "Link") else "NODE", element.name, attribute, relation, value)


def _premise_lines(word: str, condition: Any, units: FileUnits) -> Iterator[str]:
    if is_a(condition, "AndCondition", "OrCondition"):
        yield from _premise_lines(word, condition._condition_1, units)
        yield from _premise_lines("OR" if is_a(condition, "OrCondition") else "AND", condition._condition_2, units)
    else:
        yield line(word, _premise(condition, units))


def _action_lines(word: str, actions: list[Any], units: FileUnits) -> Iterator[str]:
    for position, action in enumerate(actions):
        link, attribute = action.target()
        what = "STATUS" if attribute == "status" else "SETTING"
        yield line("AND" if position else word, "LINK", link.name, what, "=", _command(action, units))


def rule_lines(model: Any, units: FileUnits) -> Iterator[str]:
    for name, rule in model.controls():
        if is_rule(rule) and not is_leak_control(rule):
            yield line("RULE", label(rule.name or name))
            yield from _premise_lines("IF", rule.condition, units)
            yield from _action_lines("THEN", rule._then_actions, units)
            yield from _action_lines("ELSE", rule._else_actions, units)
            yield line("PRIORITY", rule.priority)
