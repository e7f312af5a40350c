import itertools
import json
import os
import pty
import signal
import subprocess
import threading
import time

import numpy as np
import pandas as pd
import pytest

import cgd

TEXT = """[JUNCTIONS]
A 20 10
B 25 15
C 30 12
D 22 8
[RESERVOIRS]
R 70
[PIPES]
RA R A 600 150 120
AB A B 500 100 120
BC B C 400 100 120
AD A D 700 100 120
DC D C 300 100 120 ; a comment
[OPTIONS]
Units LPS
Accuracy 0.00001
"""
LENGTHS = pd.Series({"RA": 600, "AB": 500, "BC": 400, "AD": 700, "DC": 300})
SIZES = {"diameter": [80, 100, 150, 200, 250], "cost": [20, 26, 45, 70, 100]}
PRICES = dict(zip(SIZES["diameter"], SIZES["cost"], strict=True))
NO_PIPE = {"diameter": [0, *SIZES["diameter"]], "cost": [0, *SIZES["cost"]]}
FIRES = [{"nodes": {node: {"add_demand": 25}}} for node in "ABCD"]


def cheapest_of_all(loadings, least, most=np.inf, velocity=np.inf, choices=None):
    """By trying every design. `choices` has each pipe's prices by diameter; `least` has a pressure for each loading."""
    choices = choices or dict.fromkeys(LENGTHS.index, PRICES)
    designs = pd.DataFrame(itertools.product(*choices.values()), columns=list(choices))
    costs = sum(designs[pipe].map(prices) * LENGTHS[pipe] for pipe, prices in choices.items())
    table = {f"links.{pipe}.diameter": designs[pipe].to_numpy(float) for pipe in choices}
    for scenario, limit in zip(loadings, least, strict=True):
        batch = cgd.Network(TEXT).batch(
            table, scenario=scenario, nodes=list("ABCD"), links="all", fields=["pressure", "velocity"]
        )
        pressure, speed = batch.node["pressure"].to_numpy(), batch.link["velocity"].to_numpy()
        costs = costs.where((pressure >= limit).all(1) & (pressure <= most).all(1) & ~(speed > velocity).any(1))
    return costs.min()


def design(sizes=SIZES, source=TEXT, **params):
    return cgd.Network(source).design(sizes, **{"evaluations": 8000} | params)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.inp").write_text(TEXT)
    pd.DataFrame(SIZES).to_csv("sizes.csv", index=False)
    return tmp_path


def cgctl(words):
    return subprocess.run(["cgctl", "design", "net.inp", *words.split()], capture_output=True, text=True, check=False)


def test_it_finds_the_cheapest_of_all_designs_and_writes_it():
    found = design(min_pressure=30)
    assert found.feasible
    assert found.cost == pytest.approx(cheapest_of_all([{}], [30]))
    written = cgd.Network(found.inp)
    assert (written.links["diameter"].round(6).map(PRICES) * LENGTHS).sum() == pytest.approx(found.cost)
    assert found.table["cost"].sum() == pytest.approx(found.cost)
    assert written.solve().node["pressure"][list("ABCD")].min().min() >= 30
    assert b"; a comment" in found.inp


def test_limits_on_velocity_and_on_the_highest_pressure_bind():
    limits = {"node": list("ABCD"), "min_pressure": [25] * 4, "max_pressure": [47.5] * 4}
    plain = cheapest_of_all([{}], [25])
    assert design(min_pressure=25, max_velocity=1).cost == pytest.approx(cheapest_of_all([{}], [25], velocity=1))
    assert cheapest_of_all([{}], [25], velocity=1) > plain
    assert design(limits=limits).cost == pytest.approx(cheapest_of_all([{}], [25], most=47.5))


def test_a_size_of_0_leaves_a_pipe_out_and_closes_it_in_the_file():
    found = design(NO_PIPE, min_pressure=30)
    choices = dict.fromkeys(LENGTHS.index, PRICES | {0: 0})
    assert found.cost == pytest.approx(cheapest_of_all([{}], [30], choices=choices))
    assert found.inp.count(b"Closed") == (found.table["diameter"] == 0).sum() == 1


@pytest.mark.parametrize("as_table", [False, True])
def test_the_limits_hold_in_every_loading_case(as_table):
    cases = [{"demand_multiplier": 1.4}, {"nodes": {"D": {"add_demand": 30}}}]
    table = {"demand_multiplier": [1.4, None], "nodes.D.add_demand": [np.nan, 30]}
    found = design(min_pressure=30, cases=table if as_table else cases, evaluations=20000)
    assert found.cost == pytest.approx(cheapest_of_all([{}, *cases], [30] * 3))
    assert found.cost > cheapest_of_all([{}], [30])


def test_the_limits_hold_over_the_files_duration():
    daily = TEXT + "Pattern day\n[PATTERNS]\nday 0.5 1.4 1\n[TIMES]\nDuration 2:00\n"
    assert design(source=daily, min_pressure=30).cost == pytest.approx(
        cheapest_of_all([{"demand_multiplier": 1.4}], [30])
    )
    assert design(source=daily, min_pressure=30, duration=0).cost < design(min_pressure=30).cost


@pytest.mark.parametrize("least", [[30, 30, 30, 30], [40, 5, 5, 5]])
def test_the_least_pressure_holds_between_report_times(least):
    daily = TEXT + "Pattern day\n[PATTERNS]\nday 1 1.4 1\n[TIMES]\nDuration 2:00\nReport Timestep 2:00\n"
    found = design(source=daily, limits={"node": list("ABCD"), "min_pressure": least}, evaluations=20000)
    assert found.feasible
    assert found.cost == pytest.approx(cheapest_of_all([{"demand_multiplier": 1.4}], [least]))


def test_a_quality_type_is_said_to_have_no_effect():
    with pytest.warns(cgd.ModelWarning, match="'quality_type' is given"):
        found = design(min_pressure=30, quality_type="age")
    assert found.cost == design(min_pressure=30).cost


def test_keeping_a_pipe_is_free_and_fire_flows_are_met():
    found = design(keep_existing=True, min_pressure=25, required=25, fire_pressure=14, evaluations=20000)
    old = cgd.Network(TEXT).links["diameter"].round()
    choices = {
        pipe: {size: price for size, price in PRICES.items() if size > old[pipe]} | {old[pipe]: 0} for pipe in old.index
    }
    assert found.cost == pytest.approx(cheapest_of_all([{}, *FIRES], [25, 14, 14, 14, 14], choices=choices))
    assert 0 < len(found.table) < len(old)
    assert (
        found.raw["fires"]["failing_before"]
        == len(cgd.Network(TEXT).fireflow(required=25, min_pressure=14).failing)
        > 0
    )
    assert cgd.Network(found.inp).fireflow(required=25, min_pressure=14).failing == []


def test_a_network_that_needs_no_works_ends_at_once():
    found = cgd.Network(TEXT).design(SIZES, keep_existing=True, min_pressure=-100)
    assert (found.cost, len(found.table), found.raw["search"]["ended_by"]) == (0, 0, "finished")
    assert found.inp == TEXT.encode()


def test_a_new_pipe_takes_the_catalogues_roughness():
    found = design(SIZES | {"roughness": [150] * 5}, min_pressure=30)
    assert found.cost == pytest.approx(cheapest_of_all([{"groups": [{"links": "all", "roughness": 150}]}], [30]))
    assert set(cgd.Network(found.inp).links["roughness"]) == {150}


def test_a_limit_that_no_pipe_can_keep_is_named_and_the_rest_are_kept(files):
    (files / "limits.csv").write_text("node,min_pressure\nA,30\nB,30\nC,45\nD,30\n")
    run = cgctl("--sizes sizes.csv --limits limits.csv --evaluations 8000 --output new.inp")
    assert run.returncode == 1
    assert "NOTHING FEASIBLE FOUND" in run.stdout
    assert "junction C is at" in run.stdout
    assert "against at least 45" in run.stdout
    assert cgd.Network("new.inp").solve().node["pressure"][list("ABD")].min().min() >= 30
    with pytest.warns(cgd.ConvergenceWarning, match="junction C"):
        found = design(limits="limits.csv")
    assert found.breaches[["limit", "id", "allowed"]].to_numpy().tolist() == [["min_pressure", "C", pytest.approx(45)]]


def test_limits_out_of_reach_give_pressures_near_the_best_that_pipes_can():
    widest = cgd.Network(TEXT).solve(scenario={"groups": [{"links": "all", "diameter": 250}]}).node["pressure"]
    found = cgd.Network(TEXT).design(SIZES, min_pressure=100, evaluations=20000)
    reached = cgd.Network(found.inp).solve().node["pressure"]
    assert not found.feasible
    assert (widest - reached).max(axis=None) <= 3 * 0.3048  # the search's margin
    assert found.cost < PRICES[250] * LENGTHS.sum()


def test_the_front_rises_and_its_resilience_is_todinis(files):
    assert cgctl("--sizes sizes.csv --min-pressure 30 --evaluations 20000 --front f.csv --front f.html").returncode == 0
    front = pd.read_csv("f.csv")
    assert len(front) > 5
    assert (front[["cost", "resilience"]].diff().dropna() > 0).all().all()
    assert front["cost"][0] == pytest.approx(cheapest_of_all([{}], [30]))
    heads = cgd.Network(TEXT).batch(front.filter(like="links."), nodes=list("ABCD"), fields=["head"]).node["head"]
    demands, needed = np.array([10, 15, 12, 8]), np.array([20, 25, 30, 22]) + 30
    expected = (heads.to_numpy() - needed) @ demands / ((70 - needed) @ demands)
    assert front["resilience"].to_numpy() == pytest.approx(expected, abs=1e-4)
    assert (files / "f.html").read_text().count("<circle") == len(front)


def test_evaluations_and_a_seed_repeat_on_any_number_of_threads(town, start_daemon):
    def history(client, seed):
        found = cgd.Network(town, client=client).design(
            SIZES, duration=0, min_pressure=20, cases=[{"demand_multiplier": 6}], evaluations=4000, seed=seed
        )
        return found.history[["evaluations", "best"]].to_numpy().tolist(), found.evaluations

    one, three = (cgd.Client(start_daemon("--threads", count).address) for count in "13")
    assert history(one, 5) == history(three, 5) != history(three, 6)
    assert history(one, 5)[1] == 4000


def test_tables_may_have_units_and_outputs_are_written(files):
    rows = "".join(f"{size / 25.4};{price * 0.3048}\n" for size, price in PRICES.items())
    (files / "us.csv").write_text("Catalogue 2024\n\nDiameter (in);Unit cost ($/ft)\n" + rows)
    (files / "pipes.csv").write_text("Pipe\nRA\nAB\nBC\nAD\nDC\n")
    run = cgctl(
        "--sizes us.csv --pipes pipes.csv --min-pressure 30 --evaluations 8000 --output w.csv --output m.html --json"
    )
    assert json.loads(run.stdout)["cost"] == pytest.approx(cheapest_of_all([{}], [30]))
    assert pd.read_csv("w.csv")["cost"].sum() == pytest.approx(json.loads(run.stdout)["cost"])
    assert (files / "m.html").stat().st_size > 0


@pytest.mark.parametrize(
    ("heading", "per_m"),
    [
        ("Cost ($ per ft)", 1 / 0.3048),
        ("Cost ($/LF)", 1 / 0.3048),
        ("Cost per ft", 1 / 0.3048),
        ("Cost/ft", 1 / 0.3048),
        ("Cost EUR/km", 0.001),
        ("Cost\nmm,$/ft", 1 / 0.3048),
        ("Cost\n-,$", 1),
    ],
)
def test_a_cost_is_for_the_length_that_its_heading_names(files, heading, per_m):
    (files / "one.csv").write_text(f"Diameter,{heading}\n250,10\n")
    (files / "pipes.txt").write_text("RA\nAB\n")
    run = cgctl("--sizes one.csv --pipes pipes.txt --evaluations 10 --json")
    assert json.loads(run.stdout)["cost"] == pytest.approx(10 * per_m * LENGTHS[["RA", "AB"]].sum())


@pytest.mark.parametrize(
    ("option", "content", "complaint"),
    [
        ("sizes", "diameter\n100\n", "bad.csv:1: there is no column 'cost'"),
        ("sizes", "diameter,cost\n100,cheap\n", "bad.csv:2: cost must be a number, not 'cheap'"),
        ("sizes", "diameter,cost\n100,1\n100,2\n", "has 100 twice"),
        ("sizes", "diameter,cost\n100,-1\n", "must be 0 or more"),
        ("sizes", "diameter,cost\n0,0\n", "no size above 0"),
        ("pipes", "link\nRA\nXY\n", "bad.csv:3: the network has no link 'XY'"),
        ("pipes", "RA,AB,BC\n", "bad.csv:1: this row has several links"),
        ("pipes", "RA\nAB BC\n", "bad.csv:2: the network has no link 'AB BC'"),
        ("limits", "node,min_pressure\nA,5\nB 30\n", "bad.csv:3: the network has no node 'B 30'"),
        ("sizes", "diameter,cost\n100,1\0\n150,2\n", "bad.csv:2: this is not a text file"),
        ("limits", "node,min_pressure\nR,5\n", "not a junction"),
        ("limits", "node,min_pressure,max_pressure\nA,30,20\n", "below the least pressure at 'A'"),
        ("cases", "nodes.Z.add_demand\n5\n", "bad.csv"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(files, option, content, complaint):
    (files / "bad.csv").write_text(content)
    run = cgctl(f"{'' if option == 'sizes' else '--sizes sizes.csv'} --{option} bad.csv --seconds 1 --output new.inp")
    assert run.returncode == 2
    assert complaint in run.stderr
    assert not (files / "new.inp").exists()


def test_a_terminal_shows_the_best_so_far_and_ctrl_c_writes_it(files):
    ours, theirs = pty.openpty()
    words = ["cgctl", "design", "net.inp", "--sizes", "sizes.csv", "--min-pressure", "30", "--output", "new.inp"]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=theirs, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        os.close(theirs)
        shown = b""
        while b"best so far" not in shown:
            shown += os.read(ours, 1000)
        process.send_signal(signal.SIGINT)
        assert b"until interrupted" in process.communicate()[0]
    os.close(ours)
    assert process.returncode == -signal.SIGINT
    assert cgd.Network("new.inp").solve().node["pressure"][list("ABCD")].min().min() >= 30


def test_a_pipe_listed_twice_is_paid_for_once_and_both_of_a_junctions_limits_hold():
    limits = {"node": [*"ABCD", "C"], "min_pressure": [30, 30, 30, 30, 5]}
    found = design(pipes=[*LENGTHS.index, "RA"], limits=limits)
    assert found.cost == pytest.approx(cheapest_of_all([{}], [30]))


def test_a_search_that_has_hardly_begun_says_so():
    with pytest.warns(cgd.ModelWarning, match="short_search"):
        assert design(min_pressure=30, evaluations=None, seconds=1e-9).feasible


def test_costs_may_have_a_sign_of_currency(files):
    rows = [f'{diameter},"${cost * 20:,.2f}"' for diameter, cost in PRICES.items()]
    (files / "sizes.csv").write_text("\n".join(["Diameter,Cost", *rows]))
    run = cgctl("--sizes sizes.csv --min-pressure 30 --evaluations 8000 --json")
    assert json.loads(run.stdout)["cost"] == pytest.approx(20 * cheapest_of_all([{}], [30]))


def test_ctrl_c_in_python_returns_the_best_so_far():
    before, seen = signal.signal(signal.SIGINT, signal.default_int_handler), []

    def interrupt_once(cost):
        seen.append(cost)
        if len(seen) == 1:
            threading.Thread(target=os.kill, args=(os.getpid(), signal.SIGINT)).start()

    start = time.monotonic()
    with pytest.warns(cgd.ConvergenceWarning, match="interrupted"):
        found = cgd.Network(TEXT).design(SIZES, min_pressure=30, on_best=interrupt_once)
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    assert found.interrupted
    assert found.cost <= seen[0]
    assert time.monotonic() - start < 50


def test_a_search_ends_within_the_daemons_limit_on_time(start_daemon):
    client = cgd.Client(start_daemon("--limit", "run_seconds=1").address)
    with pytest.warns(cgd.ModelWarning, match="run_seconds"):
        assert cgd.Network(TEXT, client=client).design(SIZES, min_pressure=30).feasible


def test_a_wntr_model_is_designed_in_si(tmp_path):
    wntr = pytest.importorskip("wntr")
    (tmp_path / "net.inp").write_text(TEXT)
    model = wntr.network.WaterNetworkModel(str(tmp_path / "net.inp"))
    model.options.hydraulic.inpfile_units = "GPM"
    found = design(SIZES | {"diameter": np.array(SIZES["diameter"]) / 1000}, model, min_pressure=30)
    assert found.cost == pytest.approx(cheapest_of_all([{}], [30]))
    assert (found.table["unit_cost"] * found.table["length"]).sum() == pytest.approx(found.cost)
