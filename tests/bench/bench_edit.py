"""Writes seeded scenarios of every kind into files, has EPANET solve them, and times an edit of a large network."""

import argparse
import ctypes
import json
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
from bench_leaks import Epanet
from edit_draws import Draws
from harness import elapsed_text, find_data, median_us, start_daemon
from numpy.typing import NDArray
from workloads import has_epanet

import cgd

NETWORKS = ("net1", "net2-chlorine", "net3", "van-zyl", "all-valves", "volume-curve", "pump-speed", "c-town", "ky4")
HEAD, QUALITY, DURATION = 10, 12, 0
LONGEST_S = 12 * 3600
# Two solvers stop at different points within a file's ACCURACY, and merge segments of water in different orders.
HEAD_TOLERANCE, QUALITY_SHARE = 0.05, 0.01


def epanet_values(path: Path, nodes: list[str], times_s: list[int]) -> NDArray[np.float64]:
    """[time, head or quality, node]."""
    project, rows = Epanet(path), {}
    indices = [project.index("node", node) for node in nodes]
    project.call("settimeparam", DURATION, ctypes.c_long(times_s[-1]))
    for name, *arguments in (("solveH",), ("openQ",), ("initQ", 0)):
        project.call(name, *arguments)
    step_s = 1
    while step_s > 0:
        time_s = project.get("runQ", kind=ctypes.c_long)
        if time_s in times_s:
            rows[time_s] = [[project.get("getnodevalue", i, field) for i in indices] for field in (HEAD, QUALITY)]
        step_s = project.get("nextQ", kind=ctypes.c_long)
    project.close()
    return np.array([rows.get(time_s, np.full((2, len(nodes)), np.inf)) for time_s in times_s])


def judge(network: cgd.Network, scenario: dict[str, object], path: Path) -> str:
    try:
        network.save(path, scenario)
    except cgd.InputError:
        return "refused"
    run = network.solve(scenario=scenario, duration=min(network.description["options"]["duration"], LONGEST_S))
    if not run.converged:
        return "apart"
    heads = run.node["head"]
    theirs = epanet_values(path, list(heads.columns), list(heads.index))
    agrees = np.allclose(heads, theirs[:, 0], rtol=0, atol=HEAD_TOLERANCE)
    if "quality_type" in scenario:
        quality = run.node["quality"].to_numpy()
        agrees &= np.abs(quality - theirs[:, 1]).mean() <= QUALITY_SHARE * quality.mean() + 1e-6
    has_one_answer = not {"disconnected", "departure", "unstable"} & {warning["code"] for warning in run.warnings}
    return "agree" if agrees else "differ" if has_one_answer else "apart"


def check_in_epanet(client: cgd.Client, folder: Path, names: list[str], seeds: int) -> bool:
    all_agree = True
    for source in filter(None, (find_data(f"networks/{name}.inp") for name in names)):
        network = cgd.Network(source, client=client)
        outcomes: Counter[str] = Counter()
        for kind, scenario in (drawn for seed in range(seeds) for drawn in Draws(network, seed)):
            outcome = judge(network, scenario, folder / "edited.inp")
            outcomes[outcome] += 1
            if outcome == "differ":
                print(f"  {kind} differs: {scenario}")
        print(f"{source.stem:16}", ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
        all_agree &= outcomes["differ"] == 0
    return all_agree


def time_large_edits(socket_path: str, folder: Path) -> None:
    """Each file is new to the daemon, so reading and analysing it count."""
    source, scenario = folder / "city.inp", folder / "scenario.json"
    groups = [{"links": "all", "roughness_scale": 0.9}, {"nodes": "all", "demand_scale": 1.1}]
    scenario.write_text(json.dumps({"groups": groups}))
    for junctions in (10_000, 100_000):
        subprocess.run(["cgctl", "generate", str(junctions), "--operated", "--output", source], check=True)
        command = ["cgctl", "edit", source, "--scenario", scenario, "--output", folder / "new.inp"]
        edit = partial(subprocess.run, [*command, "--socket", socket_path], check=True)
        print(f"Every pipe and demand of {junctions:,} junctions: {elapsed_text(median_us(edit, 1, warm_ups=0))}")
        command = ["cgctl", "check", folder / "new.inp", "--socket", socket_path]
        check = partial(subprocess.run, command, check=True, capture_output=True)
        print(f"A check of the new file: {elapsed_text(median_us(check, 1, warm_ups=0))}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("networks", nargs="*", default=NETWORKS)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    with start_daemon("--no-gpu") as daemon, tempfile.TemporaryDirectory() as folder:
        daemon.print_hardware()
        time_large_edits(daemon.socket_path, Path(folder))
        client = cgd.Client(daemon.socket_path)
        return int(has_epanet() and not check_in_epanet(client, Path(folder), arguments.networks, arguments.seeds))


if __name__ == "__main__":
    sys.exit(main())
