import json
import os
import subprocess

import numpy as np
import pandas as pd
import pytest

import cgd

CPU = ["--backend", "cpu"]


def cgctl(*words, code=0, **environment):
    run = subprocess.run(["cgctl", *map(str, words)], capture_output=True, text=True, env=os.environ | environment)
    assert run.returncode == code, run.stderr
    return run


def make_shards(folder, job, count, **environment):
    paths = [folder / f"{index}.shard" for index in range(1, count + 1)]
    for index, path in enumerate(paths, 1):
        cgctl(*job, "--shard", f"{index}/{count}", "--output", path, **environment)
    return paths


def assert_merges_to_the_same_bytes(folder, job, shards, extension):
    whole, merged = folder / f"whole.{extension}", folder / f"merged.{extension}"
    cgctl(*job, "--output", whole)
    cgctl("merge", *reversed(shards), "--output", merged, CGD_SOCKET=str(folder / "no-daemon"))
    assert merged.read_bytes() == whole.read_bytes()


@pytest.fixture
def scenarios(tmp_path):
    rows = np.random.default_rng(2).uniform(0.7, 1.3, (101, 2))
    np.savetxt(tmp_path / "s.csv", rows, delimiter=",", header="demand_multiplier,all.roughness_scale", comments="")
    return tmp_path / "s.csv"


@pytest.mark.parametrize("options", [["--duration", "0"], ["--duration", "6:00", "--single", "--energy"]])
def test_a_sharded_batch_merges_to_the_same_bytes(town, scenarios, tmp_path, start_daemon, options):
    job = ["batch", town, scenarios, *CPU, "--nodes", "all", "--links", "P21,P70", *options]
    other = start_daemon("--threads", "1", "--limit", "message_bytes=1200")  # so that a shard takes several requests
    shards = make_shards(tmp_path, job, 3, CGD_SOCKET=other.address)
    for extension in ["csv", "npy", "jsonl"]:
        assert_merges_to_the_same_bytes(tmp_path, job, shards, extension)
    assert cgctl("merge", *shards, "--json").stdout == cgctl(*job, "--json").stdout
    assert cgctl("merge", *shards).stdout.splitlines()[2:] == cgctl(*job).stdout.splitlines()[2:]  # after the time


@pytest.mark.parametrize(
    ("first", "last", "options"),
    [
        ({}, {"initial_quality": 5}, []),
        ({}, {"quality_type": "chemical"}, ["--nodes", "U7"]),
        ({"quality_type": "chemical"}, {}, []),
        ({"quality_type": "age"}, {"trace_node": "River"}, []),
        ({"quality_type": "none"}, {"quality_type": "chemical"}, ["--fields", "quality", "--nodes", "U7"]),
    ],
)
@pytest.mark.parametrize("extension", ["csv", "jsonl"])
def test_parts_and_shards_have_the_columns_of_the_whole(town, tmp_path, start_daemon, first, last, options, extension):
    rows, path = (
        [{"demand_multiplier": 1.0123456789} | row for row in [first] * 59 + [last]],
        tmp_path / f"s.{extension}",
    )
    if extension == "csv":
        pd.DataFrame(rows).rename(columns={"initial_quality": "nodes.River.initial_quality"}).to_csv(path)
    else:
        rows = [{"nodes": {"River": last}} if "initial_quality" in row else row for row in rows]
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    job = ["batch", town, path, *CPU, "--duration", "2:00", *options]
    small = start_daemon("--limit", "message_bytes=1400")  # so that the file takes several requests
    shards = make_shards(tmp_path, job, 3)
    for output in ["csv", "npy", "jsonl"] if options else ["csv"]:
        assert_merges_to_the_same_bytes(tmp_path, job, shards, output)
        cgctl(*job, "--output", tmp_path / f"parts.{output}", CGD_SOCKET=small.address)
        assert (tmp_path / f"parts.{output}").read_bytes() == (tmp_path / f"whole.{output}").read_bytes()
    assert "max_quality" in pd.read_csv(tmp_path / "whole.csv")
    assert cgctl("merge", *shards).stdout.splitlines()[-14:] == cgctl(*job).stdout.splitlines()[-14:]  # with the unit


def test_shards_that_share_hydraulics_need_one_type_of_quality(town, tmp_path):
    (tmp_path / "s.csv").write_text("quality_type\nage\nchemical\n")
    job = ["batch", town, tmp_path / "s.csv", *CPU, "--shared-hydraulics"]
    assert "one quality_type" in cgctl(*job, "--shard", "1/2", "--output", tmp_path / "1.shard", code=2).stderr


def test_shards_may_hold_one_named_scenario_each(town, tmp_path):
    (tmp_path / "s.jsonl").write_text('{"id": "a,b"}\n{"demand_multiplier": 2}\n\n{"id": 7.5}\n')
    job = ["batch", town, tmp_path / "s.jsonl", *CPU]
    shards = make_shards(tmp_path, job, 3)
    assert_merges_to_the_same_bytes(tmp_path, job, shards, "csv")
    assert "no values" in cgctl("merge", *shards, "--output", tmp_path / "all.npy", code=2).stderr
    assert not (tmp_path / "all.npy").exists()


@pytest.mark.parametrize(
    "options", [["fireflow", "--required", "30"], ["criticality"], ["criticality", "--duration", "3:00"]]
)
def test_a_sharded_study_merges_to_the_same_bytes(town, tmp_path, options):
    job = [*options, town, *CPU]
    shards = make_shards(tmp_path, job, 4)
    assert_merges_to_the_same_bytes(tmp_path, job, shards, "csv")
    merged, whole = (json.loads(cgctl(*words, "--json").stdout) for words in [["merge", *shards], job])
    assert merged.keys() == whole.keys()
    assert all(merged[key] == whole[key] for key in ["status", "table", "conditions", "warnings"])
    cgctl("merge", *shards, "--output", tmp_path / "map.geojson")
    cgctl(*job, "--output", tmp_path / "whole.geojson")
    features = [json.loads((tmp_path / name).read_text())["features"] for name in ["map.geojson", "whole.geojson"]]
    assert features[0] == features[1]


def test_merge_tells_of_scenarios_that_did_not_converge(town, tmp_path):
    (tmp_path / "t.inp").write_text(town.read_text().replace("[END]", "[OPTIONS]\nTRIALS 1\nUNBALANCED STOP"))
    (tmp_path / "s.jsonl").write_text("{}\n")
    cgctl(
        "batch",
        tmp_path / "t.inp",
        tmp_path / "s.jsonl",
        *CPU,
        "--shard",
        "1/1",
        "--output",
        tmp_path / "1.shard",
        code=1,
    )
    assert "NOT CONVERGED" in cgctl("merge", tmp_path / "1.shard", code=1).stdout


def test_merge_refuses_a_wrong_set_by_name(town, scenarios, tmp_path):
    job = ["batch", town, scenarios, *CPU, "--duration", "0"]
    shards, other = make_shards(tmp_path, job, 5), tmp_path / "other.shard"

    def assert_refused(paths, *causes):
        message = cgctl("merge", *paths, "--output", tmp_path / "all.csv", code=2).stderr
        assert all(str(cause) in message for cause in causes), message
        assert not (tmp_path / "all.csv").exists()

    assert_refused([shards[1], shards[4]], "3 of 5 shards are missing: 1,3-4")
    assert_refused([*shards, shards[2]], "3/5 is given twice", shards[2])
    assert_refused([*shards, scenarios], scenarios, "not a shard")
    assert_refused([*shards, other], other)

    (tmp_path / "town.inp").write_text(town.read_text().replace("88.8", "88.9"))
    (tmp_path / "base.json").write_text("{}")
    for words, cause in [
        ([*job, "--shard", "5/6"], "one of 6 shards"),
        ([*job, "--shard", "5/5", "--duration", "1:00"], "--duration: 3600 against 0"),
        ([*job, "--shard", "5/5", "--scenario", tmp_path / "base.json"], "--scenario"),
        (["batch", tmp_path / "town.inp", *job[2:], "--shard", "5/5"], "network"),
        (["batch", town, town.with_name("incidents.csv"), *job[3:], "--shard", "5/5"], "scenarios"),
        (["fireflow", town, *CPU, "--shard", "5/5"], "fireflow against batch"),
    ]:
        cgctl(*words, "--output", other)
        assert_refused([*shards[:4], other], other, shards[0], cause)

    good = shards[4].read_bytes()
    flipped = (good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :] for at in range(30, len(good), len(good) // 40))
    for damaged in [good[:-1], good[: len(good) // 2], *flipped]:
        other.write_bytes(damaged)
        assert_refused([*shards[:4], other], other)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--shard", "0/4", *CPU], "from 1 to N"),
        (["--shard", "/4", *CPU], "from 1 to N"),
        (["--shard", "1/4"], "--backend cpu or gpu"),
        (["--shard", "1/4", *CPU, "--output", "a.csv"], "FILE.shard"),
        (["--shard", "1/200", *CPU], "200 shards"),
        (CPU, "needs --shard"),
    ],
)
def test_a_shard_that_could_not_be_merged_is_refused_at_once(town, scenarios, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    for job in [["batch", town, scenarios], ["fireflow", town]]:
        assert cause in cgctl(*job, "--output", "a.shard", *options, code=2).stderr
    assert list(tmp_path.iterdir()) == [scenarios]


@pytest.mark.parametrize("shard", [{"index": 0, "count": 2}, {"index": 3, "count": 2}, {"count": 2}, "1/2"])
def test_the_daemon_refuses_a_bad_shard(town, shard):
    with pytest.raises(cgd.InputError, match="shard"):
        cgd.Network(town).fireflow(shard=shard)
