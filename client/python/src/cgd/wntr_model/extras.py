"""What a model says of its junctions that only a scenario can: leaks from `add_leak`, and their own pressure limits."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from ..wire import Json
from .classes import is_a
from .fields import is_pressure_driven


def is_leak_control(control: Any) -> bool:
    """Whether all it does is to start or end a junction's leak at a time."""
    condition, targets = control.condition, [action.target() for action in control.actions()]
    return (
        is_a(condition, "SimTimeCondition")
        and condition._relation.name == "eq"
        and not (condition._repeat or condition._first_time or control._else_actions)
        and all(is_a(node, "Junction") and attribute == "leak_status" for node, attribute in targets)
    )


def _opening(junction: Any) -> float:
    return float(junction.leak_area * junction.leak_discharge_coeff)


def junction_changes(model: Any) -> dict[str, list[Json]]:
    """As a scenario's `nodes`, in SI."""
    changes: dict[str, list[Json]] = defaultdict(list)
    hydraulic = model.options.hydraulic
    for name, junction in model.junctions():
        for limit in ("minimum_pressure", "required_pressure") if is_pressure_driven(hydraulic) else ():
            if getattr(junction, limit) not in (None, getattr(hydraulic, limit)):
                changes[name].append({f"node_{limit}": getattr(junction, limit)})
        if junction.leak_status:
            changes[name].append({"leak_opening": _opening(junction)})
    timed = [control for _, control in model.controls() if is_leak_control(control)]
    for control in sorted(timed, key=lambda control: (control.condition._threshold, int(control.priority))):
        for action in control.actions():
            junction, start_s = action.target()[0], int(control.condition._threshold)
            changes[junction.name].append({"leak_opening": _opening(junction) * bool(action._value), "start": start_s})
    return dict(changes)


def with_changes(scenario: Any, changes: Mapping[str, list[Json]]) -> Any:
    """The scenario on top of these. One that is malformed goes on as it is, for the daemon to name."""
    scenario = {} if scenario is None else scenario
    if not isinstance(scenario, Mapping) or not isinstance(own := scenario.get("nodes") or {}, Mapping):
        return scenario
    removal = scenario.get("remove")
    removed = (removal.get("nodes") or ()) if isinstance(removal, Mapping) else ()
    nodes = dict(own)
    for name, earlier in changes.items():
        later = own.get(name) or []
        if name not in removed:
            nodes[name] = earlier + (later if isinstance(later, list) else [later])
    return {**scenario, "nodes": nodes}
