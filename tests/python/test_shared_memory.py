"""Shared memory in the protocol, as a client in another language meets it; and cgctl's use of it."""

import fcntl
import json
import mmap
import os
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest

import cgd

BAD_INPUT, LIMIT, UNAVAILABLE = -32602, -32001, -32002


def memfd(size=4096, seals=fcntl.F_SEAL_SHRINK):
    descriptor = os.memfd_create("test", os.MFD_ALLOW_SEALING)
    os.ftruncate(descriptor, size)
    fcntl.fcntl(descriptor, fcntl.F_ADD_SEALS, seals)
    return descriptor


class Peer:
    def __init__(self, daemon):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(daemon.address)
        self.replies = self.socket.makefile("rb")

    def send(self, method, params, descriptors=(), **envelope):
        """Closes the descriptors."""
        line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params, **envelope}) + "\n"
        socket.send_fds(self.socket, [line.encode()], descriptors)
        for descriptor in descriptors:
            os.close(descriptor)

    def read(self):
        reply = json.loads(self.replies.readline())
        return reply | {"payload": self.replies.read(reply.get("bytes", 0))}

    def call(self, *arguments, **envelope):
        self.send(*arguments, **envelope)
        return self.read()

    def attach(self, number, size=4096):
        descriptor = memfd(size)
        memory = mmap.mmap(descriptor, size)
        assert self.call("memory.attach", {"memory": number}, [descriptor])["result"] == {"attached": True}
        return memory

    def close(self):
        self.replies.close()
        self.socket.close()


@pytest.fixture
def peer(shared_daemon):
    connected = Peer(shared_daemon)
    yield connected
    connected.close()


def reference(count, offset=0, dtype="f64", **more):
    return {"dtype": dtype, "offset": offset, "count": count, **more}


def halving(b):
    return {"matrix": {"dense": [[2, 0], [0, 2]]}, "b": b, "binary": True}


def assert_refused(reply, words, code=BAD_INPUT):
    assert reply["error"]["code"] == code
    assert words in reply["error"]["message"]


def test_a_request_and_its_reply_lie_in_memory(peer):
    given, taken = peer.attach(1), peer.attach(2)
    np.frombuffer(given)[1:3] = 6, 10
    for b, envelope in [(reference(2, 8, memory=1), {}), (reference(2, 8), {"payload_in": 1})]:
        taken[:] = bytes(len(taken))
        reply = peer.call("matrix.solve", halving(b), reply_in=2, **envelope)
        assert reply["shared_bytes"] >= 16
        assert not reply["payload"]
        assert np.frombuffer(taken, float, 2, reply["result"]["x"]["offset"]) == pytest.approx([3, 5])


def test_a_reply_that_does_not_fit_comes_through_the_socket(peer):
    peer.attach(1, size=8)
    reply = peer.call("matrix.solve", halving([6, 10]), reply_in=1)
    assert np.frombuffer(reply["payload"], float, 2, reply["result"]["x"]["offset"]) == pytest.approx([3, 5])


@pytest.mark.parametrize(
    ("descriptors", "words"),
    [
        (list, "no descriptor came"),
        (lambda: [memfd(seals=0)], "F_SEAL_SHRINK"),
        (lambda: [os.open(__file__, os.O_RDONLY)], "F_SEAL_SHRINK"),
        (lambda: [os.eventfd(0)], "F_SEAL_SHRINK"),
        (lambda: [memfd(0)], "is empty"),
        (lambda: [memfd(seals=fcntl.F_SEAL_SHRINK | fcntl.F_SEAL_WRITE)], "reading and writing"),
    ],
)
def test_memory_that_could_fail_the_daemon_is_refused(peer, descriptors, words):
    assert_refused(peer.call("memory.attach", {"memory": 1}, descriptors()), words)
    peer.attach(1)


def test_a_reference_reaches_only_its_own_connections_memory(peer, shared_daemon):
    peer.attach(1)
    other = Peer(shared_daemon)
    assert_refused(other.call("matrix.solve", halving(reference(2, memory=1))), "memory 1 is not attached")
    assert_refused(other.call("memory.detach", {"memory": 1}), "is not attached")
    other.close()
    assert_refused(peer.call("matrix.solve", halving(reference(2, 4088, memory=1))), "do not fit")
    assert_refused(peer.call("memory.attach", {"memory": 1}, [memfd()]), "attached already")
    assert peer.call("memory.detach", {"memory": 1})["result"] == {"detached": True}
    assert_refused(peer.call("matrix.solve", halving([1, 2]), reply_in=1), "memory 1 is not attached")


def test_limits_bound_what_is_attached_and_descriptors_are_closed(start_daemon):
    daemon = start_daemon("--limit", "shared_bytes=8M", "--limit", "shared_blocks=3")
    peer, held = Peer(daemon), Path(f"/proc/{daemon.process.pid}/fd")
    assert_refused(peer.call("memory.attach", {"memory": 1}, [memfd(2 << 20)]), "(shared_bytes)", LIMIT)
    for number in (1, 2, 3):
        peer.attach(number)
    assert_refused(peer.call("memory.attach", {"memory": 4}, [memfd()]), "(shared_blocks)", LIMIT)
    assert_refused(peer.call("memory.import", {"memory": 4, "size": 8}, [memfd()]), "not available", UNAVAILABLE)
    peer.send("info", {}, [memfd() for _ in range(20)])
    assert not peer.replies.readline()
    peer.close()
    with cgd.Client(daemon.address) as client:
        assert client.info()["counters"]["shared_blocks"] == 0
    assert not [path for path in held.iterdir() if "memfd" in os.path.realpath(path)]


def test_indices_that_change_during_a_job_do_no_harm(peer):
    n = 20000
    memory = peer.attach(1, 16 * n + 8)
    data, places = np.frombuffer(memory, float, n), np.frombuffer(memory, np.int32, 2 * n + 1, 8 * n)
    sound = np.r_[: n + 1, :n]
    matrix = {"n": n, "data": reference(n)}
    matrix |= {"indptr": reference(n + 1, 8 * n, "i32"), "indices": reference(n, 12 * n + 4, "i32")}
    for turn in range(10):
        data[:], places[:] = turn + 1, sound
        peer.send("matrix.solve", {"matrix": matrix, "b": "A*ones", "binary": True}, payload_in=1)
        for _ in range(20):
            places[:] = sound
            places[n // 2 :: n] = 1 << 30
        reply = peer.read()
        assert reply["error"]["code"] == BAD_INPUT if "error" in reply else reply["result"]["status"] == "solved"


def test_cgctl_gives_the_same_file_through_shared_memory(start_daemon, folder):
    pixels = np.random.default_rng(2).integers(256, size=(600, 600), dtype=np.uint8)
    (folder / "in.pgm").write_bytes(b"P5 600 600 255\n" + pixels.tobytes())
    for limit, outcome in [("4096G", "ok"), ("1", "limit")]:
        address = start_daemon("--limit", f"shared_bytes={limit}").address
        command = ["cgctl", "wavelet", "in.pgm", "--output", f"{outcome}.npy", "--socket", address]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        assert np.array_equal(np.load(folder / f"{outcome}.npy"), cgd.wavelet(pixels))
        assert f'method="memory.attach",outcome="{outcome}"' in cgd.Client(address).call("metrics")["text"]
