"""The small tables of studies, in the forms that Python callers hold them, and lists of nodes in files."""

import json
import subprocess

import pandas as pd
import pytest

import cgd

TEXT = """[JUNCTIONS]
007 20 10
NA 25 15
12 30 12
[RESERVOIRS]
R 70
[PIPES]
1 R 007 600 200 120
2 007 NA 500 150 120
3 NA 12 400 150 120
[TIMES]
Duration 8:00
[OPTIONS]
Units LPS
"""
SIZES = {"diameter": [150, 200, 300], "cost": [45, 70, 120]}
QUICK = {"evaluations": 200, "duration": 0}


@pytest.fixture
def network():
    return cgd.Network(TEXT)


def test_required_flows_may_be_a_table_or_a_file(network, tmp_path):
    flows = {"007": 500.0, "NA": 5.0}
    (tmp_path / "r.csv").write_text("Node ID,Required flow\n007,500\nNA,5\n")
    columns = {"node": list(flows), "required": list(flows.values())}
    for required in (columns, pd.DataFrame(columns), pd.DataFrame(columns).set_index("node"), tmp_path / "r.csv"):
        assert network.fireflow(required=required).table["required_flow"].dropna().to_dict() == flows
        assert network.compare({"same": {}}, required=required).plans["failing_hydrants"].tolist() == [1, 1]
    needs = pd.DataFrame({"node": [12.0], "required": [30]})
    assert network.design(SIZES, required=needs, **QUICK).cost == network.design(SIZES, required={12: 30}, **QUICK).cost


def test_an_optional_column_is_found_under_a_spreadsheets_heading(network):
    limits = pd.DataFrame({"Junction": ["007"], "Min pressure": [10], "Max Pressure": [20]})
    with pytest.warns(cgd.ConvergenceWarning):
        found = network.design(SIZES, limits=limits, pipes=pd.DataFrame({"Pipe": [1]}), **QUICK)
    assert found.breaches["limit"].tolist() == ["max_pressure"]
    assert found.table.index.tolist() == ["1"]


def test_valves_keep_their_own_ids(network, tmp_path):
    (tmp_path / "v.csv").write_text("Valve,Pipe,Node\nV1,2,007\nV2,2,NA\n")
    indexed = pd.DataFrame({"id": ["V1", "V2"], "link": [2, 2], "node": ["007", "NA"]}).set_index("id")
    for valves in (tmp_path / "v.csv", indexed):
        assert network.shutdown(2, valves).valves.index.tolist() == ["V1", "V2"]


def test_a_hydrant_tests_bare_time_is_in_hours_as_in_cgctl(network):
    tests = {"hydrant": ["NA"] * 3, "flow": [5, 6, 7], "residual": [30] * 3, "time": [7, "1:30", None]}
    times = network.calibrate(hydrants=tests).readings.index.get_level_values("time")
    assert sorted(times) == [0, 5400, 25200]


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda n: n.design(SIZES | {"Roughness (mm)": [1] * 3}), "give its values in the network's units"),
        (lambda n: n.design({150: 45, 200: 70}), "sizes must be a DataFrame"),
        (lambda n: n.design(SIZES | {"cost": [1, 2, "dear"]}), "cost must hold numbers"),
        (lambda n: n.fireflow(required={"node": [12, 12], "required": [1, 2]}), "twice"),
        (lambda n: n.fireflow(required=pd.DataFrame({"node": [12]})), "required has no column required"),
        (lambda n: n.calibrate("readings.csv"), "observed must be a DataFrame"),
        (lambda n: n.compare([{}]), "plans must be a dict"),
    ],
)
def test_a_table_that_cannot_be_used_is_refused_with_its_cause(network, call, complaint):
    with pytest.raises(cgd.InputError, match=complaint):
        call(network)


def test_the_candidates_for_sensors_may_be_a_file(tmp_path):
    (tmp_path / "net.inp").write_text(TEXT)
    (tmp_path / "sites.csv").write_text("Place,Junction\nMill,007\nSchool,NA\n")
    command = ["cgctl", "sensors", "net.inp", "--count", "2", "--candidates", "sites.csv", "--json"]
    found = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)
    assert sorted(found["sensors"]) == ["007", "NA"]


def run_quality_table(folder, text, more, *options):
    chemistry = f"Quality Chlorine mg/L\n{more}\n[QUALITY]\nR 1\n"
    (folder / "n.inp").write_text(TEXT + chemistry)
    (folder / "s.csv").write_text(text + "\n")
    command = ["cgctl", "batch", folder / "n.inp", folder / "s.csv", "--nodes", "12", "--fields", "quality", "--json"]
    return subprocess.run([*command, *options], capture_output=True, text=True)


SOURCE = "node,source_type,source_strength{}\nNA,%s,{}"
ORDERS = "[REACTIONS]\nOrder Bulk 2\nOrder Wall 0"


@pytest.mark.parametrize(
    ("table", "unit", "value", "own_value", "more", "options"),
    [
        (SOURCE % "setpoint", "ug/L", 5000, 5, "", []),
        (SOURCE % "setpoint", "mg/L", 5, 5000, "Quality Chlorine ug/L", []),
        (SOURCE % "mass", "g/min", 5, 5000, "", []),
        (SOURCE % "1", "kg per h", 0.06, 1e6, "Quality Chlorine ug/L", []),
        ("nodes.NA.source_strength{},nodes.NA.source_type\n{},MASS", "g/min", 5, 5000, "", []),
        ("bulk_coefficient{}\n{}", "1/day", -2, -2, "", []),
        ("all.pipe_bulk_coefficient{}\n{}", "1/h", -0.5, -12, "", []),
        ("bulk_coefficient{}\n{}", "L/mg/day", -2, -2, ORDERS, []),
        ("wall_coefficient{}\n{}", "m/day", -1, -1, "", []),
        ("wall_coefficient{}\n{}", "ft/d", -1, -0.3048, "", []),
        ("wall_coefficient{}\n{}", "g/m²/day", -0.1, -100, ORDERS, []),
        ("nodes.R.initial_quality{}\n{}", "days", 2, 48, "", ["--quality-type", "age"]),
        ("quality_type,nodes.R.initial_quality{}\nchemical,{}", "ppb", 2000, 2, "Quality Age", []),
    ],
)
def test_units_of_water_quality_are_converted(tmp_path, table, unit, value, own_value, more, options):
    texts = table.format(f" ({unit})", value), table.format("", own_value)
    stated, plain = (json.loads(run_quality_table(tmp_path, text, more, *options).stdout) for text in texts)
    assert stated["nodes"]["quality"][-1] == pytest.approx(plain["nodes"]["quality"][-1], rel=1e-12)  # only rounding


@pytest.mark.parametrize(
    ("text", "more", "line", "wanted"),
    [
        ("node,source_type,source_strength (mg/min)\nNA,mass,5\nNA,setpoint,5", "", 3, "mg/L"),
        ("node,source_type,source_strength (mg/L)\nNA,mass,5", "Quality Chlorine ug/L", 2, "ug/min"),
        ("node,source_strength (psi)\nNA,5", "", 2, "mg/L"),
        ("node,initial_quality (mg/L)\nR,5", "Quality Age", 2, "hours"),
        ("wall_coefficient (1/day)\n-1", "", 1, "m/day"),
        ("wall_coefficient (m/day)\n-1", ORDERS, 1, "mg/m2/day"),
        ("bulk_coefficient (1/day)\n-1", ORDERS, 1, "L/mg/day"),
    ],
)
def test_a_unit_of_water_quality_that_does_not_suit_is_refused_with_the_right_one(tmp_path, text, more, line, wanted):
    run = run_quality_table(tmp_path, text, more)
    assert run.returncode == 2
    assert f"s.csv:{line}: " in run.stderr
    assert f"takes it in {wanted}\n" in run.stderr
