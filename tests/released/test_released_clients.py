"""A release's cgctl and Python package, with today's daemon. Answers are the release's own, or known beforehand."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from PIL import Image
from released_files import assert_holds_table, read_content
from scipy.ndimage import gaussian_filter

import cgd

ROUNDING = 1e-6  # between instruction sets
A = scipy.sparse.diags_array([-1.0, 2.5, -1.0], offsets=[-1, 0, 1], shape=(50, 50)).tocsr()
X = np.linspace(1, 2, 50)
POND = {"size": [1, 1], "cells": 16, "duration": 0.1, "liquid": [{"box": [0, 0, 1, 0.5]}]}


@pytest.fixture
def town():
    return cgd.Network("town.inp")


@pytest.fixture
def normal_day(data):
    return pd.read_csv(data / "batch.csv").query("id == 'normal day'").set_index("time")


@pytest.fixture
def frames():
    """The second is the first, moved 5 pixels to the right."""
    smooth = gaussian_filter(np.random.default_rng(1).uniform(-128, 128, (120, 160)), 2, mode="wrap")
    first = np.clip(128 + 4 * smooth, 0, 255).astype(np.uint8)
    frames = np.stack([first, np.roll(first, 5, axis=1)])
    for name, frame in zip("ab", frames, strict=True):
        Image.fromarray(frame).save(f"{name}.png")
    return frames


def leaking(town):
    return town.solve(scenario={"nodes": {"L8": {"add_demand": 3}}}, quality=False).node["pressure"].iloc[:, :-2]


def test_the_clients_are_the_releases(tree):
    assert Path(cgd.__file__).is_relative_to(tree)
    assert Path(shutil.which("cgctl")).is_relative_to(tree)


def test_the_service_commands(cgctl, tree):
    info = cgctl("info", "--json")
    methods = {path.stem for path in (tree / "proto/schema").glob("*.*.json")}
    assert {"network.solve"} < methods <= set(info["methods"])
    assert cgd.info()["pid"] == info["pid"]
    assert str(info["pid"]) in cgctl("info")
    assert cgctl("status", "--json")["jobs"] == []
    assert "cgd_ready 1" in cgctl("metrics")
    assert "--no-gpu" in json.dumps(cgd.call("doctor", {}))
    assert not cgctl("doctor", "--json")["uses_gpu"]
    assert "999999" in cgctl("cancel", 999999, code=2)
    assert Path(cgctl("address").strip()).is_socket()


def test_a_single_run(cgctl, town, normal_day):
    result = cgctl("submit", "town.inp", "--nodes", "Tower", "--times", "0:00,11:00,24:00", "--json")
    assert np.ravel(result["nodes"]["head"]) == pytest.approx(normal_day["nodes.Tower.head"].tolist(), abs=ROUNDING)
    assert re.search(r"\b21(\.0+)? m .*Hill2", cgctl("submit", "town.inp"))
    flows = town.solve().link["flow"].loc[normal_day.index, "P21"]
    assert flows.tolist() == pytest.approx(normal_day["links.P21.flow"].tolist(), abs=ROUNDING)


@pytest.mark.parametrize("extension", ["csv", "json", "geojson", "html", "rpt", "out"])
def test_each_output_of_a_single_run(cgctl, extension):
    cgctl("submit", "town.inp", "--output", f"result.{extension}")
    assert any(b"Dairy" in read_content(path) for path in Path().glob("result*"))


def test_errors_keep_their_exit_codes_and_classes(cgctl, town):
    text = Path("town.inp").read_text()
    Path("bad.inp").write_text(text.replace("[END]", "[STATUS]\nnowhere closed"))
    assert re.match(r"bad\.inp:\d+: .*nowhere", cgctl("submit", "bad.inp", code=2))
    Path("hard.inp").write_text(text.replace("[END]", "[OPTIONS]\nTRIALS 1\nUNBALANCED STOP"))
    assert cgctl("submit", "hard.inp", "--json", code=1)["status"] == "not_converged"
    with pytest.raises(cgd.InputError, match="nowhere"):
        town.solve(nodes=["nowhere"])
    with pytest.raises(cgd.BackendError):
        town.solve(backend="gpu")


@pytest.mark.parametrize("name", ["batch", "fireflow", "criticality"])
def test_a_table_whole_and_in_shards(name, cgctl, jobs, data):
    cgctl(*jobs[name], "--output", "whole.csv")
    for index in (1, 2):
        cgctl(*jobs[name], "--shard", f"{index}/2", "--output", f"{index}.shard")
    cgctl("merge", "1.shard", "2.shard", "--output", "merged.csv")
    for path in ("whole.csv", "merged.csv"):
        assert_holds_table(Path(path), data / f"{name}.csv", ROUNDING)


def test_a_batch_and_its_states_in_python(town, normal_day):
    table = {"demand_multiplier": np.array([1.0, 1.3])}
    first = town.batch(table, duration="8:00", report={"end_state": True})
    rest = town.batch(table, duration="3:00", start_state=first.end_state, nodes=["Tower"], times=["11:00"])
    usual, busy = rest.node["head"]["Tower"]
    assert busy < usual == pytest.approx(normal_day.loc[11 * 3600, "nodes.Tower.head"], abs=ROUNDING)


def test_the_studies_in_python(town, data):
    for name, column, study in [
        ("fireflow", "available_flow", town.fireflow(required=28, nodes=["U1", "U7", "L1", "L6", "School", "Dairy"])),
        ("criticality", "demand_lost", town.criticality(links=["P21", "P54", "P70", "P1", "P2", "P3"])),
    ]:
        released = pd.read_csv(data / f"{name}.csv", index_col=0)[column]
        assert study.table[column].to_dict() == pytest.approx(released.to_dict(), abs=ROUNDING)


def test_a_leak_is_found(cgctl, town):
    readings = leaking(town)
    assert town.leaks(observed=readings).table.index[0] == "L8"
    readings.to_csv("readings.csv", index_label="time")
    cgctl("leaks", "town.inp", "--observed", "readings.csv", "--output", "leak.csv")
    assert pd.read_csv("leak.csv", index_col=0).index[0] == "L8"
    cgctl("leaks", "town.inp", "--sensors", "L8", "--size", 2, "--output", "signatures.csv")
    assert "L8" in pd.read_csv("signatures.csv", index_col=0).index


def test_monte_carlo_without_spread_gives_the_plain_pressure(cgctl, town, normal_day):
    spreads = ["--demand-spread", 0, "--roughness-spread", 0]
    cgctl("montecarlo", "town.inp", "--samples", 20, *spreads, "--output", "spread.csv")
    study = town.montecarlo(samples=20, demand_spread=0, roughness_spread=0)
    for table in (pd.read_csv("spread.csv", index_col=0), study.table):
        # A study solves its instant afresh, to the file's ACCURACY.
        assert table.loc["Hill2", "mean"] == pytest.approx(normal_day["min_pressure"].iloc[0], abs=0.01)


def test_a_generated_town_is_solved(cgctl):
    cgctl("generate", 200, "--operated", "--output", "made.inp")
    assert cgctl("submit", "made.inp", "--json")["status"] == "solved"


@pytest.mark.parametrize("method", ["cg", "direct"])
def test_a_matrix_file(cgctl, method):
    scipy.io.mmwrite("a.mtx", A)
    np.savetxt("b.txt", A @ X)
    assert cgctl("submit", "a.mtx", "--rhs", "b.txt", "--method", method, "--json")["x"] == pytest.approx(X)


def test_matrices_in_python():
    assert cgd.cg(A, A @ X, rtol=1e-10)[0] == pytest.approx(X)
    resident = cgd.Matrix(A)
    resident.update(2 * A)
    assert resident.solve(A @ X).x == pytest.approx(X / 2)
    columns = np.column_stack([X, -X])
    assert cgd.solve_many(A, A @ columns).x == pytest.approx(columns)
    assert cgd.solve_batch(np.stack([np.eye(2), 4 * np.eye(2)]), np.ones((2, 2))).x.tolist() == [[1, 1], [0.25, 0.25]]


def test_a_pond_stays_at_rest(cgctl):
    Path("pond.json").write_text(json.dumps(POND))
    cgctl("fluid", "pond.json", "--frames", 2, "--output", "pond.gif")
    assert Image.open("pond.gif").format == "GIF"
    assert np.abs(cgd.simulate_fluid(POND).frame.u).max() < 1e-3


def test_tracking_finds_the_shift(cgctl, frames):
    cgctl("track", "a.png", "b.png", "--output", "tracks.csv")
    assert pd.read_csv("tracks.csv")["dx"].median() == pytest.approx(5, abs=0.1)
    assert np.nanmedian(cgd.track(frames).dx) == pytest.approx(5, abs=0.1)


def test_the_wavelet_transform_is_undone(cgctl, frames):
    cgctl("wavelet", "a.png", "--output", "bands.npy")
    cgctl("wavelet", "bands.npy", "--inverse", "--output", "again.png")
    assert np.array_equal(Image.open("again.png"), frames[0])
    assert np.array_equal(cgd.inverse_wavelet(cgd.wavelet(frames[0])), frames[0])
