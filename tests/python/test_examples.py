import json
import re
import runpy
import subprocess
import sys

import pandas as pd
import pytest
import wntr

import cgd

CLIENTS = [("sh", "client.sh"), (sys.executable, "client.py"), ("perl", "client.pl")]
TRUE_ROUGHNESS = {"small": 85, "medium": 100, "large": 135}


@pytest.mark.parametrize(("interpreter", "script"), CLIENTS)
def test_a_raw_client_prints_the_lowest_pressure_or_the_error(interpreter, script, town, tmp_path):
    lowest = json.loads(subprocess.check_output(["cgctl", "submit", town, "--json"]))["summary"]["lowest_pressure"]
    value, node = subprocess.check_output([interpreter, town.with_name(script), town], text=True).strip().split(" at ")
    assert (float(value), node) == (pytest.approx(lowest["value"], rel=1e-13), lowest["node"])

    (tmp_path / "bad.inp").write_text(town.read_text().replace("[END]", "[STATUS]\nnowhere closed"))
    run = subprocess.run([interpreter, town.with_name(script), tmp_path / "bad.inp"], capture_output=True, text=True)
    assert run.returncode != 0
    assert "nowhere" in run.stderr


def read_gauges(town, tests, folder):
    """What EPANET gives with the true roughness, to the centimetre."""
    model = wntr.network.WaterNetworkModel(str(town))
    model.options.time.duration = 0
    model.add_pattern("flat", [1])
    for _, pipe in model.pipes():
        pipe.roughness = TRUE_ROUGHNESS[
            "small" if pipe.diameter < 0.125 else "medium" if pipe.diameter < 0.175 else "large"
        ]
    for (hydrant, flow), group in tests.groupby(["hydrant", "flow"], sort=False):
        model.get_node(hydrant).add_demand(flow / 1000, "flat")
        pressure = wntr.sim.EpanetSimulator(model).run_sim(str(folder / "peer")).node["pressure"]
        model.get_node(hydrant).demand_timeseries_list.pop()
        yield from pressure.loc[0, group["gauge"]].astype(float).round(2)


def test_calibration_recovers_the_true_roughness(town, tmp_path):
    tests = pd.read_csv(town.with_name("hydrant-tests.csv"))
    assert tests["pressure"].tolist() == pytest.approx(list(read_gauges(town, tests, tmp_path)), abs=0.011)
    fit = runpy.run_path(str(town.with_name("calibrate.py")))["calibrate"](cgd.Network(town), tests)
    assert fit["fitted"].to_dict() == pytest.approx(TRUE_ROUGHNESS, rel=0.01)  # for readings rounded to 1 cm
    assert not any(fit["in_file"][size] == pytest.approx(true, rel=0.02) for size, true in TRUE_ROUGHNESS.items())


@pytest.mark.parametrize(
    "page", ["python.md", "stepping.md", "gradients.md", "calibration.md", "design.md", "schedule.md"]
)
def test_the_manuals_python_runs(page, root, monkeypatch):
    monkeypatch.chdir(root / "docs/examples")
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs" / page).read_text(), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})
