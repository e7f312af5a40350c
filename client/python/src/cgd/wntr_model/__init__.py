"""A WNTR model as an .inp file. WNTR's own writer rounds, misconverts and drops values, so the file is written here.

Nothing here imports WNTR or changes the model.

Values that WNTR does not hold in SI are taken in the model's `inpfile_units`, as WNTR takes them: a bulk coefficient
(per day) when the bulk order is not 1, the limiting potential, the roughness correlation, the quality tolerance,
`headerror` and `flowchange`.

A result's `raw` is in the model's `inpfile_units`. Its pressures are in kPa if the model's unit cannot express the
specific gravity, or a required pressure so close to the minimum.
"""

from dataclasses import dataclass, field
from typing import Any

from ..errors import InputError
from ..wire import Json
from .classes import is_a
from .extras import junction_changes, with_changes
from .faults import refuse_faults
from .fields import FileUnits
from .misreadings import warn_of_misreadings
from .sections import inp_text
from .series import ends


def is_wntr_model(source: object) -> bool:
    return is_a(source, "WaterNetworkModel")


@dataclass(frozen=True)
class Traits:
    """What the client needs to know of a model beside its file."""

    emitter_exponent: float = 0.5
    specific_gravity: float = 1
    duration_s: float = 0
    ending_patterns: tuple[str, ...] = ()
    """Those that do not wrap. In the file they reach the model's duration, and would then begin again."""
    reaction_units: tuple[float, ...] = ()
    """The file's units of a bulk and a wall coefficient."""
    node_changes: dict[str, list[Json]] = field(default_factory=dict)
    """Its leaks and its junctions' own pressure limits, which every call makes before its own scenario."""

    @staticmethod
    def of(model: Any) -> "Traits":
        hydraulic, ending = model.options.hydraulic, tuple(name for name, item in model.patterns() if ends(item))
        units, duration_s = FileUnits(model.options), model.options.time.duration
        reaction_units, changes = (units.bulk, units.wall), junction_changes(model)
        return Traits(
            hydraulic.emitter_exponent, hydraulic.specific_gravity, duration_s, ending, reaction_units, changes
        )

    def added_to(self, params: Json) -> Json:
        if not self.node_changes:
            return params
        return params | {"scenario": with_changes(params.get("scenario"), self.node_changes)}

    def check_time(self, time_s: float) -> None:
        if self.ending_patterns and time_s > self.duration_s:
            raise InputError(
                f"pattern {self.ending_patterns[0]} does not wrap, so no run can pass the model's duration of "
                f"{self.duration_s:g} s: lengthen both in the model"
            )


def to_inp(model: Any) -> bytes:
    """The model's own numbers, in full precision. What a file cannot say is refused by name."""
    units = FileUnits(model.options)
    refuse_faults(model, units)
    warn_of_misreadings(model)
    return inp_text(model, units).encode()
