"""fluid.simulate: the cavity, dam-break and cylinder checks, time per step against one core, and frames per second.

Arguments pick parts: checks, sweep, frames. Without a real GPU, the backend gpu is checked on smaller grids only.
"""

from __future__ import annotations

import math
import sys
import time
from typing import Any

import numpy as np
from harness import Daemon, elapsed_text, find_data, print_ratio, start_daemon

# Botella and Peyret (1998): min u, max v and min v on the middle lines.
EXTREMA = {100: (-0.2140424, 0.1795728, -0.2538030), 1000: (-0.3885698, 0.3769447, -0.5270771)}
# What is left of the start-up must be well below the grid's error, which at Re 100 is only 2e-4 at 256 cells.
STEADY = {100: 1e-7, 1000: 1e-5}
COLUMN_M, GRAVITY = 0.05715, 9.81
SIZES = (64, 128, 256, 512, 1024, 1536)
STAGES = ("advection", "divergence", "pressure", "velocity", "surface")
STEPS = 10
WARM_UP_STEPS = 1000

# Liquid fills two thirds of the box and flows round a post, so that every stage has work.
TANK = {
    "size": [1, 1],
    "liquid": [{"box": [0, 0, 0.75, 0.9]}],
    "obstacles": [{"circle": [0.5, 0.3, 0.08]}],
    "duration": 10,
}


def check(label: str, value: float, least: float, most: float) -> bool:
    passed = least <= value <= most
    print(f"  {label:52} {value:8.4f} ({least:g} to {most:g}){'' if passed else ' FAILED'}", flush=True)
    return passed


def simulate(daemon: Daemon, **params: Any) -> Any:
    result = daemon.call("fluid.simulate", binary=True, **params)
    if result["status"] != "solved":
        raise RuntimeError(f"{params}: {result['warnings']}")
    return result


def least_of(values: Any) -> float:
    """The bottom of the parabola through the least value and its neighbours."""
    at = int(np.argmin(values))
    before, least, after = values[at - 1 : at + 2]
    return float(least - (after - before) ** 2 / (8 * (before - 2 * least + after)))


def check_cavity(daemon: Daemon, backend: str, reynolds: int, sizes: tuple[int, ...]) -> list[bool]:
    passed, errors = [], {}
    for cells in sizes:
        result = simulate(
            daemon, scene="cavity", reynolds=reynolds, cells=cells, steady=STEADY[reynolds], backend=backend
        )
        upright, level = result["centerline"], result["midline"]
        found = np.array([least_of(upright["u"]), -least_of(-level["v"]), least_of(level["v"])])
        errors[cells] = float(np.abs(found / EXTREMA[reynolds] - 1).max())
        name = f"{backend} cavity, Re {reynolds}, {cells} cells"
        print(f"{name}: {result['steps']} steps in {elapsed_text(result['timing']['total'])}", flush=True)
        if cells == 128 and (folder := find_data("reference/cavity")):
            u, v = (np.genfromtxt(folder / f"ghia_{axis}.tsv", names=True) for axis in "uv")
            u_gap = np.interp(u["y"], upright["y"], upright["u"]) - u[f"u_re{reynolds}"]
            v_gap = np.interp(v["x"], level["x"], level["v"]) - v[f"v_re{reynolds}"]
            gap = float(np.abs([u_gap, v_gap]).max())
            passed.append(check("largest gap to Ghia", gap, 0, 0.015 if reynolds == 100 else 0.025))
        if cells == 256:
            passed.append(check("worst extremum, relative error", errors[cells], 0, 0.01))
    order = math.log2(errors[sizes[-2]] / errors[sizes[-1]])
    return [*passed, check(f"observed order, {sizes[-2]} to {sizes[-1]} cells", order, 1.7, math.inf)]


def check_dam_break(daemon: Daemon, backend: str, cells: int) -> list[bool]:
    result = simulate(daemon, scene="dam-break", cells=cells, duration=0.2, backend=backend)
    history = result["history"]
    print(f"{backend} dam break, {cells} cells: {result['steps']} steps in {elapsed_text(result['timing']['total'])}")
    passed = [check("area drift", float(np.abs(history["area"] / history["area"][0] - 1).max()), 0, 0.02)]
    if folder := find_data("reference/dam-break"):
        front, height = (np.genfromtxt(folder / f"{name}.tsv", names=True) for name in ("front", "height"))
        tau = history["time"] * math.sqrt(GRAVITY / COLUMN_M)
        shifted, unshifted = (
            float(np.abs(np.interp(front["T"] - lag, tau * 2**0.5, history["front"]) / COLUMN_M / front["Z"] - 1).max())
            for lag in (0.2, 0)
        )
        early = height[height["tau"] <= 2.21]
        gap = float(np.abs(np.interp(early["tau"], tau, history["height"]) / (2 * COLUMN_M) - early["H"]).max())
        passed.append(check(f"front at T - 0.2, relative error (unshifted {unshifted:.3f})", shifted, 0, 0.1))
        passed.append(check("height, largest gap", gap, 0, 0.05))
    rest = simulate(daemon, scene=TANK | {"liquid": [{"box": [0, 0, 1, 0.6]}]}, cells=64, duration=2, backend=backend)
    return [*passed, check("tank at rest, largest speed in mm/s", 1e3 * rest["history"]["speed"].max(), 0, 0.1)]


def check_cylinder(daemon: Daemon, backend: str, cells: int) -> list[bool]:
    """Within 5% of the middle of Schaefer and Turek's (1996) ranges."""
    result = simulate(daemon, scene="cylinder", cells=cells, backend=backend)
    force = result["forces"][0]
    print(f"{backend} cylinder, {cells} cells: {result['steps']} steps in {elapsed_text(result['timing']['total'])}")
    return [
        check(f"peak drag (peak lift {force['peak_lift']:.3f})", force["peak_drag"], 0.95 * 3.23, 1.05 * 3.23),
        check("Strouhal number", force["strouhal"], 0.95 * 0.3, 1.05 * 0.3),
    ]


def run_checks(daemon: Daemon, real_gpu: bool, backends: tuple[str, ...]) -> bool:
    passed = []
    for backend in backends:
        full = backend == "cpu" or real_gpu
        passed += check_dam_break(daemon, backend, 256)
        passed += check_cavity(daemon, backend, 100, (128, 256) if full else (32, 64))
        if full:
            passed += check_cylinder(daemon, backend, 440)
            passed += check_cylinder(daemon, backend, 880)
            passed += check_cavity(daemon, backend, 1000, (128, 256))
    return all(passed)


def time_step(daemon: Daemon, backend: str, cells: int) -> tuple[float, Any]:
    """Print and return the wall time of a step, from the faster of two runs."""
    runs = [simulate(daemon, scene=TANK, cells=cells, steps=STEPS, frames=1, backend=backend) for _ in range(2)]
    result = min(runs, key=lambda run: run["timing"]["solve"])
    step_us = result["timing"]["solve"] / STEPS
    stages = "".join(f"{elapsed_text(result['stages'][stage] / STEPS):>12}" for stage in STAGES)
    print(f"{cells:5} {backend:4}{elapsed_text(step_us):>10}{stages}{result['pressure_iterations'] / STEPS:12.1f}")
    return step_us, result


def run_sweep(daemon: Daemon, real_gpu: bool) -> bool:
    print(f"{'cells':10}{'step':>10}{''.join(f'{name:>12}' for name in (*STAGES, 'iterations'))}")
    on_gpu = {}
    if real_gpu:
        # A card that has idled for seconds is slow for a while, so it works first and does not wait for the CPU's runs.
        simulate(daemon, scene="cavity", cells=1024, steps=WARM_UP_STEPS, frames=1, backend="gpu")
        on_gpu = {cells: time_step(daemon, "gpu", cells) for cells in SIZES}
    agree = True
    with start_daemon("--no-gpu", "--threads", "1") as one_core:
        for cells in SIZES:
            cpu_us, expected = time_step(one_core, "cpu", cells)
            if not real_gpu:
                continue
            gpu_us, found = on_gpu[cells]
            agree &= np.allclose(found["centerline"]["u"], expected["centerline"]["u"], rtol=0, atol=1e-3)
            print_ratio(f"Step at {cells} x {cells}", gpu_us, "one core", cpu_us)
    print("With every core:")
    for cells in SIZES:
        time_step(daemon, "cpu", cells)
    return bool(agree)


def run_frames(daemon: Daemon, real_gpu: bool) -> None:
    """A frame for each simulated millisecond, timed from the request to the last frame's arrays."""
    backend, frames = ("gpu", 100) if real_gpu else ("cpu", 10)
    for cells in (256, 1536):
        for fields in (["fill"], ["u", "v", "pressure", "fill"]):
            start = time.perf_counter()
            params = {"cells": cells, "duration": frames * 1e-3, "frames": frames, "fields": fields}
            result = simulate(daemon, scene=TANK, stream=True, backend=backend, **params)
            rate = (frames + 1) / (time.perf_counter() - start)
            print(f"{backend}, {cells} cells, {', '.join(fields)}: {rate:.0f} frames/s ({result['steps']} steps)")


def main(parts: list[str]) -> int:
    passed = True
    with start_daemon() as daemon:
        daemon.call("info", wait=True)
        real_gpu = daemon.print_hardware()
        if "sweep" in parts:
            passed &= run_sweep(daemon, real_gpu)
        if "frames" in parts:
            run_frames(daemon, real_gpu)
        if "checks" in parts:
            passed &= run_checks(daemon, real_gpu, ("gpu", "cpu"))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["checks", "sweep", "frames"]))
