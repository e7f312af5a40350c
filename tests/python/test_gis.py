"""GeoPackage and GeoJSON, as GDAL reads them."""

import json
import sqlite3
import struct
import subprocess
from contextlib import closing

import numpy as np
import pandas as pd
import pyogrio
import pyogrio.raw
import pytest

import cgd

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")  # as which GDAL's own warnings arrive

BENT = """[RESERVOIRS]\nR 100\n[JUNCTIONS]\nA 10 5\nO'Neill" 20 1
[PIPES]\nP R A 900 8 110\nQ A O'Neill" 50 6 100 0 Closed
[TAGS]\nLINK P main\n[COORDINATES]\nR -1.5 52\nA -1.49 52.01\n[VERTICES]\nP -1.51 52.005\n"""


def cgctl(*words, code=0):
    run = subprocess.run(["cgctl", *map(str, words)], capture_output=True, text=True)
    assert run.returncode == code, run.stderr
    return run.stderr


def read(path, layer):
    meta, _, shapes, columns = pyogrio.raw.read(path, layer=layer)
    table = pd.DataFrame(dict(zip(meta["fields"], columns, strict=True)))
    return table if shapes is None else table.assign(wkb=shapes).set_index("id")


def test_a_run_has_layers_with_inputs_and_tables_of_series(town, tmp_path):
    path = tmp_path / "town.gpkg"
    (tmp_path / "s.json").write_text('{"id": "Wider", "links": {"P1": {"diameter": 250}}}')
    assert cgctl("submit", town, "--scenario", tmp_path / "s.json", "--crs", "EPSG:27700", "--output", path) == ""
    shapes = {"nodes": "Point", "links": "LineString", "node_series": None, "link_series": None, "report": None}
    assert dict(pyogrio.list_layers(path).tolist()) == shapes
    assert {pyogrio.read_info(path, layer=name)["crs"] for name in ("nodes", "links")} == {"EPSG:27700"}
    network, nodes, links = cgd.Network(town), read(path, "nodes"), read(path, "links")
    run = network.solve(scenario={"links": {"P1": {"diameter": 250}}})
    np.testing.assert_allclose(nodes["min_pressure"], run.node["pressure"].min(), atol=1e-9)
    np.testing.assert_allclose(nodes["elevation"], network.nodes["elevation"])
    inputs = ["from_node", "to_node", "length", "diameter", "roughness", "initial_status"]
    assert links.loc["P1", inputs].tolist() == ["U1", "U2", pytest.approx(242), pytest.approx(250), 130, "open"]
    flows = read(path, "link_series").pivot(index="time", columns="id", values="flow")
    np.testing.assert_allclose(flows[run.link["flow"].columns], run.link["flow"], atol=1e-9)
    assert links["flow"].to_dict() == flows.loc[0].to_dict()
    report = read(path, "report").set_index(["kind", "name"])["text"].sort_index()
    assert report["heading"]["scenario"] == "Wider (s.json)"
    assert report["link_unit"]["flow"] == "LPS"
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []


def test_a_run_says_when_a_junction_is_first_cut_off(town, tmp_path):
    scenario = {"links": {"Pump": {"status": "closed", "hold": True}}}
    (tmp_path / "s.json").write_text(json.dumps(scenario))
    pressures = cgd.Network(town).solve(scenario=scenario).node["pressure"]
    expected = pressures.isna().idxmax()[pressures.isna().any()].to_dict()
    assert expected["Hospital"] == 7 * 3600
    for path, layer in (tmp_path / "off.gpkg", "nodes"), (tmp_path / "off.geojson", None):
        subprocess.run(["cgctl", "submit", town, "--scenario", tmp_path / "s.json", "--output", path], check=False)
        _, _, _, (ids, times) = pyogrio.raw.read(path, layer=layer, columns=["id", "cut_off_at"])
        assert pd.Series(times, ids).dropna().to_dict() == expected


def test_shapes_have_their_vertices_and_unplaced_elements_have_none(tmp_path):
    (tmp_path / "n.inp").write_text(BENT)
    path = tmp_path / "n.gpkg"
    assert "no geometry in GeoPackage: 1 of 3" in cgctl(
        "submit", tmp_path / "n.inp", "--crs=epsg:4326", "--output", path
    )
    nodes, links = read(path, "nodes"), read(path, "links")
    assert struct.unpack("<BIdd", nodes.loc["A", "wkb"]) == (1, 1, -1.49, 52.01)
    assert struct.unpack("<BII6d", links.loc["P", "wkb"]) == (1, 2, 3, -1.5, 52, -1.51, 52.005, -1.49, 52.01)
    assert pd.isna([nodes.loc["O'Neill\"", "wkb"], links.loc["Q", "wkb"]]).all()
    assert (links.loc["P", "tag"], links.loc["Q", "initial_status"]) == ("main", "closed")
    info = pyogrio.read_info(path, layer="links")
    assert (info["crs"], info["total_bounds"]) == ("EPSG:4326", pytest.approx((-1.51, 52, -1.49, 52.01)))


def test_a_study_and_its_merged_shards_carry_what_to_fix(town, tmp_path):
    job = ["fireflow", town, "--required", 30, "--backend", "cpu"]
    cgctl(*job, "--output", tmp_path / "whole.gpkg")
    cgctl(*job, "--shard", "1/1", "--output", tmp_path / "1.shard")
    cgctl("merge", tmp_path / "1.shard", "--crs", "EPSG:32630", "--output", tmp_path / "merged.gpkg")
    fire = cgd.Network(town).fireflow(required=30, backend="cpu")
    for path in tmp_path.glob("*.gpkg"):
        assert set(read(path, "nodes")["marked"].dropna().index) == set(fire.failing)
        assert read(path, "links")["failures_caused"].dropna().to_dict() == fire.to_fix.to_dict()
    assert pyogrio.read_info(tmp_path / "merged.gpkg", layer="nodes")["crs"] == "EPSG:32630"


def test_a_result_and_an_input_of_one_name_are_both_kept(town, tmp_path):
    sizes, path = town.with_name("sizes.csv"), tmp_path / "design.gpkg"
    words = ["cgctl", "design", town, "--sizes", sizes, "--evaluations", "50", "--duration", "0", "--output", path]
    assert subprocess.run(words, capture_output=True).returncode in (0, 1)  # feasible or not
    assert {"diameter", "input_diameter"} <= set(read(path, "links"))


def test_geojson_that_cannot_be_in_degrees_gets_a_note_or_its_system(town, tmp_path):
    path = tmp_path / "map.geojson"
    for options in [], ["--crs", "EPSG:4326"]:
        assert "cannot be degrees" in cgctl("submit", town, *options, "--output", path)
        assert "--crs" in json.loads(path.read_text())["report"]["note"]
    assert cgctl("submit", town, "--times", "7:00", "--crs", "EPSG:27700", "--output", path) == ""
    info = pyogrio.read_info(path)
    assert (info["crs"], info["features"]) == ("EPSG:27700", 65 + 81)
    (tmp_path / "n.inp").write_text(BENT)
    assert "degrees" not in cgctl("submit", tmp_path / "n.inp", "--output", path)
    assert pyogrio.read_info(path)["crs"] == "EPSG:4326"


@pytest.mark.parametrize(
    ("crs", "name", "cause"),
    [
        ("27700", "a.gpkg", "such as EPSG:27700"),
        ("EPSG:27700'", "a.gpkg", "such as"),
        ("EPSG:27700", "a.csv", ".gpkg or"),
    ],
)
def test_a_system_that_cannot_be_used_is_refused(town, tmp_path, crs, name, cause):
    assert cause in cgctl("submit", town, "--crs", crs, "--output", tmp_path / name, code=2)
    assert not (tmp_path / name).exists()


def test_a_check_has_layers_even_if_the_file_cannot_be_read(town, tmp_path):
    cgctl("check", town, "--crs", "EPSG:27700", "--output", tmp_path / "good.gpkg")
    assert pyogrio.read_info(tmp_path / "good.gpkg", layer="links")["features"] == 81
    (tmp_path / "bad.inp").write_text("[PIPES]\nP A B wide\n")
    cgctl("check", tmp_path / "bad.inp", "--output", tmp_path / "bad.gpkg", code=1)
    assert pyogrio.read_info(tmp_path / "bad.gpkg", layer="links")["features"] == 0


def test_a_comparison_has_the_inputs_of_what_a_plan_adds(town, tmp_path):
    junction = {"id": "New", "elevation": 90, "demand": 2, "x": 500, "y": 1100}
    pipe = {"id": "Spur", "from": "U1", "to": "New", "length": 140, "diameter": 100, "roughness": 130}
    (tmp_path / "s.json").write_text(json.dumps({"add": {"junctions": [junction], "pipes": [pipe]}}))
    cgctl("compare", town, "--scenario", tmp_path / "s.json", "--output", tmp_path / "c.gpkg")
    assert read(tmp_path / "c.gpkg", "nodes").loc[["U1", "New"], "base_demand"].tolist() == pytest.approx([0.53, 2])
    assert read(tmp_path / "c.gpkg", "links").loc[["P1", "Spur"], "length"].tolist() == pytest.approx([242, 140])
