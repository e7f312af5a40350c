"""What the client raises. An error from the daemon keeps its message, code and data."""

import inspect
import warnings
from collections.abc import Mapping
from typing import Any


class Error(Exception):
    """The base of every error here. `code` is the protocol's, or None if the client found the fault."""

    def __init__(self, message: str, code: int | None = None, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.code = code
        self.data = dict(data or {})

    @property
    def field(self) -> str | None:
        """The param at fault."""
        return self.data.get("field")

    @property
    def line(self) -> int | None:
        """The line of the file at fault."""
        return self.data.get("line")

    def __str__(self) -> str:
        faults = self.data.get("errors") or [{"line": self.line, "message": self.message}]
        return "\n".join(f"line {f['line']}: {f['message']}" if f.get("line") else f["message"] for f in faults)


class InputError(Error, ValueError):
    """A bad argument or file."""


class LimitError(Error):
    """The job passes one of the daemon's limits, or its memory."""


class BackendError(Error):
    """The backend that was asked for is not available, or its device failed."""


class CancelledError(Error):
    """The daemon cancelled the job."""


class AuthError(Error):
    """The token is missing or wrong."""


class UnreachableError(Error, ConnectionError):
    """No daemon answers, or it went away."""


class ConvergenceWarning(RuntimeWarning):
    """A result whose status is `not_converged`."""


class ModelWarning(UserWarning):
    """A result may not answer what was asked: an input had no effect, or one of EPANET's faults acted."""


def warn(message: str, category: type[Warning]) -> None:
    """Blames the nearest line outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


_BY_CODE: dict[int, type[Error]] = {
    -32602: InputError,
    -32001: LimitError,
    -32002: BackendError,
    -32003: CancelledError,
    -32004: LimitError,
    -32005: BackendError,
    -32006: AuthError,
}


def from_reply(error: Mapping[str, Any]) -> Error:
    return _BY_CODE.get(error["code"], Error)(error["message"], error["code"], error.get("data"))
