import numpy as np
import pytest

import cgd

FRAMES = np.stack([np.roll(np.random.default_rng(1).integers(0, 256, (64, 64), np.uint8), k, 1) for k in range(3)])
SYSTEMS = {"matrix": {"dense": [[[4, 1], [1, 3]], [[2, 0], [0, 5]]]}, "b": [1, 2]}


@pytest.mark.parametrize(
    ("method", "params", "rows_of"),
    [
        ("matrix.batch", SYSTEMS, lambda part: part["x"]),
        ("track.frames", {"frames": FRAMES}, lambda part: part["features"]["x"]),
        ("wavelet.transform", {"image": FRAMES[..., None]}, lambda part: part["coefficients"]),
    ],
)
def test_a_stream_holds_the_rows_of_the_whole_result(method, params, rows_of):
    chunks = []
    cgd.default_client.call(method, params, on_chunk=chunks.append)
    streamed = np.concatenate([np.ravel(rows_of(chunk)) for chunk in chunks])
    assert streamed.size > 0
    np.testing.assert_array_equal(streamed, np.ravel(rows_of(cgd.default_client.call(method, params))))
