import json
import socket
import time

import numpy as np
import pytest
import wntr

import cgd

HOUR = 3600
SEEN = {"nodes": ["Tower", "School"], "links": ["Pump"], "fields": ["head", "flow"]}
HELD = {"links": {"Pump": {"hold": True}}}
LEAKY = """[JUNCTIONS]\nA 0 5\nB 0 5\n[RESERVOIRS]\nR 50\n[PIPES]\nP1 R A 500 200 100\nP2 A B 500 150 100
[LEAKAGE]\nP1 20 0\n[OPTIONS]\nUnits LPS\nAccuracy 1e-7\n"""


@pytest.fixture(scope="module")
def network(town):
    return cgd.Network(town)


def counters(client):
    return client.info()["counters"]


def await_no_simulations(client):
    deadline = time.monotonic() + 10
    while counters(client)["simulations"] > 0 and time.monotonic() < deadline:
        time.sleep(0.01)
    assert counters(client)["simulation_bytes"] == 0


def test_steps_give_what_a_batch_with_timed_changes_does(town):
    network = cgd.Network(town.read_text().replace("[ENERGY]", "[ENERGY]\nDemand Charge 3"))
    speeds = np.random.default_rng(1).uniform(0.9, 1.05, (6, 5))
    timed = [
        {"links": {"Pump": [{"speed": speed, "start": hour * HOUR} for hour, speed in enumerate(column)]}}
        for column in speeds.T
    ]
    batch = network.batch(timed, duration=6 * HOUR, scenario=HELD, report={"energy": True}, **SEEN)
    with network.simulation(5, scenario=HELD, **SEEN) as sim:
        steps = [sim.step(HOUR, {"links.Pump.speed": row}) for row in speeds]
    assert (sim.nodes, sim.links) == (SEEN["nodes"], SEEN["links"])
    assert [list(step.time) for step in steps] == [[hour * HOUR] * 5 for hour in range(1, 7)]
    last = batch.node["head"].xs(6 * HOUR, level="time")
    np.testing.assert_allclose(steps[-1].node["head"], last, atol=1e-3)  # the file's ACCURACY
    np.testing.assert_allclose(sum(step.energy_cost for step in steps), batch.summary["energy_cost"], rtol=1e-4)


@pytest.mark.parametrize(
    ("column", "first", "second"),
    [
        ("demand_multiplier", 1.5, 0.5),
        ("nodes.A.add_demand", 4, 0),
        ("nodes.B.demand_scale", 2, 3),
        ("nodes.R.head_scale", 0.5, 1.1),
        ("all.roughness_scale", 0.5, 0.8),
        ("links.P1.leak_area", 90, 20),
        ("links.P2.leak_area", 50, 10),
        ("links.P1.leak_area_scale", 3, 2),
        ("links.P1.length_scale", 3, 2),
    ],
)
def test_a_value_means_what_it_does_in_a_batch_and_lasts_until_it_is_replaced(column, first, second):
    network = cgd.Network(LEAKY)
    base = {"demand_multiplier": 1.2, "links": {"P1": {"roughness": 120, "leak_area": 30}}}
    asked = {"scenario": base, "nodes": "all", "fields": ["head"]}
    expected = network.batch({column: [second, first, np.nan]}, **asked).node["head"]
    with network.simulation(3, **asked) as sim:
        sim.step(60, {column: first})
        sim.step(60, {column: [second, np.nan, second]})
        sim.reset([2])
        sim.step(60, {column: [second, np.nan, np.nan]})
        np.testing.assert_allclose(sim.step(60).node["head"], expected, atol=1e-5)


def test_a_leak_follows_a_length_from_another_step():
    network, changes = cgd.Network(LEAKY), {"links.P2.length": [900.0], "links.P2.leak_area": [70.0]}
    expected = network.batch(changes, nodes="all").node["head"]
    for order in (changes.items(), reversed(changes.items())):
        with network.simulation(nodes="all") as sim:
            seen = [sim.step(60, {name: value}) for name, value in order][-1]
        np.testing.assert_allclose(seen.node["head"], expected, atol=1e-5)


def test_a_masked_value_changes_nothing(network):
    stops = {"links.Pump.speed": np.ma.array([0, 0], mask=[False, True])}
    assert list(network.batch(stops, duration=0, **SEEN).link["flow"]["Pump"] > 0) == [False, True]
    with network.simulation(2, **SEEN) as sim:
        for _ in range(2):  # the second goes the quick way
            assert list(sim.step(60, stops).link["flow"][:, 0] > 0) == [False, True]


def test_a_scenario_is_reset_alone_and_owes_nothing_to_the_others(network):
    with network.simulation(3, **SEEN) as sim, network.simulation(1, **SEEN) as alone:
        first = sim.step(HOUR)
        sim.step("2:00", {"demand_multiplier": [1.0, 2.0, 3.0]})
        sim.reset(np.array([False, True, False]))
        seen = sim.step(HOUR)
        assert list(seen.time) == [4 * HOUR, HOUR, 4 * HOUR]
        np.testing.assert_array_equal(seen.node["head"][1], first.node["head"][1])
        alone.step(HOUR)
        alone.step("2:00", {"demand_multiplier": 3.0})
        np.testing.assert_array_equal(seen.node["head"][2], alone.step(HOUR).node["head"][0])


def test_a_saved_state_goes_on_as_the_simulation_does(network):
    with network.simulation(2, **SEEN) as sim:
        state = sim.step(5 * HOUR, end_state=True).end_state[1]
        assert list(sim.step(0).energy_cost) == [0, 0]
        expected = sim.step(HOUR)
    with network.simulation(start_state=state, **SEEN) as resumed:
        seen = resumed.step(HOUR)
    assert seen.time[0] == 6 * HOUR
    np.testing.assert_allclose(seen.node["head"][0], expected.node["head"][1], atol=1e-9)


def test_a_step_between_report_times_has_a_summary(network):
    with network.simulation() as sim:
        sim.step(60)
        assert sim.step(60).summary["min_pressure_time"][0] == 120


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"links.Pump.speed": [1, 1, 1]}, "3 rows, but the simulation has 2"),
        ({"links.Pump.speed": np.array([1, -1.0])}, "speed"),
        ({"links.Pomp.speed": 1}, "did you mean 'Pump'"),
        ({"links.Pump.status": "closed", "links.Pump.end": 60}, "split the step"),
        ({"patterns.homes": np.ones((2, 3))}, "base scenario"),
        ({"nodes.School.add_demand": 1}, "changes with time"),
        ({"minimum_pressure": 30}, "together"),
        ([HELD, HELD], "dict of columns"),
    ],
)
def test_a_refused_step_changes_nothing(network, changes, message):
    fire = {"nodes": {"School": {"add_demand": 5, "start": "9:00"}}}
    with network.simulation(2, scenario=fire, **SEEN) as sim:
        expected = sim.step(HOUR).node["head"]
        sim.step(HOUR)
        sim.reset()
        with pytest.raises(cgd.InputError, match=message):
            sim.step(HOUR, changes)
        with pytest.raises(cgd.InputError, match="from 0 to 1"):
            sim.reset([2])
        with pytest.raises(cgd.InputError, match="one length"):
            sim.step([60, 120])
        np.testing.assert_array_equal(sim.step(HOUR).node["head"], expected)


def test_state_counts_against_the_limits_and_goes_with_its_connection(start_daemon, town):
    client = cgd.Client(start_daemon("--limit", "memory_bytes=32M").address)
    network = cgd.Network(town, client=client)
    with pytest.raises(cgd.LimitError, match="memory_bytes"):
        network.simulation(1_000_000)
    kept = []
    with pytest.raises(cgd.LimitError, match="half of memory_bytes"):
        kept.extend(network.simulation(1000) for _ in range(100))
    assert 8 << 20 < counters(client)["simulation_bytes"] <= min(16 << 20, counters(client)["memory_bytes"])
    assert network.solve().converged
    kept.pop().close()
    kept.clear()
    await_no_simulations(client)
    assert network.simulation(1000).step(60).time[0] == 60


def test_simulations_leave_room_in_the_cache(start_daemon, town):
    client, kept = cgd.Client(start_daemon("--limit", "cache_bytes=1M").address), []
    networks = (cgd.Network(f";{copy}\n{town.read_text()}", client=client) for copy in range(100))
    with pytest.raises(cgd.LimitError, match="half of cache_bytes"):
        kept.extend(network.simulation() for network in networks)
    assert all(network.solve(duration=0).converged for network in networks)
    assert [sim.step(60).time[0] for sim in kept] == [60] * len(kept)


def test_pipelined_requests_keep_their_order(shared_daemon, town):
    with socket.socket(socket.AF_UNIX) as peer, peer.makefile("rw") as stream:
        peer.connect(shared_daemon.address)

        def ask(*requests):
            for number, (method, params) in enumerate(requests):
                print(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}), file=stream)
            stream.flush()
            return sorted((json.loads(stream.readline()) for _ in requests), key=lambda reply: reply["id"])

        handle = {"handle": ask(("simulation.open", {"inp": town.read_text(), "count": 2}))[0]["result"]["handle"]}
        step = ("simulation.step", handle | {"seconds": HOUR})
        reset = ("simulation.reset", handle | {"scenarios": [True, False]})
        *steps, _, last, released, late = ask(*[step] * 20, reset, step, ("release", handle), step)
    assert [reply["result"]["scenarios"]["end_time"][0] for reply in steps] == [HOUR * n for n in range(1, 21)]
    assert last["result"]["scenarios"]["end_time"] == [HOUR, 21 * HOUR]
    assert released["result"]["released"]
    assert "names no open simulation" in late["error"]["message"]


def test_a_lost_context_is_an_error_until_all_are_reset(start_daemon, town):
    client = cgd.Client(start_daemon("--inject-fault=lost@40", gpu=True).address)
    network = cgd.Network(town, client=client)
    with network.simulation(3, backend="gpu", **SEEN) as sim, network.simulation(1, backend="gpu") as bystander:
        bystander.step(60)
        first = sim.step(HOUR).node["head"]
        with pytest.raises(cgd.BackendError, match="until all its scenarios are reset"):
            [sim.step(HOUR) for _ in range(40)]
        sim.reset([0])
        for spoilt in (sim, bystander):
            with pytest.raises(cgd.BackendError, match=r"until all its scenarios are reset.*lost"):
                spoilt.step(0)
        sim.reset()
        np.testing.assert_array_equal(sim.step(HOUR).node["head"], first)
    np.testing.assert_allclose(network.simulation(3, **SEEN).step(HOUR).node["head"], first, atol=1e-6)


def test_a_wntr_model_is_stepped_in_si(town):
    network = cgd.Network(wntr.network.WaterNetworkModel(str(town)))
    changes = {"nodes.School.add_demand": [0.004], "links.Pump.speed": [0.95]}
    expected = network.batch(changes, duration=0, **SEEN).link["flowrate"]
    with network.simulation(**SEEN) as sim:
        for _ in range(3):
            np.testing.assert_allclose(sim.step(0, changes).link["flowrate"], expected, rtol=1e-4)
    with pytest.raises(cgd.InputError, match="has ended"):
        sim.step(0, changes)


def test_a_scenario_that_fails_stays_stopped_and_holds_up_no_other():
    network = cgd.Network(LEAKY.replace("Accuracy 1e-7", "Trials 15\nUnbalanced Stop"))
    with network.simulation(3, nodes="all") as sim:
        sim.step(60, {"nodes.B.emitter": [0, 1e9, 0], "all.diameter": [np.nan, 1e-6, np.nan]})
        seen = sim.step(60)
        assert (list(seen.verdict), list(seen.time)) == ([0, 2, 0], [120, 0, 120])
        assert list(np.isnan(seen.node["head"]).all(axis=1)) == [False, True, False]
        sim.reset(seen.verdict == 2)
        seen = sim.step(60)
        assert (list(seen.verdict), list(seen.time)) == ([0, 0, 0], [180, 60, 180])
