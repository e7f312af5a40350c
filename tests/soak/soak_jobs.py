"""The jobs of the soak, each with the test of its answer."""

from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

CANCELLED, BAD_INPUT, UNKNOWN_METHOD = -32003, -32602, -32601
MULTIPLIERS = [0.5, 0.8, 1.0, 1.2]
STEPPED = 5  # scenarios in a simulation


class SoakError(Exception):
    pass


@dataclass
class Job:
    method: str
    params: dict[str, Any]
    is_right: Callable[[Any, list[Any]], bool] = lambda _result, _chunks: False
    error: int | None = None
    cancelled: bool = False  # so it may end either way
    chunks: list[Any] = field(default_factory=list)

    def accepts(self, reply: dict[str, Any]) -> bool:
        if "error" in reply:
            code: int = reply["error"]["code"]
            return code == self.error or (self.cancelled and code == CANCELLED)
        backend = self.params.get("backend")
        return backend in (None, reply["result"].get("backend")) and self.is_right(reply["result"], self.chunks)


def close(values: list[float], expected: list[float], tolerance: float) -> bool:
    return len(values) == len(expected) and all(abs(a - b) <= tolerance for a, b in zip(values, expected, strict=True))


class Menu:
    """Draws jobs. `heads` holds the network's heads at each of MULTIPLIERS, from single runs on a quiet daemon."""

    def __init__(self, inp: str, handle: str, heads: list[list[float]], network_backends: list[str]) -> None:
        self.inp, self.handle, self.heads, self.network_backends = inp, handle, heads, network_backends

    def draw(self, rng: random.Random) -> Job:
        kinds = (self.matrix, self.network, self.batch, self.bad, self.endless, self.info)
        return rng.choices(kinds, weights=(50, 22, 3, 15, 1, 9))[0](rng)

    def matrix(self, rng: random.Random) -> Job:
        n, diagonal = 6, rng.randrange(3, 23)
        rows = [[diagonal if i == j else -(abs(i - j) == 1) for j in range(n)] for i in range(n)]
        x = [rng.uniform(-9, 9) for _ in range(n)]  # each job's own, so that a swapped reply shows
        b = [sum(a * v for a, v in zip(row, x, strict=True)) for row in rows]
        params = {"matrix": {"dense": rows}, "b": b, "backend": "gpu" if rng.random() < 0.05 else "cpu"}
        return Job("matrix.solve", params, lambda result, _: close(result["x"], x, 1e-6))

    def network(self, rng: random.Random) -> Job:
        which = rng.randrange(len(MULTIPLIERS))
        params = {
            **({"inp": self.inp} if rng.random() < 0.1 else {"handle": self.handle}),
            **steady_params(),
            "scenario": {"demand_multiplier": MULTIPLIERS[which]},
            "backend": rng.choice(self.network_backends),
        }
        return Job(
            "network.solve", params, lambda result, _: close(result["nodes"]["head"][0], self.heads[which], 0.02)
        )

    def batch(self, rng: random.Random) -> Job:
        picks = [rng.randrange(len(MULTIPLIERS)) for _ in range(40)]

        def is_right(_result: Any, chunks: list[Any]) -> bool:
            rows = [times[0] for chunk in chunks for times in chunk["nodes"]["head"]]
            return len(rows) == len(picks) and all(
                close(row, self.heads[which], 0.02) for row, which in zip(rows, picks, strict=True)
            )

        table = {"columns": ["demand_multiplier"], "rows": [[MULTIPLIERS[which]] for which in picks]}
        params = {"handle": self.handle, "table": table, "stream": True, **steady_params()}
        return Job("network.batch", params | {"backend": rng.choice(self.network_backends)}, is_right)

    def simulation(self, rng: random.Random) -> Job:
        params = {"handle": self.handle, "count": STEPPED, "report": steady_params()["report"]}
        return Job("simulation.open", params | {"backend": rng.choice(self.network_backends)}, lambda _r, _c: True)

    def steps(self, rng: random.Random, opened: dict[str, Any]) -> list[Job]:
        """To be pipelined, so that they are right only in order. Half of them end with no release."""
        handle, picks = {"handle": opened["handle"]}, [rng.randrange(len(MULTIPLIERS)) for _ in range(STEPPED)]
        table = {"columns": ["demand_multiplier"], "rows": [[MULTIPLIERS[which]] for which in picks]}

        def has_heads(result: Any, _chunks: list[Any]) -> bool:
            rows = zip(result["nodes"]["head"], picks, strict=True)
            return all(close(times[0], self.heads[which], 0.02) for times, which in rows)

        def step_to(times: list[int]) -> Job:
            return Job("simulation.step", handle | {"seconds": 600}, lambda r, _: r["scenarios"]["end_time"] == times)

        return [
            Job("simulation.step", handle | {"seconds": 0, "table": table}, has_heads),
            step_to([600] * STEPPED),
            Job("simulation.reset", handle | {"scenarios": [0]}, lambda result, _: result["count"] == 1),
            step_to([600] + [1200] * (STEPPED - 1)),
            *[Job("release", handle, lambda result, _: result["released"])] * rng.randrange(2),
        ]

    def bad(self, rng: random.Random) -> Job:
        return rng.choice(
            [
                Job("matrix.solve", {"matrix": {"dense": [[1, 2], [3]]}, "b": [1, 2]}, error=BAD_INPUT),
                Job("network.solve", {"inp": f"[PIPES]\nP{rng.random()} A B 1 1 1\n"}, error=BAD_INPUT),
                Job("network.solve", {"handle": "0" * 32}, error=BAD_INPUT),
                Job("no.such.method", {}, error=UNKNOWN_METHOD),
            ]
        )

    def endless(self, rng: random.Random) -> Job:
        params = {"handle": self.handle, "duration": 300_000_000, "backend": rng.choice(self.network_backends)}
        return Job("network.solve", params | {"report": {"times": [0]}}, error=CANCELLED, cancelled=True)

    def info(self, _rng: random.Random) -> Job:
        return Job("status", {}, lambda result, _: result["connections"] > 0)


def steady_params() -> dict[str, Any]:
    return {"duration": 0, "report": {"nodes": "all", "fields": ["head"]}}
