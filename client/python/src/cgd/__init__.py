"""Client for cgd, a daemon that solves water networks and linear systems on the GPU or the CPU."""

from .arrays import empty
from .calibration import Calibration
from .client import Client, default_client
from .cluster import dask_batch
from .cuda import DeviceArray
from .errors import (
    AuthError,
    BackendError,
    CancelledError,
    ConvergenceWarning,
    Error,
    InputError,
    LimitError,
    ModelWarning,
    UnreachableError,
)
from .fluid import Flow, FlowFrame, Force, simulate_fluid
from .many import Solutions, solve_batch, solve_many
from .matrix import Matrix, Solution, cg, solve
from .network import Network
from .optimising import Design, Schedule
from .results import Batch, Run, Study
from .reviewing import Check, Comparison, Shutdown
from .search import Search
from .sensors import SensorPlacement
from .simulator import Simulator
from .stepping import Simulation, Step
from .vision import Tracker, Tracks, inverse_wavelet, track, wavelet

__version__ = "0.1.0"

call = default_client.call
info = default_client.info

__all__ = [
    "AuthError",
    "BackendError",
    "Batch",
    "Calibration",
    "CancelledError",
    "Check",
    "Client",
    "Comparison",
    "ConvergenceWarning",
    "Design",
    "DeviceArray",
    "Error",
    "Flow",
    "FlowFrame",
    "Force",
    "InputError",
    "LimitError",
    "Matrix",
    "ModelWarning",
    "Network",
    "Run",
    "Schedule",
    "Search",
    "SensorPlacement",
    "Shutdown",
    "Simulation",
    "Simulator",
    "Solution",
    "Solutions",
    "Step",
    "Study",
    "Tracker",
    "Tracks",
    "UnreachableError",
    "call",
    "cg",
    "dask_batch",
    "default_client",
    "empty",
    "info",
    "inverse_wavelet",
    "simulate_fluid",
    "solve",
    "solve_batch",
    "solve_many",
    "track",
    "wavelet",
]
