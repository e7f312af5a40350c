"""Arrays in shared memory give what the socket gives, and belong to their holder alone."""

import gc
import os
import pickle
import re
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
from conftest import Daemon, short_folder

import cgd

FIELDS = {"nodes": "all", "links": "all", "fields": ["pressure", "flow"], "duration": 7200}
COUNT = 150  # so that every array is large enough to be shared


@pytest.fixture(scope="module")
def clients():
    """Of one daemon with a GPU: on its Unix socket, and over TCP."""
    folder = short_folder()
    (folder / "token").write_text("a-token-for-the-tests-of-arrays\n")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    daemon = Daemon(folder, "--listen", address, "--token-file", str(folder / "token"), gpu=True)
    cgd.Client(daemon.address).info()
    yield cgd.Client(daemon.address), cgd.Client(address, token_file=folder / "token")
    daemon.stop()
    (folder / "token").unlink()
    (folder / "cgd.sock").unlink()
    folder.rmdir()


@pytest.fixture(scope="module")
def networks(clients, town):
    return [cgd.Network(town, client=client) for client in clients]


def drawn_table(network, count=COUNT):
    """Two wide columns of unlike types, a narrow one and a constant."""
    random, links, nodes = np.random.default_rng(5), network.links, network.nodes
    pipes, junctions = links[links["type"] == "pipe"], nodes.index[nodes["type"] == "junction"]
    diameters = random.uniform(0.9, 1.3, (count, len(pipes))) * pipes["diameter"].to_numpy()
    diameters[3, ::2] = np.nan
    scales = random.uniform(0.8, 1.2, (count, len(junctions))).astype(np.float32)
    return {
        "diameter": {"links": list(pipes.index), "values": diameters},
        "demand_scale": {"nodes": list(junctions), "values": scales},
        f"links.{pipes.index[0]}.roughness": random.uniform(90, 140, count),
        f"links.{pipes.index[1]}.minor_loss": 2.5,
    }


def out_like(arrays, dtype=np.float64, device="cpu"):
    return {space: {k: cgd.empty(v.shape, dtype, device) for k, v in group.items()} for space, group in arrays.items()}


def assert_same(found, expected, dtype=np.float64):
    for space, name in [("nodes", "pressure"), ("links", "flow")]:
        values = found[space][name]
        values = values.numpy() if isinstance(values, cgd.DeviceArray) else values
        assert values.tobytes() == expected[space][name].astype(dtype).tobytes()


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_a_batch_has_the_same_bits_by_every_way(networks, backend):
    local, remote = networks
    table = drawn_table(local)
    by_socket = remote.batch(table, backend=backend, **FIELDS)
    shared = local.batch(table, backend=backend, **FIELDS)
    assert shared.arrays["nodes"]["pressure"].shape == (COUNT, 3, len(local.nodes))
    assert_same(shared.arrays, by_socket.arrays)
    assert shared.summary.equals(by_socket.summary)
    assert shared.link["flow"].equals(by_socket.link["flow"])
    for network, dtype, more in [(local, np.float32, {}), (local, float, {"end_state": True}), (remote, float, {})]:
        out = out_like(shared.arrays, dtype)
        batch = network.batch(table, backend=backend, out=out, report=more, **FIELDS)
        assert batch.arrays["links"]["flow"] is out["links"]["flow"]
        assert_same(out, by_socket.arrays, dtype)


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_a_scenario_that_fails_leaves_nan_in_out(clients, town, backend):
    text = town.read_text().replace("[END]", "") + "\n[OPTIONS]\nTRIALS 1\nUNBALANCED STOP\n"
    network = cgd.Network(text, client=clients[0])
    out = {"nodes": {"head": cgd.empty((4, 1, len(network.nodes)))}}
    batch = network.batch({"demand_multiplier": np.ones(4)}, duration=0, backend=backend, out=out)
    assert batch.raw["verdicts"]["not_converged"] == 4
    assert np.isnan(out["nodes"]["head"]).all()


def test_a_bad_value_is_named_as_through_the_socket(networks):
    table = drawn_table(networks[0])
    table["diameter"]["values"][[77, 120], 4] = -3
    for network in networks:
        with pytest.raises(cgd.InputError, match=r"77.*diameter must be at least 0, not -3"):
            network.batch(table, **FIELDS)


@pytest.mark.parametrize(
    ("out", "message"),
    [
        (lambda: {"nodes": {"pressure": cgd.empty((2, 1, 5))}}, r"must have the shape \[2, 1, 1\], not \[2, 1, 5\]"),
        (lambda: {"nodes": {"pressure": np.empty((2, 1, 5))}}, r"must have the shape \(2, 1, 1\)"),
        (lambda: {"nodes": {"pressure": cgd.empty((2, 1, 1), np.int32)}}, "must have the dtype f64 or f32"),
        (lambda: {"links": {"flow": cgd.empty((2, 1, 1))}}, "not among the fields"),
        (lambda: {"nodes": dict.fromkeys(["head", "pressure"], cgd.empty((2, 1, 1)))}, "in the same memory"),
        (lambda: {"pressure": cgd.empty((2, 1, 1))}, "shaped like Batch.arrays"),
    ],
)
def test_a_wrong_out_is_refused(town, out, message):
    network = cgd.Network(town)
    selection = {"nodes": network.nodes.index[:1], "fields": ["head", "pressure"], "duration": 0}
    with pytest.raises(cgd.InputError, match=message):
        network.batch([{}, {}], out=out(), **selection)


def test_no_table_is_built_until_one_is_used(town):
    network = cgd.Network(town)
    batch = pickle.loads(pickle.dumps(network.batch(drawn_table(network), **FIELDS)))
    pressures = batch.arrays["nodes"]["pressure"]
    assert not {"summary", "node", "link"} & set(vars(batch))
    assert len(batch.summary) == COUNT
    assert "node" not in vars(batch)
    assert np.shares_memory(batch.node["pressure"].to_numpy(), pressures)


def transform(value, client=cgd.default_client):
    return cgd.wavelet(np.full((512, 512), value, np.uint8), levels=1, backend="cpu", client=client)


def test_results_that_are_held_never_change():
    corners = [transform(value)[:2, :2] for value in range(12)]
    assert [int(corner[0, 0]) for corner in corners] == [value - 128 for value in range(12)]
    assert (cgd.inverse_wavelet(transform(9), levels=1, backend="cpu") == 9).all()


def test_a_forked_child_has_its_own_copy_of_a_result():
    program = """
import os, numpy as np, cgd
first, second = (cgd.wavelet(np.full((512, 512), 130, np.uint8), backend="cpu") for _ in range(2))
read, write = os.pipe()
if not (child := os.fork()):
    os.read(read, 1)
    second[:] = 99
    os._exit(int(first[0, 0]))
del first
cgd.wavelet(np.zeros((512, 512), np.uint8), backend="cpu")
os.write(write, b".")
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), second[0, 0])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["2", "2"]


def test_the_daemon_lets_go_of_an_array_as_soon_as_its_holder_does(start_daemon):
    daemon = start_daemon()
    client, watcher = cgd.Client(daemon.address), cgd.Client(daemon.address)

    def await_blocks(count):
        deadline = time.monotonic() + 10
        while watcher.info()["counters"]["shared_blocks"] != count:
            assert time.monotonic() < deadline

    images = [cgd.empty((256, 256), np.uint8) for _ in range(80)]
    for image in images:
        cgd.wavelet(image, backend="cpu", client=client)
    del images, image
    gc.collect()
    await_blocks(1)  # for replies
    client.close()
    await_blocks(0)


def test_the_socket_serves_a_daemon_that_takes_no_more(start_daemon):
    client = cgd.Client(start_daemon("--limit", "shared_bytes=1M").address)
    assert transform(140, client)[0, 0] == 12
    assert client.info()["counters"]["shared_blocks"] == 0


def test_shared_arrays_count_against_the_daemons_memory(start_daemon, town):
    network = cgd.Network(town, client=cgd.Client(start_daemon("--limit", "memory_bytes=16M").address))
    out = {"nodes": {"head": cgd.empty((100_000, 1, len(network.nodes)))}}
    with pytest.raises(cgd.LimitError, match="memory_bytes"):
        network.batch({"demand_multiplier": np.ones(100_000)}, duration=0, out=out)


@pytest.mark.parametrize("limit", ["4096G", "1"], ids=["shared", "socket"])
def test_a_result_is_held_only_once(start_daemon, town, limit):
    program = """
import re, sys, numpy as np, cgd
def peak_bytes():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
network = cgd.Network(sys.argv[1])
run = lambda count: network.batch({"demand_multiplier": np.ones(count)}, duration=0, fields="all")
run(2).node
before, batch = peak_bytes(), run(8000)
arrays = [array for group in batch.arrays.values() for array in group.values()]
[array.max() for array in arrays]
print((peak_bytes() - before) / sum(array.nbytes for array in arrays))
"""
    environment = os.environ | {"CGD_SOCKET": start_daemon("--limit", f"shared_bytes={limit}").address}
    assert float(subprocess.check_output([sys.executable, "-c", program, town], env=environment)) < 1.2


def has_card():
    try:
        return cgd.empty(1, device="cuda") is not None
    except cgd.BackendError:
        return False


needs_card = pytest.mark.skipif(not has_card(), reason="no NVIDIA card")


def test_a_result_may_go_where_its_table_lies(town):
    network, count = cgd.Network(town), 100_000  # more rows than the daemon reads ahead
    nodes, junctions = len(network.nodes), (network.nodes["type"] == "junction").sum()
    memory = cgd.empty(2 * count * nodes)
    scales = memory[: count * junctions].reshape(count, junctions)
    out = memory[scales.size // 2 :][: count * nodes].reshape(count, 1, nodes)
    scales[:] = np.linspace(0.5, 1, count)[:, None]
    table = {"demand_scale": {"nodes": "all", "values": scales}}
    expected = network.batch(table, duration=0, nodes="all", fields=["pressure"]).arrays["nodes"]["pressure"]
    network.batch(table, duration=0, out={"nodes": {"pressure": out}})
    assert np.array_equal(out, expected)


@pytest.mark.skipif(has_card(), reason="there is an NVIDIA card")
def test_without_a_card_cuda_says_why():
    with pytest.raises(cgd.BackendError, match=r"NVIDIA's driver|CUDA"):
        cgd.empty(4, device="cuda")


def on_card(values):
    array = cgd.empty(values.shape, values.dtype, device="cuda")
    array.copy_from(values)
    return array


@needs_card
@pytest.mark.parametrize("backend", ["gpu", "cpu"])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_arrays_on_the_card_give_the_same_bits(networks, backend, dtype):
    local, remote = networks
    table = drawn_table(local)
    expected = remote.batch(table, backend=backend, **FIELDS)
    for name in ("diameter", "demand_scale"):
        table[name]["values"] = on_card(table[name]["values"])
    out = out_like(expected.arrays, dtype, "cuda")
    batch = local.batch(table, backend=backend, out=out, **FIELDS)
    assert_same(out, expected.arrays, dtype)
    assert batch.node["pressure"].equals(expected.node["pressure"].astype(dtype))
    with pytest.raises(cgd.BackendError, match="Unix socket"):
        remote.batch(table, **FIELDS)


@needs_card
def test_a_bad_value_on_the_card_is_named(networks):
    table = drawn_table(networks[0])
    table["diameter"]["values"][[77, 120], 4] = -3
    table["diameter"]["values"] = on_card(table["diameter"]["values"])
    with pytest.raises(cgd.InputError, match=r"77.*diameter must be at least 0, not -3"):
        networks[0].batch(table, **FIELDS)


@needs_card
def test_any_job_takes_an_array_on_the_card(clients):
    result = clients[0].call("matrix.solve", {"matrix": {"dense": on_card(np.eye(3) * 2)}, "b": on_card(np.ones(3))})
    assert result["x"] == pytest.approx([0.5] * 3)


@needs_card
@pytest.mark.parametrize("library", ["torch", "cupy", "jax.numpy"])
def test_other_libraries_take_it_without_a_copy(library):
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    array = on_card(np.arange(12, dtype=np.float32).reshape(3, 4))
    tensor = pytest.importorskip(library).from_dlpack(array)
    assert cgd.DeviceArray.behind(tensor).block is array.block
    array.copy_from(2)
    del array
    gc.collect()
    assert float(tensor.sum()) == 24


def test_the_manuals_examples_run(clients, root, monkeypatch):
    monkeypatch.chdir(root / "docs/examples")
    monkeypatch.setattr("cgd.model.default_client", clients[0])
    on_host, with_torch = re.findall(r"```python\n(.*?)```", (root / "docs/arrays.md").read_text(), re.DOTALL)
    names = {}
    exec(on_host, names)
    assert names["pressures"].max() > 20
    if has_card() and pytest.importorskip("torch"):
        exec(with_torch, names)
        assert float(names["pressures"].max()) > 20


@needs_card
def test_a_slice_of_a_tensor_is_read_and_written_in_place(networks):
    torch = pytest.importorskip("torch")
    local = networks[0]
    factors = torch.from_dlpack(cgd.empty(COUNT + 3, device="cuda"))[3:]
    factors[:] = torch.linspace(0.5, 1.5, COUNT, device="cuda")
    heads = torch.from_dlpack(cgd.empty((COUNT + 1, 1, len(local.nodes)), device="cuda")).fill_(7)
    local.batch({"demand_multiplier": factors}, duration=0, out={"nodes": {"head": heads[1:]}})
    expected = local.batch({"demand_multiplier": factors.cpu().numpy()}, duration=0, fields="head", backend="gpu")
    assert np.array_equal(heads[1:].cpu().numpy(), expected.arrays["nodes"]["head"])
    assert bool((heads[0] == 7).all())
    with pytest.raises(cgd.InputError, match=r"cgd\.empty"):
        local.batch({"demand_multiplier": torch.ones(3, device="cuda")})
