"""Batches and studies against EPANET, from the call in Python to arrays in hand. Fails on a wrong answer."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from harness import elapsed_text, find_data, print_hardware, start_daemon
from workloads import CORES, Workload, best_us, has_epanet, run_peer

import cgd

DAY_S = 86400


@dataclass(frozen=True)
class Row:
    work: str
    network: str
    change: str
    count: int = 0
    duration_s: int = 0
    backend: str = "gpu"

    @property
    def name(self) -> str:
        return f"{self.work}/{self.network}/{self.change}"


STEADY = {"ky4": 250_000, "net6": 100_000, "bwsn2": 50_000}
DAILY = {"net3": 200_000, "c-town": 65_536, "l-town": 16_384, "net6": 4096}
SIZED = {"hanoi": 1_000_000, "modena": 100_000, "balerma": 100_000}
ROWS = [
    *(Row("steady", name, change, count) for name, count in STEADY.items() for change in ("fire", "closure")),
    *(Row("day", name, change, count, DAY_S) for name, count in DAILY.items() for change in ("fire", "closure")),
    *(Row("wide", name, "diameters", count) for name, count in SIZED.items()),
    Row("wide", "net6", "demands", 20_000),
    Row("everything", "ky4", "fire", 40_000),
    Row("everything", "net6", "fire", 10_000),
    Row("small", "modena", "diameters", 200, backend="auto"),
    *(Row("study", name, study) for name in ("net6", "bwsn2") for study in ("fireflow", "criticality")),
]


@dataclass(frozen=True)
class Rig:
    sockets: dict[int, str]
    """Of daemons by their number of threads."""
    on_gpu: bool
    core_counts: list[int]
    budget_s: float


def print_result(row: Row, where: str, ours_us: float, theirs_us: float, note: str = "") -> None:
    times = f"{elapsed_text(ours_us):>9}; EPANET {elapsed_text(theirs_us):>9}"
    print(f"{row.name:26} {where:14} {times}; {theirs_us / ours_us:6.1f} times{note}", flush=True)


def best_call(call: Callable[[], cgd.Batch], budget_s: float) -> tuple[float, cgd.Batch]:
    """Like a loop in a program, this drops each result before it asks for the next."""
    latest: list[cgd.Batch] = []

    def replace() -> None:
        latest.clear()
        latest.append(call())

    return best_us(replace, budget_s), latest[0]


def time_batch(rig: Rig, row: Row, work: Workload, theirs_us: float) -> cgd.Batch:
    call = work.call(row.backend, row.count)
    ours_us, batch = best_call(call, rig.budget_s)
    trials, solve_us = batch.raw["iterations"]["count"], batch.raw["timing"]["solve"]
    note = f"; {row.count} of {trials / row.count:.1f} trials, kernels {elapsed_text(solve_us / row.count)}"
    print_result(row, batch.raw["backend"], ours_us / row.count, theirs_us, note)
    return batch


def time_on_card(rig: Rig, row: Row, work: Workload, theirs_us: float) -> list[cgd.Batch]:
    """With the wide arrays in CUDA's memory, if there is any."""
    try:
        call = work.call_on_card()
    except cgd.BackendError:
        return []
    ours_us, batch = best_call(call, rig.budget_s)
    print_result(row, "gpu, in CUDA", ours_us / row.count, theirs_us)
    return [batch]


def time_cores(rig: Rig, row: Row, work: Workload, cores: int) -> cgd.Batch:
    """As many scenarios as fit the budget at five times EPANET's rate, and keep every lane busy."""
    theirs_us = work.epanet_us(cores, rig.budget_s)
    count = min(max(int(5e6 * rig.budget_s / theirs_us), 32 * cores), row.count)
    call = work.call("cpu", count, cgd.Network(work.path, client=cgd.Client(rig.sockets[cores])))
    ours_us, batch = best_call(call, 0)
    print_result(row, f"cpu, {cores} of {cores}", ours_us / count, theirs_us)
    return batch


def run_batches(rig: Rig, row: Row, path: Path) -> bool:
    network = cgd.Network(path, client=cgd.Client(rig.sockets[CORES]))
    work = Workload(path, network, row.change, row.count, row.duration_s, row.work == "everything")
    batches = []
    if rig.on_gpu or row.backend == "auto":
        theirs_us = work.epanet_us(1, rig.budget_s)
        batches.append(time_batch(rig, row, work, theirs_us))
        batches += time_on_card(rig, row, work, theirs_us) if row.work in ("wide", "everything") else []
    if row.backend != "auto":
        batches += [time_cores(rig, row, work, cores) for cores in rig.core_counts]
    answers = work.answers(rig.budget_s)
    found = [work.check(batch, answers) for batch in batches]
    checked, differing, apart = (sum(getattr(a, key) for a in found) for key in ("checked", "differing", "apart"))
    print(f"{'':26} of {checked} checked, {differing} differ from EPANET and {apart} are counted apart")
    return differing == 0


def run_study(rig: Rig, row: Row, path: Path) -> bool:
    """Whole commands. bench_study_agreement.py checks their answers."""
    places = [("gpu", "gpu", 1)] * rig.on_gpu + [("cpu", f"cpu, {CORES} of {CORES}", CORES)] * (
        CORES in rig.core_counts
    )
    theirs_us = 0.0
    for backend, where, cores in places:
        with tempfile.NamedTemporaryFile(suffix=".json") as output:
            command = ["cgctl", "--socket", rig.sockets[CORES], row.change, str(path), "--backend", backend]

            def run(argv: tuple[str, ...] = (*command, "--output", output.name)) -> None:
                done = subprocess.run(argv, capture_output=True, text=True, check=False)
                if done.returncode > 1:  # 1 is for rows that do not converge, which are an answer too
                    raise RuntimeError(done.stderr)

            ours_us = best_us(run, 0, repeats=3 if backend == "gpu" else 1)
            result = json.loads(Path(output.name).read_text())
        count = len(next(iter(result["table"].values())))
        theirs_us = theirs_us or float(run_peer(row.change, path, result["conditions"]["time"], count))
        effort, timing = result["iterations"], result["timing"]
        note = f"; {effort['solves']} solves, {effort['trials']} trials, {effort['batches']} batches"
        note += f", set-up {elapsed_text(timing['setup'])}, kernels {elapsed_text(timing['solve'])}"
        print_result(row, where, ours_us, theirs_us / cores, note)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=["*"], help="patterns such as 'day/*' or '*/net6/fire'")
    parser.add_argument("--only", choices=["gpu", "one-core", "all-cores"])
    parser.add_argument("--socket", help="of a running daemon to time, in place of one with every core")
    parser.add_argument("--seconds", type=float, default=0.5, help="for each measurement")
    options = parser.parse_args()
    if not has_epanet():
        return 0
    warnings.simplefilter("ignore", cgd.ModelWarning)  # controls reopen some of the pipes, in EPANET too
    with ExitStack() as stack:
        wants_gpu = options.only in (None, "gpu")
        counts = {cores for name, cores in [("one-core", 1), ("all-cores", CORES)] if options.only in (None, name)}
        sockets = (
            {1: stack.enter_context(start_daemon("--threads", "1", "--no-gpu")).socket_path} if 1 in counts else {}
        )
        sockets[CORES] = (
            options.socket or stack.enter_context(start_daemon(*["--no-gpu"] * (not wants_gpu))).socket_path
        )
        on_gpu = print_hardware(cgd.Client(sockets[CORES]).info()) and wants_gpu
        rig = Rig(sockets, on_gpu, sorted(counts), options.seconds)
        rows = [row for pattern in options.rows for row in ROWS if fnmatch(row.name, pattern)]
        paths = [(row, find_data(f"networks/{row.network}.inp")) for row in rows]
        passed = [(run_study if row.work == "study" else run_batches)(rig, row, path) for row, path in paths if path]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
