"""The result of a sensor study."""

from dataclasses import dataclass

import pandas as pd

from .results import Study
from .units import Units


@dataclass(frozen=True, repr=False, eq=False)
class SensorPlacement(Study):
    """`table` has a row for each node of injection, worst first. Times are in seconds."""

    volume_factor: float = 1

    @classmethod
    def of(cls, study: Study, units: Units) -> "SensorPlacement":
        factor, _ = units.convert(study.raw["unit_of"]["volume"])
        return cls(study.raw, study.units, study.table, study.conditions, volume_factor=factor)

    @property
    def sensors(self) -> list[str]:
        """Any that exist already, then the rest."""
        return list(self.raw["sensors"])

    @property
    def blind_spots(self) -> list[str]:
        """The nodes from which no event is detected."""
        return list(self.raw["blind_spots"])

    @property
    def curve(self) -> pd.DataFrame:
        """The scores of the first 0, 1, ... sensors, with the last of them."""
        curve = pd.DataFrame({"sensor": [None, *self.sensors]} | self.raw["curve"]).rename_axis("sensors")
        return curve.assign(volume=curve["volume"] * self.volume_factor)

    @property
    def scores(self) -> dict[str, float]:
        """`likelihood`, `mean_detection_time`, `penalised_time` and `volume`, of all the sensors."""
        return {str(name): float(value) for name, value in self.curve.iloc[-1].items() if name != "sensor"}

    @property
    def bound(self) -> float | None:
        """No choice of so many candidates has a better value of the objective. None for sensors that were given."""
        choice = self.raw.get("choice")
        if choice is None:
            return None
        return float(choice["bound"] * (self.volume_factor if choice["objective"] == "volume" else 1))

    def __repr__(self) -> str:
        return f"<Sensors, against {self.raw['events']} events>{self._warning_lines()}\n{self.curve}"
