import numpy as np

import cgd


def test_short_steps_each_give_a_row_at_their_end(town):
    network = cgd.Network(town)
    state = None
    for end_s in (900, 1800, 2700, 3600):
        step = {"duration": 900, "times": "end", "nodes": "School", "start_state": state}
        run = network.solve(report={"end_state": True}, quality=False, **step)
        batch = network.batch([{}], **step)
        assert list(run.node["head"].index) == [end_s]
        assert list(batch.node["head"].index) == [(0, end_s)]
        # A batch and a single run sum in different orders.
        np.testing.assert_allclose(batch.node["head"], run.node["head"], atol=1e-6)
        state = run.raw["end_state"]


def test_a_state_survives_single_precision(town):
    network = cgd.Network(town)
    state = network.batch([{}], duration="6:00", report={"end_state": True}).end_state[0]
    exact, rounded = (network.solve(duration=0, start_state=s) for s in (state, state.astype(np.float32)))
    np.testing.assert_allclose(rounded.node["head"], exact.node["head"], atol=1e-3)  # 24 bits of a few hundred feet


def test_a_duration_that_looks_like_hours_is_warned_of(town):
    warnings = cgd.Network(town).solve(duration=24).warnings
    assert ['"24:00"' in warning["message"] for warning in warnings if warning["code"] == "no_effect"] == [True]
