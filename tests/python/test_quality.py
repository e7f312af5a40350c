import json
import subprocess

import numpy as np
import pandas as pd
import pytest

import cgd

pytestmark = pytest.mark.filterwarnings("ignore:epanet_quirk")

FIELDS = ["quality", "reaction_rate"]
DOSE = {"source_type": "mass", "source_strength": 900}
SCENARIOS = [
    {"demand_multiplier": 1.1, "nodes": {"U7": DOSE | {"start": 1000, "end": "3:00"}}},
    {"bulk_coefficient": -2, "nodes": {"U20": {"source_type": "setpoint", "source_strength": 2}}},
    {"nodes": {"Tower": {"source_type": "flowpaced", "source_strength": 1.5, "initial_quality": 3}}},
    {"nodes": {"River": {"source_strength": 3, "source_pattern": [0.5, 1, 2]}}},
    {"groups": [{"links": "all", "length_scale": 1.2, "start": "2:00"}], "wall_coefficient": -1},
    {"quality_type": "age", "nodes": {"Tower": {"level_scale": 0.8, "start": "1:30"}}},
    {"trace_node": "U7"},
]


def make_network(town, more="", mixing="MIXED", **options):
    extra = f"""[MIXING]\nTower {mixing}\n[REACTIONS]\nGlobal Bulk -0.8\nGlobal Wall -0.3\n[QUALITY]\nRiver 1
        [OPTIONS]\nQuality Chlorine mg/L\n{more}\n[END]"""
    return cgd.Network(town.read_text().replace("[END]", extra).encode(), **options)


def assert_same_water(found, expected, row=None, atol=1e-9):
    for space, field in [("node", "quality"), ("link", "quality"), ("link", "reaction_rate")]:
        values = getattr(found, space)[field]
        np.testing.assert_allclose(
            values if row is None else values.loc[row], getattr(expected, space)[field], atol=atol
        )


@pytest.mark.parametrize(
    ("scenario", "lines"),
    [
        ({"quality_type": "age"}, "[OPTIONS]\nQuality Age"),
        ({"trace_node": "U7"}, "[OPTIONS]\nQuality Trace U7"),
        ({"bulk_coefficient": -3, "wall_coefficient": -1}, "[REACTIONS]\nGlobal Bulk -3\nGlobal Wall -1"),
        ({"nodes": {"U5": {"initial_quality": 4}}}, "[QUALITY]\nU5 4"),
        (
            {"nodes": {"U7": DOSE | {"start": "2:00", "end": "4:00"}}},
            "[PATTERNS]\nDose 0 0 1 1 0 0 0 0 0\n[SOURCES]\nU7 MASS 900 Dose",
        ),
    ],
)
def test_a_scenario_gives_the_quality_of_the_edited_file(town, scenario, lines):
    run = make_network(town).solve(scenario=scenario, duration="8:00", fields=FIELDS)
    assert_same_water(run, make_network(town, lines).solve(duration="8:00", fields=FIELDS))


def test_a_pipes_own_coefficients_outlast_the_global_ones(town):
    pipe = cgd.Network(town).links.query("type == 'pipe'").index[0]
    scenario = {"bulk_coefficient": -3, "links": {pipe: {"pipe_wall_coefficient_scale": 4}}}
    run = make_network(town, f"[REACTIONS]\nBulk {pipe} -9").solve(scenario=scenario, fields=FIELDS)
    edited = make_network(town, f"[REACTIONS]\nBulk {pipe} -9\nWall {pipe} -1.2\nGlobal Bulk -3")
    assert_same_water(run, edited.solve(fields=FIELDS))


def test_a_source_between_steps_doses_for_its_own_time_and_leaves_the_flows(town):
    network = cgd.Network(town)
    scenario = {"nodes": {"U7": DOSE | {"start": 1000, "end": 1130}}}
    run = network.solve(scenario=scenario, quality_type="chemical", duration="2:00")
    assert run.raw["mass_balance"]["inflow"] == pytest.approx(900 * 130 / 60)
    assert run.link["flow"].equals(network.solve(duration="2:00").link["flow"])


@pytest.mark.parametrize("corrected", [False, True])
@pytest.mark.parametrize("mixing", ["MIXED", "2COMP 0.3", "FIFO", "LIFO"])
def test_a_batch_gives_single_runs_for_every_source_and_tank(town, mixing, corrected):
    network = make_network(town, mixing=mixing)
    params = {"duration": "12:00", "fields": FIELDS, "corrected": corrected}
    batch = network.batch(SCENARIOS * 3, **params)
    assert batch.units["quality"] == "mixed"
    for i, scenario in enumerate(SCENARIOS):
        run = network.solve(scenario=scenario, **params)
        assert_same_water(batch, run, i + 2 * len(SCENARIOS), atol=1e-6)  # a flow may round the other way
        assert batch.summary["max_quality"][i] == pytest.approx(run.raw["quality_summary"]["highest"]["value"])


def test_a_table_gives_what_a_list_does(town):
    network = make_network(town)
    table = pd.DataFrame(
        {"node": ["U7", "U20"], "start": ["1:00", "2:00"], "all.pipe_bulk_coefficient": [-1, -2]} | DOSE
    )
    listed = [
        {"nodes": {node: DOSE | {"start": start}}, "groups": [{"links": "all", "pipe_bulk_coefficient": bulk}]}
        for node, start, bulk in [("U7", "1:00", -1), ("U20", "2:00", -2)]
    ]
    assert_same_water(network.batch(table, fields=FIELDS), network.batch(listed, fields=FIELDS), atol=0)


def test_the_summary_follows_from_the_values_at_each_step(town):
    network = make_network(town, "[TIMES]\nReport Timestep 0:05")
    criteria = {"window": 7200, "low": 0.3, "high": 1, "sensors": ["U20", "U24"], "threshold": 0.5, "hazard": 0.6}
    scenario = {"nodes": {"U7": DOSE}}
    batch = network.batch([scenario], duration="6:00", fields=["quality", "demand"], report={"quality": criteria})
    junctions = network.nodes.query("type == 'junction'").index
    quality, demand = (batch.node[field].loc[0][junctions] for field in ("quality", "demand"))
    litres = demand.clip(lower=0).shift() * 300 * {"LPS": 1, "GPM": 28.317 / 448.831}[network.units["flow"]]
    late, found = quality.index > 4 * 3600, batch.summary.iloc[0]
    assert found["max_quality"] == quality[late].where(demand > 0).max(axis=None)
    assert found["min_quality"] == quality.at[found["min_quality_time"], found["min_quality_node"]]
    assert found["min_quality"] == quality[late].where(demand > 0).min(axis=None)
    outside = litres[late].where((quality < 0.3) | (quality > 1)).sum().sum() / litres[late].sum().sum()
    assert found["share_outside"] == pytest.approx(outside, rel=1e-6)  # demands are rounded to single precision
    assert found["detection_time"] == (quality[criteria["sensors"]] > 0.5).any(axis=1).idxmax() > 0
    before = quality.index <= found["detection_time"]
    assert found["mass_consumed"] == pytest.approx((litres * quality)[before].sum().sum(), rel=1e-6)


def test_a_step_is_summed_up_by_the_criteria_of_a_batch(town):
    network = make_network(town)
    criteria = {"low": 0.3, "high": 1, "sensors": ["U20", "U24"], "threshold": 0.5, "hazard": 0.6}
    params = {"scenario": {"nodes": {"U7": DOSE}}, "report": {"quality": criteria}}
    expected = network.batch([{}], duration="6:00", **params).summary.iloc[0]
    with network.simulation(2, **params) as simulation:
        seen = simulation.step(6 * 3600).summary
    for name in ("share_outside", "detection_time", "mass_consumed", "volume_consumed"):
        assert seen[name][1] == pytest.approx(expected[name], rel=1e-6)  # demands are rounded to single precision
        assert seen[name][1] > 0


def test_a_study_of_the_hydraulics_says_that_it_leaves_quality_out(town):
    network = cgd.Network(town)
    with pytest.warns(cgd.ModelWarning, match="no_effect: 'quality_type'"):
        network.fireflow(nodes=["School"], quality_type="age")


@pytest.mark.filterwarnings("ignore:no_effect")
@pytest.mark.parametrize("corrected", [False, True])
def test_a_saved_state_and_steps_go_on_as_one_run(town, corrected):
    network = make_network(town, mixing="FIFO")
    params = {"scenario": SCENARIOS[0], "corrected": corrected, "fields": ["quality"]}
    single = network.solve(duration="6:00", times="end", **params).node["quality"].to_numpy()
    state = network.solve(duration="2:00", report={"end_state": True}, **params).end_state
    resumed = network.solve(duration="4:00", start_state=state, times="end", **params)
    np.testing.assert_allclose(resumed.node["quality"], single, 1e-12)
    resumed = network.batch([{}], duration="4:00", start_state=state, times="end", **params)
    np.testing.assert_allclose(resumed.node["quality"], single, atol=1e-6)  # a flow may round the other way
    whole = network.batch([{}], duration="6:00", times="end", **params).node["quality"].to_numpy()
    state = network.batch([{}], duration="2:00", report={"end_state": True}, **params).end_state[0]
    states = network.batch([{}, {}], duration="1:00", start_state=state, report={"end_state": True}, **params).end_state
    resumed = network.batch([{}, {}], duration="3:00", start_state=states, times="end", **params)
    np.testing.assert_allclose(resumed.node["quality"].loc[1], whole, 1e-12)
    with network.simulation(5, start_state=state, **params) as simulation:
        simulation.step(3600, {"nodes.U20.source_type": "flowpaced", "nodes.U20.source_strength": np.arange(5.0)})
        simulation.reset([1])
        simulation.step(3 * 3600)
        seen = simulation.step(3600).node["quality"]
    np.testing.assert_allclose(seen[1:2], whole, 1e-12)
    assert seen[4].max() >= 4


def test_fewer_scenarios_than_threads_step_as_a_batch_runs(town, start_daemon):
    with cgd.Client(start_daemon("--threads", "4").address) as client:
        network, fields = cgd.Network(town, client=client), ["quality", "flow"]
        batch = network.batch([{}, {}], duration="2:00", times="end", fields=fields)
        with network.simulation(2, fields=fields) as simulation:
            seen = simulation.step(7200)
    np.testing.assert_array_equal(seen.link["flow"], batch.link["flow"])
    np.testing.assert_array_equal(seen.node["quality"], batch.node["quality"])


def test_a_reservoir_takes_its_new_quality_after_a_state(town):
    network, change = make_network(town), {"nodes": {"River": {"initial_quality": 4}}}
    state = network.solve(duration="2:00", report={"end_state": True}).end_state
    assert (network.solve(duration="2:00", start_state=state, scenario=change).node["quality"]["River"] == 4).all()
    with network.simulation(1, start_state=state, nodes=["River"], fields=["quality"]) as simulation:
        assert simulation.step(3600, {"nodes.River.initial_quality": 4}).node["quality"][0, 0] == 4


@pytest.mark.parametrize(
    ("nodes", "kind"),
    [
        ({"U7": {"source_strength": 5}}, "source_without_inflow"),
        (
            {"U7": {"source_type": "concen", "source_strength": 5, "start": "1:00", "end": "2:00"}},
            "source_without_inflow",
        ),
        ({"U7": {"source_type": "mass", "start": "1:00", "end": "2:00"}}, "no_substance_to_change"),
        ({"U7": {"source_strength_scale": 2}}, "no_substance_to_change"),
        ({"U7": {"initial_quality_scale": 2}}, "no_substance_to_change"),
        ({"U7": DOSE}, None),
        ({"U7": DOSE | {"source_strength": 0}}, None),
        ({"U7": {"source_strength": 5, "demand": -1}}, None),
        ({"River": {"source_strength": 5}}, None),
        ({"River": {"initial_quality_scale": 2}}, None),
    ],
)
@pytest.mark.filterwarnings("ignore::cgd.ModelWarning")
def test_a_source_that_can_add_nothing_is_warned_of(town, nodes, kind):
    batch = make_network(town).batch([{}, {"nodes": nodes}], duration="3:00")
    assert [found["kind"] for found in batch.raw["no_effect"]] == ([kind] if kind else [])


def test_a_step_warns_of_quality_that_is_not_followed(town):
    with make_network(town).simulation(1) as simulation, pytest.warns(cgd.ModelWarning, match="quality: true"):
        simulation.step(3600, {"nodes.U7.source_type": "mass", "nodes.U7.source_strength": 4})


def test_a_state_with_other_water_or_damaged_water_is_refused(town):
    network = cgd.Network(town)
    state = np.array(network.solve(duration="1:00", report={"end_state": True}).raw["end_state"])
    with pytest.raises(cgd.InputError, match="another type"):
        network.solve(start_state=state, quality_type="chemical")
    with pytest.raises(cgd.InputError, match="cut short"):
        network.solve(start_state=state[: np.flatnonzero(state)[-1] - 2])
    length = len(network.solve(duration=0, quality=False, report={"end_state": True}).raw["end_state"])
    state[length + 6 + 2 * len(network.nodes) + 1] += 1  # the number of segments in the first link
    with pytest.raises(cgd.InputError, match="does not fit"):
        network.solve(start_state=state)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"scenario": {"nodes": {"U999": DOSE}}}, "unknown node 'U999'"),
        ({"quality_type": "trace:Rivr"}, "did you mean 'River'"),
        ({"quality_type": "trace"}, "trace:NODE"),
        ({"scenario": {"nodes": {"U7": {"initial_quality": 1, "start": 3600}}}}, "takes no start"),
        ({"report": {"quality": {"low": 2, "high": 1}}}, "must not be above"),
    ],
)
def test_bad_input_is_named(town, params, message):
    with pytest.raises(cgd.InputError, match=message):
        cgd.Network(town).solve(**params)


def test_a_source_without_a_chemical_is_warned_of(town):
    with pytest.warns(cgd.ModelWarning, match="only with quality_type chemical"):
        cgd.Network(town).solve(scenario={"nodes": {"U7": DOSE}})


def test_the_gpu_gives_the_cpus_water_also_when_it_runs_short_of_room(town, start_daemon):
    with cgd.Client(start_daemon("--limit", "device_bytes=6M", gpu=True).address) as client:
        for mixing, corrected in [("MIXED", False), ("2COMP 0.3", True), ("FIFO", False), ("LIFO", True)]:
            network = make_network(town, mixing=mixing, client=client)
            params = {"duration": "4:00", "fields": FIELDS, "corrected": corrected, "report": {"end_state": True}}
            gpu, cpu = (network.batch(SCENARIOS, backend=backend, **params) for backend in ("gpu", "cpu"))
            assert_same_water(gpu, cpu, atol=0.02)  # rounding decides whether water within TOLERANCE blends
            np.testing.assert_allclose(gpu.summary["max_quality"], cpu.summary["max_quality"], rtol=1e-4)
            assert gpu.summary["quirks"].equals(cpu.summary["quirks"])

        network = make_network(town, "Tolerance 0\n[TIMES]\nQuality Timestep 0:00:30", client=client)
        params = {"quality_type": "age", "fields": ["quality"], "backend": "gpu"}
        crowded = network.batch([{}] * 16, duration="2:00", times="end", **params).node["quality"]
        with network.simulation(2, **params) as simulation:
            simulation.step(3600)
            np.testing.assert_array_equal(simulation.step(3600).node["quality"], crowded[-2:])


def test_submit_prints_the_summary(town):
    command = ["cgctl", "submit", town, "--quality-type", "age", "--duration", "48:00", "--max-quality", "10"]
    found = json.loads(subprocess.check_output([*command, "--json"]))["quality_summary"]
    text = subprocess.check_output(command, text=True)
    assert f"highest {found['highest']['value']:.4g} hrs at junction {found['highest']['node']}" in text
    assert f"{100 * found['share_outside']:.3g}% of demand above 10 hrs over the last 24:00" in text


def test_only_a_chemical_is_consumed(town):
    rows = [{"quality_type": "chemical"}, {"quality_type": "age"}, {"trace_node": "River"}]
    summary = make_network(town).batch(rows, duration="6:00").summary
    assert (summary.loc[0, ["mass_consumed", "volume_consumed"]] > 0).all()
    assert summary.loc[1:, ["mass_consumed", "volume_consumed"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("quality", "options", "said"),
    [
        ("None", "--min-quality 0.5", "no QUALITY option, so give a quality_type"),
        ("None", "--quality-type age --duration 0", "since the duration is 0"),
        ("Age", "--max-quality 5 --duration 0", "since the duration is 0"),
        ("Chlorine", "--sensors U6 --threshold 2", "not detected: no sensor is above 2 mg/L"),
        ("Chlorine", "--hazard 2", " 0 m3 consumed above 2 mg/L\n"),
        ("Chlorine", "--sensors U6", "m3 consumed above 0.3 mg/L until then"),
    ],
)
def test_cgctl_submit_answers_what_it_is_asked_of_quality(town, tmp_path, quality, options, said):
    path = tmp_path / "t.inp"
    path.write_text(town.read_text().replace("[END]", f"[QUALITY]\nRiver 1\n[OPTIONS]\nQuality {quality}"))
    assert said in subprocess.check_output(["cgctl", "submit", path, *options.split()], text=True)
    assert said not in subprocess.check_output(["cgctl", "submit", path], text=True)


def test_a_batch_warns_of_quality_that_has_no_time(town):
    with pytest.warns(cgd.ModelWarning, match="since the duration is 0"):
        cgd.Network(town).batch([{}], quality_type="age", duration=0)
