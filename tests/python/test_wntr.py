import copy

import numpy as np
import pandas as pd
import pytest
import wntr
from wntr.network import controls

import cgd

# WNTR carries EPANET 2.2, whose results are single precision and stop at the file's ACCURACY.
SHARE_OF_LARGEST = 2e-4
# Quality depends on how segments of water are merged, and its friction factor on a small difference of two heads.
LOOSE = ("quality", "reaction_rate", "friction_factor")


@pytest.fixture
def model(town):
    model = wntr.network.WaterNetworkModel(str(town))
    model.options.hydraulic.accuracy = 1e-5
    model.options.time.duration = 12 * 3600
    return model


def simulate(model, folder):
    return wntr.sim.EpanetSimulator(model).run_sim(str(folder / "peer"))


def assert_close(ours, theirs, name, share=SHARE_OF_LARGEST):
    tolerance = share * np.nanmax(np.abs(theirs.to_numpy(float)))
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, check_names=False, atol=tolerance, rtol=0, obj=name)


def use_darcy_weisbach(model):
    with pytest.warns(UserWarning):
        model.options.hydraulic.headloss = "D-W"
    for _, pipe in model.pipes():
        pipe.roughness = 2e-4


def use_chlorine(model):
    model.options.quality.parameter = "CHEMICAL"
    model.options.quality.tolerance = 1e-5
    model.options.reaction.bulk_coeff = -1 / 86400
    for _, node in model.nodes():
        node.initial_quality = 1e-3


def use_no_quality(model):
    model.options.quality.parameter = "NONE"


@pytest.mark.parametrize(
    ("units", "change"),
    [(units, use_no_quality) for units in ["CFS", "MGD", "IMGD", "AFD", "LPM", "MLD", "CMH", "CMD"]]
    + [("LPS", id), ("GPM", id), ("GPM", use_darcy_weisbach), ("LPS", use_darcy_weisbach), ("GPM", use_chlorine)],
)
def test_results_are_the_epanet_simulators(model, tmp_path, units, change):
    model.options.hydraulic.inpfile_units = units
    change(model)
    ours, theirs = cgd.Network(model).solve(), simulate(model, tmp_path)
    for run in (ours, theirs):  # a loss over a flow squared, which is noise in still water
        run.link["friction_factor"] = run.link["friction_factor"].where(theirs.link["velocity"] > 0.1)
    for our_tables, their_tables in [(ours.node, theirs.node), (ours.link, theirs.link)]:
        assert our_tables.keys() == their_tables.keys()
        for name, table in their_tables.items():
            assert_close(our_tables[name], table, name, 0.01 if name in LOOSE else SHARE_OF_LARGEST)
    assert (ours.units["flow"], ours.units["pressure"]) == ("m3/s", "m")


@pytest.mark.parametrize("name", ["Net1", "Net3"])
def test_wntrs_own_examples_and_metrics(name, tmp_path):
    model = wntr.network.WaterNetworkModel(name)
    ours, theirs = cgd.Network(model).solve(), simulate(model, tmp_path)
    assert_close(ours.node["pressure"], theirs.node["pressure"], "pressure")
    powers = [wntr.metrics.pump_power(run.link["flowrate"], run.node["head"], model) for run in (ours, theirs)]
    assert_close(*powers, "power")


def test_scenarios_are_in_si(model, tmp_path):
    model.options.hydraulic.inpfile_units = "GPM"
    model.options.time.duration = 0
    use_darcy_weisbach(model)
    junction, pipe, tank, valve = (
        getattr(model, f"{kind}_name_list")[0] for kind in ["junction", "pipe", "tank", "prv"]
    )
    nodes = {junction: {"add_demand": 0.01, "emitter": 1e-3}, tank: {"level": 2.0}}
    links = {pipe: {"diameter": 0.15, "roughness": 1e-3}, valve: {"setting": 25.0}}

    edited = copy.deepcopy(model)
    edited.add_pattern("flat", [1])
    edited.get_node(junction).add_demand(0.01, "flat")
    edited.get_node(junction).emitter_coefficient = 1e-3
    edited.get_node(tank).init_level = 2.0
    edited.get_link(pipe).diameter, edited.get_link(pipe).roughness = 0.15, 1e-3
    edited.get_link(valve).initial_setting = 25.0
    expected = simulate(edited, tmp_path).node["pressure"]

    network, scenario = cgd.Network(model), {"nodes": nodes, "links": links}
    assert_close(network.solve(scenario=scenario).node["pressure"], expected, "scenario")
    table = {f"{s}.{key}.{name}": [v] for s in scenario for key in scenario[s] for name, v in scenario[s][key].items()}
    rest = {name: values for name, values in table.items() if not name.endswith("setting")}
    grouped = {"nodes": nodes, "groups": [{"links": [key], **change} for key, change in links.items()]}
    observed = [{"node": junction, "field": "pressure", "values": [expected.loc[0, junction] + 2]}]
    for scenarios in [[scenario], [grouped], table, rest | {"link": [valve], "setting": 25.0}]:
        batch = network.batch(scenarios, nodes="all", report={"threshold": 30, "observed": observed})
        assert_close(batch.node["pressure"].loc[0], expected, "batch")
        assert batch.summary["misfit"][0] == pytest.approx(4, rel=0.01)
        customers = [name for name, node in edited.junctions() if node.base_demand > 0]
        assert batch.summary["nodes_below"][0] == (expected[customers] < 30).sum(axis=None)
    assert network.links.loc[pipe, "length"] == pytest.approx(model.get_link(pipe).length)


def add_control(model, condition, attribute="status", kind=controls.Control):
    action = controls.ControlAction(model.get_link(model.pipe_name_list[0]), attribute, 0)
    model.add_control("mine", kind(condition, action))


def at_noon(model, **options):
    return controls.SimTimeCondition(model, "=", 12 * 3600, **options)


def own_pressure(model):
    model.options.hydraulic.demand_model = "PDD"
    next(model.junctions())[1].pressure_exponent = 0.7


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m: next(m.tanks())[1].add_leak(m, 0.01), "the leak at tank"),
        (own_pressure, "own pressure_exponent"),
        (lambda m: setattr(m.options.time, "pattern_interpolation", True), "pattern_interpolation"),
        (lambda m: m.add_pattern("once", wntr.network.Pattern("once", [1, 2], wrap=False)), "pattern once"),
        (lambda m: m.add_pattern("a;b", [1]), "the ID 'a;b'"),
        (lambda m: add_control(m, at_noon(m), "roughness"), "'mine', setting roughness"),
        (lambda m: add_control(m, at_noon(m, repeat=True)), "'mine', a time with repeat"),
        (lambda m: add_control(m, controls.ValueCondition(next(m.tanks())[1], "head", ">", 9)), "'mine'.* a Rule"),
        (
            lambda m: add_control(
                m, controls.OrCondition(at_noon(m), controls.AndCondition(at_noon(m), at_noon(m))), kind=controls.Rule
            ),
            "an AND inside an OR",
        ),
    ],
)
def test_what_a_file_cannot_carry_is_refused_by_name(model, change, cause):
    change(model)
    with pytest.raises(cgd.InputError, match=cause):
        cgd.Network(model)


@pytest.mark.parametrize("units", ["LPS", "GPM"])
def test_leaks_and_own_pressures_are_the_wntr_simulators(units):
    model = wntr.network.WaterNetworkModel()
    model.add_reservoir("R", 40)
    for name, source in (("A", "R"), ("B", "A")):
        model.add_junction(name, 0.01, elevation=10)
        model.add_pipe(f"to-{name}", source, name, 500, 0.2, 100)
    hydraulic = model.options.hydraulic
    hydraulic.inpfile_units, hydraulic.demand_model, hydraulic.required_pressure = units, "PDD", 15
    model.options.time.duration = 3 * 3600
    model.get_node("A").add_leak(model, 1e-3, start_time=1800, end_time=7200)
    model.get_node("B").required_pressure, model.get_node("B").minimum_pressure = 45, 5
    ours = cgd.Simulator(model).run_sim()
    theirs = wntr.sim.WNTRSimulator(model).run_sim()
    assert list(ours.node["leak_demand"]["A"] > 0.01) == [False, True, False, False]
    for name in ("leak_demand", "demand", "pressure"):
        assert_close(ours.node[name][["A", "B"]], theirs.node[name][["A", "B"]], name, share=1e-3)


def test_curves_controls_and_new_elements_are_in_si(model):
    model.options.hydraulic.inpfile_units = "GPM"
    network = cgd.Network(model)
    pump, tank = next(model.pumps())[1], next(model.tanks())[1]
    points = np.array(pump.get_pump_curve().points)
    np.testing.assert_allclose(network.curves.loc[[pump.pump_curve_name], ["x", "y"]], points)
    main = {"id": "main", "from": tank.name, "to": "new", "length": 90, "diameter": 0.1, "roughness": 100}
    scenario = {"curves": {pump.pump_curve_name: points * 1.1}, "controls": {"0": {"level": 1.25}}}
    scenario["add"] = {"junctions": [{"id": "new", "elevation": 7, "demand": 0.002}], "pipes": [main]}
    edited = cgd.Network(network.edit(scenario))
    assert edited.controls["level"][0] == pytest.approx(1.25 / 0.3048)
    assert edited.links.loc["main", "diameter"] == pytest.approx(0.1 / 0.0254)
    assert edited.nodes.loc["new", "elevation"] == pytest.approx(7 / 0.3048)
    assert edited.curves.loc[[pump.pump_curve_name], "y"].iloc[0] == pytest.approx(1.1 * points[0, 1] / 0.3048)


@pytest.mark.filterwarnings("ignore:epanet_quirk")
@pytest.mark.parametrize("start_s", [0, 45000, 64800])
def test_a_saved_model_opens_in_wntr_and_in_epanet(model, tmp_path, start_s):
    model.options.time.start_clocktime = start_s
    model.options.quality.parameter, model.options.quality.trace_node = "TRACE", "River"
    model.options.hydraulic.unbalanced, model.options.hydraulic.unbalanced_value = "CONTINUE", 10
    pipe = model.get_link("P40")
    close, reopen = (controls.ControlAction(pipe, "status", status) for status in (0, 1))
    model.add_control(
        "a", controls.Control(controls.SimTimeCondition(model, "=", 3900), close)
    )  # EPANET's 1:05 is early
    model.add_control("b", controls.Control(controls.TimeOfDayCondition(model, "=", 46800), reopen))
    model.add_control("c", controls.Rule(controls.TimeOfDayCondition(model, ">=", 72000), [reopen], name="c"))
    path = tmp_path / "saved.inp"
    cgd.Network(model).save(path)
    read = wntr.network.WaterNetworkModel(str(path))
    assert read.options.time == model.options.time
    assert cgd.Network(read).solve().node["head"].equals(cgd.Network(model).solve().node["head"])
    toolkit = wntr.epanet.toolkit.ENepanet()
    toolkit.ENopen(str(path), str(tmp_path / "report"), "")
    assert toolkit.ENgettimeparam(0) == 12 * 3600
    toolkit.ENclose()


@pytest.mark.filterwarnings("ignore:epanet_quirk")
def test_sensors_take_si(model, town):
    events = {"start_every": "6:00", "duration": "12:00"}
    in_si = cgd.Network(model).sensors(2, mass=1e-3, threshold=1e-3, hazard=2e-3, decay=1 / 86400, **events)
    as_file = cgd.Network(town).sensors(2, mass=60000, threshold=1, hazard=2, decay=1, **events)
    assert in_si.scores["likelihood"] == pytest.approx(as_file.scores["likelihood"], abs=0.01)
    assert in_si.scores["likelihood"] > 0.1
