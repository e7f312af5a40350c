"""A client of the soak that shares memory by descriptor, and now and then changes its mind about it."""

from __future__ import annotations

import fcntl
import json
import mmap
import os
import random
import socket
import struct
from pathlib import Path
from typing import Any

from soak_jobs import BAD_INPUT, MULTIPLIERS, Menu, SoakError, close, steady_params

ROWS, BLOCK_BYTES, PATIENCE_S = 40, 1 << 20, 120


def line(method: str, params: dict[str, Any], **envelope: int) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params, **envelope}).encode() + b"\n"


def attach(peer: socket.socket, number: int, *, is_sealed: bool = True) -> mmap.mmap:
    with os.fdopen(os.memfd_create("soak", os.MFD_ALLOW_SEALING), "r+b") as file:
        file.truncate(BLOCK_BYTES)
        fcntl.fcntl(file, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK if is_sealed else 0)
        socket.send_fds(peer, [line("memory.attach", {"memory": number})], [file.fileno()])
        return mmap.mmap(file.fileno(), BLOCK_BYTES)


def batch(menu: Menu, rng: random.Random) -> bytes:
    column = {"name": "demand_multiplier", "values": {"dtype": "f64", "offset": 0, "count": ROWS}}
    params = {"handle": menu.handle, "table": {"columns": [column]}, "binary": True, **steady_params()}
    return line("network.batch", params | {"backend": rng.choice(menu.network_backends)}, payload_in=1, reply_in=2)


def has_heads(reply: Any, memory: mmap.mmap, expected: list[list[float]]) -> bool:
    heads = reply["result"]["nodes"]["head"]
    found = struct.unpack_from(f"{heads['count']}d", memory, heads["offset"])
    return close(list(found), [head for row in expected for head in row], 0.02)


def share_memory(path: Path, menu: Menu, rng: random.Random) -> str:
    """Runs one connection to its end, and returns what became of its memory."""
    fate = rng.choices(["used", "rewritten", "detached", "dropped", "unsealed"], weights=(4, 1, 1, 1, 1))[0]
    picks = [rng.randrange(len(MULTIPLIERS)) for _ in range(ROWS)]
    with socket.socket(socket.AF_UNIX) as peer, peer.makefile("rb") as replies:
        peer.connect(str(path))
        peer.settimeout(PATIENCE_S)
        with attach(peer, 1, is_sealed=fate != "unsealed") as table, attach(peer, 2) as results:
            table.write(struct.pack(f"{ROWS}d", *(MULTIPLIERS[which] for which in picks)))
            peer.sendall(batch(menu, rng))
            if fate == "dropped":  # with a descriptor that no request has taken
                socket.send_fds(peer, [b" "], [peer.fileno()])
                return f"blocks {fate}"
            if fate == "rewritten":
                table[: 8 * ROWS] = rng.randbytes(8 * ROWS)
            if fate == "detached":
                peer.sendall(line("memory.detach", {"memory": 2}))
            answers = [json.loads(replies.readline()) for _ in range(3 + (fate == "detached"))]
            codes = [answer["error"]["code"] for answer in answers if "error" in answer]
            solved = [answer for answer in answers if "nodes" in answer.get("result", {})]
            expected = [menu.heads[which] for which in picks]
            is_right = fate == "rewritten" or all(has_heads(answer, results, expected) for answer in solved)
    refusals = {"used": [0], "unsealed": [2]}.get(fate, [0, 1])
    if not is_right or len(codes) not in refusals or set(codes) - {BAD_INPUT}:
        raise SoakError(f"a wrong reply with memory that was {fate}: {str(answers)[:900]}")
    return f"blocks {fate}"
