"""Times by size, for bench_crossover: where their curves cross, and their plots."""

from __future__ import annotations

import csv
from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

ONE_CORE, ALL_CORES, COLD_GPU, WARM_GPU = "one core", "all cores", "cold GPU process", "warm GPU"
STYLES = {
    ONE_CORE: ("#0072b2", "o"),
    ALL_CORES: ("#009e73", "s"),
    COLD_GPU: ("#777777", "v"),
    WARM_GPU: ("#d55e00", "^"),
}
# Where Crous, van Zyl and Roodt found, or for sparse systems expected, the GPU to draw ahead.
PAPER = {"dense": (857, 1161), "sparse": (145_000, 270_000), "network": (145_000, 270_000)}

Curve = dict[int, float]


def crossover(cpu: Curve, gpu: Curve) -> str:
    """The size from which the GPU stays ahead, interpolated on logarithmic axes."""
    sizes = sorted(cpu.keys() & gpu.keys())
    leads = [np.log(cpu[size] / gpu[size]) for size in sizes]
    behind = [i for i, lead in enumerate(leads) if lead <= 0]
    if not behind:
        return "always"
    last = behind[-1]
    if last == len(sizes) - 1:
        return f"not by {sizes[last]:,}"
    return f"{np.exp(np.interp(0, leads[last : last + 2], np.log(sizes[last : last + 2]))):,.0f}"


def record(table: Path, kind: str, measure: str, series: str, size: int, microseconds: float) -> None:
    """Append a figure at once, so that a run which is stopped keeps what it has measured."""
    is_new = not table.exists()
    with table.open("a", newline="") as file:
        rows = csv.writer(file, lineterminator="\n")
        if is_new:
            rows.writerow(("kind", "measure", "series", "size", "microseconds"))
        rows.writerow((kind, measure, series, size, f"{microseconds:.1f}"))


class Timings:
    """Microseconds by the kind of problem, what was measured, the series and the size. The latest figure counts."""

    def __init__(self, table: Path) -> None:
        self._panels: dict[tuple[str, str], dict[str, Curve]] = defaultdict(lambda: defaultdict(dict))
        with table.open(newline="") as file:
            for row in csv.DictReader(file):
                self._panels[row["kind"], row["measure"]][row["series"]][int(row["size"])] = float(row["microseconds"])

    def print_crossovers(self) -> None:
        for (kind, measure), curves in self._panels.items():
            for gpu in (WARM_GPU, COLD_GPU):
                cpus = [cpu for cpu in (ONE_CORE, ALL_CORES) if cpu in curves and gpu in curves]
                if found := [f"{cpu}: {crossover(curves[cpu], curves[gpu])}" for cpu in cpus]:
                    print(f"{kind}, {measure}: the {gpu} passes {'; '.join(found)}", flush=True)

    def plot(self, kinds: tuple[str, ...], measures: tuple[str, ...], unit: str, path: Path) -> None:
        kinds = tuple(kind for kind in kinds if (kind, measures[-1]) in self._panels)
        if not kinds:
            return
        figure = Figure(figsize=(4.2 * len(measures), 3.4 * len(kinds) + 0.3), layout="constrained")
        grid = figure.subplots(len(kinds), len(measures), squeeze=False, sharex="row", sharey="row")
        for kind, row in zip(kinds, grid, strict=True):
            for measure, axes in zip(measures, row, strict=True):
                for series, curve in self._panels[kind, measure].items():
                    colour, marker = STYLES[series]
                    sizes = sorted(curve)
                    seconds = [curve[size] / 1e6 for size in sizes]
                    axes.loglog(sizes, seconds, color=colour, marker=marker, markersize=4, label=series)
                axes.axvspan(*PAPER[kind], color="#f0e442", alpha=0.5, label="crossover in 2012")
                axes.set(title=f"{kind.capitalize()}: {measure}", xlabel=unit)
                axes.grid(alpha=0.3)
            row[0].set_ylabel("seconds")
        keys = {label: key for axes in grid.flat for key, label in zip(*axes.get_legend_handles_labels(), strict=True)}
        figure.legend(keys.values(), keys.keys(), loc="outside lower center", ncols=len(keys), frameon=False)
        figure.savefig(path, dpi=90)
        print(f"Wrote {path}")
