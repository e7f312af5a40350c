"""Learns to run the example town's pump for less than its own controls do, by the cross-entropy method.

Usage: python learn_pumping.py town.inp

The town's controls follow the tower's level, whatever the tariff. A policy here has a level for each hour of the day,
and runs the pump if the tower is below it. Each candidate policy has an environment of its own.
"""

import sys

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import cgd
from cgd.gym import PumpControl

Floats = NDArray[np.float64]
HOURS, TRAINING_DAYS, TEST_DAYS = 24, 3, 14


def play(env: PumpControl, policies: Floats, days: int, seed: int) -> pd.DataFrame:
    """One episode for each of the policies, [environment, hour]."""
    seen, _ = env.reset(seed=seed)
    steps = []
    for hour in range(days * HOURS):
        runs = seen[:, 0] < policies[:, hour % HOURS]
        seen, reward, _, _, info = env.step(runs[:, None].astype(int))
        steps.append((reward, info["energy_cost"] / days, info["failed"]))
    score, cost, failed = np.sum(steps, axis=0)
    return pd.DataFrame({"score": score, "cost per day": cost, "hours failed": failed, "last fill": seen[:, 0]})


def learn(network: cgd.Network, candidates: int, rounds: int) -> Floats:
    """Moves a normal distribution of policies towards its best eighth. All of them meet the same high demands."""
    random = np.random.default_rng(1)
    mean, spread = np.full(HOURS, 0.6), np.full(HOURS, 0.4)
    env = PumpControl(
        network,
        candidates,
        duration=f"{TRAINING_DAYS * HOURS}:00",
        scenario={"demand_multiplier": 1.1},
        demand_spread=0,
        fill_spread=0,
    )
    for seed in range(rounds):
        policies = random.normal(mean, spread, (candidates, HOURS))
        best = policies[play(env, policies, TRAINING_DAYS, seed)["score"].nlargest(candidates // 8).index]
        mean, spread = best.mean(axis=0), best.std(axis=0) + 0.02
    env.close()
    return mean


def compare(network: cgd.Network, policy: Floats, episodes: int = 32) -> pd.DataFrame:
    """Means over a fortnight, with demands and first levels that training has not seen."""
    means = {}
    for name, follows in (("the town's controls", True), ("learnt", False)):
        env = PumpControl(network, episodes, duration=f"{TEST_DAYS * HOURS}:00", follows_controls=follows)
        means[name] = play(env, np.tile(policy, (episodes, 1)), TEST_DAYS, seed=1000).mean()
        env.close()
    return pd.DataFrame(means).T


if __name__ == "__main__":
    town = cgd.Network(sys.argv[1])
    print(compare(town, learn(town, candidates=256, rounds=20)).round(3))
