import multiprocessing
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cgd

A = np.array([[4.0, 1.0], [1.0, 3.0]])
B = np.array([1.0, 2.0])
X = pytest.approx([1 / 11, 7 / 11])
YEARS = 10**9  # seconds: a run that no test waits for


def test_the_version_is_the_daemons():
    assert cgd.info()["version"] == cgd.__version__


@pytest.mark.parametrize("dtype", ["<f8", ">f8", "f4", "f2", "i8", "i4", "i1", "u2", "u8"])
def test_arrays_of_any_type_and_layout_are_sent(dtype):
    params = {"matrix": {"dense": np.asfortranarray(A.astype(dtype))}, "b": np.repeat(B, 2).astype(dtype)[::2]}
    x = cgd.call("matrix.solve", params | {"max_iterations": np.int64(5), "x0": None})["x"]
    assert x == X
    assert x.flags.writeable


@pytest.mark.parametrize("value", [float("nan"), object(), np.array([1j, 2])])
def test_values_that_cannot_be_sent_are_refused(value):
    with pytest.raises(cgd.InputError, match="cannot send"):
        cgd.call("matrix.solve", {"matrix": {"dense": A}, "b": value})


def test_errors_carry_the_daemons_message_even_when_pickled():
    with pytest.raises(ValueError, match="tolerence is an unknown field") as caught:
        cgd.solve(A, B, tolerence=1)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), error.code, error.field) == (cgd.InputError, -32602, "tolerence")
    assert str(error) == str(caught.value)
    with pytest.raises(cgd.BackendError):
        cgd.solve(A, B, backend="gpu")


def test_a_message_refused_half_way_names_the_limit(start_daemon):
    client = cgd.Client(start_daemon("--limit", "payload_bytes=1K").address)
    with pytest.raises(cgd.LimitError, match="payload_bytes"):
        cgd.solve(np.eye(1000), np.ones(1000), client=client)
    assert cgd.solve(A, B, client=client).x == X


def test_joined_chunks_equal_the_whole_result(town):
    params = {"inp": town.read_bytes(), "duration": 40 * 86400, "quality": False, "report": {"events": True}}
    chunks = []
    assert "head" not in cgd.call("network.solve", params, on_chunk=chunks.append)["nodes"]
    assert len(chunks) > 1
    whole, joined = cgd.call("network.solve", params), cgd.call("network.solve", params | {"stream": True})
    assert whole.keys() == joined.keys()
    for key in ["times", "nodes", "links", "events", "units"]:
        np.testing.assert_equal(joined[key], whole[key])


def test_an_interrupt_cancels_the_job_and_the_client_goes_on(start_daemon, town):
    client = cgd.Client(start_daemon("--limit", "running_jobs=1").address)

    def interrupt(done, total):
        assert 0 <= done <= total
        raise KeyboardInterrupt

    params = {"inp": town.read_bytes(), "duration": YEARS, "report": {"fields": [], "times": [], "steps": False}}
    with pytest.raises(KeyboardInterrupt):
        client.call("network.solve", params, progress=interrupt)
    assert cgd.solve(A, B, client=client).x == X


def scaled_solution(scale):
    return cgd.solve(A, B * scale).x / scale


def test_threads_and_forked_children_get_their_own_replies():
    cgd.info()
    with multiprocessing.get_context("fork").Pool(2) as processes:
        assert all(x == X for x in processes.map(scaled_solution, range(1, 100)))
    with ThreadPoolExecutor(4) as threads:
        assert all(x == X for x in threads.map(scaled_solution, range(1, 100)))


def test_a_model_is_loaded_again_after_a_restart(start_daemon):
    daemon = start_daemon()
    matrix = cgd.Matrix(A, client=cgd.Client(daemon.address))
    daemon.stop()
    late_start = threading.Timer(0.2, daemon.start)
    late_start.start()
    assert matrix.solve(B).x == X
    late_start.join()


def test_a_job_that_a_shutdown_cancels_is_sent_to_the_next_daemon(start_daemon, town):
    daemon = start_daemon("--grace", "0")
    first, reached = daemon.process, []

    def restart_then_stop(done, total):
        if reached and done <= reached[-1]:
            raise InterruptedError("the job has begun again")
        reached.append(done)
        if len(reached) == 3:
            first.terminate()
            first.wait()
            daemon.start()

    params = {"inp": town.read_bytes(), "duration": YEARS, "report": {"fields": [], "times": [], "steps": False}}
    with pytest.raises(InterruptedError):
        cgd.Client(daemon.address).call("network.solve", params, progress=restart_then_stop)


def test_a_model_is_loaded_again_after_an_eviction_or_a_pickling(start_daemon):
    client = cgd.Client(start_daemon("--limit", "handles=1").address)
    first, second = cgd.Matrix(A, client=client), cgd.Matrix(2 * A, client=client)
    assert first.solve(B).x == X
    assert pickle.loads(pickle.dumps(second)).solve(2 * B).x == X


def test_a_forgotten_model_is_released():
    handle = cgd.Matrix(A).with_handle(lambda handle: {"handle": handle})
    cgd.info()
    with pytest.raises(cgd.InputError, match="released"):
        cgd.call("matrix.solve", {"matrix": handle, "b": B})


def test_a_missing_daemon_is_named(folder, start_daemon):
    with pytest.raises(ConnectionError, match="absent.sock"):
        cgd.Client(folder / "absent.sock").info()
    daemon = start_daemon()
    client = cgd.Client(daemon.address, restart_s=0)
    client.info()
    daemon.stop()
    with pytest.raises(cgd.UnreachableError, match="cannot reach"):
        client.info()


def test_tcp_needs_the_token(start_daemon, folder, monkeypatch):
    monkeypatch.delenv("CGD_TOKEN_FILE", raising=False)
    for name in ["right", "wrong"]:
        (folder / name).touch(0o600)
        (folder / name).write_text(f"{name * 8}\n")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    cgd.Client(start_daemon("--listen", address, "--token-file", folder / "right").address).info()
    assert cgd.solve(A, B, client=cgd.Client(address, token_file=folder / "right")).x == X
    for token_file in [None, folder / "wrong", folder / "absent"]:
        with pytest.raises(cgd.AuthError, match="token"):
            cgd.Client(address, token_file=token_file).info()


@pytest.mark.skipif(os.access("/run/cgd/cgd.sock", os.F_OK), reason="the system service would answer")
def test_the_private_daemon_is_the_one_that_cgctl_uses(folder, monkeypatch):
    monkeypatch.delenv("CGD_SOCKET")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(folder))
    pid = cgd.Client().call("info", {"wait": False})["pid"]
    try:
        address = subprocess.check_output(["cgctl", "address"], text=True).strip()
        assert address.startswith(str(folder))
        assert cgd.Client(address).call("info", {"wait": False})["pid"] == pid
    finally:
        os.kill(pid, signal.SIGKILL)
    monkeypatch.setenv("CGCTL", str(folder / "absent"))
    with pytest.raises(cgd.UnreachableError, match="put cgctl on PATH"):
        cgd.Client().info()


# Once the libraries are loaded, this takes from Python what Windows lacks.
AS_ON_WINDOWS = """
import ctypes, mmap, os, signal, socket, sys
import numpy as np, pandas
sys.platform = "win32"
sys.modules["fcntl"] = sys.modules["resource"] = ctypes.CDLL = None
del os.memfd_create, os.register_at_fork, os.sched_getaffinity, os.fork, os.getuid, signal.SIGPIPE
del socket.AF_UNIX, socket.send_fds, mmap.PROT_READ, mmap.MAP_SHARED, mmap.MAP_PRIVATE
import cgd
client = cgd.Client(sys.argv[1], token_file=sys.argv[2])
town = cgd.Network(sys.argv[3], client=client)
factors = cgd.empty(3, "float64")
factors[:] = [0.5, 1, 2]
assert town.batch({"demand_multiplier": factors}, duration=0).converged
streamed = town.batch({"demand_multiplier": np.ones(500)}, fields=["pressure"]).node["pressure"]
assert np.allclose(streamed.loc[0], streamed.loc[499])
with town.simulation(2, fields=["head"]) as simulation:
    assert list(simulation.step(3600).time) == [3600, 3600]
assert cgd.solve(np.eye(1200), np.ones(1200), client=client).x.sum() == 1200
"""


def test_a_system_without_unix_sockets_or_shared_memory_reaches_a_daemon_over_tcp(start_daemon, folder, town):
    (folder / "token").touch(0o600)
    (folder / "token").write_text("a long enough secret\n")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    cgd.Client(start_daemon("--listen", address, "--token-file", folder / "token").address).info()
    subprocess.run([sys.executable, "-c", AS_ON_WINDOWS, address, folder / "token", town], check=True)
