"""A stand-in for WNTR's simulators, with their conventions."""

from typing import Any

import numpy as np
import pandas as pd

from . import wntr_model
from .client import Client
from .errors import ConvergenceWarning, InputError, ModelWarning, warn
from .model import why_not_converged
from .network import Network
from .results import Run

# They choose WNTR's own files and numerical methods, and say nothing of the network.
_UNUSED_ARGUMENTS = ("solver", "backup_solver", "solver_options", "backup_solver_options", "HW_approx", "diagnostics")
_NODE_TABLES = ("demand", "head", "pressure", "quality")
_LINK_TABLES = ("quality", "flowrate", "velocity", "headloss", "status", "setting", "friction_factor", "reaction_rate")


def _isolated(model: Any, status: pd.DataFrame, nodes: "pd.Index[str]") -> pd.DataFrame:
    """For each time and node, whether closed links part it from every tank and reservoir."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = [model.get_link(name) for name in status.columns]
    starts = nodes.get_indexer(pd.Index([link.start_node_name for link in links]))
    ends = nodes.get_indexer(pd.Index([link.end_node_name for link in links]))
    is_source = ~nodes.isin(model.junction_name_list)
    is_open = status.to_numpy() != 0
    isolated = np.zeros((len(status), len(nodes)), bool)
    for time, row in enumerate(is_open):
        if time > 0 and np.array_equal(row, is_open[time - 1]):
            isolated[time] = isolated[time - 1]
            continue
        graph = coo_array((np.ones(row.sum()), (starts[row], ends[row])), (len(nodes), len(nodes)))
        _, part = connected_components(graph, directed=False)
        isolated[time] = ~np.isin(part, part[is_source])
    return pd.DataFrame(isolated, status.index, nodes)


def _as_wntr_results(model: Any, run: Run) -> Any:
    from wntr.sim.results import ResultsStatus, SimulationResults

    results = SimulationResults()
    results.network_name = model.name
    results.error_code = None if run.converged else ResultsStatus.error
    results.warnings = run.warnings
    results.node = {name: run.node[name] for name in _NODE_TABLES}
    results.node["leak_demand"] = run.node.get("leak_demand", run.node["demand"] * 0.0)
    results.link = {name: run.link[name].fillna(0) for name in _LINK_TABLES}
    setting = results.link["setting"]
    for name, pump in model.pumps():
        if pump.initial_status == 0:  # WNTR shows its speed until it first runs, where EPANET 2.3 shows 0
            setting.loc[setting[name].cummax() == 0, name] = pump.base_speed
    head = run.node["head"]
    results.time = head.index.tolist()
    # cgd leaves no head where demand is cut off, and EPANET's where there is no demand. WNTR has 0 for both.
    is_dry = head.isna() | _isolated(model, run.link["status"], head.columns)
    results.node |= {name: run.node[name].mask(is_dry, 0.0) for name in ("head", "pressure")}
    return results


class Simulator:
    """Stands in for `wntr.sim.EpanetSimulator` and `wntr.sim.WNTRSimulator`.

    Each run starts at time 0 from the model as it then is, and leaves it unchanged. Further keyword arguments, here
    or to `run_sim`, are those of `Network.solve`, such as `backend`, `corrected` and `scenario`.
    """

    def __init__(
        self, wn: Any, reader: None = None, result_types: object = None, *, client: Client | None = None, **params: Any
    ) -> None:
        if not wntr_model.is_wntr_model(wn):
            raise InputError(f"Simulator takes a WNTR model, not a {type(wn).__name__}; cgd.Network takes a file")
        if reader is not None:
            raise InputError("reader has nothing to read: cgd.Simulator writes no binary file")
        self._wn, self._client, self._params = wn, client, params

    def run_sim(
        self,
        file_prefix: object = "temp",
        save_hyd: object = False,
        use_hyd: object = False,
        hydfile: object = None,
        version: object = 2.2,
        convergence_error: bool = False,
        **params: Any,
    ) -> Any:
        """Returns a `wntr.sim.SimulationResults`, which also has the run's `warnings`.

        Takes the arguments of either simulator. It writes no files and always solves the hydraulics, so of those
        only `convergence_error` has an effect: a run that does not converge then raises a RuntimeError, where it
        would warn and set `error_code`.
        """
        params = self._params | {name: value for name, value in params.items() if name not in _UNUSED_ARGUMENTS}
        if selection := [name for name in ("nodes", "links", "fields", "times", "report") if name in params]:
            raise InputError(f"run_sim returns every table whole: for {selection[0]}, use cgd.Network(model).solve")
        if (statistic := self._wn.options.time.statistic) != "NONE":
            warn(f"the results hold every time, as WNTRSimulator's do, and not the statistic {statistic}", ModelWarning)
        with Network(self._wn, client=self._client) as network:
            run = network._run(**params)
        if not run.converged:
            message = f"Simulation did not converge: {why_not_converged(run.raw)}"
            if convergence_error:
                raise RuntimeError(message)
            warn(message, ConvergenceWarning)
        return _as_wntr_results(self._wn, run)
