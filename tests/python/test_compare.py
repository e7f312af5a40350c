"""Comparisons and shutdowns, against single runs and closed forms; their pages; and the manual's walk through them."""

import json
import math
import re
import shutil
import subprocess

import pandas as pd
import pytest
import wntr

import cgd

pytestmark = pytest.mark.filterwarnings("ignore::cgd.ModelWarning")

# A lake feeds A, B and C in a row. A tank behind C takes over when they are parted from the lake.
ROW = """[JUNCTIONS]
A 0 1
B 0 2
C 0 10
[RESERVOIRS]
Lake 53
[TANKS]
T 50 3 1 5 10
[PIPES]
LA Lake A 100 300 130
AB A B 100 300 130
BC B C 100 300 130
CT C T 100 300 130
[OPTIONS]
Units LPS
"""
VALVES = pd.DataFrame({"id": ["V1", "V2", "V3"], "link": ["LA", "AB", "BC"], "node": ["Lake", "A", "C"]})


def test_a_plan_differs_by_what_two_single_runs_do(town):
    network, growth = cgd.Network(town), {"demand_multiplier": 1.2}
    comparison = network.compare({"growth": growth}, links=["P70"])
    runs = [network.solve(), network.solve(scenario=growth)]
    for plan, run in zip(["base", "growth"], runs, strict=True):
        assert comparison.plans.loc[plan, "cost_per_day"] == pytest.approx(run.raw["energy"]["cost_per_day"])
        # Series are kept in single precision.
        assert list(comparison.series["Flow in P70"][plan]) == pytest.approx(list(run.link["flow"]["P70"]), rel=1e-6)
    before, after = (network.solve(duration=0, scenario=each).node["pressure"].iloc[0] for each in (None, growth))
    changes = network.compare({"growth": growth}, duration=0).nodes["pressure_change:growth"]
    assert list(changes) == pytest.approx(list((after - before)[changes.index]), abs=1e-9)


def test_a_saved_plan_has_its_scenarios_changes(town):
    network = cgd.Network(town)
    scenario = json.loads(town.with_name("new-main.json").read_text())
    scenario |= {"remove": {"links": ["P13"]}, "links": {"P1": {"roughness": 90}}, "controls": {"0": {"level": 1.25}}}
    comparison = network.compare({"scenario": scenario, "file": network.edit(scenario), "same": {}}, required=20)
    changes = {plan: rows.drop(columns="plan").to_csv(index=False) for plan, rows in comparison.changes.groupby("plan")}
    assert changes.keys() == {"scenario", "file"}
    assert changes["scenario"] == changes["file"]
    for row in ["link,P13,removed", "link,Main,added", "link,P1,roughness,130,90", "control,Pump,added", " 1.25"]:
        assert row in changes["file"]
    assert comparison.links.loc["P13", "mean_flow:file"] == comparison.links.loc["Main", "mean_flow"] == 0
    verdicts = [network.fireflow(required=20, scenario=each).table["verdict"] for each in (None, scenario)]
    turned = verdicts[1][verdicts[0] != verdicts[1]].dropna()
    assert comparison.hydrants.query("plan == 'file'").set_index("node")["verdict"].to_dict() == turned.to_dict()
    assert turned["School"] == "pass"
    links = network.compare({"plan": scenario}, duration=0, include=["values"]).raw["links"]
    assert [links["length"][links["id"].index(name)] for name in ("P13", "Main")] == pytest.approx([274, 330])


def test_timed_changes_and_lists_of_factors_are_listed(town):
    scenario = {
        "links": {"P1": {"status": "closed", "start": "6:00", "end": "9:00"}},
        "nodes": {"U3": {"pattern": [1, 2]}},
    }
    changes = cgd.Network(town).compare({"works": scenario}).changes
    assert changes.query("property == 'status'")[["after", "time"]].to_numpy().tolist() == [
        ["closed", 21600],
        ["open", 32400],
    ]
    assert "U3" in list(changes["id"])
    assert "1 2" in list(changes["after"])


def test_a_file_in_other_units_and_a_turned_pipe_change_no_flow():
    other = (
        ROW.replace("LPS", "LPM")
        .replace("A 0 1\nB 0 2\nC 0 10", "A 0 60\nB 0 120\nC 0 600")
        .replace("AB A B", "AB B A")
    )
    links = cgd.Network(ROW).compare({"other": other}).links
    # EPANET's factors between units have five digits.
    assert list(links["mean_flow:other"]) == pytest.approx(list(links["mean_flow"]), rel=1e-3)


OFF = {"links": {"Pump": {"status": "closed", "hold": True}}}


def test_a_junction_that_is_cut_off_later_has_no_lowest_pressure(town):
    network = cgd.Network(town)
    comparison, run = network.compare({"off": OFF}), network.solve(scenario=OFF)
    cut_off = run.node["pressure"].isna().any()
    nodes, plans = comparison.nodes, comparison.plans
    assert nodes["cut_off_at"].isna().all()
    for column in (
        nodes["cut_off_at:off"].notna(),
        nodes["min_pressure:off"].isna(),
        nodes["pressure_change:off"].isna(),
    ):
        assert column.to_dict() == cut_off.to_dict()
    (warning,) = [each for each in run.raw["warnings"] if each["code"] == "disconnected"]
    assert nodes.loc["Hospital", "cut_off_at:off"] == warning["time"] > 0
    assert list(plans["dry_customers"]) == [0, (cut_off & (network.nodes["base_demand"] > 0)).sum()]
    assert list(plans["min_pressure"].isna()) == [False, True]
    assert f"newly cut off: {cut_off.sum()}," in repr(comparison)
    assert f"no longer cut off: {cut_off.sum()}" in repr(network.compare({"on": {}}, scenario=OFF))


def plus(*lines):
    return ROW + "\n".join(lines)


RULES = [f"RULE {name}\nIF TANK T LEVEL > 2\nTHEN PIPE AB STATUS IS OPEN" for name in "ab"]
CONTROLS = ["LINK AB OPEN IF NODE T ABOVE 2", "LINK AB CLOSED AT TIME 3"]
PUMP = "[PUMPS]\nP Lake A POWER 1\n[CONTROLS]"
OPTIONS = {
    "[TIMES]": {"Report Start 2": "report start", "Statistic Average": "statistic"},
    "[MIXING]": {"T FIFO": "mixing"},
    "[REACTIONS]": {
        "Tank T -2": "bulk coefficient",
        "Order Bulk 2": "bulk order",
        "Order Tank 2": "tank order",
        "Order Wall 0": "wall order",
        "Limiting Potential 1": "limiting potential",
        "Roughness Correlation 1": "roughness correlation",
    },
    "[OPTIONS]": {
        "Pressure kPa": "pressure units",
        "Unbalanced Continue": "unbalanced",
        "Checkfreq 3": "check frequency",
        "Maxcheck 3": "maximum check",
        "Damplimit 0.1": "damping limit",
        "Headerror 0.1": "head error",
        "Flowchange 0.1": "flow change",
        "Htol 0.1": "head tolerance",
        "Qtol 0.1": "flow tolerance",
        "Rqtol 0.1": "least gradient",
        "Tolerance 0.1": "quality tolerance",
        "Diffusivity 2": "diffusivity",
    },
}
INPUTS = [
    *[(ROW, plus(section, line), name) for section, lines in OPTIONS.items() for line, name in lines.items()],
    (ROW, ROW.replace("1 5 10", "1 5 10 400"), "minimum volume"),
    (plus("[MIXING]", "T 2COMP 0.2"), plus("[MIXING]", "T 2COMP 0.4"), "mixing fraction"),
    (plus("Unbalanced Continue"), plus("Unbalanced Continue 5"), "extra trials"),
    (plus("Quality Lead mg/L"), plus("Quality Lead ug/L"), "chemical units"),
    (plus("[DEMANDS]", "A 1", "A 2"), plus("[DEMANDS]", "A 2", "A 1"), "demand 2"),
    (plus("[RULES]", *RULES), plus("[RULES]", *RULES[::-1]), "order of rules"),
    (plus("[CONTROLS]", *CONTROLS), plus("[CONTROLS]", *CONTROLS[::-1]), "order of controls"),
    (plus(PUMP, "LINK P OPEN AT TIME 1"), plus(PUMP, "LINK P 1 AT TIME 1"), "added,removed"),
]


@pytest.mark.parametrize(("before", "after", "listed"), INPUTS, ids=[each[2] for each in INPUTS])
def test_an_input_that_differs_is_listed(before, after, listed):
    assert ",".join(sorted(cgd.Network(before).compare({"plan": after}).changes["property"])) == listed


def test_other_units_hide_no_change_and_make_none(town, tmp_path):
    more = ["[EMITTERS]", "U3 0.3", "[DEMANDS]", "U4 0.3", "U4 0.7", "[REACTIONS]", "Wall P1 -0.3", "[RULES]", "RULE 1"]
    more += ["IF TANK Tower LEVEL > 5.7", "AND LINK P1 FLOW > 3", "THEN VALVE PRV SETTING IS 27", "[END]"]
    (tmp_path / "si.inp").write_text(town.read_text().replace("[END]", "\n".join(more)))
    model = wntr.network.WaterNetworkModel(str(tmp_path / "si.inp"))

    def listed():
        wntr.network.write_inpfile(model, str(tmp_path / "us.inp"), units="GPM")
        changes = cgd.Network(tmp_path / "si.inp").compare({"us": tmp_path / "us.inp"}, duration=0).changes
        return set(changes["kind"] + " " + changes["property"]) - {"option flow units", "option pressure units"}

    assert listed() == set()
    model.get_node("Tower").elevation += 0.02
    model.get_link("P1").diameter *= 1.01
    curve = model.get_link("Pump").get_pump_curve()
    curve.points[0] = (curve.points[0][0], curve.points[0][1] * 1.01)
    assert listed() == {"node elevation", "link diameter", "curve changed"}


def test_a_small_change_is_printed_with_the_digits_that_show_it(tmp_path):
    (tmp_path / "a.inp").write_text(ROW)
    (tmp_path / "b.inp").write_text(ROW.replace("AB A B 100", "AB A B 100.0001"))
    printed = subprocess.check_output(["cgctl", "compare", "a.inp", "b.inp"], cwd=tmp_path, text=True)
    assert re.search(r"length +m +100 +100.0001\n", printed)


def test_a_plan_that_the_controls_undo_is_warned_of(town):
    with pytest.warns(cgd.ModelWarning, match="Pump"):
        cgd.Network(town).compare({"off": {"links": {"Pump": {"status": "closed"}}}})


def test_a_plan_with_an_awkward_name_keeps_its_columns(town, tmp_path):
    (tmp_path / "plan.json").write_text('{"id": "1.2, or so", "demand_multiplier": 1.2}')
    command = ["cgctl", "compare", town, "--scenario", "plan.json", "--output", "out.csv"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    table = pd.read_csv(tmp_path / "out.csv", index_col="node")
    expected = cgd.Network(town).compare({"a": {"demand_multiplier": 1.2}}).nodes["pressure_change:a"]
    assert list(table["pressure_change:1.2, or so"]) == pytest.approx(list(expected))


def test_a_wntr_model_is_compared_in_si(town):
    network = cgd.Network(wntr.network.WaterNetworkModel(str(town)))
    comparison = network.compare({"wider": {"links": {"P70": {"diameter": 0.3}}}}, duration=0)
    assert comparison.changes[["before", "after", "unit"]].to_numpy().tolist() == [[250, 300, "mm"]]
    flow = cgd.Network(town).solve(duration=0).link["flow"]["P70"].item()
    assert comparison.links.loc["P70", "mean_flow"] == pytest.approx(flow / 1000, rel=1e-4)


def test_a_bad_plan_is_blamed_on_its_own_file(town, tmp_path):
    (tmp_path / "bad.json").write_text('{"links": {"P999": {"roughness": 90}}}')
    (tmp_path / "bad.inp").write_text(ROW.replace("AB A B", "AB A Z"))
    for words, blamed in [
        (["--scenario", "bad.json"], "bad.json: "),
        (["bad.inp"], "bad.inp:11: "),
        ([], "nothing to"),
    ]:
        run = subprocess.run(["cgctl", "compare", town, *words], cwd=tmp_path, capture_output=True, text=True)
        assert run.returncode == 2
        assert blamed in run.stderr


def test_a_shutdown_lasts_as_long_as_its_tank():
    works = cgd.Network(ROW).shutdown("AB", VALVES, at=0)
    hours = math.pi * 5**2 * 2 / 0.010 / 3600
    assert works.tanks.loc["T", "hours_to_empty"] == pytest.approx(hours, abs=1e-3)
    assert works.valves["close_instead"].to_dict() == {"V2": ["V1"], "V3": []}
    assert works.valves["more_customers"].to_dict() == {"V2": 1, "V3": 1}
    assert works.valves.loc["V3", "open_to"] == "T"
    assert works.customers["state"].to_dict() == {"B": "dry", "C": "dry"}
    assert list(works.customers["after"]) == pytest.approx([0, 3600 * hours], abs=2)
    assert list(works.customers["volume_lost"]) == pytest.approx([2 * 86.4, 36 * (24 - hours)], rel=1e-3)


def test_valves_without_ids_are_named_by_their_places_and_an_open_source_is_told():
    works = cgd.Network(ROW).shutdown("CT", VALVES[["link", "node"]], duration=0)
    assert list(works.valves.index) == ["BC@C"]
    assert [warning["code"] for warning in works.raw["warnings"]] == ["not_isolated"]


def test_criticality_ranks_each_segment_once_and_agrees_with_its_shutdown(town):
    network, valves = cgd.Network(town), pd.read_csv(town.with_name("valves.csv"))
    table = network.criticality(valves=valves).table
    members = " ".join(table["segment_members"]).split()
    assert table["segment"].is_unique
    assert len(members) == len(set(members))
    assert set(members) >= set(network.links.query("type == 'pipe'").index)
    for link, row in table.iterrows():
        works = network.shutdown(link, valves, duration=0)
        assert (len(works.valves), len(works.customers)) == (row["valves_to_close"], row["nodes_affected"])


WORK_THE_PAGE = """<script>ready.then(app => setTimeout(() => {
  document.querySelector('.review button.link').click();
  document.title = `went to ${app.selection.group.ids[app.selection.index]}, links coloured: ${!!app.scales.links}`;
}))</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("check small.inp", ["went to P2, links coloured: true", "is it in inches?"]),
        ("compare town.inp --scenario new-main.json", ["went to Main, links coloured: true", "Level of Tower"]),
        ("compare town.inp --scenario off.json", [">Cut off<", "<td>cut off</td>", ">6:21<", "Dry customers"]),
        ("shutdown town.inp --valves valves.csv --link P70", ["went to P70, links coloured: true", "V12, V21, V22"]),
    ],
)
def test_a_page_lists_its_findings_and_goes_to_them(words, shown, town, tmp_path):
    folder = shutil.copytree(town.parent, tmp_path / "examples")
    (folder / "small.inp").write_text(re.sub(r"(P2 +U1 +U8 +226 +)150", r"\g<1>6", town.read_text()))
    (folder / "off.json").write_text(json.dumps(OFF))
    subprocess.run(["cgctl", *words.split(), "--output", "page.html"], cwd=folder, check=True, capture_output=True)
    page = folder / "page.html"
    page.write_text(page.read_text().replace("</body>", f"{WORK_THE_PAGE}</body>"))
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--virtual-time-budget=20000"]
    dom = subprocess.check_output(["chromium", *flags, f"--user-data-dir={tmp_path}", "--dump-dom", page], text=True)
    for text in shown:
        assert text in re.sub(r"<script.*?</script>", "", dom, flags=re.DOTALL)


def test_the_manual_takes_the_town_from_a_check_to_a_saved_model(root, town, tmp_path, monkeypatch, capsys):
    folder, page = shutil.copytree(town.parent, tmp_path / "examples"), (root / "docs/new-main.md").read_text()
    blocks = re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL)
    assert dict(blocks)["json"] == (folder / "new-main.json").read_text()
    steps = "".join(text for kind, text in blocks if kind == "console").split("$ ")[1:]
    assert len(steps) == 7
    for command, *lines in map(str.splitlines, steps):
        printed = subprocess.check_output(command.split(), cwd=folder, text=True).splitlines()
        assert set(lines) <= set(printed), command
    saved = (folder / "town-new.inp").read_text()
    assert len(saved.splitlines()) == len(town.read_text().splitlines()) + 1
    (folder / "town-new.inp").unlink()
    monkeypatch.chdir(folder)
    exec(dict(blocks)["python"], {})
    assert "School" in capsys.readouterr().out
    assert (folder / "town-new.inp").read_text() == saved


def test_a_shutdown_warns_of_two_valves_with_one_id():
    for valves, is_warned in ((VALVES, False), (VALVES.assign(id="V1"), True)):
        works = cgd.Network(ROW).shutdown("CT", valves, duration=0)
        assert ("repeated_valve" in [warning["code"] for warning in works.raw["warnings"]]) == is_warned
