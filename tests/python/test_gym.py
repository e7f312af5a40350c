import runpy

import numpy as np
import pytest
from gymnasium.wrappers.vector import RecordEpisodeStatistics

import cgd
from cgd.gym import PumpControl

NO_TANK = """[JUNCTIONS]\nA 0 5\n[RESERVOIRS]\nR 10\n[PUMPS]\nP R A HEAD lift PATTERN off
[CURVES]\nlift 10 40\n[PATTERNS]\noff 0.9\n[OPTIONS]\nUnits LPS\n"""


def test_episodes_end_and_begin_anew_as_gymnasium_expects(town):
    env = RecordEpisodeStatistics(PumpControl(town, 3, duration="2:00"))
    first, _ = env.reset(seed=1)
    steps = [env.step(np.array([[1], [0], [1]])) for _ in range(5)]
    seen, rewards, terminated, truncated, infos = zip(*steps, strict=True)
    assert all(one in env.observation_space for one in (first, *seen))
    assert [bool(ended.all()) for ended in truncated] == [False, True, False, False, True]
    assert not np.any(terminated)
    assert list(rewards[2]) == [0, 0, 0]
    np.testing.assert_allclose(infos[1]["episode"]["r"], rewards[0] + rewards[1])
    for before, after in ((first, seen[0]), (seen[2], seen[3])):
        assert list(after[:, 0] > before[:, 0]) == [True, False, True]
        assert (abs(after[:, 0] - before[:, 0]) < 0.25).all()
    np.testing.assert_array_equal(env.reset(seed=1)[0], first)


def test_the_files_own_controls_score_minus_one(town):
    env = PumpControl(town, demand_spread=0, fill_spread=0, follows_controls=True)
    env.reset()
    assert sum(env.step(np.array([[0]]))[1][0] for _ in range(24)) == pytest.approx(-1, abs=1e-4)


def test_an_action_outlasts_a_speed_pattern_and_a_dry_town_is_penalised():
    env = PumpControl(NO_TANK, 3, speeds=(0, 1, 1.1), penalty=5)
    env.reset(seed=1)
    _, reward, _, _, info = env.step(np.array([[0], [1], [2]]))
    assert list(info["failed"]) == [True, False, False]
    assert reward[0] == -5 < reward[1] < 0
    assert info["min_pressure"][2] > info["min_pressure"][1] + 5


def test_wrong_pumps_and_actions_are_named(town):
    with pytest.raises(cgd.InputError, match="'PRV' is not one of the network's pumps"):
        PumpControl(town, pumps=["PRV"])
    env = PumpControl(town, 2)
    env.reset()
    with pytest.raises(cgd.InputError, match="from 0 to 1"):
        env.step(np.array([[0], [-1]]))


@pytest.mark.parametrize(
    "option",
    [{"speeds": ()}, {"speeds": (np.nan, 1)}, {"demand_spread": 2}, {"fill_spread": -1}, {"pumps": ["Pump", "Pump"]}],
)
def test_a_senseless_option_is_named_before_any_episode(town, option):
    with pytest.raises(cgd.InputError, match=next(iter(option))):
        PumpControl(town, **option)


def test_the_example_learns_to_beat_the_towns_controls(town):
    example, network = runpy.run_path(str(town.with_name("learn_pumping.py"))), cgd.Network(town)
    own, learnt = example["compare"](network, example["learn"](network, 96, 8), episodes=4).to_dict("records")
    assert learnt["cost per day"] < 0.9 * own["cost per day"]
    assert learnt["hours failed"] == 0
