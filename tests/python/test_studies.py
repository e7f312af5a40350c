import json
import subprocess

import pandas as pd
import pytest
import wntr

import cgd

GPM, PSI = 6.30901964e-5, 0.3048 / 0.4333  # in SI
SENSORS = ["U1", "U7", "U17", "U29", "U35", "L1", "L6", "L13", "L18"]


@pytest.mark.parametrize(
    ("study", "params", "options"),
    [
        ("fireflow", {"required": 30, "at": "18:00"}, ["--required", "30", "--at", "18:00"]),
        ("fireflow", {"tank_levels": "file"}, ["--tank-levels", "file"]),
        ("criticality", {"links": pd.Index(["P21", "P70"])}, ["--links", "P21,P70"]),
        ("leaks", {"sensors": ["U1", "L6"]}, ["--sensors", "U1,L6"]),
        ("montecarlo", {"samples": 50, "seed": 3}, ["--samples", "50", "--seed", "3"]),
    ],
)
def test_a_study_is_what_cgctl_prints(town, study, params, options):
    expected = json.loads(subprocess.check_output(["cgctl", study, town, "--json", *options]))
    result = getattr(cgd.Network(town), study)(**params)
    table = pd.DataFrame(expected["table"])
    pd.testing.assert_frame_equal(result.table.reset_index(), table, check_dtype=False, check_exact=True)
    assert (result.conditions, result.units) == (expected["conditions"], expected["unit_of"])
    assert (result.failing, result.missing) == (expected["failing"], expected["missing"])


def test_tables_give_required_flows_and_valves(town):
    network = cgd.Network(town)
    fire = network.fireflow(nodes=["U17", "L6"], required=pd.Series({"U17": 1, "L6": 500}))
    assert fire.table["verdict"].to_dict() == {"U17": "pass", "L6": "fail"}
    valves = pd.DataFrame({"link": ["P21", "P21"], "node": ["U15", "U16"], "remark": "new"})
    assert network.criticality(links="P21", valves=valves).table.loc["P21", "valves_to_close"] == 2


@pytest.fixture(scope="module")
def twins(town, tmp_path_factory):
    """One network in US units, as a WNTR model and as its file."""
    model, path = wntr.network.WaterNetworkModel(str(town)), tmp_path_factory.mktemp("us") / "town.inp"
    model.options.hydraulic.inpfile_units = "GPM"
    wntr.network.write_inpfile(model, str(path))
    return cgd.Network(model), cgd.Network(path)


def test_a_wntr_models_studies_are_in_si(twins):
    si, us = twins
    ours = si.fireflow(required={"L6": 200 * GPM}, min_pressure=25 * PSI, max_flow=900 * GPM, max_velocity=3.048)
    files = us.fireflow(required={"L6": 200}, min_pressure=25, max_flow=900, max_velocity=10)
    for column, unit in [("available_flow", GPM), ("residual_pressure", PSI), ("required_flow", GPM)]:
        pd.testing.assert_series_equal(ours.table[column], files.table[column] * unit, rtol=2e-3)  # the search's 0.1%
    assert (ours.conditions["max_flow"], ours.units["max_flow"]) == (pytest.approx(900 * GPM), "m3/s")

    ours, files = (network.montecarlo(samples=20, keep="all").samples for network in twins)
    assert ours["pressure:L6"].tolist() == pytest.approx((files["pressure:L6"] * PSI).tolist())
    assert ours["demand_factor:L6"].tolist() == files["demand_factor:L6"].tolist()


@pytest.mark.parametrize("stamped", [False, True])
def test_a_leak_is_found_from_readings_in_si(twins, stamped):
    run = twins[0].solve(duration="24:00", scenario={"nodes": {"L6": {"add_demand": 0.004}}})
    readings = run.node["pressure"][SENSORS].join(run.link["flowrate"]["P73"])
    expected = twins[1].leaks(observed=readings / ([PSI] * len(SENSORS) + [GPM])).table.loc["L6", "leak_flow"] * GPM
    if stamped:
        readings.index = pd.Timestamp("2024-03-01") + pd.to_timedelta(readings.index, unit="s")
    found = twins[0].leaks(observed=readings)
    assert found.raw["fit"]["left_out"] == []  # not even those of the junction that leaks
    best = found.table.iloc[0]
    assert (best.name, best["leak_flow"]) == ("L6", pytest.approx(expected, rel=1e-3))
    with pytest.raises(cgd.InputError, match="no column for U2"):
        twins[0].leaks(["U1", "U2"], observed=readings)
