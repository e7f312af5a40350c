"""Pump control as a Gymnasium environment. It needs the extra `cgd[gym]`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from .errors import InputError
from .network import Ids, Network
from .stepping import Step
from .times import Time, to_seconds
from .units import DAY_S, as_ids
from .wire import Array, Json


class PumpControl(VectorEnv[Array, Array, Array]):
    """`num_envs` copies of a network, whose pumps the agent runs in place of the file's controls, rules and patterns.

    An action chooses one of `speeds` for each of `pumps`. An observation is each tank's fill from 0 to 1, the sine and
    cosine of the time of day, the share of the episode that has passed, and the episode's factor on demands.

    A step's reward is minus its energy cost, over that of a whole episode under the file's own controls; in kWh if
    the file has no prices. `penalty` is taken off if the step cuts off more junctions than those controls do, or leaves
    more below `min_pressure`. At the end it is also taken off times the fill that the tanks have lost, on average.

    Each episode draws its factor on demands within `demand_spread` of 1, and each tank's first fill within
    `fill_spread` of the file's. With `follows_controls` actions are ignored, which gives the score to beat. Further
    keyword arguments, such as `backend`, are those of `Network.simulation`.
    """

    def __init__(
        self,
        network: Any,
        num_envs: int = 1,
        *,
        pumps: Ids | None = None,
        speeds: Sequence[float] = (0, 1),
        step: Time = 3600,
        duration: Time = DAY_S,
        min_pressure: float | None = None,
        penalty: float = 1,
        demand_spread: float = 0.1,
        fill_spread: float = 0.2,
        follows_controls: bool = False,
        **params: Any,
    ) -> None:
        self.network = network if isinstance(network, Network) else Network(network)
        self.num_envs = num_envs
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.pumps = _choose_pumps(self.network, pumps)
        self._speeds = np.asarray(speeds, float)
        if self._speeds.ndim != 1 or not self._speeds.size or not (self._speeds >= 0).all():
            raise InputError(f"speeds must be a list of one or more numbers from 0, not {speeds!r}")
        for name, spread in (("demand_spread", demand_spread), ("fill_spread", fill_spread)):
            if not 0 <= spread <= 1:
                raise InputError(f"{name} must be from 0 to 1, not {spread}")
        self._step_s, self._duration_s = to_seconds(step), to_seconds(duration)
        if not 0 < self._step_s <= self._duration_s or self._duration_s % self._step_s != 0:
            raise InputError(f"duration ({self._duration_s} s) must be a whole number of steps ({self._step_s} s)")
        self._penalty, self._demand_spread, self._fill_spread = penalty, demand_spread, fill_spread
        self._follows_controls = follows_controls
        self._describe_tanks()
        self._describe_spaces()

        scenario = params.pop("scenario", None) or {}
        report = {"energy": True} | ({} if min_pressure is None else {"threshold": min_pressure})
        self._measure_own_controls(report, scenario, params.get("corrected"))
        if not follows_controls:
            taken = {"links": self.pumps, "hold": True, "schedule": []}
            scenario = scenario | {"groups": [*scenario.get("groups", []), taken]}
        self.simulation = self.network.simulation(
            num_envs, nodes=self.tanks, fields=["head"], report=report, scenario=scenario, **params
        )
        self._fill, self._first_fill = np.zeros((2, num_envs, len(self.tanks)))
        self._time_s, self._demand = np.zeros((2, num_envs))
        self._is_fresh, self._has_ended = np.zeros((2, num_envs), bool)
        self._was_reset = False

    def _describe_tanks(self) -> None:
        nodes = self.network.nodes
        tanks = nodes[(nodes["type"] == "tank") & (nodes["max_level"] > nodes["min_level"])]
        self.tanks: list[str] = list(tanks.index)
        self._elevation, self._least = tanks["elevation"].to_numpy(), tanks["min_level"].to_numpy()
        self._span = tanks["max_level"].to_numpy() - self._least
        self._file_fill = (tanks["initial_level"].to_numpy() - self._least) / self._span

    def _describe_spaces(self) -> None:
        low = np.array([*[0] * len(self.tanks), -1, -1, 0, 0], np.float32)
        high = np.array([*[1] * len(self.tanks), 1, 1, 1, 1 + self._demand_spread], np.float32)
        self.single_observation_space = spaces.Box(low, high)
        self.single_action_space = spaces.MultiDiscrete([len(self._speeds)] * len(self.pumps))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def _measure_own_controls(self, report: Json, scenario: Json, corrected: bool | None) -> None:
        batch = self.network.batch(
            [scenario], duration=self._duration_s, report=report, corrected=corrected, keep_going=True, backend="cpu"
        )
        own = batch.summary.iloc[0]
        if np.isnan(own["energy_kwh"]):
            raise InputError(f"the network does not converge under its own controls, at {own['end_time']} s")
        self._cost_name = "energy_cost" if own["energy_cost"] > 0 else "energy_kwh"
        self._own_cost = float(own[self._cost_name]) or 1.0
        self._own_below, self._own_cut_off = own["nodes_below"], own["nodes_cut_off"]
        self._not_converged = batch.summary["verdict"].cat.categories.get_loc("not_converged")

    def _begin_episodes(self, chosen: Array) -> None:
        """What is drawn here goes to the daemon with the next step."""
        self.simulation.reset(chosen)
        count = int(chosen.sum())
        self._demand[chosen] = 1 + self._demand_spread * self.np_random.uniform(-1, 1, count)
        shifts = self._fill_spread * self.np_random.uniform(-1, 1, (count, len(self.tanks)))
        self._fill[chosen] = self._first_fill[chosen] = np.clip(self._file_fill + shifts, 0, 1)
        self._time_s[chosen] = 0
        self._is_fresh[chosen], self._has_ended[chosen] = True, False

    def _observe(self) -> Array:
        angle = 2 * np.pi * (self._time_s + self.network.description["options"]["start_clock"]) / DAY_S
        parts = [self._fill, np.sin(angle), np.cos(angle), self._time_s / self._duration_s, self._demand]
        return np.column_stack(parts).astype(np.float32)

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Array, Json]:
        """Begins new episodes: all, or those in `options["reset_mask"]`."""
        super().reset(seed=seed)
        mask = (options or {}).get("reset_mask") if self._was_reset else None
        self._begin_episodes(np.ones(self.num_envs, bool) if mask is None else np.asarray(mask, bool))
        self._was_reset = True
        return self._observe(), {}

    def _changes(self, actions: Array) -> Json:
        choices = np.asarray(actions)
        shape = (self.num_envs, len(self.pumps))
        if choices.shape != shape or not np.isin(choices, np.arange(len(self._speeds))).all():
            raise InputError(f"actions must have the shape {shape}, and be from 0 to {len(self._speeds) - 1}")
        speeds = self._speeds[choices.astype(int)]
        changes = {f"links.{pump}.speed": speeds[:, i] for i, pump in enumerate(self.pumps)}
        changes = {} if self._follows_controls else changes
        if self._is_fresh.any():
            levels = np.where(self._is_fresh[:, None], self._least + self._span * self._fill, np.nan)
            changes |= {f"nodes.{tank}.level": levels[:, i] for i, tank in enumerate(self.tanks)}
            changes["demand_multiplier"] = np.where(self._is_fresh, self._demand, np.nan)
        return changes

    def _judge(self, seen: Step) -> tuple[Array, Array, Array, Json]:
        summary = seen.summary
        terminated = seen.verdict == self._not_converged
        truncated = ~terminated & (self._time_s >= self._duration_s)
        failed = terminated | (summary["nodes_below"] > self._own_below)
        failed |= summary["nodes_cut_off"] > self._own_cut_off
        lost_fill = np.maximum(self._first_fill - self._fill, 0).sum(axis=1) / max(len(self.tanks), 1)
        steps_left = (self._duration_s - self._time_s) / self._step_s  # each counts as failed, so stopping never pays
        faults = failed + truncated * lost_fill + terminated * steps_left
        reward = -np.nan_to_num(summary[self._cost_name]) / self._own_cost - self._penalty * faults
        info = {name: summary[name] for name in ("energy_cost", "energy_kwh", "min_pressure")} | {"failed": failed}
        return reward, terminated, truncated, info

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Json]:
        """An episode that ended in the last step begins anew in this one, with its action ignored and no reward."""
        if not self._was_reset:
            raise InputError("call reset before the first step")
        restarting = self._has_ended.copy()
        seen = self.simulation.step(self._step_s, self._changes(actions))
        self._is_fresh[:] = False
        self._time_s += self._step_s
        if self.tanks:
            fill = np.clip((seen.node["head"] - self._elevation - self._least) / self._span, 0, 1)
            self._fill = np.where(np.isnan(fill), self._fill, fill)
        reward, terminated, truncated, info = self._judge(seen)
        goes_on = ~restarting
        self._has_ended = terminated | truncated
        if restarting.any():
            self._begin_episodes(restarting)
        info |= {f"_{name}": goes_on for name in info}
        return self._observe(), np.where(goes_on, reward, 0), terminated & goes_on, truncated & goes_on, info

    def close_extras(self, **_options: Any) -> None:
        self.simulation.close()


def _choose_pumps(network: Network, chosen: Ids | None) -> list[str]:
    links = network.links
    every = [str(link) for link in links.index[links["type"] == "pump"]]
    pumps = every if chosen is None or isinstance(ids := as_ids(chosen), str) else ids
    if strangers := [pump for pump in pumps if pump not in every]:
        raise InputError(f"{strangers[0]!r} is not one of the network's pumps, which are {', '.join(every)}")
    if len(set(pumps)) < len(pumps):
        raise InputError(f"pumps names {max(pumps, key=pumps.count)!r} more than once")
    if not pumps:
        raise InputError("there is no pump to control")
    return pumps
