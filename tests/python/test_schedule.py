import itertools
import json
import subprocess

import numpy as np
import pandas as pd
import pytest

import cgd

TEXT = """[JUNCTIONS]
Out 0 0
Town 10 20 day
[RESERVOIRS]
Well 0
[TANKS]
Tower 40 3 0.5 8 12
[PIPES]
Main Out Tower 500 250 120
Feed Tower Town 800 200 120
[PUMPS]
Pump Well Out HEAD lift
[CURVES]
lift 45 48
[PATTERNS]
day 0.6 0.8 1.4 1.2 1 1.3 1.1 0.6
price 1 3 3 1 2 3 1.5 1.1
[CONTROLS]
LINK Pump OPEN IF NODE Tower BELOW 3.2
LINK Pump CLOSED IF NODE Tower ABOVE 4.5
[ENERGY]
Pump Pump Price 0.1
Pump Pump Pattern price
[TIMES]
Duration 8:00
[OPTIONS]
Units LPS
Accuracy 0.00001
"""
EVERY_TIMETABLE = np.array(list(itertools.product([0.0, 1.0], repeat=8)))


def cheapest_of_all(most_starts=8, least=14, scenario=None):
    table = {"links.Pump.schedule": EVERY_TIMETABLE, "links.Pump.hold": True}
    batch = cgd.Network(TEXT).batch(
        table, scenario=scenario, nodes=["Tower"], fields=["level"], times="end", report={"energy": True}
    )
    starts = (np.roll(EVERY_TIMETABLE, 1, axis=1) < EVERY_TIMETABLE).sum(1)
    summary = batch.summary
    keeps = (batch.node["level"]["Tower"].to_numpy() >= 3) & (starts <= most_starts) & (summary["verdict"] == "solved")
    return summary["energy_cost"][keeps & (summary["min_pressure"] >= least)].min()


def schedule(source=TEXT, **params):
    return cgd.Network(source).schedule(**{"evaluations": 4000} | params)


def cost_of(source):
    return cgd.Network(source).batch([{}], report={"energy": True}).summary["energy_cost"].iloc[0]


@pytest.mark.parametrize(("most_starts", "least"), [(8, 14), (1, 14), (8, 30.5)])
def test_it_finds_the_cheapest_of_all_timetables_and_writes_it(most_starts, least):
    found = schedule(max_starts=most_starts, min_pressure=least)
    assert found.feasible
    assert found.cost == pytest.approx(cheapest_of_all(most_starts, least), rel=1e-6)
    assert cost_of(found.inp) == pytest.approx(found.cost, rel=1e-6)
    assert found.saving == pytest.approx(cost_of(TEXT) - found.cost, abs=1e-4)
    on = found.speeds["Pump"].to_numpy() > 0
    assert found.table["starts"]["Pump"] == (on > np.roll(on, 1)).sum() <= most_starts
    assert found.levels["Tower"].iloc[-1] >= 3


def test_each_limit_of_that_test_binds():
    assert cheapest_of_all(most_starts=1) > cheapest_of_all() < cheapest_of_all(least=30.5)


def test_shorter_steps_and_variable_speeds_save_more():
    finer, varied = schedule(step="0:10", max_starts=3), schedule(variable_speed="all", min_speed=0.8)
    assert max(finer.cost, varied.cost) < 0.99 * cheapest_of_all()
    speeds = varied.speeds["Pump"]
    assert speeds[speeds > 0].between(0.8, 1).all()
    for found in (finer, varied):
        assert cost_of(found.inp) == pytest.approx(found.cost, rel=1e-6)


def test_pressures_are_kept_between_report_times():
    sparse = TEXT.replace("Duration 8:00", "Duration 8:00\nReport Timestep 8:00")
    assert schedule(sparse, min_pressure=30.5).cost == pytest.approx(cheapest_of_all(least=30.5), rel=1e-6)


def test_a_tariff_goes_by_the_clock_and_is_written_into_the_file():
    source = TEXT.replace("Duration 8:00", "Duration 8:00\nStart ClockTime 10 PM\nPattern Start 1:00")
    found = schedule(source, tariff={"23:30": 0.05, "3:00": 0.4}, step="0:30")
    run = found.raw["scheduled"]
    is_cheap = (run["time"] >= 1.5 * 3600) & (run["time"] < 5 * 3600)
    assert run["price"][:, 0] == pytest.approx(np.where(is_cheap, 0.05, 0.4))
    assert found.speeds["Pump"].loc[5400:17999].all()
    assert cost_of(found.inp) == pytest.approx(found.cost, rel=1e-6)
    before, after = (cgd.Network(s).solve().node["demand"]["Town"] for s in (source, found.inp))
    assert after[before.index].to_numpy() == pytest.approx(before.to_numpy())


def test_a_tariff_may_be_a_file_or_a_table(tmp_path):
    (tmp_path / "t.csv").write_text("Time,Price\n6,0.3\n22:00,0.1\n")
    tables = [{"6:00": 0.3, "22:00": 0.1}, tmp_path / "t.csv", pd.DataFrame({"time": [6, 22], "price": [0.3, 0.1]})]
    assert len({schedule(tariff=table, evaluations=100).cost for table in tables}) == 1


def test_without_prices_the_energy_is_made_least():
    found = schedule(TEXT.replace("Price 0.1", "Price 0"))
    flat = {"patterns": {"price": [10]}}
    assert found.table["energy"].sum() == pytest.approx(cheapest_of_all(scenario=flat), rel=1e-6)


def test_a_seed_repeats():
    first, again = (schedule(step="0:05", evaluations=1500, seed=3) for _ in range(2))
    assert first.speeds.equals(again.speeds)
    assert first.evaluations == 1500


@pytest.fixture
def cgctl(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.inp").write_text(TEXT.replace("Tower", "<b>"))

    def run(words):
        command = ["cgctl", "schedule", "net.inp", "--evaluations", "1500", *words.split()]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return run


def test_cgctl_writes_the_file_the_table_and_the_chart(cgctl, tmp_path):
    (tmp_path / "tariff.csv").write_text("From,Price (EUR/kWh)\n6,0.3\n22:00,0.1\n")
    run = cgctl("--tariff tariff.csv --max-starts 1 --output new.inp --output pumps.csv --output chart.html")
    assert run.returncode == 0
    assert "Saving" in run.stdout
    expected = cheapest_of_all(1, scenario={"patterns": {"price": [1] * 6 + [3] * 2}})
    assert pd.read_csv("pumps.csv")["cost"].sum() == pytest.approx(expected, rel=1e-6)
    assert cost_of("new.inp") == pytest.approx(expected, rel=1e-6)
    chart = (tmp_path / "chart.html").read_text()
    assert chart.count("<svg") == 3
    assert "tank &#60;b&#62;" in chart


@pytest.mark.parametrize(
    "tariff",
    [
        "From,To,Price\n6:00 AM,10:00 PM,$0.30\n10:00 PM,6:00 AM,$0.10\n",
        "Period;Price\n06:00 - 22:00;0,30\u00a0€\n22:00-06:00;0,10 €\n",
        "time,price (EUR/MWh)\n6,300\n22,100\n",
        "time,price\n0:00,0.1\n6:00,0.3\n22:00,0.1\n24:00,0.1\n",
        "time (min),price EUR/MWh\n360,300\n1320,100\n",
        "time,price\n,€ per MWh\n6 AM,300\n10PM,100\n",
        "time,Price/kWh\n6.00,0.3\n22.00,0.1\n",
        "hour,price\n6,0.3\n22,0.1\n24,0.1\n",
    ],
)
def test_a_tariff_as_a_spreadsheet_saves_it_holds_every_day(cgctl, tmp_path, tariff):
    (tmp_path / "t.csv").write_text(tariff, encoding="utf-8")
    run = cgctl("--tariff t.csv --duration 48:00 --evaluations 8 --output found.json")
    assert run.returncode < 2, run.stderr
    found = json.loads((tmp_path / "found.json").read_text())["scheduled"]
    hours = np.array(found["time"]) / 3600 % 24
    assert np.ravel(found["price"]) == pytest.approx(np.where((hours >= 6) & (hours < 22), 0.3, 0.1))


@pytest.mark.filterwarnings("ignore::cgd.ConvergenceWarning")
def test_a_generation_is_left_off_when_the_time_is_up():
    slow = TEXT.replace("Duration 8:00", "Duration 600:00\nHydraulic Timestep 0:00:30")
    with pytest.warns(cgd.ModelWarning, match="short_search"):
        found = schedule(slow, evaluations=None, seconds=0.001)
    assert found.raw["search"]["ended_by"] == "seconds"
    assert found.evaluations < 32
    assert len(found.speeds) == 600


def test_a_tank_that_cannot_be_refilled_is_named(cgctl, tmp_path):
    (tmp_path / "thirsty.json").write_text('{"demand_multiplier": 2.6}')
    run = cgctl("--scenario thirsty.json --min-pressure 0 --output new.inp")
    assert run.returncode == 1
    assert "tank <b> ends at" in run.stdout
    assert cgd.Network("new.inp").solve().link["flow"]["Pump"].gt(0).all()


@pytest.mark.parametrize(
    ("words", "tariff", "complaint"),
    [
        ("--pumps Main", "", "'Main', which is not a pump"),
        ("--min-speed 0.5", "", "--min-speed applies only to pumps of variable speed"),
        ("--variable-speed all --min-speed 1.2", "", "--min-speed must not be above"),
        ("--step 1", "", "too many"),
        ("--tariff t.csv", "time,price\n6.00,1\n22.30,2\n", "t.csv:3: 22.30 may be hours or a time of day"),
        ("--tariff t.csv", "time,price\n0600,1\n2200,2\n", "t.csv:2: 0600 may be hours or a time of day"),
        ("--tariff t.csv", "time,price\n01-03-2024 07:00,1\n", "t.csv:2: time must be"),
        ("--tariff t.csv", "time,price\nnoon,1\n", "t.csv:2: time must be"),
        ("--tariff t.csv", "time,price\n1:00,1\n1:00,2\n", "t.csv: scenario.tariff.time must rise"),
    ],
)
def test_bad_input_is_refused_with_its_cause(cgctl, tmp_path, words, tariff, complaint):
    (tmp_path / "t.csv").write_text(tariff)
    run = cgctl(words + " --output new.inp")
    assert run.returncode == 2
    assert complaint in run.stderr


def test_the_gpu_takes_the_same_steps_as_the_cpu(start_daemon):
    sparse = TEXT.replace("Duration 8:00", "Duration 8:00\nReport Timestep 8:00")
    net = cgd.Network(sparse, client=cgd.Client(start_daemon(gpu=True).address))
    gpu, cpu = (net.schedule(min_pressure=30.5, evaluations=24, backend=backend) for backend in ("gpu", "cpu"))
    assert gpu.raw["backend"] == "gpu"
    assert gpu.speeds.equals(cpu.speeds)
    assert gpu.history["best"].tolist() == pytest.approx(cpu.history["best"].tolist())


def test_a_junction_beyond_the_pumps_help_does_not_hide_the_saving():
    with_hill = TEXT.replace("Out 0 0", "Out 0 0\nHill -20 0.001").replace(
        "[PUMPS]", "Spur Well Hill 10 100 120\n[PUMPS]"
    )
    with pytest.warns(cgd.ConvergenceWarning, match="junction Hill"):
        found = schedule(with_hill, min_pressure=25)
    assert found.breaches["id"].tolist() == ["Hill"]
    assert found.cost == pytest.approx(cheapest_of_all(least=25), rel=1e-5)
