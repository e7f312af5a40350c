"""Every hydraulic field: against closed forms, and from a batch against a single run."""

import csv
import re
import subprocess

import numpy as np
import pytest

import cgd

# The pump lifts from R to A, which feeds the tank, an emitter at B and a leaking pipe to C. C is short of pressure.
NETWORK = """[OPTIONS]
UNITS LPS
ACCURACY 1e-8
DEMAND MODEL PDA
REQUIRED PRESSURE 20
[TIMES]
DURATION 2
[RESERVOIRS]
R 10
[JUNCTIONS]
A 0 0
B 5 3
C 35 4
D 0 1
[TANKS]
T 40 3 1 9 10 0
[PUMPS]
U R A HEAD H
[PIPES]
AT A T 400 200 110
AB A B 300 150 120
BC B C 200 100 130
[VALVES]
V A D 100 PRV 25
[CURVES]
H 40 38
[EMITTERS]
B 0.5
[LEAKAGE]
BC 10 0
[ENERGY]
GLOBAL EFFIC 60
"""
SCENARIOS = [
    {},
    {"links": {"AB": {"diameter": 120, "roughness": 90, "start": 3600}, "V": {"setting": 22}}},
    {"links": {"BC": {"status": "closed"}, "U": {"setting": 1.1}}},
    {"links": {"U": {"status": "closed"}}, "nodes": {"R": {"head": 12, "start": 3600}}},
]
NEW = ["level", "percent_full", "leak_flow", "emitter_flow", "deficit", "power", "efficiency"]
IN_ALL = ["head", "pressure", "demand", "flow", "status", "velocity", "headloss", "setting", "friction_factor", "state"]
HYDRAULIC = IN_ALL + NEW


def test_the_fields_follow_their_closed_forms():
    run = cgd.Network(NETWORK).solve(fields=HYDRAULIC)
    node, link = ({name: table.loc[3600] for name, table in tables.items()} for tables in (run.node, run.link))
    head, pressure, flow_m3_s = node["head"], node["pressure"], link["flow"] / 1000

    def near(value):
        return pytest.approx(value, rel=1e-3)  # EPANET's constants have four digits

    level = 3 + run.node["demand"]["T"][0] * 3.6 / (np.pi * 25)
    assert node["level"]["T"] == near(level)
    assert node["percent_full"]["T"] == near(100 * (level - 1) / 8)
    assert node["emitter_flow"]["B"] == near(0.5 * pressure["B"] ** 0.5)
    assert node["deficit"]["C"] == near(4 * (1 - (pressure["C"] / 20) ** 0.5))
    # Each end has half of the pipe's 20 mm2 of cracks.
    assert node["leak_flow"]["C"] == near(1000 * 0.6 * 10e-6 * (2 * 9.81 * pressure["C"]) ** 0.5)
    assert node["demand"]["B"] == near(3 + node["emitter_flow"]["B"] + node["leak_flow"]["B"])
    assert link["efficiency"]["U"] == near(60)
    assert link["power"]["U"] == near(9.81 * flow_m3_s["U"] * (head["A"] - 10) / 0.6)

    speed, loss = flow_m3_s["AB"] / (np.pi * 0.075**2), head["A"] - head["B"]
    assert link["velocity"].to_dict() | {"AB": near(speed), "U": 0} == link["velocity"].to_dict()
    assert list(link["headloss"][["AB", "U", "V"]]) == near([1000 * loss / 300, 10 - head["A"], head["A"] - 25])
    assert link["friction_factor"]["AB"] == near(loss * 0.15 * 2 * 9.81 / (300 * speed**2))
    assert list(link["setting"][["AB", "U", "V"]]) == near([120, 1, 25])


def test_a_field_is_null_where_an_element_has_no_such_thing_and_is_not_in_all():
    network = cgd.Network(NETWORK)
    run = network.solve(fields=NEW, duration=0)
    having = {name: "".join(table.dropna(axis=1).columns) for name, table in {**run.node, **run.link}.items()}
    assert having == dict(zip(NEW, ["T", "T", "ABCD", "ABCD", "ABCD", "U", "U"], strict=True))
    everything = network.solve(fields="all", duration=0)
    assert {*everything.node, *everything.link} == set(IN_ALL)


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_a_batch_and_a_single_run_give_the_same_fields(backend, start_daemon):
    with cgd.Client(start_daemon(gpu=backend == "gpu").address) as client:
        network = cgd.Network(NETWORK, client=client)
        batch = network.batch(SCENARIOS, fields=HYDRAULIC, backend=backend)
        assert batch.raw["backend"] == backend
        assert "energy_kwh" not in batch.summary
        for i, scenario in enumerate(SCENARIOS):
            for single_backend in {"cpu", backend}:
                run = network.solve(scenario=scenario, fields=HYDRAULIC, backend=single_backend)
                picked = {**batch.node, **batch.link}
                for name, table in {**run.node, **run.link}.items():
                    # The same trials, but for the order of their sums.
                    np.testing.assert_allclose(picked[name].loc[i], table, rtol=1e-5, atol=1e-5, err_msg=name)
    assert batch.node["deficit"].loc[2]["C"].tolist() == pytest.approx([4] * 3)  # cut off
    assert batch.link["power"].loc[3]["U"].tolist() == [0] * 3


def test_any_measurable_field_can_be_observed():
    network = cgd.Network(NETWORK)
    run = network.solve(fields=HYDRAULIC)
    observed = [
        {"link": "U", "field": "power", "values": run.link["power"]["U"].to_numpy() + 1},
        {"link": "AB", "field": "headloss", "values": run.link["headloss"]["AB"].to_numpy() + 2},
        {"node": "T", "field": "percent_full", "values": run.node["percent_full"]["T"].to_numpy() - 3},
        {"node": "B", "field": "level", "values": run.node["head"]["B"].to_numpy() - 5},
    ]
    assert network.batch([{}], report={"observed": observed}).summary["misfit"][0] == pytest.approx(3 * (1 + 4 + 9))
    with pytest.raises(cgd.InputError, match="only pumps have, and 'AB'"):
        network.batch([{}], report={"observed": [observed[0] | {"link": "AB"}]})


def test_cgctl_shows_the_fields_with_their_units(tmp_path):
    (tmp_path / "a.inp").write_text(NETWORK)
    command = ["cgctl", "submit", "a.inp", "--duration", "0", "--fields", ",".join(NEW)]
    shown = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert re.search(r"m +% +LPS +LPS +LPS\n", shown)
    assert re.search(r"T +3\.000 +25\.000 +- +- +-\n", shown)
    assert re.search(r"kW +%\n", shown)
    subprocess.check_output([*command, "--output", "a.csv", "--output", "a.geojson"], cwd=tmp_path)
    rows = {row["id"]: row for row in csv.DictReader((tmp_path / "a.csv").read_text().splitlines())}
    assert (float(rows["U"]["efficiency"]), rows["AB"]["efficiency"]) == (60, "")
    assert all(name in (tmp_path / "a.geojson").read_text() for name in NEW)


def test_the_manual_has_every_field_as_it_is_listed(root):
    rows = re.findall(
        r"X\(\d+, +\w+, +(\w+), +(\w+), +\w+, +(\w+)\)", (root / "shaders/water/fields/list.h").read_text()
    )
    section = (root / "docs/networks.md").read_text().split("## Fields")[1].split("\n## ")[0]
    described = {
        (name, elements.upper(), given.upper().replace(" ", "_"))
        for names, elements, given in re.findall(r"^\| (`.*?) \| (\w+) \| ([\w ]+) \|", section, re.MULTILINE)
        for name in re.findall(r"\w+", names)
    }
    assert described == set(rows)
    assert len(rows) > len(HYDRAULIC)
