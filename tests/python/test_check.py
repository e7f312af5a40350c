"""Each kind of mistake is put into the example town, which has none, and must be found at its line."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

import cgd

TOWN = re.sub(r"[ \t]+", " ", (Path(__file__).parents[2] / "docs/examples/town.inp").read_text()).replace("\n ", "\n")


def changed(old, new):
    assert old in TOWN
    return TOWN.replace(old, new, 1)


def with_lines(*lines):
    return changed("[END]", "\n".join([*lines, "[END]"]))


RULE = ["[RULES]", "RULE 1", "IF TANK Tower LEVEL ABOVE 60", "THEN PIPE P1 STATUS IS CLOSED"]
ISLAND = ["[JUNCTIONS]", "I1 90 0", "I2 90 0", "[PIPES]", "I I1 I2 100 100 100"]
AT_ONCE = ["[CONTROLS]", "LINK P1 OPEN AT TIME 3", "LINK P1 CLOSED AT TIME 3"]
OVERLAP = ["[CONTROLS]", "LINK P1 OPEN IF NODE Tower BELOW 4", "LINK P1 CLOSED IF NODE Tower ABOVE 2"]
# The file, then the finding's severity, code and first ID, and how its line begins.
MISTAKES = [
    (changed("P2 U1 U8 226 150", "P2 U1 U8 226 6"), "warning diameter P2", "P2 "),
    (changed("P2 U1 U8 226 150", "P2 U1 U8 226 0.15"), "error diameter P2", "P2 "),
    (changed("P2 U1 U8 226 150 110", "P2 U1 U8 226 150 0.1"), "error roughness P2", "P2 "),
    (changed("P2 U1 U8 226", "P2 U1 U8 22600"), "warning length P2", "P2 "),
    (changed("U9 93.0", "U9 930"), "warning elevation U9", "U9 930"),
    (changed("U9 93.0", "U9 0"), "warning elevation U9", "U9 0"),
    (changed("U9 93.0 0.42", "U9 93.0 -0.42"), "warning negative_demand U9", "U9 93"),
    (changed("U9 93.0 0.42", "U9 93.0 42"), "warning large_demand U9", "U9 93"),
    (with_lines("[COORDINATES]", "Hill1 50000 9"), "warning coordinates Hill1", "Hill1 50000"),
    (with_lines("[PIPES]", "Twin U8 U1 226 150 100"), "warning duplicate_pipe P2", "P2 "),
    (changed("P28 U19 U20 233 250", "P28 U19 U20 233 25"), "warning bottleneck P28", "P28 "),
    (with_lines(*ISLAND), "error island I1", "I1 90"),
    (with_lines(*AT_ONCE), "error contradicting_controls P1", AT_ONCE[2]),
    (with_lines(*OVERLAP), "error contradicting_controls P1", OVERLAP[2]),
    (with_lines(*RULE, "AND PIPE P1 STATUS IS OPEN"), "error contradicting_controls P1", "RULE 1"),
    (with_lines(*RULE), "warning control_never_fires P1", "RULE 1"),
    (with_lines("[CONTROLS]", "LINK P1 CLOSED IF NODE Tower ABOVE 140"), "warning control_never_fires P1", "LINK P1"),
    (with_lines("[CONTROLS]", "LINK P1 OPEN IF NODE Tower BELOW 140"), "warning control_always_fires P1", "LINK P1"),
    (with_lines("[PATTERNS]", "spare 1 2"), "note unused_pattern spare", "spare 1"),
    (changed("River 74", "River 4"), "warning pump_off_curve Pump", "Pump Intake"),
    (changed("River 74", "River 4"), "warning tank_drains Tower", "Tower 138"),
    (changed("Tower 138 3 0.5 6 14", "Tower 138 3 0.5 6 400"), "warning tank_size Tower", "Tower 138"),
    (changed("Tower 138 3 0.5 6 14", "Tower 138 3 0.5 6 280"), "warning tank_stagnant Tower", "Tower 138"),
]


def test_the_example_town_has_no_findings():
    assert cgd.Network(TOWN).check().findings.empty


@pytest.mark.parametrize(("text", "expected", "line"), MISTAKES, ids=[mistake[1] for mistake in MISTAKES])
def test_a_mistake_is_found_at_its_line(text, expected, line):
    check = cgd.Network(text).check()
    severity, code, first = expected.split()
    (finding,) = [row for row in check.findings.itertuples() if row.code == code]
    assert (finding.severity, finding.ids[0]) == (severity, first)
    assert text.splitlines()[finding.line - 1].startswith(line)
    assert check.passed == (severity != "error")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_lines_are_found_however_the_file_was_saved(encoding):
    text = changed("P2 U1 U8 226 150", "P2 U1 U8 226 6")
    saved = cgd.Network(text.replace("\n", "\r\n").encode(encoding)).check().findings
    assert saved[saved.code == "diameter"].line.item() == cgd.Network(text).check().findings.line[0]


def run_check(text, folder, *flags):
    (folder / "net.inp").write_text(text)
    return subprocess.run(["cgctl", "check", "net.inp", *flags], cwd=folder, capture_output=True, text=True)


def test_only_an_error_makes_the_command_exit_1(tmp_path):
    assert run_check(changed("U9 93.0", "U9 0"), tmp_path).returncode == 0
    run = run_check(with_lines(*ISLAND), tmp_path, "--output", "out.csv")
    assert run.returncode == 1
    assert re.search(r"^net.inp:\d+: error: .* \[island\]$", run.stdout, re.MULTILINE)
    assert (tmp_path / "out.csv").read_text().count("error,island,node") == 2


def test_the_lines_that_cannot_be_read_are_findings(tmp_path):
    text = changed("P2 U1 U8 226", "P2 U1 U8 2z6").replace("P3 U2 U3", "P3 U2 <b>")
    run = run_check(text, tmp_path, "--json", "--output", "out.html")
    findings = json.loads(run.stdout)["findings"]
    assert run.returncode == 1
    assert [text.splitlines()[finding["line"] - 1][:2] for finding in findings] == ["P2", "P3"]
    page = (tmp_path / "out.html").read_text()
    assert "2z6" in page
    assert "<b>" not in page


def test_a_long_run_is_cut_short_unless_it_is_asked_for():
    network = cgd.Network(with_lines("[TIMES]", "Duration 100000:00"))
    assert list(network.check().findings.code) == ["run_cut_short"]
    assert network.check(duration="48:00").findings.empty


@pytest.mark.skipif("CGD_TEST_DATA" not in os.environ, reason="needs the public networks")
@pytest.mark.parametrize("name", ["net3", "ky4", "l-town"])
def test_sound_public_networks_have_no_error(name):
    assert cgd.Network(Path(os.environ["CGD_TEST_DATA"], "networks", f"{name}.inp")).check().passed
