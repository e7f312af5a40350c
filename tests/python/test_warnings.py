"""Warnings reach the Python user, and `corrected` reaches the daemon."""

import os
import warnings
from pathlib import Path

import pytest
import wntr

import cgd

# The dose ends after an hour, but in EPANET a source at a reservoir never stops.
DOSED = """
[JUNCTIONS]
J 0 10
[RESERVOIRS]
R 50
[PIPES]
P R J 100 200 120
[PATTERNS]
dose 1 0 0 0 0
[SOURCES]
R SETPOINT 2 dose
[TIMES]
DURATION 4
[OPTIONS]
UNITS LPS
QUALITY Chlorine mg/L
"""
pytestmark = pytest.mark.filterwarnings("error::cgd.ModelWarning")


def test_a_quirk_is_raised_at_the_callers_line_and_shown_with_the_run():
    network = cgd.Network(DOSED)
    with pytest.warns(cgd.ModelWarning, match="epanet_quirk") as caught:
        plain = network.solve()
    assert [warning.filename for warning in caught] == [__file__]
    assert plain.warnings[0]["message"] in repr(plain)
    assert plain.node["quality"]["J"].iloc[-1] == pytest.approx(2)
    assert network.solve(corrected=True).node["quality"]["J"].iloc[-1] == pytest.approx(0)


def test_a_batch_has_a_column_of_quirks():
    network, table = cgd.Network(DOSED), {"demand_multiplier": [1, 2]}
    options = {"quality": True, "nodes": "J", "fields": "quality", "times": ["4:00"]}
    with pytest.warns(cgd.ModelWarning, match="epanet_quirk"):
        plain = network.batch(table, **options)
    corrected = network.batch(table, corrected=True, **options)
    assert (plain.summary["quirks"] > 0).all()
    assert corrected.summary["quirks"].tolist() == [0, 0]
    assert corrected.node["quality"]["J"].tolist() == pytest.approx([0, 0])


def test_the_simulator_warns_of_a_quirk_and_corrects_it(tmp_path):
    (tmp_path / "dosed.inp").write_text(DOSED)
    model = wntr.network.WaterNetworkModel(str(tmp_path / "dosed.inp"))
    with pytest.warns(cgd.ModelWarning, match="epanet_quirk"):
        assert cgd.Simulator(model).run_sim().node["quality"]["J"].iloc[-1] == pytest.approx(2e-3)
    for results in (cgd.Simulator(model, corrected=True).run_sim(), cgd.Simulator(model).run_sim(corrected=True)):
        assert results.node["quality"]["J"].iloc[-1] == pytest.approx(0)


def test_how_the_network_fared_is_shown_but_not_raised():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        run = cgd.Network(DOSED).solve(duration=0, scenario={"links": {"P": {"status": "closed"}}})
    assert [warning["code"] for warning in run.warnings] == ["disconnected"]
    assert run.warnings[0]["message"] in repr(run)


@pytest.mark.parametrize("study", ["fireflow", "criticality", "leaks", "montecarlo"])
def test_a_study_takes_corrected_and_raises_what_it_doubts(town, study):
    run = getattr(cgd.Network(town), study)
    options = {"sensors": ["L6"]} if study == "leaks" else {"samples": 4} if study == "montecarlo" else {}
    assert run(corrected=True, **options).converged
    with pytest.warns(cgd.ModelWarning, match="no_effect"):
        late = run(scenario={"links": {"P21": {"status": "closed", "start": 10**7}}}, **options)
    assert late.warnings[0]["message"] in repr(late)


def test_a_batch_can_go_on_unbalanced():
    network = cgd.Network(DOSED + "TRIALS 1\nUNBALANCED CONTINUE\n")
    stopped, went_on = (network.batch([{}], nodes="J", keep_going=keep_going) for keep_going in (False, True))
    assert stopped.summary["verdict"][0] == went_on.summary["verdict"][0] == "not_converged"
    assert stopped.node["pressure"].iloc[-1].isna().all()
    assert went_on.node["pressure"].notna().all(axis=None)


def test_a_network_that_has_come_to_rest_converges():
    """Once its tanks are empty, only trickles are left in van Zyl's network without its rising main."""
    path = Path(os.environ.get("CGD_TEST_DATA", ""), "networks/van-zyl.inp")
    if not path.exists():
        pytest.skip("CGD_TEST_DATA does not hold van-zyl")
    run = cgd.Network(path).solve(scenario={"links": {"p2": {"status": "closed"}}})
    assert run.converged
    assert run.node["demand"]["n5"].iloc[-1] == 0


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("duration", lambda network: network.check(duration=24)),
        ("duration", lambda network: network.compare({"a": {}, "b": {}}, duration=24)),
        ("step", lambda network: network.schedule(step=30, evaluations=4)),
        ("inject_for", lambda network: network.sensors(1, inject_for=2, start_every="12:00", corrected=True)),
        ("quality_step", lambda network: network.sensors(1, quality_step=5, duration="1:00", start_every="1:00")),
        ("window", lambda network: network.solve(report={"quality": {"window": 12}})),
        ("window", lambda network: network.batch([{}], report={"quality": {"window": 12}})),
    ],
)
def test_a_bare_time_that_looks_like_hours_is_warned_of_once(town, name, call):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        messages = [warning["message"] for warning in call(cgd.Network(town)).warnings]
    assert sum(message.startswith(f"'{name}' is") for message in messages) == 1
