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
        ("shutdown town.inp --valves valves.csv --link P70", ["went to P70, links coloured: true", "V12, V21, V22"]),
    ],
)
def test_a_page_lists_its_findings_and_goes_to_them(words, shown, town, tmp_path):
    folder = shutil.copytree(town.parent, tmp_path / "examples")
    (folder / "small.inp").write_text(re.sub(r"(P2 +U1 +U8 +226 +)150", r"\g<1>6", town.read_text()))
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
