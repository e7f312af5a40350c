"""What cgd solves is the WNTR model's own numbers, whatever units its file is to have."""

import copy
import math

import numpy as np
import pytest
import wntr
from wntr.network import LinkStatus
from wntr.network.controls import (
    Control,
    ControlAction,
    Rule,
    SimTimeCondition,
    TimeOfDayCondition,
    ValueCondition,
)

import cgd

FLOW_UNITS = ["CFS", "GPM", "MGD", "IMGD", "AFD", "LPS", "LPM", "MLD", "CMH", "CMD"]
PRESSURE_UNITS = [None, "PSI", "KPA", "METERS", "BAR", "FEET"]
HOUR = 3600
EXACT = 1e-9  # a value that only passes through
SOLVED = 1e-5  # one that comes of the iteration, at its tightest accuracy
EPANETS_UNITS = 3e-4  # EPANET's flow units have five digits, and its acre-foot is out by 1.2e-4


def new_model(units="LPS", pressure_units=None):
    model = wntr.network.WaterNetworkModel()
    hydraulic = model.options.hydraulic
    hydraulic.inpfile_units, hydraulic.inpfile_pressure_units, hydraulic.accuracy = units, pressure_units, 1e-5
    model.add_reservoir("R", 50)
    return model


def add_branch(model, name, demand=0.0, pattern=None, elevation=0.0):
    """A junction on a short, wide pipe of its own from the reservoir."""
    model.add_junction(name, demand, pattern, elevation)
    model.add_pipe(f"to-{name}", "R", name, length=10, diameter=0.5)
    return model.get_node(name)


def add_valve_branch(model, name, kind, setting, demand=0.003):
    add_branch(model, f"before-{name}")
    model.add_junction(f"after-{name}", demand)
    model.add_valve(name, f"before-{name}", f"after-{name}", 0.2, kind, initial_setting=setting)
    return model.get_link(name)


def add_pump_branch(model, name, demand, *law):
    model.add_junction(f"after-{name}", demand)
    model.add_pump(name, "R", f"after-{name}", *law)
    return model.get_link(name)


@pytest.mark.parametrize("seed", range(len(FLOW_UNITS) * len(PRESSURE_UNITS)))
def test_drawn_hydraulic_values_reach_the_solver(seed):
    draw = np.random.default_rng(seed).uniform
    model = new_model(FLOW_UNITS[seed // len(PRESSURE_UNITS)], PRESSURE_UNITS[seed % len(PRESSURE_UNITS)])
    hydraulic, time = model.options.hydraulic, model.options.time
    gravity = hydraulic.specific_gravity = 1 if draw() < 0.7 else draw(0.9, 1.1)
    multiplier = hydraulic.demand_multiplier = draw(0.5, 1.5)
    hydraulic.emitter_exponent, hydraulic.pressure_exponent = draw(0.4, 1.6), draw(0.4, 1)
    hydraulic.demand_model, hydraulic.minimum_pressure, hydraulic.required_pressure = "PDD", draw(0, 2), draw(8, 9)
    time.duration, model.options.energy.global_price = 2 * HOUR, draw(1e-12, 1e-11)

    factors = draw(1e-6, 9e-6, 3)
    model.add_pattern("faint", factors)
    add_branch(model, "patterned", 1e4, "faint")
    add_branch(model, "starved", 0.01, elevation=draw(44, 46))
    emitter = add_branch(model, "emitter").emitter_coefficient = draw(1e-4, 3e-4)
    settings = draw(15, 40, 3)
    valve = add_valve_branch(model, "prv", "PRV", settings[0])
    model.add_control("a", Control(SimTimeCondition(model, "=", HOUR), ControlAction(valve, "setting", settings[1])))
    model.add_control(
        "b", Rule(SimTimeCondition(model, ">=", 1.5 * HOUR), ControlAction(valve, "setting", settings[2]))
    )
    curve = [(flow * draw(0.9, 1.1), head + draw()) for flow, head in [(1e-4, 30), (3e-4, 25), (6e-4, 15), (9e-4, 5)]]
    model.add_curve("small", None, curve)
    add_pump_branch(model, "pump", 3e-4, "HEAD", "small")

    run = cgd.Network(model).solve()
    pressure, demand, head = (run.node[name] for name in ("pressure", "demand", "head"))
    assert pressure["patterned"].to_numpy() == pytest.approx(gravity * head["patterned"].to_numpy(), rel=EXACT)
    assert demand["patterned"].to_numpy() == pytest.approx(1e4 * factors * multiplier, rel=SOLVED)
    assert pressure["after-prv"].to_numpy() == pytest.approx(settings, rel=SOLVED)
    assert run.link["setting"]["prv"].to_numpy() == pytest.approx(settings, rel=EXACT)
    law = emitter * pressure["emitter"][0] ** hydraulic.emitter_exponent
    assert demand["emitter"][0] == pytest.approx(law, rel=10 * SOLVED)
    span = hydraulic.required_pressure - hydraulic.minimum_pressure
    share = ((pressure["starved"][0] - hydraulic.minimum_pressure) / span) ** hydraulic.pressure_exponent
    assert demand["starved"][0] == pytest.approx(0.01 * multiplier * share, rel=10 * SOLVED)
    lift = np.interp(run.link["flowrate"]["pump"][0], *zip(*curve, strict=True))
    assert head["after-pump"][0] - 50 == pytest.approx(lift, rel=SOLVED)
    energy = run.raw["energy"]
    joules_a_day = energy["kwh"] * 3.6e6 * 12
    assert energy["cost_per_day"] == pytest.approx(joules_a_day * model.options.energy.global_price, rel=EXACT)


@pytest.mark.parametrize("seed", range(2 * len(FLOW_UNITS)))
def test_drawn_times_and_thresholds_reach_the_solver(seed):
    random = np.random.default_rng(seed)
    model = new_model(FLOW_UNITS[seed // 2], random.choice(PRESSURE_UNITS))
    time = model.options.time
    time.duration, time.start_clocktime = 130 * HOUR, int(random.integers(86400))
    add_branch(model, "J", 0.01)
    for name in ("timed", "daily", "over", "under"):
        model.add_pipe(name, "R", "J", length=10, diameter=0.01)

    def close(name, condition, kind=Control):
        model.add_control(f"shut {name}", kind(condition, ControlAction(model.get_link(name), "status", 0)))

    late, clock = int(random.integers(101 * HOUR, 129 * HOUR)), int(random.integers(86400))
    close("timed", SimTimeCondition(model, "=", late))
    close("daily", TimeOfDayCondition(model, "=", clock))
    # EPANET's rules allow 0.001 of the file's unit, which is 1 cm in bar and less in the others.
    junction, elevation = model.get_node("J"), random.uniform(0, 20)
    junction.elevation = elevation
    close("over", ValueCondition(junction, "pressure", ">", 50 - elevation - 0.02), Rule)
    close("under", ValueCondition(junction, "pressure", ">", 50 - elevation + 0.02))

    with pytest.warns(cgd.ModelWarning, match="at time 0"):  # EPANET first judges a rule after one step
        events = cgd.Network(model).solve(report={"events": True}).raw["events"]
    closed_at = {event["id"]: event["time"] for event in events if event["state"] == "closed"}
    daily = (clock - time.start_clocktime) % 86400
    assert closed_at == {"timed": late, "daily": daily, "over": min(daily, time.rule_timestep)}


def chemical_model(units, mass_units):
    """Water at 1 mg/L that takes about 2 hours to reach J."""
    model = new_model(units)
    quality, time = model.options.quality, model.options.time
    quality.parameter, quality.inpfile_units, quality.tolerance, quality.diffusivity = "CHEMICAL", mass_units, 0, 0
    time.duration, time.quality_timestep = 4 * HOUR, 5
    model.get_node("R").initial_quality = 1e-3
    model.add_junction("J", 0.01)
    model.add_pipe("P", "R", "J", length=1000, diameter=0.3)
    return model, 1000 * math.pi * 0.15**2 / 0.01


def last_quality(model, node="J"):
    return cgd.Network(model).solve().node["quality"][node].iloc[-1]


@pytest.mark.parametrize("seed", range(2 * len(FLOW_UNITS)))
def test_drawn_quality_values_reach_the_solver(seed):
    draw = np.random.default_rng(seed).uniform
    plain, travel_s = chemical_model(FLOW_UNITS[seed // 2], ["mg/L", "ug/L"][seed % 2])
    steps = 2e-3  # the travel time is known to a quality step, 5 s of 7,000

    model, bulk, wall = copy.deepcopy(plain), -draw(1e-10, 5e-10), -draw(1e-11, 5e-11)
    model.options.reaction.bulk_coeff, model.get_link("P").wall_coeff = bulk, wall
    assert math.log(last_quality(model) / 1e-3) == pytest.approx((bulk + wall * 4 / 0.3) * travel_s, rel=steps)

    model, wall = copy.deepcopy(plain), -draw(1e-9, 3e-9)  # kg/m2/s
    model.options.reaction.wall_order, model.options.reaction.wall_coeff = 0, wall
    model.options.quality.diffusivity = 1e6  # so that the wall gets all it can take
    assert last_quality(model) - 1e-3 == pytest.approx(wall * 4 / 0.3 * travel_s, rel=steps)

    model, order, start = copy.deepcopy(plain), draw(1.2, 1.8), [1, 1000][seed % 2]
    per_day = -draw(2, 4) / start ** (order - 1)  # WNTR keeps the file's unit for any order but 1
    model.options.reaction.bulk_order, model.options.reaction.bulk_coeff = order, per_day
    left = (1 + (1 - order) * per_day * start ** (order - 1) * travel_s / 86400) ** (1 / (1 - order))
    assert last_quality(model) == pytest.approx(1e-3 * left, rel=steps)

    model, kg_per_s = copy.deepcopy(plain), draw(1e-6, 1e-5)
    model.add_source("dose", "J", "MASS", kg_per_s)
    assert last_quality(model) == pytest.approx(1e-3 + kg_per_s / 0.01, rel=EPANETS_UNITS)


@pytest.mark.parametrize("units", ["GPM", "LPS"])
def test_a_scenarios_emitter_has_the_models_exponent(units):
    model = new_model(units)
    model.options.hydraulic.emitter_exponent = 1
    add_branch(model, "J")
    run = cgd.Network(model).solve(scenario={"nodes": {"J": {"emitter": 1e-4}}})
    assert run.node["demand"]["J"][0] == pytest.approx(0.005, rel=10 * SOLVED)


@pytest.mark.parametrize("units", ["GPM", "LPS"])
def test_the_default_required_pressure_is_not_raised_to_a_files_least(units):
    model = new_model(units)
    model.options.hydraulic.demand_model = "PDD"
    add_branch(model, "J", 1e-4, elevation=50 - 0.07 / 4)
    assert cgd.Network(model).solve().node["demand"]["J"][0] == pytest.approx(0.5e-4, rel=10 * SOLVED)


def test_a_demand_follows_only_the_pattern_that_the_model_gives_it():
    model = new_model()
    model.add_pattern("1", [3])
    add_branch(model, "default", 0.01)
    add_branch(model, "constant", 0.01).demand_timeseries_list[0].pattern_name = None
    assert cgd.Network(model).solve().node["demand"].loc[0, "default":"constant"].tolist() == pytest.approx(
        [0.03, 0.01]
    )
    model.options.hydraulic.pattern = None
    assert cgd.Network(model).solve().node["demand"]["default"][0] == pytest.approx(0.01)


def test_a_pattern_that_does_not_wrap_never_begins_again():
    model = new_model()
    model.options.time.duration = 3 * HOUR
    add_branch(model, "J").add_fire_fighting_demand(model, 0.02, 0, HOUR)
    network = cgd.Network(model)
    assert network.solve().node["demand"]["J"].tolist() == pytest.approx([0.02, 0, 0, 0])
    with pytest.raises(cgd.InputError, match="J_fire does not wrap"):
        network.solve(duration="6:00")


def test_what_wntrs_writer_leaves_out_is_solved():
    model = new_model()
    model.title = ["[draft]"]
    model.add_curve("curve", "HEAD", [(0.01, 20)])
    add_pump_branch(model, "pump", 0.01, "HEAD", "curve").initial_setting = 2  # an int
    add_branch(model, "J", 0.01).tag = "north zone"
    model.add_pipe("shut", "R", "J", check_valve=True, initial_status="CLOSED")
    model.add_pipe("contested", "R", "J")
    for status, priority in [(LinkStatus.Closed, 5), (LinkStatus.Open, 1)]:
        action = ControlAction(model.get_link("contested"), "status", status)
        model.add_control(status.name, Control(SimTimeCondition(model, "=", 0), action, priority))
    before = model.to_dict()
    network = cgd.Network(model)
    run = network.solve()
    assert run.link["setting"]["pump"][0] == 2
    assert run.link["flowrate"].loc[0, ["shut", "contested"]].tolist() == [0, 0]
    assert network.nodes["tag"]["J"] == "north zone"
    assert model.to_dict() == before


def test_a_base_speed_beside_a_pattern_is_warned_of():
    model = new_model()
    model.add_curve("curve", "HEAD", [(0.01, 20)])
    model.add_pattern("speeds", [0.9])
    add_pump_branch(model, "booster", 0.01, "HEAD", "curve", 1.2, "speeds")
    with pytest.warns(cgd.ModelWarning, match="base_speed of pump booster"):
        assert cgd.Network(model).solve().link["setting"]["booster"][0] == 0.9


def two_sources(model):
    for name in ("one", "two"):
        model.add_source(name, "J", "MASS", 1e-6)


def narrow_span(model):
    model.options.hydraulic.demand_model, model.options.hydraulic.required_pressure = "PDD", 0.001


def curve_for_two(model):
    model.add_curve("both", "HEAD", [(0.01, 20)])
    add_pump_branch(model, "pump", 0.01, "HEAD", "both").efficiency_curve_name = "both"


def own_pattern_step(model):
    model.add_pattern("fast", [1, 2])
    model.get_pattern("fast").time_options = wntr.network.options.TimeOptions(pattern_timestep=60)


def rule_on_velocity(model):
    pipe = model.get_link("P")
    model.add_control("fast", Rule(ValueCondition(pipe, "velocity", ">", 2), ControlAction(pipe, "status", 0)))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (two_sources, "2 sources at node J"),
        (narrow_span, "required_pressure"),
        (curve_for_two, "curve both"),
        (rule_on_velocity, "'fast', a condition on velocity"),
        (lambda m: setattr(m.get_link("P"), "initial_quality", 1e-3), "link P's own initial_quality"),
        (own_pattern_step, "pattern fast's own time_options"),
        (lambda m: setattr(m.options.hydraulic, "inpfile_pressure_units", "atm"), "inpfile_pressure_units is 'ATM'"),
        (lambda m: m.get_node("J").add_demand(0.01, "absent"), "absent"),
    ],
)
def test_what_cannot_be_translated_is_refused_by_name(change, cause):
    model, _ = chemical_model("LPS", "mg/L")
    change(model)
    with pytest.raises(cgd.InputError, match=cause):
        cgd.Network(model)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("[OPTIONS]\nPRESSURE KPA\nREQUIRED PRESSURE 200", "pressures in KPA for PSI"),
        ("[OPTIONS]\nEMITTER EXPONENT 1\n[EMITTERS]\nJ 2", "emitter coefficients"),
        ("[SOURCES]\nJ MASS 100", "MASS sources"),
        ("[REACTIONS]\nORDER BULK 1.5", "reaction orders"),
        ("[REACTIONS]\nORDER WALL 0\nGLOBAL WALL -1", "wall coefficients"),
    ],
)
def test_a_file_that_wntr_misreads_is_warned_of(tmp_path, lines, cause):
    path = tmp_path / "misread.inp"
    path.write_text(
        f"[JUNCTIONS]\nJ 0 1\n[RESERVOIRS]\nR 99\n[PIPES]\nP R J 10 12 100\n[OPTIONS]\nUNITS GPM\n{lines}\n"
    )
    with pytest.warns(cgd.ModelWarning, match=cause):
        cgd.Network(wntr.network.WaterNetworkModel(str(path)))
