"""What the benchmarks in Python share: a daemon of their own, timing, and the way results are printed."""

from __future__ import annotations

import json
import os
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

DTYPES = {"f64": "<f8", "f32": "<f4", "i64": "<i8", "i32": "<i4", "u16": "<u2", "u8": "u1"}
DTYPE_NAMES = {np.dtype(code): name for name, code in DTYPES.items()}
ALIGNMENT_BYTES = 8


class Daemon:
    """A connection to a running cgd. NumPy arrays and bytes anywhere in params travel in binary, as do replies'."""

    def __init__(self, connection: socket.socket, socket_path: str, pid: int) -> None:
        self.socket_path = socket_path
        self.pid = pid
        self._connection = connection
        self._reader = connection.makefile("rb")

    def call(self, method: str, /, **params: Any) -> Any:
        self._send(method, params)
        while "method" in (message := self._receive()):
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']['message']}")
        return message["result"]

    def print_hardware(self) -> bool:
        return print_hardware(self.call("info"))

    def _send(self, method: str, params: dict[str, Any]) -> None:
        pieces: list[bytes | memoryview] = []
        size = 0

        def refer(value: Any) -> Any:
            nonlocal size
            if isinstance(value, np.generic):
                return value.item()
            array = np.frombuffer(value, np.uint8) if isinstance(value, bytes) else np.ascontiguousarray(value)
            reference = {"dtype": DTYPE_NAMES[array.dtype], "offset": size, "count": array.size}
            padding = bytes(-array.nbytes % ALIGNMENT_BYTES)
            pieces.extend((array.reshape(-1).view(np.uint8).data, padding))
            size += array.nbytes + len(padding)
            return reference | {"shape": array.shape} if array.ndim > 1 else reference

        text = json.dumps(params, default=refer)
        head = f'{{"jsonrpc":"2.0","id":1,"method":"{method}","params":{text},"bytes":{size}}}\n'
        for piece in filter(len, (head.encode(), *pieces)):
            self._connection.sendall(piece)

    def _receive(self) -> Any:
        line = self._reader.readline()
        if not line:
            raise RuntimeError("cgd closed the connection")
        message = json.loads(line)
        if "bytes" not in message:
            return message
        payload = np.empty(message["bytes"], np.uint8).data  # as the Python package does: NumPy asks for huge pages
        if self._reader.readinto(payload) != len(payload):
            raise RuntimeError("cgd closed the connection")
        return resolve_arrays(message, payload)


def print_hardware(info: dict[str, Any]) -> bool:
    """Print the device and the number of cores, which every figure needs. Return whether there is a real GPU."""
    device = info.get("device") or {}
    real = bool(device.get("available")) and not device.get("software", True)
    note = "" if real else " (no real GPU)"
    print(f"Device: {device.get('name') or 'none'}{note}; {len(os.sched_getaffinity(0))} CPU cores")
    return real


def resolve_arrays(value: Any, payload: memoryview) -> Any:
    if isinstance(value, list):
        return [resolve_arrays(item, payload) for item in value]
    if not isinstance(value, dict):
        return value
    if "dtype" in value and "offset" in value:
        array = np.frombuffer(payload, DTYPES[value["dtype"]], value["count"], value["offset"])
        return array.reshape(value.get("shape", -1))
    return {key: resolve_arrays(item, payload) for key, item in value.items()}


@contextmanager
def start_daemon(*flags: str) -> Iterator[Daemon]:
    """Run a cgd from PATH on a socket of its own."""
    with tempfile.TemporaryDirectory(prefix="cgd-bench-", dir="/tmp") as folder:
        path, log_path = f"{folder}/cgd.sock", Path(folder, "cgd.log")
        with log_path.open("wb") as log:
            process = subprocess.Popen(["cgd", "--socket", path, *flags], stderr=log)
        try:
            with socket.socket(socket.AF_UNIX) as connection:
                while connection.connect_ex(path) != 0:
                    if process.poll() is not None:
                        raise RuntimeError(f"cgd did not start: {log_path.read_text()}")
                    time.sleep(0.0005)
                yield Daemon(connection, path, process.pid)
        finally:
            process.terminate()
            process.wait()


def median_us(work: Callable[[], object], repeats: int, warm_ups: int = 1) -> float:
    """The median wall time of a call."""
    samples = []
    for _ in range(warm_ups + repeats):
        start = time.perf_counter()
        work()
        samples.append((time.perf_counter() - start) * 1e6)
    return statistics.median(samples[warm_ups:])


def elapsed_text(microseconds: float) -> str:
    if microseconds < 999.5:
        return f"{microseconds:.3g} µs"
    return f"{microseconds / 1e3:.3g} ms" if microseconds < 999.5e3 else f"{microseconds / 1e6:.3g} s"


def print_ratio(label: str, ours_us: float, peer: str, peer_us: float) -> None:
    """Print how many times faster we were than a peer."""
    ratio = peer_us / ours_us
    print(f"{label:40} {elapsed_text(ours_us)}; {peer} {elapsed_text(peer_us)}; {ratio:.2f} times", flush=True)


def find_data(relative_path: str) -> Path | None:
    """A file under CGD_TEST_DATA. If it is not there, say so and return None."""
    folder = os.environ.get("CGD_TEST_DATA")
    if folder and (path := Path(folder, relative_path)).exists():
        return path
    print(f"Skipped: CGD_TEST_DATA does not hold {relative_path}")
    return None


def output_path(name: str) -> Path:
    """Where a plot or a table belongs."""
    return Path(os.environ.get("CGD_BENCH_OUT", "."), name)
