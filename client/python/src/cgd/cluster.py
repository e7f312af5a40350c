"""A batch spread over the workers of a Dask cluster, each with a daemon of its own."""

import os
import re
import shutil
import subprocess
import tempfile
import threading
import time
import warnings
import weakref
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from .client import Client, Progress
from .connection import Connection
from .errors import Error, InputError, UnreachableError
from .network import Network, Source
from .results import Batch, Tables, warn_of_doubts
from .scenarios import Scenarios, ScenarioSource
from .wire import Json

_IDLE_EXIT_S = 10  # a worker's open connection keeps its daemon, so this is how long the daemon outlives it
_START_TIMEOUT_S = 120
_START_POLL_S = 0.005
_PIECES_PER_THREAD = 4  # evens out the load, and bounds the work lost with a worker


def _find_program() -> str:
    cgctl = shutil.which(os.environ.get("CGCTL") or "cgctl")
    program = (cgctl and shutil.which(str(Path(cgctl).resolve().with_name("cgd")))) or shutil.which("cgd")
    if not program:
        raise UnreachableError("a Dask worker has no cgd on its PATH, nor beside the cgctl that CGCTL names")
    return program


class _OwnDaemon(Client):
    """A daemon that serves this client alone, started whenever it is not running."""

    def __init__(self, flags: list[str]) -> None:
        super().__init__(restart_s=0)
        self._flags = flags
        self._folder = Path(tempfile.mkdtemp(prefix="cgd-worker-"))
        self._daemon: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)

    def connect(self) -> Connection:
        socket, log = str(self._folder / "cgd.sock"), self._folder / "log"
        deadline, has_started = time.monotonic() + _START_TIMEOUT_S, False
        with self._starting:
            while time.monotonic() < deadline:
                try:
                    return Connection(socket, None)
                except UnreachableError:
                    if self._daemon and self._daemon.poll() is None:
                        time.sleep(_START_POLL_S)
                        continue
                if has_started:
                    break
                with log.open("wb") as output:
                    command = [_find_program(), "--socket", socket, "--idle-exit", str(_IDLE_EXIT_S), *self._flags]
                    self._daemon = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
                has_started = True
        raise UnreachableError(f"a Dask worker's cgd did not start: {log.read_text().strip()}")


_daemons: dict[tuple[str, str], _OwnDaemon] = {}  # by worker and backend
_daemons_lock = threading.Lock()


def _workers_daemon(backend: str) -> Client:
    from distributed import get_worker

    worker = get_worker()
    with _daemons_lock:
        if (worker.address, backend) not in _daemons:
            # Dask runs a piece on each of the worker's threads at once, and the pieces share the daemon's.
            flags = ["--threads", str(worker.state.nthreads), *(["--no-gpu"] if backend == "cpu" else [])]
            _daemons[worker.address, backend] = _OwnDaemon(flags)
        return _daemons[worker.address, backend]


def _send_piece(source: Source, scenarios: Scenarios, first: int, options: Json) -> Batch:
    client = _workers_daemon(options["backend"])
    with Network(source, client=client) as network:
        try:
            return network.batch(scenarios, **options)
        except Error as error:
            raise type(error)(f"among the scenarios from {first} on: {error}", error.code, error.data) from None


def _survey_piece(source: Source, scenarios: Scenarios, first: int, options: Json) -> list[str]:
    return list(_send_piece(source, scenarios, first, options | {"survey": True}).raw["quality_uses"])


def _run_piece(source: Source, scenarios: Scenarios, first: int, options: Json) -> Batch:
    batch = _send_piece(source, scenarios, first, options)
    rows = ("scenarios", "nodes", "links", "end_state")  # the tables hold them
    return replace(batch, raw={key: value for key, value in batch.raw.items() if key not in rows})


def _piece_options(options: Json, rows: slice, count: int) -> Json:
    states = options.get("start_state")
    if states is None or np.ndim(states) < 2 or len(states) == 1:
        return options
    if len(states) != count:
        raise InputError(f"start_state has {len(states)} rows for {count} scenarios")
    return options | {"start_state": states[rows]}


def _join_tables(pieces: list[Tables]) -> Tables:
    return {name: pd.concat([piece[name] for piece in pieces]) for name in pieces[0]}


def _join_warnings(raws: list[Json]) -> list[Json]:
    """Each warning once. Where it begins "in 3 of 40 scenarios", the counts are added up."""
    first: dict[str, Json] = {}
    counts: Counter[str] = Counter()
    for warning in (warning for raw in raws for warning in raw["warnings"]):
        counted = re.match(r"in (\d+) of \d+ scenarios, (.*)", warning["message"])
        count, text = counted.groups() if counted else (0, warning["message"])
        first.setdefault(text, warning)
        counts[text] += int(count)
    total = sum(raw["count"] for raw in raws)
    return [
        warning | {"message": f"in {counts[text]} of {total} scenarios, {text}"} if counts[text] else warning
        for text, warning in first.items()
    ]


def _join(pieces: list[Batch]) -> Batch:
    raws = [piece.raw for piece in pieces]
    devices = sorted({raw["device"] for raw in raws})
    if len(devices) > 1:
        warnings.warn(f"the workers' devices differ, so the last bits may too: {', '.join(devices)}", stacklevel=3)
    raw = {key: raws[0][key] for key in ("backend", "units", "duration", "threshold")} | {
        "status": "solved" if all(piece.converged for piece in pieces) else "not_converged",
        "count": sum(raw["count"] for raw in raws),
        "verdicts": {verdict: sum(raw["verdicts"][verdict] for raw in raws) for verdict in raws[0]["verdicts"]},
        "warnings": _join_warnings(raws),
        "pieces": raws,
    }
    states = [piece.end_state for piece in pieces if piece.end_state is not None]
    widest = max((state.shape[1] for state in states), default=0)  # those with water quality differ in length
    states = [np.pad(state, [(0, 0), (0, widest - state.shape[1])]) for state in states]
    summary = pd.concat([piece.summary for piece in pieces])
    node, link = _join_tables([piece.node for piece in pieces]), _join_tables([piece.link for piece in pieces])
    derivatives = (_join_tables([getattr(piece, name) for piece in pieces]) for name in ("gradient", "jacobian"))
    return Batch(raw, pieces[0].units, summary, node, link, np.concatenate(states) if states else None, *derivatives)


def dask_batch(
    dask_client: Any,
    network: Any,
    scenarios: ScenarioSource,
    *,
    backend: Literal["cpu", "gpu"],
    pieces: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Batch:
    """`Network(network).batch(scenarios, **options)`, bit for bit, on the workers of a `distributed.Client`.

    The pieces of a worker that dies are run again elsewhere. The caller's machine needs no daemon.
    """
    from distributed import as_completed

    if backend not in ("cpu", "gpu"):
        raise InputError(f'backend must be "cpu" or "gpu", so that every piece gets the same, not {backend!r}')
    source, rows = Source.read(network), Scenarios.read(scenarios)
    count = max(1, min(len(rows), pieces or _PIECES_PER_THREAD * max(1, sum(dask_client.nthreads().values()))))
    cuts = [slice(len(rows) * i // count, len(rows) * (i + 1) // count) for i in range(count)]
    options |= {"backend": backend}
    own_options = [_piece_options(options, cut, len(rows)) for cut in cuts]
    # As a task, an input is sent once and survives the loss of any worker, which scattered data does not.
    shared = dask_client.submit(Source, source.inp, source.is_wntr, source.traits, pure=False)
    inputs = [(shared, dask_client.submit(Scenarios.read, rows[cut], pure=False), cut.start) for cut in cuts]
    surveys = [
        dask_client.submit(_survey_piece, *piece, options | {"start_state": None}, pure=False) for piece in inputs
    ]
    futures: list[Any] = []
    done: dict[int, Batch] = {}
    try:
        whole = {"quality_uses": sorted(set().union(*dask_client.gather(surveys)))}  # so that all have the same columns
        for piece, own in zip(inputs, own_options, strict=True):
            futures.append(dask_client.submit(_run_piece, *piece, own | whole, pure=False))
        positions = {future.key: position for position, future in enumerate(futures)}
        for future in as_completed(futures):
            done[positions[future.key]] = future.result()
            if progress:
                progress(sum(len(piece.summary) for piece in done.values()), len(rows))
    finally:
        dask_client.cancel([shared, *surveys, *futures])
    batch = _join([done[position] for position in range(count)])
    warn_of_doubts(batch.raw)
    return batch
