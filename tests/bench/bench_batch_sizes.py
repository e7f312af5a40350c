"""Plots the table that the program bench_batch_sizes writes."""

from __future__ import annotations

import csv
import os
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

CURVES = (
    ("epanet_one_core_us", "EPANET, one core", "#777777", "-"),
    ("epanet_all_cores_us", "EPANET, all cores", "#777777", "--"),
    ("cpu_us", "cgd cpu, all cores", "#0072b2", "-"),
    ("gpu_us", "cgd gpu", "#d55e00", "-"),
)


def draw(axes: Axes, rows: list[dict[str, str]]) -> None:
    sizes = np.array([float(row["scenarios"]) for row in rows])
    ms = {name: np.array([float(row[name]) for row in rows]) / 1e3 for name in rows[0] if name.endswith("_us")}
    for name, label, colour, style in CURVES:
        axes.loglog(sizes, ms[name], style, color=colour, label=label)
    axes.loglog(sizes, ms["auto_us"], "o", color="black", markersize=3, label="cgd auto")
    cpu_wins = sizes[ms["cpu_us"] <= ms["gpu_us"]]
    if cpu_wins.size and cpu_wins[-1] < sizes[-1]:
        break_even = sizes[sizes > cpu_wins[-1]][0]
        axes.axvline(break_even, color="black", linewidth=0.6, linestyle=":")
        axes.annotate(f" gpu ahead from {break_even:.0f}", (break_even, 0.03), xycoords=("data", "axes fraction"))
    axes.set(title=rows[0]["network"], xlabel="scenarios in the batch")
    axes.grid(alpha=0.25)


def main() -> None:
    table = Path(os.environ.get("CGD_BENCH_OUT", "."), "batch-sizes.csv")
    rows = list(csv.DictReader(table.read_text().splitlines())) if table.exists() else []
    networks = list(dict.fromkeys(row["network"] for row in rows))
    if not networks:
        print(f"Skipped: there are no measurements in {table}")
        return
    figure, panels = plt.subplots(1, len(networks), figsize=(11, 4), sharey=True, squeeze=False, layout="constrained")
    for axes, network in zip(panels[0], networks, strict=True):
        draw(axes, [row for row in rows if row["network"] == network])
    panels[0, 0].set_ylabel("request to results (ms)")
    panels[0, 0].legend(frameon=False)
    figure.savefig(table.with_suffix(".png"), dpi=100)
    print(f"Wrote {table.with_suffix('.png')}")


if __name__ == "__main__":
    main()
