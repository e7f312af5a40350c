"""The daemon as a shared service: pipelined small jobs against `info`, and a small job beside a huge batch."""

from __future__ import annotations

import json
import os
import socket
import statistics
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np
from harness import Daemon, elapsed_text, print_ratio, start_daemon

PIPELINED = 20_000
SCENARIOS = 1_000_000
SMALL_MATRIX = {"matrix": {"dense": [[4, 1], [1, 3]]}, "b": [1, 2]}
TOWN = Path(os.environ.get("CGD_TOWN", Path(__file__).parent / "../../docs/examples/town.inp"))


def connect(daemon: Daemon) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(daemon.socket_path)
    return connection


def pipelined_us(connection: socket.socket, method: str, params: dict[str, Any]) -> float:
    """The time for each of many requests that are sent without waiting."""
    line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"
    sender = threading.Thread(target=connection.sendall, args=(line * PIPELINED,))
    pieces, replies, start = [], 0, time.perf_counter()
    sender.start()
    while replies < PIPELINED and (piece := connection.recv(1 << 20)):
        pieces.append(piece)
        replies += piece.count(b"\n")
    elapsed_s = time.perf_counter() - start
    sender.join()
    if b"".join(pieces).count(b'"result"') != PIPELINED:
        raise RuntimeError(f"not every {method} was answered with a result")
    return elapsed_s * 1e6 / PIPELINED


def compare_with_info(daemon: Daemon, handle: str) -> None:
    network = {"handle": handle, "duration": 0, "report": {"fields": []}}
    jobs: list[Any] = [
        ("2 x 2 matrix", "matrix.solve", SMALL_MATRIX),
        ("town at time 0", "network.solve", network),
    ]
    with connect(daemon) as connection:
        for label, method, params in jobs:
            pairs = [(pipelined_us(connection, method, params), pipelined_us(connection, "info", {})) for _ in range(3)]
            ours_us, info_us = np.median(pairs, axis=0)
            print_ratio(f"Pipelined {label}", ours_us, "info", info_us)


def run_until_cancelled(daemon: Daemon, handle: str, backend: str, stop: threading.Event) -> None:
    table = {"columns": [{"name": "demand_multiplier", "values": np.linspace(0.5, 1.5, SCENARIOS)}]}
    with connect(daemon) as connection:
        other = Daemon(connection, daemon.socket_path, daemon.pid)
        while not stop.is_set():
            try:
                other.call("network.batch", handle=handle, table=table, backend=backend, stream=True, binary=True)
            except RuntimeError as error:
                if "cancelled" not in str(error):
                    raise


def time_beside_batch(daemon: Daemon, handle: str, backend: str) -> None:
    stop = threading.Event()
    batch = threading.Thread(target=run_until_cancelled, args=(daemon, handle, backend, stop))
    batch.start()
    while batch.is_alive() and not any(job.get("done") for job in daemon.call("status")["jobs"]):
        time.sleep(0.01)
    jobs: list[Any] = [
        ("matrix", "matrix.solve", SMALL_MATRIX),
        ("day", "network.solve", {"handle": handle}),
    ]
    for label, method, params in jobs:
        samples = []
        for _ in range(30):
            time.sleep(0.013)
            start = time.perf_counter()
            daemon.call(method, **params, backend=backend, binary=True)
            samples.append((time.perf_counter() - start) * 1e6)
        median, worst = elapsed_text(statistics.median(samples)), elapsed_text(max(samples))
        print(f"A small {label} beside a batch on {backend}: median {median}, worst {worst}")
    if not batch.is_alive():
        raise RuntimeError("the batch failed")
    stop.set()
    while batch.is_alive():
        for job in daemon.call("status")["jobs"]:
            daemon.call("cancel", job=job["job"])
        batch.join(0.1)


def main() -> None:
    with start_daemon() as daemon:
        has_gpu = daemon.print_hardware()
        handle = daemon.call("network.load", inp=TOWN.read_bytes())["handle"]
        compare_with_info(daemon, handle)
        for backend in ["cpu", "gpu"] if has_gpu else ["cpu"]:
            daemon.call("network.solve", handle=handle, backend=backend, binary=True)
            time_beside_batch(daemon, handle, backend)


if __name__ == "__main__":
    main()
