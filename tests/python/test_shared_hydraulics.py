import subprocess

import numpy as np
import pandas as pd
import pytest

import cgd

pytestmark = pytest.mark.filterwarnings("ignore:epanet_quirk")

FIELDS = ["quality", "reaction_rate", "demand", "flow"]
ROUNDING = {"rtol": 1e-9, "atol": 1e-9}
EVENTS = [
    {},
    {"nodes": {"U7": {"source_type": "mass", "source_strength": 900, "source_pattern": [0, 1, 1, 1] + [0] * 20}}},
    {"nodes": {"U20": {"source_type": "setpoint", "source_strength": 2, "source_pattern": [1, 0, 3]}}},
    {"nodes": {"Tower": {"source_type": "flowpaced", "source_strength": 1.5}, "U3": {"initial_quality": 7}}},
    {"nodes": {"River": {"source_type": "concen", "source_strength": 3, "source_pattern": [0, 1, 1]}}},
    {"nodes": {"River": {"source_type": "setpoint", "source_strength": 4}, "Tower": {"initial_quality": 5}}},
    {"nodes": {"U2": {"source_type": "concen", "source_strength": 9}, "U13": {"source_strength": 0}}},
]


def make_network(town, mixing="MIXED", quality="Chlorine mg/L", reactions="Global Bulk -0.8\nGlobal Wall -0.3", **more):
    """With a source of its own, a junction where water enters, and single runs that never blend."""
    extra = f"""[MIXING]\nTower {mixing}\n[REACTIONS]\n{reactions}\n[QUALITY]\nRiver 1\nU5 0.5\n[DEMANDS]\nU2 -0.5
        [SOURCES]\nU13 MASS 40\n[OPTIONS]\nQuality {quality}\nTolerance 0\n[END]"""
    return cgd.Network(town.read_text().replace("[END]", extra).encode(), **more)


def assert_like_single_runs(network, events, **params):
    batch = network.batch(events, shared_hydraulics=True, fields=FIELDS, **params)
    for i, event in enumerate(events):
        run = network.solve(scenario=event, fields=FIELDS, **params)
        for space, field in [("node", "quality"), ("link", "quality"), ("link", "reaction_rate")]:
            np.testing.assert_allclose(getattr(batch, space)[field].loc[i], getattr(run, space)[field], **ROUNDING)
        # A batch rounds its heads otherwise, and a pipe at rest turns that into a trickle.
        np.testing.assert_allclose(batch.link["flow"].loc[i], run.link["flow"], rtol=1e-9, atol=1e-6)


@pytest.mark.parametrize("corrected", [False, True])
@pytest.mark.parametrize("mixing", ["MIXED", "2COMP 0.3", "FIFO", "LIFO"])
def test_every_source_and_tank_model_gives_a_single_run(town, mixing, corrected):
    assert_like_single_runs(make_network(town, mixing), EVENTS, corrected=corrected)


@pytest.mark.parametrize("quality", ["Age", "Trace River", "Trace U7"])
def test_age_and_traces_may_differ_in_their_start(town, quality):
    assert_like_single_runs(
        make_network(town, "2COMP 0.3", quality), [{}, {"nodes": {"Tower": {"initial_quality": 30}}}]
    )


def test_the_summary_follows_from_the_qualities_at_each_step(town, tmp_path):
    fine = tmp_path / "fine.inp"
    wide = town.read_text().replace("6          14 ", "6          140 ")  # so that no switch cuts a step short
    fine.write_text(wide.replace("[END]", "[TIMES]\nReport Timestep 0:05\nDuration 9:00\n[END]"))
    criteria = {"window": 7200, "low": 0.2, "high": 2, "sensors": ["U26", "U24"], "threshold": 1.5, "hazard": 1.1}
    batch = make_network(fine).batch(
        EVENTS, shared_hydraulics=True, fields=["quality", "demand"], nodes="all", report={"quality": criteria}
    )
    assert 0 < (batch.summary["detection_time"] >= 0).sum() < len(EVENTS)
    for i, row in batch.summary.iterrows():
        quality, demand = (batch.node[f].loc[i].drop(columns=["River", "Tower"]) for f in ("quality", "demand"))
        drawn_l = demand.clip(lower=0).shift(1) * 300
        seen = quality.index[(quality[criteria["sensors"]] > 1.5).any(axis=1) & (quality.index > 0)]
        end_s, late = seen[0] if len(seen) else None, quality.index > 7 * 3600
        consumed = quality[demand > 0].loc[7 * 3600 :]
        assert not len(seen) or row["detection_time"] == end_s
        assert (row["max_quality"], row["min_quality"]) == (consumed.max().max(), consumed.min().min())
        assert quality.loc[row["max_quality_time"], row["max_quality_node"]] == row["max_quality"]
        expected = {
            "mass_consumed": (drawn_l * quality).loc[:end_s].sum().sum(),
            "volume_consumed": drawn_l[quality > 1.1].loc[:end_s].sum().sum() / 1000,
            "share_outside": drawn_l[(quality < 0.2) | (quality > 2)][late].sum().sum() / drawn_l[late].sum().sum(),
        }
        assert row[list(expected)].to_dict() == pytest.approx(expected, rel=1e-4)  # EPANET's rounded litre


def test_the_summary_is_that_of_a_batch_that_shares_nothing(town):
    criteria = {"window": 10000, "low": 0.2, "high": 2, "sensors": ["U26", "U24"], "threshold": 1.5, "hazard": 1.1}
    shared, apart = (
        make_network(town).batch(EVENTS, shared_hydraulics=shares, report={"quality": criteria}).summary
        for shares in (True, False)
    )
    pd.testing.assert_frame_equal(shared.drop(columns="quirks"), apart.drop(columns="quirks"), rtol=1e-6)


def test_an_event_does_not_depend_on_its_neighbours_or_on_being_in_a_table(town):
    network, rng = make_network(town), np.random.default_rng(1)
    table = pd.DataFrame({"node": rng.choice(["U7", "U13", "Tower"], 70), "source_strength": rng.uniform(1, 99, 70)})
    table = table.assign(source_type="mass", start=rng.integers(0, 9000, 70), end=10000)
    params = {"shared_hydraulics": True, "fields": ["quality"], "duration": "6:00"}
    whole = network.batch(table, **params)
    for i in (0, 33, 69):
        change = table.to_dict("records")[i]
        alone = network.batch([{"nodes": {change.pop("node"): change}}], **params)
        np.testing.assert_array_equal(alone.node["quality"].loc[0], whole.node["quality"].loc[i])
        assert alone.summary.loc[0, "mass_consumed"] == whole.summary.loc[i, "mass_consumed"]


def test_a_source_with_a_start_and_an_end_is_one_with_that_pattern(town):
    timed = {"nodes": {"U7": {"source_type": "mass", "source_strength": 900, "start": 3600, "end": 4 * 3600}}}
    quality = make_network(town).batch([timed, EVENTS[1]], shared_hydraulics=True, fields=["quality"]).node["quality"]
    np.testing.assert_array_equal(quality.loc[0], quality.loc[1])


def test_a_source_that_covers_part_of_a_step_gives_its_mass(town):
    events = [{"nodes": {"U7": {"source_type": "mass", "source_strength": 60, "start": 100, "end": 450}}}]
    batch = cgd.Network(town).batch(events, shared_hydraulics=True, quality_type="chemical", duration="900:00")
    assert batch.summary.loc[0, "mass_consumed"] == pytest.approx(350, rel=1e-3)  # the tank keeps a little


def test_the_gpu_agrees_with_the_cpu(town, start_daemon):
    network = make_network(town, "FIFO", client=cgd.Client(start_daemon(gpu=True).address))
    params = {
        "shared_hydraulics": True,
        "fields": FIELDS,
        "duration": "5:00",
        "report": {"quality": {"sensors": ["U26"]}},
    }
    cpu, gpu = (network.batch(EVENTS * 5, backend=backend, **params) for backend in ("cpu", "gpu"))
    assert gpu.raw["backend"] == "gpu"
    np.testing.assert_allclose(gpu.node["quality"], cpu.node["quality"], **ROUNDING)
    np.testing.assert_allclose(gpu.link["reaction_rate"], cpu.link["reaction_rate"], **ROUNDING)
    places = ["max_quality_node", "max_quality_time"]  # equal qualities may round apart
    pd.testing.assert_frame_equal(gpu.summary.drop(columns=places), cpu.summary.drop(columns=places), rtol=1e-6)


@pytest.mark.parametrize(
    ("file", "events", "cause"),
    [
        ({}, [{}, {}, {"demand_multiplier": 2}], "scenario 2 differs .* in demand_multiplier"),
        ({}, {"bulk_coefficient": [-1, -2]}, "scenario 1 differs .* in bulk_coefficient"),
        ({}, {"links.P1.roughness": [90, 100]}, "in roughness"),
        ({}, [{"links": {"P1": {"status": "closed"}}}, {}], "in status"),
        ({}, {"accuracy": [None, 0.01], "wall_coefficient": [-1, -1]}, "in accuracy"),
        ({}, {"accuracy": [0.01, None], "wall_coefficient": [-1, -1]}, "in accuracy"),
        ({}, [{"nodes": {"nowhere": {"source_strength": 1}}}], "nowhere"),
        ({}, [{"links": {"P1": {"diameter": 300, "start": 3600}}}], "size of link 'P1'"),
        ({"reactions": "Order Bulk 2\nGlobal Bulk -1"}, [{}], "first order"),
        ({"quality": "None"}, [{}], "quality_type"),
    ],
)
def test_events_that_cannot_share_say_why(town, file, events, cause):
    with pytest.raises(cgd.InputError, match=cause):
        make_network(town, **file).batch(events, shared_hydraulics=True)


def test_cgctl_lists_the_events_that_do_most_harm_first(town, tmp_path):
    events = pd.DataFrame({"node": [f"U{i}" for i in range(1, 21)], "source_type": "setpoint", "source_strength": 5})
    events.rename(columns={"source_strength": "Source strength (mg/L)"}).to_csv(tmp_path / "events.csv", index=False)
    options = ["--quality-type", "chemical", "--shared-hydraulics", "--sensors", "Farm"]
    run = subprocess.run(["cgctl", "batch", town, tmp_path / "events.csv", *options], capture_output=True, check=True)
    report = {"quality": {"sensors": ["Farm"]}}
    summary = cgd.Network(town).batch(events, shared_hydraulics=True, quality_type="chemical", report=report).summary
    rows = run.stdout.decode().split("with quality in mg/L:")[1].splitlines()[2:]
    assert [float(row.split()[-1]) for row in rows] == summary["volume_consumed"].nlargest(12).round(2).tolist()
