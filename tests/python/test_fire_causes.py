"""What a fire-flow study says to fix, and which junctions it takes for hydrants."""

import json
import subprocess

import pandas as pd
import pytest

import cgd

# The thin pipe starves Mid and End, and a long spur starves Spur. A fire at Foot takes the pressure from Hill, through
# the main that they share.
NETWORK = """[OPTIONS]\nUNITS LPS\n[RESERVOIRS]\nRiver 3\nLake 60\n[JUNCTIONS]
Screen 0 0\nInlet 0 0\nOutlet 0 0\nCross 0 1\nMid 0 1\nEnd 0 1\nSpur 0 1\nFoot 0 1\nHill 44 1\nShut 0 0\n[PIPES]
Intake River Screen 500 400 100\nSuction Screen Inlet 10 400 100\nMain Outlet Cross 100 400 100
Thin Cross Mid 500 80 100\nTail Mid End 100 150 100\nLong Cross Spur 650 125 100
Shared Lake Foot 500 150 100\nRiser Foot Hill 100 50 100\nGate Cross Shut 10 100 100 0 Closed
[PUMPS]\nPump Inlet Outlet HEAD lift\n[CURVES]\nlift 200 45\n[TAGS]\nNODE End FH\nNODE Cross FH\nNODE Lake FH\n"""


@pytest.fixture
def inp(tmp_path):
    (tmp_path / "net.inp").write_text(NETWORK)
    return tmp_path / "net.inp"


def fireflow(inp, *options, code=0):
    run = subprocess.run(["cgctl", "fireflow", inp, "--required", "30", *options], capture_output=True, text=True)
    assert run.returncode == code, run.stderr
    return run.stderr if code else run.stdout


def test_each_failure_is_laid_to_the_pipe_whose_enlargement_mends_it(inp):
    network = cgd.Network(inp)
    fire = network.fireflow(required=30)
    causes = {"Mid": "Thin", "End": "Thin", "Spur": "Long", "Foot": "Shared", "Hill": "Riser"}
    assert fire.table["weakest_link"].dropna().to_dict() == causes
    assert fire.table.loc["Foot", "limiting_node"] == "Hill"
    assert list(fire.to_fix.items()) == [("Thin", 2), ("Long", 1), ("Riser", 1), ("Shared", 1)]
    mended = network.fireflow(required=30, scenario={"links": {"Thin": {"diameter": 200}, "Shared": {"diameter": 300}}})
    assert set(fire.failing) - set(mended.failing) == {"Mid", "End", "Foot"}
    assert "Thin causes 2 failures, then Long (1), Riser (1), Shared (1)" in fireflow(inp)


def test_a_pipe_that_is_too_fast_is_its_own_cause(inp):
    fire = cgd.Network(inp).fireflow(required=15, nodes=["Spur"], max_velocity=1)
    assert fire.to_fix.to_dict() == {"Long": 1}


def test_a_flow_that_cannot_be_drawn_has_no_residual_pressure(inp):
    table = cgd.Network(inp).fireflow(required=30).table
    beyond = table[table["note"] == "cannot_be_drawn"]
    assert set(beyond.index) == {"Mid", "End", "Hill", "Shut"}
    assert beyond["residual_pressure"].isna().all()
    assert (beyond["verdict"] == "fail").all()
    assert 0 < table.loc["Spur", "residual_pressure"] < 14
    assert "cannot be drawn  " in fireflow(inp)


def test_a_design_does_not_count_a_pumps_suction(inp):
    network, sizes = cgd.Network(inp), {"diameter": [150, 250, 400], "cost": [1, 2, 3]}
    required = {"Screen": 30, "Inlet": 30, "End": 30}
    found = network.design(sizes, keep_existing=True, min_pressure=14, required=required, evaluations=2000)
    assert network.fireflow(required=required).failing == ["End"]
    assert [found.raw["fires"][key] for key in ("failing_before", "failing", "out_of_reach")] == [1, 0, 0]


def test_a_pumps_suction_is_not_ranked(inp):
    fire = cgd.Network(inp).fireflow(required=30)
    suction = fire.table[fire.table["note"] == "pump_suction"]
    assert list(suction.index) == ["Screen", "Inlet"]
    assert suction["verdict"].isna().all()
    assert not {"Screen", "Inlet"} & {*fire.failing, *fire.missing}
    assert "\n  Inlet " not in subprocess.check_output(["cgctl", "fireflow", inp], text=True)
    served = cgd.Network(inp).fireflow(required=30, scenario={"nodes": {"Screen": {"demand": 1}}})
    assert "Screen" in served.failing


@pytest.mark.parametrize(
    "text", ["Cross\nEnd\n", "node\r\nCross\r\n\r\nend\r\nEnd\r\n", "\ufeffHydrants\nID;Junction\nH1;Cross\nH2;End\n"]
)
def test_hydrants_come_from_a_file_or_a_tag(inp, tmp_path, text):
    (tmp_path / "h.csv").write_text(text)
    listed = json.loads(fireflow(inp, "--hydrants", tmp_path / "h.csv", "--json"))["table"]
    assert listed["node"] == ["Cross", "End"]
    assert listed == json.loads(fireflow(inp, "--tag", "FH", "--json"))["table"]
    assert list(cgd.Network(inp).fireflow(tag="FH").table.index) == ["Cross", "End"]


def test_hydrants_that_are_not_there_are_refused(inp, tmp_path):
    path = tmp_path / "h.csv"
    for text, cause in [
        ("node\nEnd\nNowhere\n", "h.csv:3: the network has no node 'Nowhere'"),
        ("node\n", "no hydrants"),
    ]:
        path.write_text(text)
        assert cause in fireflow(inp, "--hydrants", path, code=2)
    assert "--tag 'HYD' is on none" in fireflow(inp, "--tag", "HYD", code=2)
    assert "not both" in fireflow(inp, "--hydrants", path, "--nodes", "End", code=2)


def test_shards_merge_to_the_same_ranking(inp, tmp_path):
    shards = [tmp_path / f"{i}.shard" for i in (1, 2, 3)]
    for i, shard in enumerate(shards, 1):
        fireflow(inp, "--backend", "cpu", "--shard", f"{i}/3", "--output", shard)
    merged = json.loads(subprocess.check_output(["cgctl", "merge", *shards, "--json"]))
    assert (
        pd.DataFrame(merged["to_fix"])
        .set_index("link")["failures"]
        .equals(cgd.Network(inp).fireflow(required=30).to_fix)
    )
