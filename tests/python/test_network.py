import gzip
import json
import subprocess
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

import cgd

ONE_PIPE = """[RESERVOIRS]
R 100
[JUNCTIONS]
10 20 30
[PIPES]
P R 10 1000 200 120
[OPTIONS]
UNITS LPS
ACCURACY 1e-8
"""


def pressure_m(flow_lps=30, roughness=120):
    """Hazen-Williams, whose constant has four digits."""
    return pytest.approx(80 - 10.667 * 1000 * (flow_lps / 1000 / roughness) ** 1.852 / 0.2**4.871, abs=2e-3)


def test_a_network_comes_from_text_bytes_or_a_path(tmp_path):
    (tmp_path / "a.inp.gz").write_bytes(gzip.compress(ONE_PIPE.encode()))
    for source in [ONE_PIPE, ONE_PIPE.encode(), tmp_path / "a.inp.gz", str(tmp_path / "a.inp.gz")]:
        network = cgd.Network(source)
        assert network.solve().node["pressure"].loc[0, "10"] == pressure_m()
    assert network.links.loc["P", ["from", "to", "diameter"]].tolist() == ["R", "10", 200]
    assert network.nodes.loc["10", ["type", "elevation"]].tolist() == ["junction", pytest.approx(20)]


def test_the_tables_hold_what_cgctl_prints(town):
    expected = json.loads(subprocess.check_output(["cgctl", "submit", town, "--json"]))
    run = cgd.Network(town).solve()
    assert run.converged
    assert run.units == expected["units"]
    for space, tables, field in [("nodes", run.node, "pressure"), ("links", run.link, "flow")]:
        assert tables[field].index.tolist() == expected["times"]
        assert tables[field].columns.tolist() == expected[space]["id"]
        assert tables[field].to_numpy().tolist() == expected[space][field]


def test_a_selection_is_part_of_the_whole(town):
    network = cgd.Network(town)
    ids = network.nodes.index[[5, 2]]
    part = network.solve(duration=timedelta(hours=7), nodes=ids, fields="head", times=[3600, "6:00"])
    assert (list(part.node), part.link) == (["head"], {})
    pd.testing.assert_frame_equal(part.node["head"], network.solve().node["head"].loc[[3600, 21600], ids])
    assert network.solve(times=[], fields=[]).node == {}


def test_faults_in_a_file_name_their_lines():
    with pytest.raises(cgd.InputError, match=r"line 6: .*nowhere") as caught:
        cgd.Network(ONE_PIPE.replace("P R 10", "P R nowhere"))
    assert caught.value.line == 6
    with pytest.raises(cgd.InputError, match="nowhere"):
        cgd.Network(ONE_PIPE).solve(nodes=["nowhere"])


def test_a_run_that_does_not_converge_warns(town):
    with pytest.warns(cgd.ConvergenceWarning):
        run = cgd.Network(town.read_text().replace("[END]", "[OPTIONS]\nTRIALS 1\nUNBALANCED STOP")).solve()
    assert not run.converged


def test_a_network_outlives_its_daemon(start_daemon):
    daemon = start_daemon()
    network = cgd.Network(ONE_PIPE, client=cgd.Client(daemon.address))
    daemon.stop()
    daemon.start()
    assert network.batch({"demand_multiplier": [2]}).summary["min_pressure"][0] == pressure_m(60)


@pytest.mark.parametrize(
    "scenarios",
    [
        [{"id": "a", "nodes": {"10": {"add_demand": 5}}}, {"id": "b", "links": {"P": {"roughness": 90}}}],
        pd.DataFrame({"nodes.10.add_demand": [5, None], "links.P.roughness": [None, 90]}, index=["a", "b"]),
        pd.DataFrame({"id": ["a", "b"], "node": [10, None], "add_demand": 5, "link": [None, "P"], "roughness": 90}),
        pd.DataFrame({"nodes.10.add_demand": [5, None], "all.roughness": [None, 90]}, ["a", "b"], dtype="Int64"),
        {
            "id": ["a", "b"],
            "node": "10",
            "add_demand": [5, None],
            "roughness": {"links": ["P"], "values": [[120], [90]]},
        },
    ],
)
def test_every_form_of_batch_gives_the_closed_form(scenarios):
    batch = cgd.Network(ONE_PIPE).batch(scenarios, nodes=[10])
    expected = {"a": pressure_m(flow_lps=35), "b": pressure_m(roughness=90)}
    assert batch.summary["min_pressure"].to_dict() == expected
    assert batch.node["pressure"].xs(0, level="time")["10"].to_dict() == expected
    assert batch.summary[["verdict", "min_pressure_node"]].to_numpy().tolist() == [["solved", "10"]] * 2


def test_a_batch_tells_who_is_cut_off():
    summary = cgd.Network(ONE_PIPE).batch({"links.P.status": ["open", "closed"]}).summary
    assert summary["verdict"].tolist() == ["solved", "cut_off"]
    assert summary["demand_not_met"].tolist() == pytest.approx([0, 30])
    assert summary["min_pressure_node"].isna().tolist() == [False, True]


def test_a_batch_may_pass_the_limit_on_a_reply(start_daemon):
    network = cgd.Network(ONE_PIPE, client=cgd.Client(start_daemon("--limit", "reply_bytes=2M").address))
    factors = np.linspace(0.5, 2, 50_000)
    batch = network.batch({"demand_multiplier": factors}, links="P", fields="flow")
    np.testing.assert_allclose(batch.link["flow"]["P"], 30 * factors)


def test_an_empty_batch_has_no_rows():
    assert cgd.Network(ONE_PIPE).batch([], nodes="all").summary.empty


@pytest.mark.parametrize(
    ("scenarios", "cause"),
    [
        (pd.DataFrame({"all.roughness": [90, -1]}, index=["new", "old"]), "old"),
        ({"demand_multiplyer": [1]}, "demand_multiplyer"),
        ({"demand_multiplier": [1, 2], "all.roughness": [90]}, "one length"),
        ("scenarios.csv", "list of dicts"),
    ],
)
def test_a_bad_batch_names_its_cause(scenarios, cause):
    with pytest.raises(cgd.InputError, match=cause):
        cgd.Network(ONE_PIPE).batch(scenarios)
