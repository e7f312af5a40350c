import numpy as np
import pandas as pd
import pytest
import wntr
from wntr.network.controls import Control, ControlAction, SimTimeCondition

import cgd

HOUR = 3600
# WNTRSimulator smooths the laws of head loss and demand, and fits pump curves in its own way.
WNTRS_LAWS_M = 0.05


def example(name, hours):
    model = wntr.network.WaterNetworkModel(name)
    model.options.time.duration = hours * HOUR
    return model


def pressure_driven(model, required_m=17.5):
    hydraulic = model.options.hydraulic
    hydraulic.demand_model, hydraulic.minimum_pressure, hydraulic.required_pressure = "PDD", 3.5, required_m
    return model


def run_both(model):
    ours, theirs = cgd.Simulator(model).run_sim(), wntr.sim.WNTRSimulator(model).run_sim()
    model.reset_initial_values()
    return ours, theirs


def assert_within(ours, theirs, tolerance):
    pd.testing.assert_frame_equal(
        ours, theirs, check_dtype=False, check_names=False, check_like=True, atol=tolerance, rtol=0
    )


@pytest.mark.parametrize(("name", "hours"), [("Net1", 24), ("Net2", 24), ("Net3", 24), ("Net6", 0), ("ky4", 0)])
def test_results_are_the_epanet_simulators(name, hours, tmp_path):
    model = example(name, hours)
    ours, theirs = cgd.Simulator(model).run_sim(), wntr.sim.EpanetSimulator(model).run_sim(str(tmp_path / "peer"))
    assert type(ours) is type(theirs)
    assert ours.error_code is None
    assert not ours.node.pop("leak_demand").any(axis=None)
    if name == "Net6":  # for a pump that a control shuts once more, one of WNTR's simulators shows 0 and the other 1
        for run in (ours, theirs):
            run.link["setting"] = run.link["setting"].where(run.link["status"] != 0, 0)
    for our_tables, their_tables in [(ours.node, theirs.node), (ours.link, theirs.link)]:
        assert list(our_tables) == list(their_tables)
        for field, table in their_tables.items():
            assert our_tables[field].index.equals(table.index)
            assert our_tables[field].columns.equals(table.columns)
            assert not our_tables[field].isna().any(axis=None)
            if field not in ("friction_factor", "reaction_rate", "quality"):  # test_wntr compares these
                # EPANET 2.2 reports in single precision, and stops at the file's accuracy of 0.001.
                assert_within(our_tables[field], table, 1e-3 * np.abs(table.to_numpy()).max())


@pytest.mark.parametrize("name", ["Net1", "Net2", "Net3"])
def test_results_are_the_wntr_simulators(name):
    ours, theirs = run_both(pressure_driven(example(name, 12)))
    assert (ours.time, ours.network_name) == (theirs.time, theirs.network_name)
    assert_within(ours.node["head"], theirs.node["head"], WNTRS_LAWS_M)
    assert_within(ours.node["pressure"], theirs.node["pressure"], WNTRS_LAWS_M)
    assert_within(ours.link["flowrate"], theirs.link["flowrate"], 1e-3)
    assert_within(ours.link["status"], theirs.link["status"], 0)


@pytest.mark.parametrize(("pipe", "cut_off"), [("247", {"215", "217", "219", "225"}), ("101", {"10"}), ("60", set())])
def test_closing_a_pipe_puts_the_same_junctions_below_a_threshold(pipe, cut_off):
    model = pressure_driven(example("Net3", 16))
    shut = ControlAction(model.get_link(pipe), "status", wntr.network.LinkStatus.Closed)
    model.add_control(f"shut {pipe}", Control(SimTimeCondition(model, "=", "15:30:00"), shut))
    ours, theirs = run_both(model)
    our_lowest, their_lowest = (run.node["pressure"][model.junction_name_list].min() for run in (ours, theirs))
    assert set(our_lowest.index[our_lowest < 14]) == set(their_lowest.index[their_lowest < 14]) >= cut_off
    for field in ("pressure", "head", "demand"):
        assert (ours.node[field].loc[16 * HOUR, list(cut_off)] == 0).all()
        assert (theirs.node[field].loc[16 * HOUR, list(cut_off)] == 0).all()
    assert not any(table.isna().any(axis=None) for table in [*ours.node.values(), *ours.link.values()])


def test_one_simulator_follows_a_fire_that_is_added_and_removed():
    model = pressure_driven(example("Net3", 8))
    simulator, hydrant = cgd.Simulator(model), model.get_node("197")
    calm = simulator.run_sim().node["pressure"]
    hydrant.add_fire_fighting_demand(model, 0.25, 2 * HOUR, 6 * HOUR)
    burning = simulator.run_sim().node["pressure"]
    assert_within(burning, run_both(model)[1].node["pressure"], WNTRS_LAWS_M)
    assert (calm - burning).loc[4 * HOUR].idxmax() == "197"
    hydrant.remove_fire_fighting_demand(model)
    assert simulator.run_sim().node["pressure"].equals(calm)


def test_resilience_metrics_in_a_power_cut():
    model = pressure_driven(example("Net3", 12), required_m=40)
    model.get_link("335").add_outage(model, 2 * HOUR, 20 * HOUR)
    expected, junctions = wntr.metrics.expected_demand(model), model.junction_name_list
    scores = []
    for run in run_both(model):
        head, pressure, demand = (run.node[name] for name in ("head", "pressure", "demand"))
        served = wntr.metrics.water_service_availability(expected.sum(axis=1), demand[junctions].sum(axis=1))
        todini = wntr.metrics.todini_index(head, pressure, demand, run.link["flowrate"], model, 21)
        scores.append(pd.DataFrame({"served": served, "todini": todini}))
    assert scores[0]["served"].min() < 0.99
    # The index divides by the power put in beyond the need, which is next to nothing once the pump stops.
    assert_within(*(score[["served"]] for score in scores), 0.001)
    assert_within(*(score.loc[: 3 * HOUR] for score in scores), 0.001)


def test_the_arguments_of_both_simulators_are_taken(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulator = cgd.Simulator(example("Net1", 2), backend="cpu")
    plain = simulator.run_sim().node["head"]
    assert simulator.run_sim("mine", True, False, None, 2.0, True).node["head"].equals(plain)
    assert simulator.run_sim(solver_options={"MAXITER": 9}, HW_approx="piecewise").node["head"].equals(plain)
    assert not list(tmp_path.iterdir())
    with pytest.raises(cgd.InputError, match="convergance_error"):
        simulator.run_sim(convergance_error=True)


def test_a_run_that_does_not_converge_sets_the_error_code_or_raises():
    model = example("Net3", 4)
    model.options.hydraulic.trials, model.options.hydraulic.unbalanced = 1, "STOP"
    with pytest.warns(cgd.ConvergenceWarning, match="did not converge") as caught:
        results = cgd.Simulator(model).run_sim()
    assert {warning.filename for warning in caught} == {__file__}
    assert results.error_code is wntr.sim.results.ResultsStatus.error
    assert "unbalanced" in [warning["code"] for warning in results.warnings]
    with pytest.raises(RuntimeError, match="did not converge"):
        cgd.Simulator(model).run_sim(convergence_error=True)


def test_a_run_that_fails_before_its_first_report_has_empty_tables():
    model = example("Net3", 4)
    model.options.hydraulic.trials, model.options.hydraulic.unbalanced = 1, "STOP"
    model.options.time.report_start = 2 * HOUR
    with pytest.warns(cgd.ConvergenceWarning):
        assert cgd.Simulator(model).run_sim().node["pressure"].shape == (0, model.num_nodes)


def test_a_tanks_leak_is_refused_and_a_statistic_is_warned_of():
    model = example("Net1", 2)
    model.options.time.statistic = "MAXIMUM"
    with pytest.warns(cgd.ModelWarning, match="MAXIMUM"):
        assert cgd.Simulator(model).run_sim().time == [0, HOUR, 2 * HOUR]
    model.options.time.statistic = "NONE"
    model.get_node("2").add_leak(model, 0.01, start_time=HOUR)
    with pytest.raises(cgd.InputError, match="the leak at tank 2"):
        cgd.Simulator(model).run_sim()
