"""Inflows and outflows, polygons and masks, and the forces on obstacles."""

import json
import subprocess

import numpy as np
import pytest
from PIL import Image

import cgd

SOLID = 255
OPPOSITE = {"left": "right", "right": "left", "bottom": "top", "top": "bottom"}


def cgctl(*words):
    return subprocess.run(["cgctl", "fluid", *map(str, words)], capture_output=True, text=True, check=False)


def channel(inlet, **fields):
    """2 m long and 1 m wide."""
    level = inlet in ("left", "right")
    return {
        "size": [2, 1] if level else [1, 2],
        "cells": 32 if level else 16,
        "duration": 20,
        "steady": True,
        "viscosity": 0.1,
        "walls": {inlet: {"inflow": 0.5, "profile": "parabolic"}, OPPOSITE[inlet]: "outflow"},
        **fields,
    }


def solid_cells(shape, **fields):
    scene = {"size": [2, 1], "cells": 40, "duration": 1, "obstacles": [shape], **fields}
    return cgd.simulate_fluid(scene, steps=1).frame.fill == SOLID


@pytest.mark.parametrize("inlet", OPPOSITE)
def test_a_channel_fed_from_any_side_has_poiseuilles_flow(inlet):
    frame = cgd.simulate_fluid(channel(inlet)).frame
    speed, pressure = (frame.u, frame.pressure) if inlet in ("left", "right") else (frame.v.T, frame.pressure.T)
    if inlet in ("right", "top"):
        speed, pressure = -speed[:, ::-1], pressure[:, ::-1]
    y = (np.arange(16) + 0.5) / 16
    np.testing.assert_allclose(speed.mean(axis=0), 0.5, rtol=1e-5)
    np.testing.assert_allclose(speed[:, -1], 3 * y * (1 - y), atol=0.005)  # second order in 16 cells
    from_outlet = np.arange(32, 0, -1) / 16
    np.testing.assert_allclose(pressure[8], 12 * 1000 * 0.1 * 0.5 * from_outlet, rtol=0.015)


def test_a_dead_end_on_an_inflow_takes_none_of_it():
    pocket = {"mask": [[1, 1], [0, 1], [0, 1], [1, 1]], "box": [0, 0, 0.5, 0.5]}
    walls = {"left": {"inflow": 1}, "right": "outflow"}
    frame = cgd.simulate_fluid(channel("left", walls=walls, obstacles=[pocket]), steps=5).frame
    np.testing.assert_allclose(frame.u.mean(axis=0), 0.5, rtol=1e-4)
    assert not frame.u[:8, :8].any()


def test_the_cylinder_sheds_vortices_as_schaefer_and_turek_found():
    """Half the usual resolution, with 10 cells across the cylinder."""
    (force,) = cgd.simulate_fluid("cylinder", cells=220, duration=6, frames=60).forces
    assert force.peak_drag == pytest.approx(3.23, rel=0.05)
    assert force.strouhal == pytest.approx(0.3, rel=0.05)
    assert force.frequency[1] == pytest.approx(10 * force.strouhal)
    assert force.x.shape == (61,)
    assert force.least[0] <= force.x[-1] <= force.most[0]


def test_a_slow_flow_past_the_cylinder_has_their_steady_drag_and_no_frequency():
    (force,) = cgd.simulate_fluid("cylinder", reynolds=20, cells=220, duration=1.5, frames=1).forces
    assert force.drag == pytest.approx(5.58, rel=0.05)
    assert force.strouhal is None


def test_the_force_balances_the_momentum_that_the_flow_loses():
    walls = {"left": {"inflow": 1}, "right": "outflow", "top": "free-slip", "bottom": "free-slip"}
    wedge = {"polygon": [[1.5, 0.5], [2, 0.25], [2, 0.8]]}
    scene = {"size": [4, 1], "cells": 64, "duration": 20, "steady": True, "viscosity": 0.1}
    flow = cgd.simulate_fluid(scene | {"walls": walls, "obstacles": [wedge]})
    flux = (flow.frame.pressure + 1000 * flow.frame.u**2).mean(axis=0)
    assert flow.forces[0].x[-1] == pytest.approx(
        flux[0] - flux[-1], rel=0.01
    )  # advection at its corners is approximate


@pytest.mark.parametrize("liquid", [{}, {"liquid": [{"box": [0, 0, 2, 0.8]}]}])
def test_still_water_lifts_each_obstacle_by_the_weight_that_it_displaces(liquid):
    shapes = [{"box": [0.2, 0.2, 0.6, 0.5]}, {"polygon": [[1, 0.2], [1.8, 0.3], [1.2, 0.6]]}]
    scene = {"size": [2, 1], "cells": 40, "duration": 0.2, "obstacles": shapes, **liquid}
    flow = cgd.simulate_fluid(scene, tolerance=1e-8)
    for force, half in zip(flow.forces, np.hsplit(flow.frame.fill == SOLID, [16]), strict=True):
        assert force.mean == pytest.approx([0, 1000 * 9.81 * half.sum() * 0.05**2], abs=0.01)
        assert force.drag is None


@pytest.mark.parametrize("inlet", OPPOSITE)
def test_a_tap_on_any_side_fills_a_dry_tank_at_its_rate(inlet):
    scene = {"size": [1, 1], "cells": 40, "duration": 2, "viscosity": 1e-3, "liquid": []}
    history = cgd.simulate_fluid(scene | {"walls": {inlet: {"inflow": 1, "span": [0.3, 0.5]}}}, frames=4).history
    np.testing.assert_allclose(history["area"], 0.2 * history["time"], rtol=0.06)  # froth counts as liquid


def test_a_stream_with_a_surface_leaves_as_fast_as_it_comes():
    """Fast enough to keep its depth, and for long enough to use every marker several times."""
    walls = {"left": {"inflow": 3, "span": [0, 0.2]}, "right": "outflow", "bottom": "free-slip"}
    flow = cgd.simulate_fluid({"size": [1, 0.4], "cells": 40, "duration": 3, "liquid": [], "walls": walls}, frames=6)
    np.testing.assert_allclose(flow.history["area"][2:], 0.2, rtol=0.15)  # it thins as it nears the drop
    assert (flow.frame.u * flow.frame.fill / 100)[:, 20].sum() * 0.025 == pytest.approx(0.6, rel=0.05)


def test_eddies_leave_through_an_outflow_without_blowing_up():
    walls = {"left": {"inflow": 1}, "right": "outflow"}
    scene = {"size": [1.5, 1], "cells": 48, "duration": 10, "viscosity": 0, "walls": walls}
    flow = cgd.simulate_fluid(scene | {"obstacles": [{"box": [1.1, 0.3, 1.2, 0.65]}]})
    assert flow.history["speed"].max() < 6


@pytest.mark.parametrize("rows", [4, 16])
def test_liquid_that_partly_fills_the_top_row_of_a_long_channel_is_not_sucked_along(rows):
    slug = {"box": [1, 0, 8, 0.1 * (1 - 0.8 / rows)], "velocity": [0.5, 0]}
    scene = {"size": [10, 0.1], "cells": 100 * rows, "duration": 0.05, "walls": "free-slip", "liquid": [slug]}
    frame = cgd.simulate_fluid(scene, frames=1).frame
    np.testing.assert_allclose(frame.u[:, 20 * rows : 70 * rows].mean(axis=0), 0.5, rtol=0.02)


def test_a_polygon_takes_the_cells_whose_centres_it_covers():
    x, y = np.meshgrid((np.arange(40) + 0.5) / 20, (np.arange(20) + 0.5) / 20)
    arrowhead = [[-0.5, -0.087], [1.5, 0.513], [-0.5, 1.113], [0.5, 0.513]]
    expected = (x < 1.5 - abs(y - 0.513) / 0.3) & (x > 0.5 - abs(y - 0.513) / 0.6)
    np.testing.assert_array_equal(solid_cells({"polygon": arrowhead}), expected)
    np.testing.assert_array_equal(solid_cells({"polygon": np.array(arrowhead[::-1] + arrowhead[-1:])}), expected)


def test_liquid_can_be_a_polygon():
    scene = {"size": [1, 1], "cells": 40, "duration": 1, "liquid": [{"polygon": [[0, 0], [0.8, 0], [0, 0.5]]}]}
    assert cgd.simulate_fluid(scene, steps=1).history["area"][0] == pytest.approx(0.2, rel=0.02)


def test_a_mask_is_stretched_over_its_box_with_its_first_row_on_top():
    mask = np.array([[1, 0, 0], [1, 1, 0]], bool)
    expected = np.zeros((20, 40), bool)
    expected[4:12, 10:22] = np.kron(mask[::-1], np.ones((4, 4)))
    for given in ({"mask": mask}, {"mask": (255 * mask).tolist()}, {"mask": ~mask, "invert": True}):
        np.testing.assert_array_equal(solid_cells(given | {"box": [0.5, 0.2, 1.1, 0.6]}), expected)


@pytest.mark.parametrize("mode", ["1", "L", "RGB", "I;16"])
def test_cgctl_and_python_read_an_image_beside_the_scene_alike(tmp_path, mode):
    light = np.ones((16, 32), bool)
    light[3:7, 8:12] = False
    deep = Image.fromarray(np.where(light, 60000, 9000).astype(np.uint16))
    (deep if mode == "I;16" else Image.fromarray(light).convert(mode)).save(tmp_path / "post.png")
    path = tmp_path / "scene.json"
    path.write_text(json.dumps(channel("left", obstacles=[{"image": "post.png"}])))
    flow = cgd.simulate_fluid(path, steps=5)
    np.testing.assert_array_equal(flow.frame.fill == SOLID, ~light[::-1])
    assert json.loads(cgctl(path, "--steps", 5, "--json").stdout)["forces"][0]["drag"] == flow.forces[0].drag
    assert flow.forces[0].drag == pytest.approx(flow.forces[0].mean[0] / (1000 * 0.5**2 / 2 * 0.25))


def test_an_unusable_image_is_named_and_none_is_overwritten(tmp_path):
    Image.new("RGBA", (8, 8)).save(tmp_path / "clear.png")
    (tmp_path / "text.png").write_text("no picture")
    path = tmp_path / "scene.json"
    for name, fault in (("missing.png", "missing.png"), ("text.png", "text.png"), ("clear.png", "is all dark")):
        path.write_text(json.dumps(channel("left", obstacles=[{"image": name}])))
        run = cgctl(path, "--no-files")
        assert run.returncode == 2
        assert fault in run.stderr
        with pytest.raises(cgd.InputError, match=fault):
            cgd.simulate_fluid(path)
    assert "need different files" in cgctl(path, "--output", tmp_path / "clear.png").stderr


def test_a_shorter_rerun_leaves_no_old_frames_and_a_refused_one_leaves_them_all(tmp_path):
    words = ("dam-break", "--size", 16, "--duration", 0.02, "--vtk", tmp_path, "--frames")
    (tmp_path / "frame-mine.vti").write_text("not cgctl's")
    assert cgctl(*words, 5).returncode == 0
    assert cgctl(*words, 2, "--courant", 7).returncode == 2
    assert len(list(tmp_path.glob("frame-0*"))) == 6
    assert cgctl(*words, 1).returncode == 0
    names = sorted(path.name for path in tmp_path.iterdir())
    assert names == ["flow.pvd", "frame-00000.vti", "frame-00001.vti", "frame-mine.vti"]
