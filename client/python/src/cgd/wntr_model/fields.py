"""The fields of a line in an .inp file: a model's SI values in the file's units, and as text."""

import re
from typing import Any

from ..errors import InputError
from ..units import DAY_S, IN_SI, emitter_in_si

LEAST_PRESSURE_SPAN = 0.1
"""What a file must leave between the minimum and the required pressure, in its own unit of pressure."""

_US_FLOW_UNITS = ("CFS", "GPM", "MGD", "IMGD", "AFD")
_PRESSURE_UNITS = {"PSI": "psi", "KPA": "kPa", "METERS": "m", "BAR": "bar", "FEET": "ft"}
_HORSEPOWER_W = 745.699872


def line(*fields: Any) -> str:
    """Leaves out None. A number keeps every bit."""
    return " ".join(
        field if isinstance(field, str) else repr(float(field)).removesuffix(".0")
        for field in fields
        if field is not None
    )


def label(text: object) -> str:
    """Free text as one field."""
    return '"' + re.sub(r'[;"]|[^\S ]', " ", str(text)) + '"'


def clock(time_s: float) -> str:
    """The nearest second. WNTR's reader takes a number for hours, whatever unit follows it."""
    minutes, second = divmod(round(time_s), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}"


def control_time(time_s: float) -> str:
    """For controls and rules, EPANET goes through decimal hours and rounds down, which a quarter second outlasts."""
    whole_s = round(time_s)
    hours = whole_s // 3600 + whole_s // 60 % 60 / 60 + whole_s % 60 / 3600
    return clock(whole_s) if int(3600 * hours) == whole_s else line((whole_s + 0.25) / 3600)


def is_pressure_driven(hydraulic: Any) -> bool:
    return hydraulic.demand_model in ("PDD", "PDA")


def pressure_unit_m(word: str) -> float:
    return IN_SI.get(_PRESSURE_UNITS[word], (1.0, "m"))[0]


def leaves_pressure_span(hydraulic: Any, word: str) -> bool:
    span = (hydraulic.required_pressure - hydraulic.minimum_pressure) / pressure_unit_m(word)
    return bool(round(span, 10) >= LEAST_PRESSURE_SPAN)


def _pressure_word(hydraulic: Any, is_us: bool) -> str:
    """The model's choice, or else kPa, which is finer than the others and allows for the specific gravity."""
    word = hydraulic.inpfile_pressure_units or ("PSI" if is_us else "METERS")
    word = next((known for known in _PRESSURE_UNITS if word.startswith(known[:5])), "")
    if not word:
        choices = ", ".join(_PRESSURE_UNITS)
        raise InputError(f"inpfile_pressure_units is {hydraulic.inpfile_pressure_units!r}, not one of {choices}")
    is_too_coarse = is_pressure_driven(hydraulic) and not leaves_pressure_span(hydraulic, word)
    ignores_gravity = word in ("METERS", "FEET") and hydraulic.specific_gravity != 1
    return "KPA" if is_too_coarse or ignores_gravity else word


class FileUnits:
    """The units of a model's file. Each number is one such unit in SI, so a value is divided by it."""

    def __init__(self, options: Any) -> None:
        hydraulic, reaction = options.hydraulic, options.reaction
        self.flow_word: str = getattr(hydraulic.inpfile_units, "name", hydraulic.inpfile_units) or "GPM"
        if self.flow_word not in IN_SI:
            raise InputError(f"inpfile_units is {hydraulic.inpfile_units!r}, not a unit of flow such as 'LPS'")
        self.is_us = self.flow_word in _US_FLOW_UNITS
        self.pressure_word = _pressure_word(hydraulic, self.is_us)
        self.flow = IN_SI[self.flow_word][0]
        self.pressure = pressure_unit_m(self.pressure_word)
        self.length = IN_SI["ft"][0] if self.is_us else 1.0
        self.volume = self.length**3
        self.diameter = IN_SI["in" if self.is_us else "mm"][0]
        self.roughness = self.length / 1000 if hydraulic.headloss == "D-W" else 1.0
        self.power = _HORSEPOWER_W if self.is_us else 1000.0
        self.price = 1 / 3.6e6  # per kWh, where WNTR's is per joule
        self.emitter = emitter_in_si(self.flow, self.is_us, hydraulic.emitter_exponent, hydraulic.specific_gravity)

        self.quality_mode: str = options.quality.parameter.upper()
        if self.quality_mode not in ("NONE", "AGE", "TRACE"):
            self.quality_mode = "CHEMICAL"
        self.is_micrograms = re.match("[uµμ]g", str(options.quality.inpfile_units).lower()) is not None
        mass = 1e-9 if self.is_micrograms else 1e-6
        self.concentration = mass * 1000
        self.mass_rate = mass / 60
        self.quality = {"CHEMICAL": self.concentration, "AGE": 3600.0}.get(self.quality_mode, 1.0)
        # WNTR has no SI unit for a bulk coefficient of another order, and keeps the file's. It takes a tank's
        # coefficient by the order in the pipes.
        self.bulk = 1 / DAY_S if reaction.bulk_order == 1 else 1.0
        self.wall = (self.length if reaction.wall_order == 1 else mass / self.length**2) / DAY_S

    def setting(self, link: Any) -> float:
        by_type = {"PRV": self.pressure, "PSV": self.pressure, "PBV": self.pressure, "FCV": self.flow}
        return by_type.get(getattr(link, "valve_type", ""), 1.0)
