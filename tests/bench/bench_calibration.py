"""How long c-town's nine factors take to calibrate, and how often the 95% ranges hold the truth over fresh draws."""

import sys
import time
import warnings

import numpy as np
import pandas as pd
from harness import find_data, start_daemon

import cgd

TRUTH = [0.7, 0.8, 0.9, 1.0, 1.1, 0.9, 1.15, 1.0, 0.85]  # behind the readings in the public data
NOISE = {"pressure": 0.1, "level": 0.02, "flow": 0.5}
LARGEST_MISS = 0.02


def members(net: cgd.Network, text: str, elements: str) -> dict[str, list[str]]:
    kind, _, chosen = elements.partition(":")
    if kind == "pattern":
        lines = (line.split() for line in text.partition("[JUNCTIONS]")[2].partition("[")[0].splitlines())
        return {"nodes": [cells[0] for cells in lines if chosen in cells]}
    low, high = map(float, chosen.split("-"))
    pipes = net.links[net.links["type"].isin(["pipe", "cv"])]
    return {"links": list(pipes.index[pipes["diameter"].between(low, high, "right")])}


def draw(net: cgd.Network, groups: pd.DataFrame, like: pd.DataFrame, seed: int) -> tuple[list[float], pd.DataFrame]:
    """Factors anywhere in the inner 80% of their bounds, and the noisy readings that they give."""
    random = np.random.default_rng(seed)
    truth = list(groups["low"] + (groups["high"] - groups["low"]) * random.uniform(0.1, 0.9, len(groups)))
    changes = [
        members(net, net.source.inp.decode("latin-1"), elements) | {field: value}
        for elements, field, value in zip(groups["elements"], groups["property"], truth, strict=True)
    ]
    run = net.solve(duration=int(like.index[-1]), times=list(like.index), scenario={"groups": changes})
    readings = like.copy()
    for sensor in like:
        kind, _, name = str(sensor).partition(":")
        exact = run.link["flow"][name] if kind == "flow" else run.node["pressure"][name]
        readings[sensor] = exact + random.normal(0, NOISE[kind], len(exact))
    return truth, readings


def main(draw_count: int) -> None:
    paths = [
        find_data(p) for p in ("networks/c-town.inp", "problems/c-town.groups.csv", "problems/c-town.readings.csv")
    ]
    if not (paths[0] and paths[1] and paths[2]):
        return
    groups, readings = pd.read_csv(paths[1]), pd.read_csv(paths[2], index_col="time")
    warnings.simplefilter("ignore", cgd.ModelWarning)
    with start_daemon() as daemon:
        net = cgd.Network(paths[0], client=cgd.Client(daemon.socket_path))
        for backend in ["gpu", "cpu"] if daemon.print_hardware() else ["cpu"]:
            net.solve(duration=0, backend=backend)
            start = time.perf_counter()
            fit = net.calibrate(readings, groups, backend=backend)
            elapsed_s, miss = time.perf_counter() - start, (fit.parameters["value"] - TRUTH).abs().max()
            print(f"{backend}: {elapsed_s:.2f} s, {fit.evaluations} scenarios, largest miss {miss:.4f}", flush=True)
            if miss > LARGEST_MISS:
                sys.exit("The factors did not come back")
        held, misses = [], []
        for seed in range(draw_count):
            truth, fresh = draw(net, groups, readings, seed)
            found = net.calibrate(fresh, groups).parameters
            held += list((found["low"] <= truth) & (found["high"] >= truth))
            misses += list((found["value"] - truth).abs())
        if held:
            print(f"{draw_count} draws: the ranges held {sum(held)} of {len(held)}; largest miss {max(misses):.4f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
