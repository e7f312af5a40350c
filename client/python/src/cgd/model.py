"""What matrices and networks share: a handle in the daemon, renewed when the daemon has lost it."""

import os
import warnings
import weakref
from collections.abc import Callable
from typing import TypeVar

from .client import Client, default_client
from .errors import ConvergenceWarning, InputError
from .wire import Json

_Model = TypeVar("_Model", bound="Model")


def warn_if_not_converged(result: Json, calls_up: int = 1) -> None:
    """Blames the user's line, which is `calls_up` calls above the function that calls this."""
    if result.get("status") == "not_converged":
        reasons = [warning["message"] for warning in result.get("warnings", []) if warning["code"] == "unbalanced"]
        warnings.warn("; ".join(reasons) or "the solve did not converge", ConvergenceWarning, stacklevel=2 + calls_up)


def _release(client: Client, handle: str, process: int) -> None:
    if process == os.getpid():  # a forked child only borrows its parent's handles
        client.release_later(handle)


class Model:
    """Something that `method` loads from `params`. It keeps them, to load it again after a restart or an eviction."""

    def __init__(self, method: str, params: Json, client: Client | None) -> None:
        self.client = client or default_client
        self._method = method
        self._params = params
        self._handle: str | None = None
        self._release: Callable[[], object] | None = None
        self.description: Json = {}
        """What the daemon said on loading it."""
        self._load()

    def _load(self) -> str:
        return self._adopt(self.client.call(self._method, self._params))

    def _adopt(self, description: Json) -> str:
        self.description = description
        handle: str = self.description.pop("handle")
        self._handle = handle
        self._release = weakref.finalize(self, _release, self.client, handle, os.getpid())
        return handle

    def with_handle(self, call: Callable[[str], Json]) -> Json:
        """Makes a call that needs the handle, and makes it again with a new one if the daemon has lost that."""
        try:
            return call(self._handle or self._load())
        except InputError as error:
            if not (error.field or "").endswith("handle"):
                raise
        return call(self._load())

    def close(self) -> None:
        """Lets the daemon drop the model, as garbage collection does. A later use loads it again."""
        if self._release:
            self._release()
        self._handle = self._release = None

    def __enter__(self: _Model) -> _Model:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> Json:
        client = None if self.client is default_client else self.client
        return vars(self) | {"client": client, "_handle": None, "_release": None}

    def __setstate__(self, state: Json) -> None:
        vars(self).update(state, client=state["client"] or default_client)
