"""Client for cgd, a daemon that solves water networks and linear systems on the GPU or the CPU."""

from .client import Client, default_client
from .errors import (
    AuthError,
    BackendError,
    CancelledError,
    ConvergenceWarning,
    Error,
    InputError,
    LimitError,
    UnreachableError,
)
from .matrix import Matrix, Solution, cg, solve

__version__ = "0.1.0"

call = default_client.call
info = default_client.info

__all__ = [
    "AuthError",
    "BackendError",
    "CancelledError",
    "Client",
    "ConvergenceWarning",
    "Error",
    "InputError",
    "LimitError",
    "Matrix",
    "Solution",
    "UnreachableError",
    "call",
    "cg",
    "default_client",
    "info",
    "solve",
]
