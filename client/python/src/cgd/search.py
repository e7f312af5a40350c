"""What the searches share: the best so far, Ctrl-C, and the shape of their results."""

from dataclasses import dataclass
from typing import Any, TypeVar

import pandas as pd

from .errors import ConvergenceWarning, warn
from .results import Study, make_study
from .units import Units
from .wire import Json

_Search = TypeVar("_Search", bound="Search")


@dataclass(frozen=True, repr=False, eq=False)
class Search(Study):
    """A study whose table is the best answer that was found."""

    @property
    def feasible(self) -> bool:
        """Whether the answer keeps every limit. If not, it is the nearest, and `summary` says what fails."""
        return bool(self.raw["search"]["feasible"])

    @property
    def interrupted(self) -> bool:
        """Whether Ctrl-C ended the search."""
        return bool(self.raw["search"]["ended_by"] == "interrupt")

    @property
    def evaluations(self) -> int:
        return int(self.raw["search"]["evaluations"])

    @property
    def history(self) -> pd.DataFrame:
        """The best so far as it fell, with the evaluations and seconds spent."""
        return pd.DataFrame(self.raw["search"]["history"])

    @property
    def summary(self) -> str:
        return "\n".join(f"{line['label']:<11} {line['text']}" for line in self.raw["summary"])

    def __repr__(self) -> str:
        verdict = "feasible" if self.feasible else "NOT FEASIBLE"
        return f"<Search {self.raw['study']}: {verdict}>{self._warning_lines()}\n{self.summary}\n{self.table}"


def make_search(kind: type[_Search], raw: Json, units: Units, **more: Any) -> _Search:
    study = make_study(raw, units)
    found = kind(raw, study.units, study.table, study.conditions, **more)
    if found.interrupted:
        warn("the search was interrupted, and this is its best so far", ConvergenceWarning)
    if not found.feasible:
        warn(f"the search found nothing that keeps every limit\n{found.summary}", ConvergenceWarning)
    return found
