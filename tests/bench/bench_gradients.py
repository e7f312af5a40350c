"""What a gradient costs beside the plain batch of the same scenarios, at the Python client."""

import os
import warnings
from typing import Any

import numpy as np
from harness import elapsed_text, find_data, median_us, start_daemon

import cgd

DAY_S = 86400
# The network, the duration, and the scenarios on a GPU; the CPU gets a 512th of them for each core.
CASES = [("l-town", 0, 32768), ("l-town", DAY_S, 4096), ("c-town", 0, 32768), ("c-town", DAY_S, 8192)]
CASES += [("ky4", 0, 32768), ("net6", 0, 8192), ("net6", DAY_S, 1024)]


def readings(net: cgd.Network, duration_s: int) -> list[dict[str, Any]]:
    """Pressures at 30 junctions, every hour."""
    junctions = net.nodes.index[net.nodes["type"] == "junction"]
    times = list(range(0, duration_s + 1, 3600))
    sensors = np.random.default_rng(1).choice(junctions, 30, replace=False)
    return [{"node": node, "field": "pressure", "times": times, "values": [40.0] * len(times)} for node in sensors]


def measure(net: cgd.Network, duration_s: int, count: int, backend: str) -> str:
    table = {"all.roughness_scale": np.random.default_rng(2).uniform(0.9, 1.1, count)}
    plain = {"observed": readings(net, duration_s)}
    solve_us = []

    def run(report: dict[str, Any]) -> float:
        def once() -> None:
            solve_us.append(
                net.batch(table, duration=duration_s, report=report, backend=backend).raw["timing"]["solve"]
            )

        return median_us(once, 1) / count

    plain_us, both_us = run(plain), run(plain | {"gradient": ["roughness"]})
    return (
        f"{elapsed_text(both_us)} a scenario with its gradient, {elapsed_text(plain_us)} without: "
        f"{both_us / plain_us:.2f} solves, and {solve_us[3] / solve_us[1]:.2f} before the results are sent"
    )


def main() -> None:
    warnings.simplefilter("ignore", cgd.ModelWarning)
    with start_daemon() as daemon:
        client = cgd.Client(daemon.socket_path)
        for backend in ["gpu", "cpu"] if daemon.print_hardware() else ["cpu"]:
            for name, duration_s, most in CASES:
                count = most if backend == "gpu" else max(most * len(os.sched_getaffinity(0)) // 512, 8)
                if path := find_data(f"networks/{name}.inp"):
                    found = measure(cgd.Network(path, client=client), duration_s, count, backend)
                    print(f"{name}, {duration_s // 3600} h, {count} on the {backend}: {found}", flush=True)


if __name__ == "__main__":
    main()
