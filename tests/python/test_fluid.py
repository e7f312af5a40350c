import json

import numpy as np
import pytest

import cgd


def test_frames_arrive_in_order_and_the_last_matches_a_run_without_a_stream(root):
    frames = []
    options = {"cells": 32, "duration": 0.2, "frames": 4}
    streamed = cgd.simulate_fluid(root / "docs/examples/weir.json", on_frame=frames.append, **options)
    whole = cgd.simulate_fluid(json.loads((root / "docs/examples/weir.json").read_text()), **options)
    assert [frame.time for frame in frames] == pytest.approx([0, 0.05, 0.1, 0.15, 0.2])
    assert streamed.frame is frames[-1]
    assert whole.frame.fill.shape == (16, 32)
    np.testing.assert_array_equal(whole.frame.u, streamed.frame.u)


def test_a_falling_drop_follows_newton():
    scene = {
        "size": np.ones(2),
        "cells": 64,
        "duration": 0.3,
        "liquid": [{"circle": (0.3, 0.8, 0.1), "velocity": (1, 0)}],
    }
    frame = cgd.simulate_fluid(scene).frame
    wet = frame.fill > 0
    np.testing.assert_allclose(frame.v[wet], -9.81 * 0.3, rtol=0.02)  # evening out the markers adds noise
    rows, columns = np.nonzero(wet)
    centre = (np.average([columns, rows], axis=1, weights=frame.fill[wet]) + 0.5) * frame.cell_size
    assert centre == pytest.approx([0.6, 0.8 - 9.81 * 0.3**2 / 2], abs=frame.cell_size)


def test_a_flow_that_does_not_settle_warns_and_a_bad_scene_raises():
    with pytest.warns(cgd.ConvergenceWarning):
        assert not cgd.simulate_fluid("cavity", cells=16, duration=0.1).steady
    with pytest.raises(cgd.InputError, match=r"scene\.size"):
        cgd.simulate_fluid({"duration": 1})
