import os
import signal

import distributed
import numpy as np
import pandas as pd
import pytest
from test_warnings import DOSED

import cgd
from cgd import cluster

OPTIONS = {"backend": "cpu", "duration": "12:00", "nodes": "all", "links": "all", "times": ["6:00"]}


@pytest.fixture(scope="module")
def dask_client(tmp_path_factory):
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("TMPDIR", str(tmp_path_factory.mktemp("w")))  # a killed worker leaves its folder
        local = {
            "host": "127.0.0.1",
            "dashboard_address": None,
            "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
        }
        with distributed.Client(n_workers=2, threads_per_worker=1, **local) as client:
            yield client
            for pids in client.run(daemon_pids).values():
                for pid in pids:
                    os.kill(pid, signal.SIGTERM)


def daemon_pids():
    return [daemon.info()["pid"] for daemon in cluster._daemons.values()]


def scenarios(count):
    random = np.random.default_rng(5)
    return pd.DataFrame(random.uniform(0.7, 1.3, (count, 2)), columns=["demand_multiplier", "all.roughness_scale"])


def assert_same_bits(spread, whole):
    pd.testing.assert_frame_equal(spread.summary, whole.summary, check_exact=True)
    for ours, theirs in [(spread.node, whole.node), (spread.link, whole.link)]:
        assert ours.keys() == theirs.keys()
        for name in theirs:
            assert ours[name].index.equals(theirs[name].index)
            assert ours[name].to_numpy().tobytes() == theirs[name].to_numpy().tobytes()
    assert spread.raw["verdicts"] == whole.raw["verdicts"]


def test_each_worker_has_its_own_daemon_and_restarts_it(dask_client, town):
    table, network = scenarios(101), cgd.Network(town)
    options = OPTIONS | {"start_state": network.batch(table, duration="3:00", report={"end_state": True}).end_state}
    whole = network.batch(table, **options)
    assert_same_bits(cgd.dask_batch(dask_client, town, table, pieces=13, **options), whole)
    pids = {pid for pids in dask_client.run(daemon_pids).values() for pid in pids}
    assert len(pids - {cgd.info()["pid"]}) == 2
    for pid in pids:
        os.kill(pid, signal.SIGKILL)
    assert_same_bits(cgd.dask_batch(dask_client, network, table, **options), whole)


def test_the_pieces_warnings_are_the_whole_batchs(dask_client):
    table, options = {"demand_multiplier": [1] * 6}, {"backend": "cpu", "nodes": "J", "fields": "quality"}
    with pytest.warns(cgd.ModelWarning, match="in 6 of 6 scenarios"):
        spread = cgd.dask_batch(dask_client, DOSED, table, pieces=3, quality=True, **options)
    with pytest.warns(cgd.ModelWarning):
        assert spread.warnings == cgd.Network(DOSED).batch(table, quality=True, **options).warnings


@pytest.mark.filterwarnings("ignore:epanet_quirk")
@pytest.mark.parametrize(
    "rows",
    [
        [{}, {"nodes": {"River": {"initial_quality": 5}}}],
        [{"quality_type": "age"}, {"quality_type": "chemical"}],
        [{"quality_type": "none"}, {"trace_node": "River"}],
    ],
)
def test_the_pieces_have_the_columns_of_the_whole(dask_client, town, rows):
    spread, whole = cgd.dask_batch(dask_client, town, rows, **OPTIONS), cgd.Network(town).batch(rows, **OPTIONS)
    assert_same_bits(spread, whole)
    assert spread.units == whole.units


def test_an_error_on_a_worker_reaches_the_caller(dask_client, town):
    with pytest.raises(cgd.InputError, match="from 2 on.*nowhere"):
        cgd.dask_batch(dask_client, town, [{}, {}, {"nodes": {"nowhere": {"demand": 1}}}], backend="cpu")
    with pytest.raises(cgd.InputError, match="auto"):
        cgd.dask_batch(dask_client, town, [{}], backend="auto")


def test_a_worker_killed_mid_run_changes_no_bit(dask_client, town):
    table, pids, killed_at = scenarios(4000), dask_client.run(os.getpid), []

    def kill_a_busy_worker(done, total):
        busy = [worker for worker, tasks in dask_client.processing().items() if tasks]
        if busy and not killed_at:
            os.kill(pids[busy[0]], signal.SIGKILL)
            killed_at.append(done)

    spread = cgd.dask_batch(dask_client, town, table, pieces=40, progress=kill_a_busy_worker, **OPTIONS)
    assert killed_at[0] < len(table)
    assert_same_bits(spread, cgd.Network(town).batch(table, **OPTIONS))
