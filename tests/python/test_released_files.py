"""Shards and states that a release wrote still open. See tests/data/released/README.md."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from released_files import assert_holds_table, read_content

import cgd

OWN = sorted(path.parent for path in (Path(__file__).parents[1] / "data/released").glob("*/commit"))
PUBLIC = sorted(Path(os.environ["CGD_TEST_DATA"]).glob("released/*/")) if os.environ.get("CGD_TEST_DATA") else []
ROUNDING = 1e-6  # between instruction sets; far below what a misread state would cause


def each_job(folders):
    tables = [table for folder in folders for table in sorted(folder.glob("*.csv")) if shards_of(table)]
    return pytest.mark.parametrize("table", tables, ids=lambda table: f"{table.parent.name}-{table.stem}")


def shards_of(table):
    return sorted(table.parent.glob(f"{table.stem}-*.shard"))


def cgctl(*words, **options):
    run = subprocess.run(["cgctl", *words], capture_output=True, text=True, **options)
    assert run.returncode == 0, run.stderr
    return run.stdout


@each_job(OWN + PUBLIC)
def test_released_shards_merge_to_the_released_table(table, tmp_path):
    cgctl("merge", *shards_of(table), "--output", tmp_path / "merged.csv")
    assert_holds_table(tmp_path / "merged.csv", table)


@each_job(OWN)
def test_released_shards_merge_to_every_other_format(table, tmp_path):
    for extension in ["jsonl"] if table.stem == "batch" else ["json", "geojson", "html"]:
        cgctl("merge", *shards_of(table), "--output", tmp_path / f"merged.{extension}")
        assert (b"P54" if table.stem == "criticality" else b"Dairy") in read_content(tmp_path / f"merged.{extension}")
    results = [json.loads(line) for line in cgctl("merge", *shards_of(table), "--json").splitlines()]
    assert {result.get("verdict", result.get("status")) for result in results} == {"solved"}


@each_job(OWN)
def test_a_job_that_straddles_an_upgrade_is_merged_rightly_or_refused(table, tmp_path):
    job = json.loads(table.with_name("jobs.json").read_text())[table.stem].split()
    cgctl(*job, "--shard", "2/2", "--output", tmp_path / "2.shard", cwd=table.parent)
    words = ["cgctl", "merge", shards_of(table)[0], tmp_path / "2.shard", "--output", tmp_path / "merged.csv"]
    run = subprocess.run(words, capture_output=True, text=True)
    if run.returncode == 0:
        assert_holds_table(tmp_path / "merged.csv", table, ROUNDING)
    else:
        assert run.returncode == 2
        assert "2.shard" in run.stderr


@pytest.mark.parametrize("kind", ["solve", "batch"])
@pytest.mark.parametrize("release", OWN, ids=lambda folder: folder.name)
def test_a_released_state_resumes_to_the_released_values(release, kind):
    saved = json.loads((release / f"state-{kind}.json").read_text())
    result = cgd.call(saved["method"], saved["params"] | {"inp": (release / "town.inp").read_text()})
    assert list(result["times"]) == saved["result"]["times"]
    for space, field in [("nodes", "head"), ("links", "flow")]:
        np.testing.assert_allclose(result[space][field], saved["result"][space][field], atol=ROUNDING, rtol=0)


@pytest.mark.parametrize("release", PUBLIC, ids=lambda folder: folder.name)
def test_a_public_state_resumes_to_the_end_of_its_day(release):
    saved = json.loads((release / "state.json").read_text())
    run = cgd.Network(release / "town.inp").solve(start_state=saved["end_state"], duration="18:00", quality=False)
    assert run.node["head"].loc[24 * 3600, "Tower"] == pytest.approx(saved["tower_head_at_24h"], abs=ROUNDING)
