"""Values that may not mean what a model's maker thinks: above all, those that WNTR's reader converts wrongly."""

from collections.abc import Iterator
from typing import Any

from ..errors import ModelWarning, warn


def _rows(model: Any, section: str) -> list[list[str]]:
    """The words of each line that WNTR read. A model that was built in Python has none."""
    lines = getattr(model._inpfile, "sections", {}).get(f"[{section}]", [])
    return [words for _, text in lines if len(words := text.partition(";")[0].upper().split()) > 1]


def _holds_pressures(model: Any) -> bool:
    return (
        any(words[4] in ("PRV", "PSV", "PBV") for words in _rows(model, "VALVES"))
        or any(words[0] in ("MINIMUM", "REQUIRED") for words in _rows(model, "OPTIONS"))
        or any("PRESSURE" in words for words in _rows(model, "RULES"))
        or any(words[3] == "IF" and words[5] not in _tank_names(model) for words in _rows(model, "CONTROLS"))
    )


def _tank_names(model: Any) -> set[str]:
    return {words[0] for words in _rows(model, "TANKS")}


def _misreadings(model: Any) -> Iterator[str]:
    options = {" ".join(words[:-1]): words[-1] for words in _rows(model, "OPTIONS")}
    if not options:
        return
    is_us = getattr(model._inpfile.flow_units, "is_traditional", True)
    assumed = "PSI" if is_us else "METERS"
    if options.get("PRESSURE", assumed) != assumed and _holds_pressures(model):
        yield f"takes its pressures in {options['PRESSURE']} for {assumed}"
    has_emitters = any(float(words[1]) for words in _rows(model, "EMITTERS"))
    if is_us and has_emitters and float(options.get("EMITTER EXPONENT", 0.5)) != 0.5:
        yield "converts its emitter coefficients as if their exponent were 0.5"
    if any(words[1] == "MASS" for words in _rows(model, "SOURCES")):
        yield "takes the strength of its MASS sources for a concentration"
    reactions = _rows(model, "REACTIONS")
    orders = {words[1]: float(words[2]) for words in reactions if words[0] == "ORDER"}
    if not all(order.is_integer() for order in orders.values()):
        yield "rounds its reaction orders down"
    has_wall = any("WALL" in words[:2] and words[0] != "ORDER" and float(words[2]) for words in reactions)
    if is_us and has_wall and orders.get("WALL") == 0:
        yield "converts its wall coefficients of order 0 wrongly from square feet"


def warn_of_misreadings(model: Any) -> None:
    if pumps := [name for name, pump in model.pumps() if pump.speed_pattern_name and pump.base_speed != 1]:
        warn(
            f"the base_speed of pump {', '.join(pumps)} has no effect: as in EPANET, a speed pattern gives the speed "
            "itself, so multiply its factors",
            ModelWarning,
        )
    if found := list(_misreadings(model)):
        warn(
            f"this model may differ from its file, because WNTR's reader {', and '.join(found)}. "
            "cgd solves the model's own numbers: to solve the file, give cgd.Network its path",
            ModelWarning,
        )
