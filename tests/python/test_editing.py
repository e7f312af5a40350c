"""A scenario written into a file gives the scenario's answer, and nothing else in the file changes."""

import difflib
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cgd

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "tests/bench"))
from edit_draws import Draws  # noqa: E402

EVERY_PART = ROOT / "tests/data/every-part.inp"
TEXT = EVERY_PART.read_text()
# The file has twelve digits. A tank's event may still fall a second later, which moves a head by some 1e-4 m.
TOLERANCE = 2e-3

pytestmark = pytest.mark.filterwarnings("ignore::cgd.ModelWarning")


@pytest.fixture(scope="module")
def network():
    return cgd.Network(EVERY_PART)


def answer(run):
    tables = [run.node["head"], run.node["demand"], run.link["flow"], run.node.get("quality", run.node["head"])]
    return np.concatenate([*(table.to_numpy().ravel() for table in tables), [run.raw["energy"]["cost_per_day"]]])


def changed_lines(before, after):
    lines = difflib.ndiff(before.splitlines(), after.splitlines())
    return [" ".join(line.split()) for line in lines if line[0] in "+-"]


def written_kinds(network, seed):
    """Each kind of scenario with its file, where a file can say it."""
    for kind, scenario in Draws(network, seed):
        try:
            yield kind, scenario, network.edit(scenario)
        except cgd.InputError as error:
            if not any(
                reason in str(error) for reason in ("a file cannot hold", "shaped by the curve", "a file cannot give")
            ):
                raise


def test_the_written_file_gives_the_scenarios_answer(network):
    written = set()
    for seed in range(5):
        for kind, scenario, content in written_kinds(network, seed):
            expected, found = answer(network.solve(scenario=scenario)), answer(cgd.Network(content).solve())
            np.testing.assert_allclose(found, expected, atol=TOLERANCE, rtol=1e-4, err_msg=f"{kind}: {scenario}")
            written.add(kind)
    assert written == {kind for kind, _ in Draws(network, 0)}


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_a_batch_of_every_kind_gives_the_single_runs(network, start_daemon, backend):
    scenarios = [{"nodes": {"B": {"node_required_pressure": 60, "node_minimum_pressure": 5}}, "demand_model": "pda"}]
    scenarios += [{"nodes": {"C": {"leak_opening": 1e-4, "start": 5000, "end": 9000}}}]
    for kind, scenario, _ in written_kinds(network, 1):
        if kind not in ("add", "remove") and "quality_type" not in scenario:
            scenarios.append({"curves": {"one": scenario["curves"]["drawn"]}} if kind == "pump curve" else scenario)
    with cgd.Client(start_daemon(gpu=backend == "gpu").address) as client:
        batch = cgd.Network(EVERY_PART, client=client).batch(
            scenarios, fields="pressure", backend=backend, report={"energy": True}
        )
    for i, scenario in enumerate(scenarios):
        run = network.solve(scenario=scenario)
        np.testing.assert_allclose(
            batch.node["pressure"].loc[i], run.node["pressure"], atol=TOLERANCE, err_msg=str(scenario)
        )
        assert batch.summary["energy_cost"][i] == pytest.approx(run.raw["energy"]["cost_per_day"] / 2, rel=1e-4)


def test_a_table_takes_the_new_fields(network):
    table = {
        "nodes.C.elevation": [14, 17.5],
        "nodes.T.tank_diameter": [12, np.nan],
        "nodes.F.leak_opening": [0, 2e-4],
        "links.P4.diameter": [0, 250],
        "links.M1.curve": ["many", None],
        "controls.0.level": [4, 5.5],
        "controls.2.enabled": [1, 0],
    }
    listed = [
        {"nodes": {"C": {"elevation": 14}, "T": {"tank_diameter": 12}}, "controls": {"0": {"level": 4}}}
        | {"links": {"P4": {"status": "closed"}, "M1": {"curve": "many"}}},
        {"nodes": {"C": {"elevation": 17.5}, "F": {"leak_opening": 2e-4}}, "links": {"P4": {"diameter": 250}}}
        | {"controls": {"0": {"level": 5.5}, "2": {"enabled": False}}},
    ]
    found, expected = (network.batch(rows, fields="pressure").node["pressure"] for rows in (table, listed))
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_no_pipe_neither_leaks_nor_obeys_controls(network):
    absent = network.batch({"links.P3.diameter": [0, 200], "links.P10.diameter": [0, 0]}, fields=["flow", "leak_flow"])
    assert not absent.link["flow"].loc[0][["P3", "P10"]].any(axis=None)
    assert not absent.node["leak_flow"].loc[0].any(axis=None)
    assert absent.node["leak_flow"].loc[1]["B"].all()


def test_a_step_takes_a_pipe_away_and_gives_it_back(network):
    with network.simulation(1, links=["P4"], fields=["flow"]) as simulation:
        flows = [simulation.step(600, {"links.P4.diameter": [size]}).link["flow"].item() for size in (0, 150)]
    assert flows[0] == 0
    assert abs(flows[1]) > 0.1


ONE_JUNCTION = (
    "[JUNCTIONS]\nJ 0 {}\n[RESERVOIRS]\nR {}\n[PIPES]\nP R J 0.01 2000 140\n[OPTIONS]\nUNITS LPS\nACCURACY 0.00001\n"
)


@pytest.mark.parametrize(("head", "flow"), [(20, 1000 * 1e-3 * np.sqrt(2 * 9.81 * 20)), (-5, 0)])
def test_a_leak_opening_is_an_orifice_that_draws_no_water_in(head, flow):
    run = cgd.Network(ONE_JUNCTION.format(1, head)).solve(scenario={"nodes": {"J": {"leak_opening": 1e-3}}})
    assert run.node["demand"]["J"].item() == pytest.approx(1 + flow, abs=2e-3)  # EPANET rounds its litre


def test_a_junction_has_its_own_pressure_limits():
    scenario = {"demand_model": "pda", "required_pressure": 15}
    scenario["nodes"] = {"J": {"node_minimum_pressure": 11, "node_required_pressure": 47}}
    run = cgd.Network(ONE_JUNCTION.format(10, 20)).solve(scenario=scenario)
    assert run.node["demand"]["J"].item() == pytest.approx(10 * np.sqrt(9 / 36), abs=1e-4)


def test_only_the_affected_lines_change(network):
    scenario = {
        "nodes": {"B": {"demand": 9.5}, "T": {"elevation": 51}},
        "links": {"P1": {"diameter": 350}, "P4": {"minor_loss": 2}, "P3": {"status": "closed", "start": "1:05"}},
    }
    assert changed_lines(TEXT, network.edit(scenario).decode()) == [
        "- B 12 8 day ; homes",
        "+ B 12 9.5 day ; homes",
        "- T 50 3 0.5 6 18 0",
        "+ T 51 3 0.5 6 18 0",
        "- P1 A B 400 300 120 0 Open ; trunk",
        "+ P1 A B 400 350 120 0 Open ; trunk",
        "- P4 C D 600 150 100 Open",
        "+ P4 C D 600 150 100 2 Open",
        "+ LINK P3 CLOSED AT TIME 1.083336",  # EPANET reads 1:05 a second early
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encoding_line_ends_and_unknown_sections_stay(encoding, ending):
    text = TEXT.replace(" F ", " Fé ").replace("trunk", "größte €").replace("[END]\n", "[VENDOR]\nkey = value")
    scenario = {"links": {"P1": {"diameter": 350}}, "nodes": {"Fé": {"add_demand": 1}}}
    scenario["add"] = {"reservoirs": [{"id": "Süd", "head": 1, "tag": "new"}]}
    plain = cgd.Network(text).edit(scenario).decode()
    saved = cgd.Network(text.replace("\n", ending).encode(encoding))
    assert saved.edit() == saved.source.inp
    assert saved.edit(scenario) == plain.replace("\n", ending).encode(encoding)
    assert "key = value\n[TAGS]\n" in plain


def test_an_empty_edit_of_each_public_file_gives_the_same_bytes():
    if "CGD_TEST_DATA" not in os.environ:
        pytest.skip("it needs CGD_TEST_DATA")
    data = Path(os.environ["CGD_TEST_DATA"])
    for path in [*data.glob("networks/*.inp"), *data.glob("cases/*.inp")]:
        try:
            network = cgd.Network(path)
        except cgd.InputError:
            continue  # some cases are faults
        assert network.edit({}) == path.read_bytes(), path


def test_a_removed_element_takes_its_lines_with_it(network):
    scenario = {"remove": {"nodes": ["K"], "links": ["M3", "P10"]}, "controls": {"1": {"level": 1}}}
    lines = changed_lines(TEXT, network.edit(scenario).decode())
    gone = {"- K 6 1", "- K 1 1", "- V3 B K 100 TCV 5 0.2", "- M3 Closed", "- LINK P10 OPEN AT TIME 5"}
    assert gone | {"+ THEN VALVE V1 SETTING IS 25", "+ ;RULE rest", "+ LINK M1 OPEN IF NODE T BELOW 1"} <= set(lines)


def test_controls_keep_their_positions_when_others_are_removed(network):
    edited = cgd.Network(network.edit({"remove": {"links": ["P10"]}, "controls": {"4": {"level": 9}}}))
    assert list(edited.controls["level"].round(9)) == [5, 2, 9]


def test_a_batch_builds_on_added_elements(network, folder):
    main = {"id": "new", "from": "A", "to": "N", "length": 500, "diameter": 50, "roughness": 100}
    base = {"add": {"junctions": [{"id": "N", "elevation": 40, "demand": 1}], "pipes": [main]}}
    summary = network.batch({"links.new.diameter": [50, 0]}, scenario=base, duration=0).summary
    assert list(summary["verdict"]) == ["solved", "cut_off"]
    assert summary["min_pressure_node"][0] == "N"
    with pytest.raises(cgd.InputError, match="give it in the base scenario"):
        network.batch([base])


PIPE = {"id": "new", "from": "A", "to": "B", "length": 1, "diameter": 1, "roughness": 1}


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"links": {"P1": {"roughness": 90, "start": 60}}}, "cannot change the roughness of 'P1' at 0:01"),
        ({"links": {"P1": {"roughness": 90, "start": "1:05"}}}, "'P1' at 1:05;"),
        ({"nodes": {"T": {"level": 2, "start": 60}}}, "cannot change the level of 'T'"),
        ({"nodes": {"B": {"add_demand": 2, "start": "1:30"}}}, "'B' at 1:30 has to become a pattern"),
        ({"nodes": {"B": {"node_required_pressure": 9}}}, "node_required_pressure of 'B'"),
        ({"nodes": {"B": {"leak_opening": 1e-4}}}, "leak_opening of 'B' only as an emitter"),
        ({"links": {"M1": {"status": "closed", "end": 60}}}, "cannot hold 'M1' against the control on line"),
        ({"links": {"P8": {"status": "closed", "start": 60}}}, "check valve 'P8'"),
        ({"demand_multiplier": 0}, "demand_multiplier of 0"),
        ({"links": {"V1": {"diameter": 0}}}, "valve's diameter must be above 0"),
        ({"nodes": {"T": {"min_level": 7}}}, "is above its max_level"),
        ({"nodes": {"U": {"max_level": 10}}}, "'bowl' covers levels 0 to 9"),
        ({"nodes": {"C": {"elevation": 1, "start": 60}}}, "takes no start or end"),
        ({"curves": {"many": [[0, 5], [1, 6]]}}, "cannot be a pump's"),
        ({"curves": {"mny": [[1, 5]]}}, "did you mean 'many'"),
        ({"controls": {"5": {"level": 1}}}, "there is no control '5'"),
        ({"controls": {"2": {"level": 1}}}, "acts at a time, so it takes no level"),
        ({"remove": {"nodes": ["T"]}}, "rule 'boost' tests it"),
        ({"remove": {"links": ["V3"]}}, "junction 'K' is not connected"),
        ({"add": {"pipes": [PIPE | {"id": "P1"}]}}, "which the network has already"),
        ({"add": {"pipes": [PIPE | {"id": "a;b"}]}}, "no space, semicolon"),
        ({"add": {"pipes": [PIPE | {"to": "nowhere"}]}}, "nowhere"),
    ],
)
def test_what_cannot_be_is_refused_by_name(network, scenario, message):
    with pytest.raises(cgd.InputError, match=message):
        network.edit(scenario)


TIMED = "[PATTERNS]\nD {}\n[OPTIONS]\nPATTERN D\n[TIMES]\nDURATION {}\nPATTERN START {}\n"


@pytest.mark.parametrize(
    ("factors", "duration", "pattern_start", "change", "end"),
    [
        (24, 0, 0, {"demand": 5, "start": "10:00"}, 48),
        (24, 0, 0, {"add_demand": 5, "start": "10:00", "end": "12:00"}, 48),
        (24, 48, 3, {"demand": 5, "start": "10:30"}, 69),
        (5, 24, 0, {"demand": 5, "start": "10:00"}, 120),
        (5, 24, 0, {"pattern": [1, 2, 3, 4, 5, 6, 7], "start": "10:00"}, 840),
        (173, 24, 0, {"demand": 5, "start": "10:00"}, 173),  # whole days would take 4,152 factors
    ],
)
def test_a_timed_change_is_right_until_the_time_in_its_comment(factors, duration, pattern_start, change, end):
    lines = "\nD ".join(str(1 + i / factors) for i in range(factors))
    network = cgd.Network(ONE_JUNCTION.format(1, 20) + TIMED.format(lines, duration, pattern_start))
    scenario = {"nodes": {"J": change}}
    content = network.edit(scenario)
    assert f";Timed changes, for runs that end before {end}:00\n scenario" in content.decode()
    expected = network.solve(scenario=scenario, duration=end * 3600).node["demand"]["J"].to_numpy()
    found = cgd.Network(content).solve(duration=(end + 9) * 3600).node["demand"]["J"].to_numpy()
    np.testing.assert_allclose(found[:end], expected[:end], atol=1e-6)
    unchanged = network.solve(duration=(end + 9) * 3600).node["demand"]["J"].to_numpy()
    np.testing.assert_allclose(found[end:], unchanged[end:], atol=1e-6)


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"links": {"P3": {"status": "closed", "start": 8, "end": 14}}}, "a bare number is seconds"),
        ({"links": {"P3": {"status": "closed", "start": "90:00"}}}, "the file's run ends at 12:00"),
        ({"links": {"P3": {"start": "8:00"}}}, "names link 'P3' but no value"),
        ({"groups": [{"links": [], "roughness": 90}]}, "a group that matches no link"),
        ({"nodes": {"A": {"demand_scale": 2}}}, "whose base demand is 0"),
    ],
)
def test_input_without_effect_is_warned_of(network, scenario, message):
    with pytest.warns(cgd.ModelWarning, match=f"no_effect: .*{message}"):
        content = network.edit(scenario)
    command = ["cgctl", "edit", EVERY_PART, "--scenario", "-"]
    done = subprocess.run(command, input=json.dumps(scenario).encode(), check=True, capture_output=True)
    assert done.stdout == content
    assert message in done.stderr.decode()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "scenario", [{"required_pressure": 20}, {"patterns": {"spare": [2]}}, {"bulk_coefficient": -1}]
)
def test_a_value_that_the_file_keeps_for_later_gives_no_warning(scenario):
    text = ONE_JUNCTION.format(1, 20) + "[PATTERNS]\nspare 1\n"
    assert cgd.Network(text).edit(scenario) != text.encode()


@pytest.mark.parametrize(("option", "name"), [("", "1"), ("PATTERN scenario1\n", "scenario1")])
def test_a_new_pattern_does_not_become_the_default(option, name):
    network = cgd.Network(ONE_JUNCTION.format(1, 20) + option)
    for method in (network.solve, network.edit):
        with pytest.raises(cgd.InputError, match="the name of the file's default pattern"):
            method(scenario={"add": {"patterns": {name: [2]}}})
    saved = cgd.Network(network.edit({"nodes": {"R": {"pattern": [2]}}}))
    assert saved.solve().node["demand"]["J"].item() == pytest.approx(1)


@pytest.mark.parametrize("name", ["Łód", "Ã©"])  # the bytes of the second would be read back as "é"
def test_a_name_that_the_files_encoding_lacks_is_refused(name):
    network = cgd.Network(TEXT.replace("trunk", "größte").encode("cp1252"))
    with pytest.raises(cgd.InputError, match=f"'{name}' cannot be written in WINDOWS-1252"):
        network.edit({"add": {"pipes": [PIPE | {"id": name}]}})


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Fé", "utf-8"), ("Łód", "utf-8"), ("Łódź", "cp1250"), ("东路", "gbk"), ("、水", "shift_jis")],
)
def test_an_id_keeps_its_bytes_in_new_lines(name, encoding):
    def saved(raw):
        network = cgd.Network(TEXT.encode().replace(b" F ", b" %s " % raw).replace(b"trunk", b"gr\xf6\xdfte"))
        node = network.nodes.index[position]
        return network.edit({"nodes": {node: {"add_demand": 1}}, "add": {"pipes": [PIPE | {"to": node}]}}).split()

    position, raw = cgd.Network(TEXT).nodes.index.get_loc("F"), name.encode(encoding)
    assert saved(raw) == [raw if word == b"plain" else word for word in saved(b"plain")]


def test_the_trace_node_can_be_replaced_but_not_removed():
    network = cgd.Network(ONE_JUNCTION.format(1, 20) + "QUALITY TRACE R\n")
    with pytest.raises(cgd.InputError, match="'R' cannot be removed, since the file's QUALITY TRACE option"):
        network.edit({"remove": {"nodes": ["R"]}})
    added = {"reservoirs": [{"id": "R", "head": 30}], "pipes": [PIPE | {"from": "R", "to": "J"}]}
    assert network.solve(scenario={"remove": {"nodes": ["R"]}, "add": added}).node["head"]["R"].item() == pytest.approx(
        30
    )


@pytest.mark.parametrize(
    ("times", "start", "nearest"),
    [
        ("PATTERN TIMESTEP 1:00\nPATTERN START 1:30", "3:00", ("2:30", "3:30")),
        ("PATTERN TIMESTEP 1:00\nPATTERN START 1:30", "0:10", ("0:00", "0:30")),
        ("PATTERN TIMESTEP 2:00\nREPORT TIMESTEP 0:15", "1:05", ("1:00", "1:15")),
    ],
)
def test_a_refused_time_comes_with_the_nearest_that_are_allowed(times, start, nearest):
    network = cgd.Network(TEXT.replace("[END]", f"[TIMES]\n{times}"))
    with pytest.raises(cgd.InputError, match=f"at {start} .* move it to {' or '.join(nearest)},"):
        network.edit({"nodes": {"B": {"add_demand": 2, "start": start}}})
    for time in nearest:
        network.edit({"nodes": {"B": {"add_demand": 2, "start": time}}})


def test_plain_text_is_not_saved_under_a_gzipped_name(network, folder):
    path = folder / "saved.inp.gz"
    with pytest.raises(cgd.InputError, match=r"cannot end in \.gz"):
        network.save(path)
    done = subprocess.run(["cgctl", "edit", EVERY_PART, "--output", path], check=False, capture_output=True, text=True)
    assert (done.returncode, "cannot end in .gz" in done.stderr, path.exists()) == (2, True, False)


def test_the_tables_of_patterns_curves_and_controls(network):
    assert list(network.patterns["works"].dropna()) == [0, 1, 1.5, 1]
    assert network.curves.loc["loss"].to_numpy().tolist() == [["headloss", 0, 0], ["headloss", 10, 3]]
    assert list(network.controls["trigger"]) == ["above", "below", "time", "clocktime", "below"]
    assert list(network.controls.loc[3, ["link", "status", "time"]]) == ["P10", "closed", 9 * 3600]
    assert network.links.loc["M2", "curve"] == "three"


def test_save_and_cgctl_write_the_same_file_and_a_refusal_leaves_it(network, folder):
    saved, written, scenario = folder / "saved.inp", folder / "written.inp", folder / "scenario.json"
    network.save(saved, {"demand_multiplier": 1.5})
    command = ["cgctl", "edit", EVERY_PART, "--scenario", scenario, "--output", written]
    for multiplier, code in ((1.5, 0), (0, 2)):
        scenario.write_text(f'{{"demand_multiplier": {multiplier}}}')
        assert subprocess.run(command, check=False, capture_output=True).returncode == code
        assert written.read_bytes() == saved.read_bytes() != TEXT.encode()


RESHAPED = {
    "nodes": {"T": {"elevation": 52, "tank_diameter": 9, "min_level": 0, "max_level": 8, "level": 0.2}}
    | {"B": {"elevation": 20}, "E": {"elevation": 9}},
    "links": {"P4": {"diameter": 0}, "M1": {"curve": "many"}},
    "controls": {"0": {"level": 7.5}},
}


def test_a_run_goes_on_from_a_state_with_its_tanks_reshaped(network):
    def last_heads(network, first, later):
        state = None
        for scenario, duration in ((first, 60), (later, 3 * 3600), (later, 9 * 3600)):
            params = {"duration": duration, "start_state": state, "quality": False, "report": {"end_state": True}}
            run = network.solve(scenario=scenario, times="end", **params)
            state = run.raw["end_state"]
        return run.node["head"]

    later = RESHAPED | {"nodes": RESHAPED["nodes"] | {"T": RESHAPED["nodes"]["T"] | {"level": None}}}
    expected = last_heads(cgd.Network(network.edit(RESHAPED)), None, None)
    np.testing.assert_allclose(last_heads(network, RESHAPED, later), expected, atol=TOLERANCE)


@pytest.mark.parametrize("study", ["fireflow", "criticality", "montecarlo"])
def test_a_study_of_a_scenario_is_that_of_its_file(network, study):
    params = {"at": "3:00"} | ({"samples": 20, "seed": 1} if study == "montecarlo" else {})
    scenario = RESHAPED | {"add": {"pipes": [PIPE | {"length": 900, "diameter": 100, "roughness": 100}]}}
    found = getattr(network, study)(scenario=scenario, **params).table.select_dtypes("number")
    expected = getattr(cgd.Network(network.edit(scenario)), study)(**params).table.select_dtypes("number")
    np.testing.assert_allclose(found.loc[expected.index], expected, rtol=1e-3, atol=1e-3)
