"""A call goes on when other clients' loads take its model out of the daemon's cache."""

import itertools
import re
import threading

import numpy as np
import pytest

import cgd

A = np.array([[4.0, 1.0], [1.0, 3.0]])
B = np.array([1.0, 2.0])


class Crowded(cgd.Client):
    """Before each of its calls, another client loads a matrix."""

    def __init__(self, address):
        super().__init__(address)
        self.rival, self.sizes = cgd.Client(address), itertools.count(1.0)

    def call(self, method, params=None, **callbacks):
        self.rival.call("matrix.load", {"matrix": {"dense": np.array([[next(self.sizes)]])}})
        return super().call(method, params, **callbacks)


@pytest.fixture
def crowded(start_daemon):
    return Crowded(start_daemon("--limit", "handles=1").address)


def test_a_network_outlasts_the_loss_of_every_handle(crowded, town):
    network, calm = cgd.Network(town, client=crowded), cgd.Network(town)
    for use in [
        lambda n: n.solve(duration="2:00").node["head"],
        lambda n: n.batch({"demand_multiplier": [1, 2]}, duration=0, nodes="all").node["head"],
        lambda n: n.fireflow(nodes=["L6"]).table,
        lambda n: n.montecarlo(samples=4, duration=0, keep="pressures").samples,
        lambda n: n.links,
    ]:
        assert use(network).equals(use(calm))


def test_a_matrix_outlasts_the_loss_of_every_handle(crowded):
    matrix = cgd.Matrix(A, client=crowded)
    assert matrix.solve(B).x == pytest.approx(np.linalg.solve(A, B))
    matrix.update(2 * A)
    assert cgd.solve_many(matrix, np.eye(2)).x == pytest.approx(np.linalg.inv(2 * A))


def test_batches_go_on_in_a_cache_that_holds_one_network(start_daemon, town):
    with pytest.raises(cgd.LimitError) as refusal:
        cgd.Network(town, client=cgd.Client(start_daemon("--limit", "cache_bytes=1024").address))
    size_bytes = int(re.search(r"takes (\d+) bytes", refusal.value.message)[1])
    address = start_daemon("--limit", f"cache_bytes={size_bytes * 3 // 2}").address
    texts = [town.read_text(), "; another\n" + town.read_text()]
    networks = [cgd.Network(text, client=cgd.Client(address)) for text in texts]
    table = {"demand_multiplier": np.linspace(0.5, 1.5, 20)}
    expected, same = cgd.Network(town).batch(table).summary, []

    def work(network):
        same.extend(network.batch(table).summary.equals(expected) for _ in range(20))

    threads = [threading.Thread(target=work, args=[network]) for network in networks]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert same == [True] * 40
