"""Time against the size of a steady batch of fire flows, for EPANET, both backends and `auto`."""

from __future__ import annotations

import math

import matplotlib.pyplot as plt
import numpy as np
from harness import find_data, output_path, start_daemon
from matplotlib.axes import Axes
from numpy.typing import NDArray
from workloads import CORES, Workload, best_us, has_epanet

import cgd

SIZES = np.array([*2 ** np.arange(10), *4 ** np.arange(5, 9)])
LONGEST_MS = 300  # a backend that takes longer is not tried on larger batches
CURVES = (
    ("one_core", "EPANET, one core", "#777777", "-"),
    ("all_cores", "EPANET, all cores", "#777777", "--"),
    ("cpu", "cgd cpu, all cores", "#0072b2", "-"),
    ("gpu", "cgd gpu", "#d55e00", "-"),
)
Curves = dict[str, NDArray[np.float64]]


def sweep(work: Workload, has_gpu: bool) -> Curves:
    ms = {backend: np.full(SIZES.size, math.nan) for backend in ("cpu", "gpu", "auto")}
    for backend in ms if has_gpu else ("cpu", "auto"):
        for i, size in enumerate(SIZES):
            ms[backend][i] = best_us(work.call(backend, size), 0, repeats=7 if size < 1024 else 2) / 1e3
            if ms[backend][i] > LONGEST_MS:
                break
    print(f"{work.path.stem}: scenarios, then ms on cpu, gpu and auto")
    for size, *times_ms in zip(SIZES, *ms.values(), strict=True):
        print(f"{size:7}", *(f"{each:9.3f}" for each in times_ms))
    worst = np.nanmax(ms["auto"] / np.fmin(ms["cpu"], ms["gpu"]))
    print(f"auto takes at most {worst:.2f} times the better backend's time")
    one_ms, all_ms = (work.epanet_us(threads, LONGEST_MS / 1e3) / 1e3 for threads in (1, CORES))
    return ms | {"one_core": SIZES * one_ms, "all_cores": np.maximum(SIZES * all_ms, one_ms)}


def draw(axes: Axes, network: str, ms: Curves) -> None:
    for name, label, colour, style in CURVES:
        axes.loglog(SIZES, ms[name], style, color=colour, label=label)
    axes.loglog(SIZES, ms["auto"], "o", color="black", markersize=3, label="cgd auto")
    cpu_wins = SIZES[ms["cpu"] <= ms["gpu"]]
    if cpu_wins.size and cpu_wins[-1] < SIZES[-1]:
        break_even = SIZES[cpu_wins[-1] < SIZES][0]
        axes.axvline(break_even, color="black", linewidth=0.6, linestyle=":")
        axes.annotate(f" gpu ahead from {break_even}", (break_even, 0.03), xycoords=("data", "axes fraction"))
    axes.set(title=network, xlabel="scenarios in the batch")
    axes.grid(alpha=0.25)


def main() -> None:
    paths = [path for name in ("ky4", "net6", "bwsn2") if (path := find_data(f"networks/{name}.inp"))]
    if not has_epanet() or not paths:
        return
    figure, panels = plt.subplots(1, len(paths), figsize=(11, 4), sharey=True, squeeze=False, layout="constrained")
    with start_daemon() as daemon:
        has_gpu = daemon.print_hardware()
        for axes, path in zip(panels[0], paths, strict=True):
            network = cgd.Network(path, client=cgd.Client(daemon.socket_path))
            draw(axes, path.stem, sweep(Workload(path, network, "fire", SIZES[-1]), has_gpu))
    panels[0, 0].set_ylabel("call to results (ms)")
    panels[0, 0].legend(frameon=False)
    figure.savefig(output_path("batch-sizes.png"), dpi=100)
    print(f"Wrote {output_path('batch-sizes.png')}")


if __name__ == "__main__":
    main()
