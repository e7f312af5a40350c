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


def rule(name, conditions, *actions):
    """The conditions are on one line, and CLOCK and LEVEL are short for the system's and the tower's."""
    conditions = conditions.replace("CLOCK", "SYSTEM CLOCKTIME").replace("LEVEL", "TANK Tower LEVEL")
    lines = re.sub(" (AND|OR) ", r"\n\1 ", conditions)
    return "\n".join(["[RULES]", f"RULE {name}", f"IF {lines}", *(actions or ["THEN PIPE P1 STATUS IS OPEN"])])


CLOSE = "THEN PIPE P1 STATUS IS CLOSED"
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
    (with_lines("[CONTROLS]", "LINK PRV 40 AT TIME 5"), "error contradicting_controls PRV", "LINK PRV 40"),
    (with_lines(rule(1, "CLOCK >= 10 PM AND CLOCK < 6 AM")), "warning control_never_fires P1", "RULE 1"),
    (with_lines(rule(1, "LEVEL > 4"), rule(2, "LEVEL > 4", CLOSE)), "error contradicting_controls P1", "RULE 2"),
    (changed("P2 U1 U8 226 150", "P2 U1 U8 226 0.0001"), "warning diameter P2", "P2 "),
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


def codes(*lines):
    return list(cgd.Network(with_lines(*lines)).check(duration=0).findings.code)


@pytest.mark.parametrize(
    ("conditions", "can_hold"),
    [
        ("CLOCK >= 10 PM OR CLOCK < 6 AM", True),
        ("CLOCK >= 10 PM AND CLOCK < 12 AM", False),
        ("CLOCK >= 6 AM AND CLOCK <= 6 AM", True),
        ("CLOCK >= 6 AM AND CLOCK < 6 AM", False),
        ("CLOCK = 6:01 AND CLOCK > 6:01", True),  # when the rules are next judged
        ("CLOCK = 23:59 AND CLOCK < 1 AM", True),
        ("CLOCK = 6 AM AND CLOCK = 7 AM", False),
        ("CLOCK >= 10 PM AND CLOCK < 6 AM OR LEVEL < 2", True),
        ("LEVEL < 2 OR LEVEL > 5 AND CLOCK >= 10 PM AND CLOCK < 6 AM", False),
        ("CLOCK > 8 AM AND CLOCK < 6 AM OR CLOCK > 10 PM", True),
        ("CLOCK > 8 AM AND CLOCK < 6 AM OR CLOCK > 10 PM AND CLOCK < 9 PM", False),
        ("LEVEL > 2 AND LEVEL < 4", True),
        ("LEVEL > 4 AND CLOCK > 6 AM AND LEVEL < 2", False),
        ("LEVEL > 4 AND TANK Tower HEAD < 143", True),
        ("LEVEL > 4 AND TANK Tower HEAD < 141", False),
        ("NODE U1 PRESSURE > 40 AND NODE U2 PRESSURE < 20", True),
        ("PUMP Pump STATUS IS OPEN AND PUMP Pump STATUS NOT CLOSED", True),
        ("PUMP Pump STATUS IS OPEN AND PUMP Pump STATUS NOT OPEN", False),
    ],
)
def test_conditions_are_grouped_as_in_epanet(conditions, can_hold):
    assert codes(rule(1, conditions)) == ([] if can_hold else ["control_never_fires"])


@pytest.mark.parametrize(
    ("other", "contradicts"),
    [
        (rule(2, "CLOCK > 6 AM OR LEVEL < 5 AND LEVEL > 4", CLOSE), True),
        (rule(2, "LEVEL > 4 OR LEVEL < 5 AND CLOCK > 6 AM", CLOSE), False),
        (rule(2, "LEVEL > 4 AND LEVEL < 5 OR CLOCK > 6 AM", CLOSE, "PRIORITY 2"), False),
        (rule(2, "LEVEL > 4 AND LEVEL < 5 OR CLOCK > 6 AM", CLOSE, "DISABLED"), False),
        (rule(2, "LEVEL > 4 AND LEVEL < 5 OR CLOCK > 6 AM", "THEN PIPE P1 STATUS IS OPEN", f"ELSE{CLOSE[4:]}"), False),
    ],
)
def test_rules_contradict_each_other_only_on_the_same_occasion(other, contradicts):
    assert codes(rule(1, "LEVEL > 4 AND LEVEL < 5 OR CLOCK > 6 AM"), other) == ["contradicting_controls"] * contradicts


@pytest.mark.parametrize(("hour", "contradicts"), [(5, False), (3, True), (27, True)])
def test_a_time_meets_a_clock_time_by_the_start_of_the_run(hour, contradicts):
    found = codes("[TIMES]", "Start ClockTime 2 AM", "Duration 48", "[CONTROLS]", f"LINK PRV 40 AT TIME {hour}")
    assert found == ["contradicting_controls"] * contradicts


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
