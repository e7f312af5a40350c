import itertools
import json
import subprocess

import numpy as np
import pytest
from test_shards import CPU, assert_merges_to_the_same_bytes, cgctl, make_shards

import cgd

pytestmark = pytest.mark.filterwarnings("ignore:epanet_quirk")

EVENTS = {"start_every": "4:00", "start_within": "12:00", "duration": "18:00", "mass": 20000, "threshold": 0.01}
SITES = ["U7", "U20", "U26", "Tower", "U13", "U3", "U17", "U24"]
LOSSES = {"time": ("penalised_time", 1), "volume": ("volume", 1), "likelihood": ("likelihood", -1)}


def single_run_scores(town, node, start_h, sensors, decay):
    """One event, as a run of the file with that source, no blending, and a report at every quality step."""
    factors = " ".join("1" if start_h <= hour < start_h + 2 else "0" for hour in range(24))
    extra = f"""[PATTERNS]\nspill {factors}\n[SOURCES]\n{node} MASS 20000 spill\n[REACTIONS]\nGlobal Bulk {-decay}
        [TIMES]\nReport Timestep 0:05\n[OPTIONS]\nQuality Chemical mg/L\nTolerance 0\n[END]"""
    text = town.read_text().replace("[END]", extra)
    run = cgd.Network(text.encode()).solve(duration="18:00", fields=["quality", "demand"])
    quality, demand = run.node["quality"], run.node["demand"].drop(columns=["River", "Tower"])
    seen = quality.index[(quality[sensors] > 0.01).any(axis=1)]
    end_s = seen[0] if len(seen) else 18 * 3600
    drawn_m3 = demand.clip(lower=0).shift(1) * 0.3 * (quality[demand.columns] > 0.3)
    return len(seen) > 0, end_s - start_h * 3600, drawn_m3.loc[:end_s].sum().sum()


@pytest.mark.parametrize("decay", [0, 20])
def test_scores_are_those_of_single_runs(town, tmp_path, decay):
    fine = tmp_path / "fine.inp"  # the same hydraulic steps as the single runs have
    fine.write_text(town.read_text().replace("[END]", "[TIMES]\nReport Timestep 0:05"))
    nodes, sensors = ["U2", "U26", "Tower", "River"], ["U13", "U24"]
    found = cgd.Network(fine).sensors(evaluate=sensors, nodes=nodes, decay=decay, **EVENTS)
    runs = np.array([[single_run_scores(town, node, hour, sensors, decay) for hour in (0, 4, 8)] for node in nodes])
    table = found.table.loc[nodes]
    assert 0 < runs[..., 0].mean() < 1
    assert table["missed"].tolist() == pytest.approx(100 - 100 * runs[..., 0].mean(axis=1))
    assert table["penalised_time"].tolist() == pytest.approx(runs[..., 1].mean(axis=1))
    assert table["volume"].tolist() == pytest.approx(runs[..., 2].mean(axis=1), rel=1e-4)  # EPANET's rounded litre
    assert found.scores["mean_detection_time"] == pytest.approx(runs[runs[..., 0] > 0][:, 1].mean())
    assert found.blind_spots == table.index[table["missed"] == 100].tolist()
    assert (found.sensors, found.bound) == (sensors, None)


@pytest.mark.parametrize("objective", LOSSES)
def test_the_choice_lies_between_every_swap_and_the_bound(town, objective):
    network, (name, sign) = cgd.Network(town), LOSSES[objective]
    found = network.sensors(2, objective=objective, candidates=SITES[1:], existing=SITES[:1], **EVENTS)
    losses = {
        frozenset(pair): sign * network.sensors(evaluate=[SITES[0], *pair], **EVENTS).scores[name]
        for pair in itertools.combinations(SITES[1:], 2)
    }
    ours, rounding = frozenset(found.sensors[1:]), 1e-6 * abs(found.scores[name])
    assert found.sensors[0] == SITES[0]
    assert sign * found.scores[name] == pytest.approx(losses[ours])
    assert all(loss >= losses[ours] - rounding for pair, loss in losses.items() if pair & ours)
    assert sign * found.bound <= min(losses.values()) + rounding
    assert 0.75 <= found.raw["choice"]["share_of_best"] <= 1 + 1e-6  # 1 - (1 - 1/2)^2
    assert found.curve.loc[2, name] == pytest.approx(network.sensors(evaluate=found.sensors[:2], **EVENTS).scores[name])


def test_a_table_that_does_not_fit_is_sampled_and_the_scores_stay_exact(town):
    network, events = cgd.Network(town), {"start_every": "0:01", "start_within": "6:00", "duration": "12:00"}
    sampled, whole = network.sensors(3, table_memory=1, **events), network.sensors(3, **events)
    assert sampled.raw["choice"]["events"] < whole.raw["choice"]["events"] == whole.raw["events"]
    assert sampled.scores == pytest.approx(network.sensors(evaluate=sampled.sensors, **events).scores)
    assert sampled.bound <= whole.scores["penalised_time"]
    assert sampled.scores["penalised_time"] == pytest.approx(whole.scores["penalised_time"], rel=0.05)


@pytest.mark.parametrize("options", [["--count", 3, "--table-memory", 1], ["--evaluate", "U7,U20"]])
def test_shards_merge_to_the_same_result(town, tmp_path, options):
    job = ["sensors", town, *CPU, "--start-every", "0:01", "--start-within", "6:00", "--duration", "9:00", *options]
    shards = make_shards(tmp_path, job, 3)
    assert_merges_to_the_same_bytes(tmp_path, job, shards, "csv")
    merged, whole = (json.loads(cgctl(*words, "--json").stdout) for words in (["merge", *shards], job))
    assert merged.keys() == whole.keys()
    assert all(merged[key] == whole[key] for key in merged.keys() - {"timing", "iterations"})


def test_the_gpu_agrees_with_the_cpu(town, start_daemon):
    network = cgd.Network(town, client=cgd.Client(start_daemon(gpu=True).address))
    events = {"start_every": "1:00", "start_within": "2:00", "duration": "5:00", "decay": 1}
    cpu, gpu = (network.sensors(2, backend=backend, **events) for backend in ("cpu", "gpu"))
    assert gpu.raw["backend"] == "gpu"
    assert gpu.table.equals(cpu.table)  # counts of readings and of quanta


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "--count N"),
        (["--evaluate", "U7,Towr"], "Tower"),
        (["--count", 1, "--nodes", "nowhere"], "nowhere"),
        (["--count", 2, "--candidates", "U7,U8", "--existing", "U7"], "only 1 candidates"),
        (["--evaluate", "U7", "--candidates", "U8"], "not for evaluating"),
        (["--count", 1, "--quality-step", 1], "65535 readings"),
        (["--count", 1, "--start-every", 1, "--start-within", "9000:00", "--duration", "9000:00"], "less often"),
    ],
)
def test_a_study_that_cannot_be_made_says_why(town, options, cause):
    run = subprocess.run(["cgctl", "sensors", town, *map(str, options)], capture_output=True, text=True)
    assert run.returncode > 1
    assert cause in run.stderr
