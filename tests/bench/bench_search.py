"""Pipe sizing and pump scheduling on the field's standard problems.

For each: the cost that is found beside the best known, and the scenarios tried in a second beside those of a plain
batch of the loaded network. Then ky4's reinforcement for fire flows, beside the greedy way that is done by hand.
Arguments: the seconds for each problem, and then the names of the problems to run.
"""

from __future__ import annotations

import csv
import sys
from pathlib import Path
from typing import Any

import numpy as np
from harness import Daemon, find_data, median_us, start_daemon

Row = dict[str, str]
PLAIN_CELLS = 1 << 23
PLAIN_SCHEDULES = 16384
FIRE_GPM = 1000


def read_rows(path: Path, delimiter: str = ",") -> list[Row]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def read_columns(path: Path) -> dict[str, Any]:
    rows = read_rows(path)
    return {
        name: [row[name] if name in ("node", "link") else float(row[name]) if row[name] else None for row in rows]
        for name in rows[0]
    }


def search_params(problem: Row, stem: Path) -> dict[str, Any]:
    params: dict[str, Any] = {"limits": read_columns(stem.with_suffix(".limits.csv"))}
    if problem["command"] == "schedule":
        hours, minutes = map(int, problem["step"].split(":"))
        return params | {"max_starts": int(problem["max_starts"]), "step": 3600 * hours + 60 * minutes}
    params["sizes"] = read_columns(stem.with_suffix(".sizes.csv"))
    params["pipes"] = read_columns(stem.with_suffix(".pipes.csv"))["link"]
    return params | ({"max_velocity": float(problem["max_velocity"])} if problem["max_velocity"] else {})


def plain_table(found: Any) -> tuple[int, list[dict[str, Any]]]:
    """Scenarios like those that the search tried: its answer, with a few sizes or hours changed in each."""
    rng = np.random.default_rng(1)
    links = found["table"]["link"]
    if found["study"] == "design":
        sizes = np.maximum(found["table"]["diameter"], 1e-3)
        count = min(PLAIN_CELLS // len(links), 1 << 17)
        is_changed = rng.random((count, len(links))) < 2 / len(links)
        values = np.where(is_changed, rng.choice(sizes[sizes > 1e-3], is_changed.shape), sizes)
        return count, [{"name": "diameter", "links": links, "values": values}]
    speeds = np.array(found["speeds"])
    hourly = np.roll(speeds[:, :: speeds.shape[1] // 24], found["start_clock"] // 3600, axis=1)
    flips = rng.random((len(links), PLAIN_SCHEDULES, 24)) < 2 / hourly.size
    return PLAIN_SCHEDULES, [
        {"name": f"links.{link}.schedule", "values": np.abs(hourly[p] - flips[p])} for p, link in enumerate(links)
    ]


def run_problem(daemon: Daemon, problem: Row, stem: Path, backend: str, seconds: float) -> None:
    given = {"handle": daemon.call("network.load", inp=stem.with_suffix(".inp").read_bytes())["handle"]}
    given["backend"] = backend
    found = daemon.call(f"network.{problem['command']}", seconds=seconds, **given, **search_params(problem, stem))
    if not found["search"]["feasible"]:
        sys.exit(f"{problem['name']}: nothing feasible was found")
    count, columns = plain_table(found)
    plain_us = median_us(lambda: daemon.call("network.batch", table={"columns": columns}, binary=True, **given), 1)
    rate, plain_rate = found["search"]["evaluations"] / found["search"]["seconds"], count / plain_us * 1e6
    print(
        f"{problem['name']:10} {found['cost']:14,.2f} {100 * (found['cost'] / float(problem['best_known']) - 1):+7.3f}%"
        f" on the best known; {rate:,.0f} scenarios a second, {rate / plain_rate:.2f} of a plain batch's",
        flush=True,
    )


def path_losses(network: Any, run: Any, node: int) -> dict[int, float]:
    """The head that each link loses, on the way that most water takes to a node."""
    starts, ends = np.array(network["links"]["from"]), np.array(network["links"]["to"])
    flows, heads = np.ravel(run["links"]["flow"]), np.ravel(run["nodes"]["head"])
    losses: dict[int, float] = {}
    while network["nodes"]["type"][node] == "junction":
        link = int(np.argmax(flows * (ends == node) - flows * (starts == node)))
        if link in losses:
            break
        upstream = int(starts[link] + ends[link] - node)
        losses[link], node = heads[upstream] - heads[node], upstream
    return losses


def greedy_cost(daemon: Daemon, network: Any, sizes: dict[str, Any], hopeless: set[str]) -> tuple[float, int]:
    """Widens the pipe that loses most head on the way to the worst hydrant, until none fails that it can help."""
    links, given = network["links"], {"handle": network["handle"]}
    diameters, changes = list(links["diameter"]), dict[str, Any]()
    failing: list[str] = []
    while True:
        checks_all = not failing
        fires = {"required": FIRE_GPM, "max_flow": FIRE_GPM, "nodes": failing or "all"}
        study = daemon.call("network.fireflow", scenario={"links": changes}, **fires, **given)
        failing = [node for node in study["failing"] if node not in hopeless]
        if checks_all and not failing:
            break
        if not failing:
            continue
        time = study["conditions"]["time"]
        scenario = {"links": changes, "nodes": {failing[0]: {"add_demand": FIRE_GPM, "start": time}}}
        run = daemon.call("network.solve", scenario=scenario, duration=time, report={"times": "end"}, **given)
        losses = path_losses(network, run, network["nodes"]["id"].index(failing[0]))
        wider = [
            k for k in losses if links["type"][k] in ("pipe", "cv") and diameters[k] < max(sizes["diameter"]) - 0.01
        ]
        if not wider:
            hopeless = hopeless | {failing[0]}
            continue
        link = max(wider, key=losses.__getitem__)
        diameters[link] = min(size for size in sizes["diameter"] if size > diameters[link] + 0.01)
        changes[links["id"][link]] = {"diameter": diameters[link]}
    prices, lengths = (
        dict(zip(sizes["diameter"], sizes["cost"], strict=True)),
        dict(zip(links["id"], links["length"], strict=True)),
    )
    return sum(prices[change["diameter"]] * lengths[link] for link, change in changes.items()), len(study["failing"])


def run_ky4(daemon: Daemon, file: Path, sizes: dict[str, Any], backend: str, seconds: float) -> None:
    network = daemon.call("network.load", inp=file.read_bytes(), include=["topology", "values"])
    params = {"sizes": sizes, "keep_existing": True, "required": FIRE_GPM, "backend": backend, "seconds": seconds}
    found = daemon.call("network.design", handle=network["handle"], **params)
    print(
        f"ky4        {found['cost']:14,.0f} after {found['search']['evaluations']:,} scenarios: {found['fires']}",
        flush=True,
    )
    cost, failing = greedy_cost(daemon, network, sizes, {breach["id"] for breach in found["breaches"]})
    print(f"greedy     {cost:14,.0f} with {failing} failing; design costs {100 * (1 - found['cost'] / cost):.1f}% less")


def main(daemon: Daemon, seconds: float, names: list[str]) -> None:
    backend = "gpu" if daemon.print_hardware() else "cpu"
    listing, ky4 = find_data("problems/problems.tsv"), find_data("networks/ky4.inp")
    for problem in read_rows(listing, "\t") if listing else []:
        if listing and (not names or problem["name"] in names):
            run_problem(daemon, problem, listing.with_name(problem["files"]), backend, seconds)
    if listing and ky4 and (not names or "ky4" in names):
        run_ky4(daemon, ky4, read_columns(listing.with_name("ky4.sizes.csv")), backend, seconds)


if __name__ == "__main__":
    with start_daemon() as own:
        main(own, float(sys.argv[1]) if len(sys.argv) > 1 else 20, sys.argv[2:])
