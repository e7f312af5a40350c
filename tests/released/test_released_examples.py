"""A release's examples and manual, with today's cgctl and Python package."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from released_files import assert_holds_table

import cgd


def test_the_clients_are_todays(tree):
    assert not Path(cgd.__file__).is_relative_to(tree)


@pytest.mark.parametrize("command", [["sh", "client.sh"], [sys.executable, "client.py"], ["perl", "client.pl"]])
def test_a_raw_client_prints_the_lowest_pressure(command, data):
    normal_day = pd.read_csv(data / "batch.csv").iloc[0]
    value, node = subprocess.check_output([*command, "town.inp"], text=True).strip().split(" at ")
    assert (float(value), node) == (pytest.approx(normal_day["min_pressure"]), normal_day["min_pressure_node"])


def test_calibration_recovers_the_roughness_behind_its_readings():
    assert "standard_error" in subprocess.check_output(
        [sys.executable, "calibrate.py", "town.inp", "hydrant-tests.csv"], text=True
    )
    fit = runpy.run_path("calibrate.py")["calibrate"](cgd.Network("town.inp"), pd.read_csv("hydrant-tests.csv"))
    assert fit["fitted"].to_dict() == pytest.approx({"small": 85, "medium": 100, "large": 135}, rel=0.01)


@pytest.mark.parametrize("name", ["batch", "fireflow", "criticality"])
def test_a_command_gives_the_released_table(name, cgctl, jobs, data):
    cgctl(*jobs[name], "--output", "found.csv")
    assert_holds_table(Path("found.csv"), data / f"{name}.csv", 1e-6)


def test_the_fluid_scene_runs(cgctl):
    assert cgctl("fluid", "weir.json", "--size", 32, "--duration", 0.2, "--json")["status"] == "solved"


def test_the_manuals_python_runs(tree):
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", (tree / "docs/python.md").read_text(), re.DOTALL)), names)
    assert names["run"].converged
    assert names["A"] @ names["x"] == pytest.approx(names["b"], abs=1e-6)


def test_every_released_option_is_still_there(tree, cgctl):
    def released(*words):
        return subprocess.check_output([tree / "build/cgctl", *words], text=True)

    commands = re.findall(r"^  (\w+)  ", released("--help").split("Examples:")[0], re.MULTILINE)
    assert "submit" in commands
    for command in commands:
        then, now = (
            set(re.findall(r"^  (--[\w-]+)", run(command, "--help"), re.MULTILINE)) for run in (released, cgctl)
        )
        assert then <= now, command
