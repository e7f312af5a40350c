"""Drives a cgd from PATH with many clients at once: good and bad jobs, slow readers, cancellations and hang-ups.

Fails on a wrong, lost or doubled reply, or if memory, descriptors or GPU buffers grow from round to round.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import random
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from soak_jobs import MULTIPLIERS, Job, Menu, SoakError, steady_params
from soak_memory import share_memory

ROUNDS = 10
PATIENCE_S = 120
MIB = 1 << 20
# Each GPU job in flight has a set of pooled buffers, so a round that sets a new peak of such jobs allocates more.
GROWTH = {"resident_mib": (1.1, 16), "descriptors": (1, 0), "gpu_allocations": (1.25, 64), "memory_bytes": (1, 0)}


class Link:
    """One connection, which checks that each request is answered once, and rightly."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer
        self.pending: dict[int, Job] = {}
        self.last_id = 0

    def send(self, job: Job) -> int:
        self.last_id += 1
        self.pending[self.last_id] = job
        request = {"jsonrpc": "2.0", "id": self.last_id, "method": job.method, "params": job.params}
        self.writer.write(json.dumps(request).encode() + b"\n")
        return self.last_id

    async def next_reply(self) -> Any:
        while line := await asyncio.wait_for(self.reader.readline(), PATIENCE_S):
            message = json.loads(line)
            number = message["params"]["id"] if "method" in message else message["id"]
            if number not in self.pending:
                raise SoakError(f"a doubled or stray message: {line[:300]!r}")
            if "method" in message:
                self.pending[number].chunks.append(message["params"])
            elif (job := self.pending.pop(number)).accepts(message):
                return message
            else:
                raise SoakError(f"a wrong reply to {job.method}: {line[:600]!r}")
        raise SoakError(f"{len(self.pending)} replies were lost")

    async def call(self, method: str, **params: Any) -> Any:
        self.send(Job(method, params, lambda _result, _chunks: True))
        return (await self.next_reply())["result"]

    async def finish_with(self, job: Job) -> Any:
        """The job's result, once all others have been answered too."""
        number, replies = self.send(job), {}
        while self.pending:
            reply = await self.next_reply()
            replies[reply["id"]] = reply
        return replies[number]["result"]

    async def finish(self) -> None:
        self.writer.write_eof()
        if rest := (await asyncio.wait_for(self.reader.read(), PATIENCE_S)).strip():
            raise SoakError(f"a doubled reply: {rest[:300]!r}")
        self.writer.close()


class Soak:
    def __init__(self, folder: Path) -> None:
        self.path, self.token = folder / "cgd.sock", secrets.token_hex()
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        (folder / "token").write_text(self.token)
        flags = ["--socket", str(self.path), "--listen", f"127.0.0.1:{self.port}", "--token-file", f"{folder}/token"]
        self.daemon = subprocess.Popen(["cgd", *flags, "--grace", "0"])
        self.counts: Counter[str] = Counter()

    async def connect(self, *, tcp: bool = False) -> Link:
        if not tcp:
            return Link(*await asyncio.open_unix_connection(self.path, limit=64 * MIB))
        link = Link(*await asyncio.open_connection("127.0.0.1", self.port, limit=64 * MIB))
        await link.call("auth", token=self.token)
        return link

    async def prepare(self, link: Link, inp: str) -> Menu:
        device = (await link.call("info"))["device"]
        print(f"Device: {device['name']}", flush=True)
        handle = (await link.call("network.load", inp=inp))["handle"]
        heads = []
        for multiplier in MULTIPLIERS:
            scenario = {"demand_multiplier": multiplier}
            result = await link.call("network.solve", handle=handle, scenario=scenario, **steady_params())
            heads.append(result["nodes"]["head"][0])
        # A software renderer is too slow for this many networks, and gets only the matrices.
        return Menu(inp, handle, heads, ["cpu"] * 3 + ([] if device["software"] else ["gpu"]))

    async def burst(self, link: Link, menu: Menu, rng: random.Random, count: int) -> bool:
        """Pipeline some jobs, and return whether the connection is still open."""
        for _ in range(count):
            job = menu.draw(rng)
            number = link.send(job)
            if job.cancelled or rng.random() < 0.03:
                job.cancelled = True
                await asyncio.sleep(rng.random() * 0.002)
                link.send(Job("cancel", {"id": number}, lambda result, _: "cancelled" in result))
                self.counts["cancellations"] += 1
        if rng.random() < 0.2:
            for job in menu.steps(rng, await link.finish_with(menu.simulation(rng))):
                link.send(job)
            self.counts["simulations"] += 1
        if rng.random() < 0.1:
            self.counts[await asyncio.to_thread(share_memory, self.path, menu, random.Random(rng.random()))] += 1
        if rng.random() < 0.04:
            link.send(menu.endless(rng))
            link.writer.write(b'{"jsonrpc":"2.0","id":0,"method":"info","bytes":5000}\nhalf of it')
            link.writer.transport.abort()
            self.counts["dropped connections"] += 1
            return False
        if rng.random() < 0.05:
            self.counts["slow reads"] += 1
            for _ in range(12):  # more than the buffers on the way hold
                link.send(menu.batch(rng))
            await asyncio.sleep(0.3)
        while link.pending:
            await link.next_reply()
            self.counts["replies checked"] += 1
        return True

    async def client(self, menu: Menu, seed: int, job_count: int) -> None:
        rng, link = random.Random(seed), None
        while job_count > 0:
            link = link or await self.connect(tcp=seed % 2 == 1)
            count = min(job_count, rng.randint(1, 20))
            job_count -= count
            self.counts["jobs"] += count
            if not await self.burst(link, menu, rng, count):
                link = None
        if link:
            await link.finish()

    async def measure(self, link: Link) -> dict[str, int]:
        deadline = time.monotonic() + PATIENCE_S
        while (status := await link.call("status"))["connections"] > 1 or status["running"] + status["queued"] > 0:
            if time.monotonic() > deadline:
                raise SoakError(f"jobs or connections outlive their clients: {status}")
            await asyncio.sleep(0.05)
        await asyncio.sleep(0.1)
        counters = (await link.call("status"))["counters"]
        if counters["simulations"] + counters["shared_blocks"] > 0:
            raise SoakError(f"simulations or shared memory outlive their connections: {counters}")
        process = Path("/proc", str(self.daemon.pid))
        return {
            "resident_mib": int((process / "statm").read_text().split()[1]) * 4096 // MIB,
            "descriptors": len(list((process / "fd").iterdir())),
            "gpu_allocations": counters["gpu_allocations"],
            "memory_bytes": counters["memory_bytes"],
        }

    async def run(self, inp: str, clients: int, jobs: int) -> None:
        while not self.path.exists() and self.daemon.poll() is None:
            await asyncio.sleep(0.05)
        link = await self.connect()
        link.last_id = 10**8  # so that the requests which measure memory are all of one length
        menu = await self.prepare(link, inp)
        readings = []
        for turn in range(ROUNDS):
            share = -(-jobs // (ROUNDS * clients))
            await asyncio.gather(*(self.client(menu, turn * clients + i, share) for i in range(clients)))
            readings.append(await self.measure(link))
            print(f"{self.counts['jobs']:8} jobs:", *(f"{k} {v}" for k, v in readings[-1].items()), flush=True)
        for name, (ratio, slack) in GROWTH.items():
            if readings[-1][name] > max(reading[name] for reading in readings[: ROUNDS // 2]) * ratio + slack:
                raise SoakError(f"{name} grows")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--network", type=Path, required=True)
    parser.add_argument("--clients", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="cgd-soak-", dir="/tmp") as folder:
        soak, start = Soak(Path(folder)), time.monotonic()
        try:
            asyncio.run(soak.run(options.network.read_text(), options.clients, options.jobs))
        finally:
            soak.daemon.terminate()
            code = soak.daemon.wait()
    if code == 0:
        print(f"Passed in {time.monotonic() - start:.0f} s:", ", ".join(f"{v:,} {k}" for k, v in soak.counts.items()))
    return code


if __name__ == "__main__":
    sys.exit(main())
