"""Derivatives against central differences of the batch itself. CGD_TEST_BACKEND=gpu checks a GPU's too."""

import os
import re
from pathlib import Path

import numpy as np
import pytest

import cgd

TEXT = (Path(__file__).parents[1] / "data/every_law.inp").read_text()
BACKEND = os.environ.get("CGD_TEST_BACKEND", "cpu")
VARIABLES = ["roughness", "diameter", "demand", "emitter", "setting", "speed"]
SENSORS = [("node", "pressure", "H"), ("node", "head", "E"), ("node", "level", "Tower"), ("node", "demand", "Bowl")]
SENSORS += [("node", "percent_full", "Bowl"), ("node", "demand", "F"), ("node", "emitter_flow", "L")]
SENSORS += [("node", "deficit", "G"), ("node", "demand", "High"), ("node", "pressure", "K")]
SENSORS += [("link", "flow", link) for link in ("Reduce", "Sustain", "Law", "Limit", "Part", "DF", "Shut", "Break")]
SENSORS += [("link", "velocity", "Throttle"), ("link", "velocity", "BC"), ("link", "headloss", "EF")]
SENSORS += [("link", "headloss", "Points"), ("link", "headloss", "Again")]
SWITCHES = "[CONTROLS]\nLINK Law CLOSED IF NODE Tower ABOVE 4.15\nLINK Law OPEN IF NODE Tower BELOW 4.05\n"


def with_roughness(formula, scale):
    pipes = re.search(r"\[PIPES].*?\n\n", TEXT, re.S).group()
    scaled = re.sub(r"^((?:\S+ ){5})(\d+)", lambda m: f"{m[1]}{int(m[2]) * scale}", pipes, flags=re.M)
    return TEXT.replace(pipes, scaled).replace("H-W", formula)


def observed(duration):
    times = sorted({0, duration // 3, duration})
    return [
        {space: name, "field": field, "times": times, "values": [1.0] * len(times), "weight": 1 / (1 + i)}
        for i, (space, field, name) in enumerate(SENSORS)
    ]


def values_of(net, variable):
    if variable in ("demand", "emitter"):
        junctions = net.nodes[net.nodes["type"] == "junction"]
        values = junctions["base_demand" if variable == "demand" else variable]
        return "nodes", values[values > 0]
    types = {"roughness": "pipe cv", "diameter": "pipe cv prv psv fcv tcv pbv pcv gpv", "speed": "pump"}
    links = net.links[net.links["type"].isin(types.get(variable, "pump prv psv fcv tcv pbv pcv").split())]
    return "links", links["setting" if variable == "speed" else variable]


def differences(net, variable, result, step=1e-4, **params):
    space, values = values_of(net, variable)
    scenarios = [{space: {i: {variable: v * (1 + side * step)}}} for i, v in values.items() for side in (1, -1)]
    found = result(net.batch(scenarios, backend="cpu", **params))
    return values, ((found[0::2] - found[1::2]).T / (2 * step * values.to_numpy())).T


def misfits(batch):
    return batch.summary["misfit"].to_numpy()


RESHAPED = {
    "demand_model": "pda",
    "required_pressure": 20,
    "emitter_backflow": False,
    "curves": {"many": [[0, 78], [12, 68], [22, 55], [35, 20]], "one": [[21, 71]]},
    "nodes": {
        "Tower": {"tank_diameter": 11, "max_level": 9},
        "G": {"elevation": 3, "node_required_pressure": 40, "node_minimum_pressure": 4},
        "F": {"elevation": 1, "leak_opening": 1e-5},
    },
}
CASES = {
    "hazen_williams": (TEXT, {}),
    "darcy_weisbach": (with_roughness("D-W", 0.004), {}),
    "chezy_manning": (with_roughness("C-M", 0.0001), {}),
    "pressure_driven": (TEXT, {"demand_model": "pda", "minimum_pressure": 5, "required_pressure": 55}),
    "reshaped": (TEXT, RESHAPED),
    "leaks": (TEXT + "[LEAKAGE]\nAB 3 0.05\nGH 2 0\n", {}),
}


@pytest.mark.parametrize("duration", [0, 10800])
@pytest.mark.parametrize("case", CASES)
def test_the_gradient_is_that_of_central_differences(case, duration):
    net, scenario = cgd.Network(CASES[case][0]), CASES[case][1]
    params = {"duration": duration, "scenario": scenario}
    report = {"observed": observed(duration)}
    batch = net.batch([{}], report=report | {"gradient": VARIABLES}, backend=BACKEND, **params)
    assert list(batch.summary["validity"]) == ["smooth"]
    assert misfits(batch) == misfits(net.batch([{}], report=report, backend=BACKEND, **params))
    for variable in VARIABLES:
        values, expected = differences(net, variable, misfits, report=report, **params)
        gradient = batch.gradient[variable].iloc[0]
        scaled, expected = gradient[values.index] * values, expected * values
        np.testing.assert_allclose(scaled, expected, 1e-5, 1e-6 * np.abs(expected).max(), err_msg=variable)
        assert variable == "emitter" or not gradient.drop(values.index).any()


def test_a_pressure_breaker_has_a_gradient():
    """Its conductance of 1e8 leaves noise in the flows, so differences need longer steps and give fewer digits."""
    net = cgd.Network(TEXT.replace("TCV 480", "PBV 4").replace("Flowchange", ";"))
    report = {"observed": observed(0)}
    batch = net.batch([{}], duration=0, report=report | {"gradient": ["setting"]}, backend=BACKEND)
    values, expected = differences(net, "setting", misfits, step=1e-2, duration=0, report=report)
    assert batch.gradient["setting"]["Break"][0] == pytest.approx(expected[values.index.get_loc("Break")], rel=1e-2)


def test_an_emitter_that_is_not_there_has_the_gradient_of_one_that_appears():
    net, report = cgd.Network(TEXT), {"observed": observed(0)}
    scenarios = [{}, {"nodes": {"H": {"emitter": 1e-4}}}]
    batch = net.batch(scenarios, duration=0, report=report | {"gradient": ["emitter"]}, backend=BACKEND)
    assert batch.gradient["emitter"]["H"].mean() == pytest.approx(np.diff(misfits(batch))[0] / 1e-4, rel=1e-4)


def picked(batch):
    return np.concatenate([batch.raw["nodes"]["pressure"], batch.raw["links"]["flow"]], axis=2)


SELECTION = {"nodes": ["H", "Tower", "K"], "links": ["Reduce", "CT"], "fields": ["pressure", "flow"]}


def test_the_jacobian_is_that_of_central_differences():
    net = cgd.Network(TEXT)
    batch = net.batch([{}], report={"jacobian": VARIABLES}, backend=BACKEND, **SELECTION)
    for variable in VARIABLES:
        values, expected = differences(net, variable, picked, **SELECTION)
        jacobian = batch.jacobian[variable][values.index] * values
        assert jacobian.index[6] == (0, 3600, "pressure:Tower")
        expected = expected.reshape(len(values), -1).T * values.to_numpy()
        np.testing.assert_allclose(jacobian, expected, 1e-5, 1e-6 * np.abs(expected).max(), err_msg=variable)


def test_a_switching_time_moves_with_the_parameters():
    net = cgd.Network(TEXT + SWITCHES)
    params = {"nodes": ["Tower"], "links": ["CT"], "fields": ["pressure", "flow"], "times": [10800]}
    batch = net.batch([{}], report={"jacobian": ["demand"]}, backend=BACKEND, **params)
    assert (batch.summary["validity"][0], batch.summary["switch_link"][0]) == ("switching", "Law")
    # A run rounds each switch to a second, which is 0.1 mm of level: so the steps are long, and 6e-4 is left.
    values, expected = differences(net, "demand", picked, step=0.1, **params)
    np.testing.assert_allclose(batch.jacobian["demand"][values.index].iloc[0], expected[:, 0, 0], 0.01, 6e-4)


@pytest.mark.parametrize("controls", ["", SWITCHES, SWITCHES.replace("4.15", "4.07")])
def test_weights_give_the_product_with_the_jacobian(controls):
    """The last switches more often than the tape has room for."""
    net, scenarios = cgd.Network(TEXT + controls), {"demand_multiplier": np.linspace(0.9, 1.1, 11)}
    jacobian = net.batch(scenarios, report={"jacobian": VARIABLES}, backend=BACKEND, **SELECTION).raw["jacobian"]
    weights = np.random.default_rng(1).normal(size=(11, 4, 5))
    report = {"weights": {"nodes": {"pressure": weights[..., :3]}, "links": {"flow": weights[..., 3:]}}}
    batch = net.batch(scenarios, report=report | {"gradient": VARIABLES}, backend=BACKEND, **SELECTION)
    for variable in VARIABLES:
        expected = np.einsum("stp,stpe->se", weights, jacobian[variable])
        np.testing.assert_allclose(batch.gradient[variable], expected, 1e-6, 1e-7 * np.abs(expected).max())


def test_a_gradient_does_not_depend_on_the_rest_of_the_batch():
    net, report = cgd.Network(TEXT + SWITCHES), {"observed": observed(10800), "gradient": ["roughness"]}
    factors = np.linspace(0.9, 1.1, 21)
    whole = net.batch({"demand_multiplier": factors}, report=report, backend=BACKEND).gradient["roughness"]
    alone = net.batch({"demand_multiplier": factors[13:14]}, report=report, backend=BACKEND).gradient["roughness"]
    assert (whole.iloc[13] == alone.iloc[0]).all()


def test_both_backends_give_the_same_derivatives(start_daemon):
    net = cgd.Network(TEXT + SWITCHES.replace("4.15", "4.07"), client=cgd.Client(start_daemon(gpu=True).address))
    assert net.solve(backend="cpu").raw["summary"]["steps"] > 20  # more than the tape holds
    scenarios = {"demand_multiplier": [0.9, 1.0, 1.1], "demand_model": ["dda", "pda", "dda"]}
    for kind, report in {"gradient": {"observed": observed(10800)}, "jacobian": SELECTION}.items():
        cpu, gpu = (net.batch(scenarios, report=report | {kind: VARIABLES}, backend=b).raw for b in ("cpu", "gpu"))
        for variable, expected in cpu[kind].items():
            np.testing.assert_allclose(gpu[kind][variable], expected, 1e-6, 1e-7 * np.abs(expected).max())


@pytest.mark.filterwarnings("ignore:no_effect")
def test_a_speed_counts_only_until_a_control_sets_the_pump():
    net, report = cgd.Network(TEXT + "[CONTROLS]\nLINK Law 0.95 AT TIME 1\n"), {"observed": observed(10800)}
    batch = net.batch([{}], report=report | {"gradient": ["speed"]}, backend=BACKEND)
    values, expected = differences(net, "speed", misfits, report=report)
    np.testing.assert_allclose(batch.gradient["speed"].iloc[0][values.index], expected, 1e-5)


def test_a_valve_on_the_point_of_opening_makes_the_gradient_invalid():
    net, report = cgd.Network(TEXT), {"observed": observed(0), "gradient": ["demand"]}
    wide_open = net.solve(duration=0, scenario={"links": {"Again": {"setting": 200}}})
    at_the_edge = {"links": {"Again": {"setting": wide_open.node["pressure"]["G"][0]}}}
    with pytest.warns(cgd.ModelWarning, match="invalid_derivative: in 1 of 2"):
        summary = net.batch([{}, at_the_edge], duration=0, report=report, backend=BACKEND).summary
    assert list(summary["validity"]) == ["smooth", "invalid"]
    assert summary["switch_link"][1] == "Again"


@pytest.mark.parametrize(
    ("scenario", "report", "message"),
    [
        ({}, {"gradient": ["demand"]}, "needs report.observed"),
        ({}, {"gradient": ["length"], "observed": observed(0)}, "roughness"),
        ({}, {"jacobian": ["demand"]}, "needs sensors"),
        ({}, {"jacobian": ["demand"], "links": ["AB"]}, "'status', which has no derivative"),
        ({}, {"gradient": ["demand"], "nodes": ["A"], "weights": {"nodes": {"head": [1]}}}, "1 numbers for"),
        ({"links": {"AB": {"roughness": 90, "start": 60}}}, {"gradient": ["demand"], "observed": []}, "on the way"),
    ],
)
def test_what_has_no_derivative_is_refused(scenario, report, message):
    with pytest.raises(cgd.InputError, match=message):
        cgd.Network(TEXT).batch([scenario], report=report)


def test_a_wntr_model_has_its_derivatives_in_si(town):
    model = pytest.importorskip("wntr").network.WaterNetworkModel(str(town))
    net, pipe = cgd.Network(model), model.pipe_name_list[5]
    diameter = model.get_link(pipe).diameter
    scenarios = [{"links": {pipe: {"diameter": diameter * scale}}} for scale in (1, 1.001, 0.999)]
    params = {"duration": 0, "links": [pipe], "fields": ["flow"], "scenario": {"accuracy": 1e-5}}
    batch = net.batch(scenarios, report={"jacobian": ["diameter"]}, **params)
    flows = batch.link["flowrate"][pipe].to_numpy()
    expected = pytest.approx((flows[1] - flows[2]) / (0.002 * diameter), rel=1e-4)
    assert batch.jacobian["diameter"][pipe].iloc[0] == expected
    report = {"gradient": ["diameter"], "weights": {"links": {"flow": np.ones((3, 1, 1))}}}
    assert net.batch(scenarios, report=report, **params).gradient["diameter"][pipe].iloc[0] == expected
