import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cgd

TEXT = (Path(__file__).parents[1] / "data/every_law.inp").read_text().replace("Flowchange", ";")
TEXT += "[CONTROLS]\nLINK Law CLOSED IF NODE Tower ABOVE 4.6\nLINK Law OPEN IF NODE Tower BELOW 4.2\n"
TEXT += "[TAGS]\nLINK AB main\nLINK BC main\nLINK CA main\nLINK CT main\n"
GROUPS = pd.DataFrame(
    [
        ["mains", "roughness_scale", "tag:main", 0.5, 1.3],
        ["homes", "demand_scale", "pattern:day", 0.6, 1.5],
        ["valve", "setting", "Reduce", 35, 55],
    ],
    columns=["name", "property", "elements", "low", "high"],
)
pytestmark = pytest.mark.filterwarnings("ignore:unsettled")
TRUTH = pd.Series({"mains": 0.7, "homes": 1.2, "valve": 48})
SCENARIO = {
    "groups": [{"tag": "main", "roughness_scale": 0.7}, {"nodes": list("ACDFK"), "demand_scale": 1.2}],
    "links": {"Reduce": {"setting": 48}},
}


def readings(scenario=SCENARIO, seed=1, source=TEXT):
    run, random = cgd.Network(source).solve(duration="16:00", scenario=scenario), np.random.default_rng(seed)
    table = run.node["pressure"][["A", "D", "F", "M", "Tower"]].rename(columns={"Tower": "level:Tower"})
    table["flow:Law"] = run.link["flow"]["Law"]
    return (table + random.normal(size=table.shape) * [0.05, 0.05, 0.05, 0.05, 0.01, 0.2]).rename_axis("time")


def hydrant_tests(scenario):
    net, rows = cgd.Network(TEXT), []
    for hydrant, gauge, flow in [("B", "B", 30), ("D", "D", 25), ("L", "K", 2), ("H", "H", 8), ("N", "N", 3)]:
        opened = scenario | {"nodes": {hydrant: {"add_demand": flow}}}
        static, residual = (net.solve(duration=0, scenario=s).node["pressure"][gauge][0] for s in (scenario, opened))
        rows.append({"hydrant": hydrant, "flow": flow, "gauge": gauge, "static": static, "residual": residual})
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def fit():
    return cgd.Network(TEXT).calibrate(readings(), GROUPS)


def test_groups_come_back_through_a_switching_pump(fit):
    assert (readings()["flow:Law"] < 5).any()
    found = fit.parameters
    assert ((found["value"] - TRUTH).abs() < 3.5 * found["error"]).all()
    assert (found["error"] < 0.02 * TRUTH).all()
    assert set(found["identified"]) == {"yes"}
    assert fit.table.loc["pressure:A", "error"] == pytest.approx(0.05, rel=0.5)
    assert fit.table.loc["pressure:A", "held_out_error"] < 0.15 < fit.table.loc["pressure:A", "error_before"]


def test_the_calibrated_file_gives_the_values_that_were_reported(fit):
    replayed = cgd.Network(fit.inp).solve(duration="16:00").node["pressure"]["D"]
    np.testing.assert_allclose(replayed, fit.readings.loc["pressure:D", "modelled"], atol=1e-6)


def test_the_errors_match_the_scatter_over_fresh_noise():
    net = cgd.Network(TEXT)
    fits = [net.calibrate(readings(seed=seed), GROUPS, evaluations=500).parameters for seed in range(2, 14)]
    z = np.array([(found["value"] - TRUTH) / found["error"] for found in fits])
    assert 0.6 < z.std() < 1.4  # 36 values give it to 12%


def test_wild_readings_are_counted_and_do_not_move_the_fit(fit):
    spoilt = readings()
    spoilt.iloc[[2, 9], 1], spoilt.iloc[5:8, 0] = 0, np.nan
    found = cgd.Network(TEXT).calibrate(spoilt, GROUPS)
    assert found.table.loc["pressure:D", "outliers"] == 2
    assert ((found.parameters["value"] - fit.parameters["value"]).abs() < 2 * fit.parameters["error"]).all()


def test_it_says_what_the_readings_cannot_tell_and_what_they_press_against_a_bound():
    groups = pd.concat([GROUPS, pd.DataFrame([["closed", "roughness_scale", "Shut", 0.5, 2]], columns=GROUPS.columns)])
    groups.iloc[0, 3] = 0.75
    with pytest.warns(cgd.ModelWarning) as caught:
        found = cgd.Network(TEXT).calibrate(readings(), groups).parameters
    assert {"not_identified: closed", "at_bound: mains"} <= {
        "{0}:{2}".format(*str(w.message).split(":")) for w in caught if str(w.message).count(":") == 2
    }
    assert (found.loc["closed", "identified"], found.loc["mains", "value"]) == ("no", 0.75)
    assert found.loc["closed", "value"] == pytest.approx(1, abs=0.1)


@pytest.mark.filterwarnings("ignore:not_identified")
def test_groups_that_stand_in_for_each_other_are_not_called_identified():
    groups = pd.concat([GROUPS, GROUPS.iloc[1:2].assign(name="twin", low=0.7, high=1.4)])
    found = cgd.Network(TEXT).calibrate(readings(), groups).parameters
    assert found["identified"].eq("yes").to_dict() == {"mains": True, "homes": False, "valve": True, "twin": False}
    assert found.loc["homes", "value"] * found.loc["twin", "value"] == pytest.approx(1.2, abs=0.01)


def test_readings_that_are_held_out_have_no_say():
    net, spoilt = cgd.Network(TEXT), readings()
    spoilt.loc[13 * 3600 :, "F"] += 3
    clean, found = (net.calibrate(table, GROUPS, hold_out="4:00", evaluations=900) for table in (readings(), spoilt))
    pd.testing.assert_frame_equal(found.parameters, clean.parameters)
    assert found.evaluations <= 900
    assert found.table.loc["pressure:F", "held_out_bias"] == pytest.approx(-3, abs=0.1)


def test_without_groups_it_only_compares():
    found = cgd.Network(TEXT).calibrate(readings({}) + np.array([0, 1, 0, 0, 0, 0]))
    assert found.parameters.empty
    assert found.table["bias"].iloc[:3].tolist() == pytest.approx([0, -1, 0], abs=0.04)


def test_tanks_can_start_at_their_first_readings():
    net, observed = cgd.Network(TEXT), readings({"nodes": {"Tower": {"level": 6}}})
    with pytest.warns(cgd.ModelWarning, match="initial_level"):
        net.calibrate(observed)
    found = net.calibrate(observed, initial_levels="observed")
    assert found.table.loc["level:Tower", "error"] < 0.05
    assert cgd.Network(found.inp).nodes.loc["Tower", "initial_level"] == pytest.approx(6, abs=0.03)


def test_a_pattern_group_leaves_a_junction_s_other_demands_alone():
    net = cgd.Network(TEXT + "[DEMANDS]\nD 5 day\nD 2\n")
    observed = readings({}, source=TEXT + "[DEMANDS]\nD 6 day\nD 2\nA 2.4 day\nC 4.8 day\nF 2.4 day\nK 1.2 day\n")
    found = net.calibrate(observed, GROUPS.iloc[1:2])
    assert found.parameters.loc["homes", "value"] == pytest.approx(1.2, abs=0.005)
    assert b"\nD 2\n" in found.inp


def test_hydrant_tests_find_a_rough_pipe_among_all():
    tests = hydrant_tests({"links": {"GH": {"roughness_scale": 0.7}}})
    found = cgd.Network(TEXT).calibrate(hydrants=tests, each_pipe=True)
    factors = found.pipes["value"] * found.parameters.loc["all pipes", "value"]
    assert factors.idxmin() == "GH"
    assert factors["GH"] == pytest.approx(0.7, abs=0.03)
    assert found.pipes.loc["Shut", "identified"] == "no"
    assert found.table["error"].max() < 0.2 < found.table["error_before"].max()
    assert found.raw["conditions"]["duration"] % 60 == 0  # without the seconds that the tests take


def test_every_pipe_is_fitted_to_a_series_too():
    observed = readings({"links": {"CT": {"roughness_scale": 0.75}, "BD": {"roughness_scale": 1.2}}})
    found = cgd.Network(TEXT).calibrate(observed, each_pipe=True)
    factors = found.pipes["value"] * found.parameters.loc["all pipes", "value"]
    assert factors[["CT", "BD"]].tolist() == pytest.approx([0.75, 1.2], abs=0.05)


def cgctl(folder, *flags, groups=GROUPS):
    (folder / "net.inp").write_text(TEXT)
    readings().to_csv(folder / "r.csv")
    groups.to_csv(folder / "g.csv", index=False)
    command = ["cgctl", "calibrate", "net.inp", "--observed", "r.csv", "--groups", "g.csv", *flags]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_a_tests_time_of_day_is_not_taken_for_the_time_since_a_start_at_noon(folder):
    (folder / "noon.inp").write_text("[TIMES]\nStart ClockTime 12 PM\n" + TEXT)
    hydrant_tests(SCENARIO).assign(time="2:00 PM").to_csv(folder / "h.csv", index=False)
    command = ["cgctl", "calibrate", "noon.inp", "--hydrants", "h.csv"]
    assert b"not '2:00 PM'" in subprocess.run(command, cwd=folder, capture_output=True, check=False).stderr


def test_a_property_may_be_written_in_words(folder):
    groups = GROUPS.assign(property=GROUPS["property"].str.replace("_", " ").str.capitalize())
    done = cgctl(folder, "--evaluations", "50", "--json", groups=groups)
    assert list(json.loads(done.stdout)["parameters"]) == GROUPS["name"].tolist()


def test_the_command_writes_the_file_and_the_report(folder, fit):
    hydrant_tests(SCENARIO).assign(gauge=[None, None, "K", None, None]).to_csv(folder / "h.csv", index=False)
    done = cgctl(folder, "--hydrants", "h.csv", "--output", "new.inp", "--output", "fit.html", "--output", "fit.json")
    assert done.returncode == 0, done.stderr
    assert "95% range" in done.stdout
    parameters = json.loads((folder / "fit.json").read_text())["parameters"]
    assert parameters["mains"]["error"] < fit.parameters.loc["mains", "error"]
    assert cgd.Network(folder / "new.inp").links.loc["CA", "roughness"] == pytest.approx(
        120 * parameters["mains"]["value"]
    )
    assert (folder / "fit.html").read_text().count("<svg") == 5 + 6  # kinds of reading, and sensors


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("property", "status", "no scenario field that holds a number"),
        ("elements", "AB ZZ", "no link 'ZZ'"),
        ("elements", "pattern:day", "a pattern chooses nodes"),
        ("elements", "diameter:900-1000", "matches no element"),
        ("elements", "Law", "Law"),
        ("low", 2, "must be below high"),
        ("low", -1, "roughness_scale"),
        ("name", "homes", "another group has this name"),
    ],
)
def test_a_faulty_group_is_named(folder, column, cell, message):
    groups = GROUPS.copy()
    groups.loc[0, column] = cell
    done = cgctl(folder, groups=groups)
    assert done.returncode == 2
    assert "g.csv: the group '" in done.stderr
    assert message in done.stderr


def test_a_wntr_model_is_calibrated_in_si(town):
    model = pytest.importorskip("wntr").network.WaterNetworkModel(str(town))
    net, pipe = cgd.Network(model), model.pipe_name_list[0]
    diameter = model.get_link(pipe).diameter
    run = net.solve(duration=3600, scenario={"links": {pipe: {"diameter": 0.8 * diameter}}})
    observed = run.node["pressure"][model.junction_name_list[:3]].assign(**{f"flow:{pipe}": run.link["flowrate"][pipe]})
    group = {"name": ["d"], "property": ["diameter"], "elements": [pipe], "low": [diameter / 2], "high": [diameter]}
    found = net.calibrate(observed, group)
    assert found.parameters.loc["d", "value"] == pytest.approx(0.8 * diameter, rel=1e-3)
    np.testing.assert_allclose(found.readings.loc[f"flow:{pipe}", "observed"], observed[f"flow:{pipe}"])
