"""What matrices and networks share: a handle in the daemon, renewed when the daemon has lost it."""

import os
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from .client import Client, default_client
from .errors import ConvergenceWarning, InputError, LimitError, warn
from .wire import Json

_Model = TypeVar("_Model", bound="Model")

_ROOM_WAIT_S = 60
_ROOM_POLL_S = 0.02


def why_not_converged(result: Json) -> str:
    reasons = [warning["message"] for warning in result.get("warnings", []) if warning["code"] == "unbalanced"]
    return "; ".join(reasons) or "the solve did not converge"


def warn_if_not_converged(result: Json) -> None:
    if result.get("status") == "not_converged":
        warn(why_not_converged(result), ConvergenceWarning)


def _when_there_is_room(call: Callable[[], Json]) -> Json:
    """Repeats a call that brings a model while the models of other jobs fill the daemon's cache."""
    deadline = time.monotonic() + _ROOM_WAIT_S
    while True:
        try:
            return call()
        except LimitError as error:
            if "(cache_bytes)" not in error.message or time.monotonic() >= deadline:
                raise
        time.sleep(_ROOM_POLL_S)


@contextmanager
def _unless_handle_is_lost() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if not (error.field or "").endswith("handle"):
            raise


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
        self._adopt(self.client.call(method, params))

    def _load_again(self) -> str:
        return self._adopt(_when_there_is_room(lambda: self.client.call(self._method, self._params)))

    def _adopt(self, description: Json) -> str:
        handle: str = description.pop("handle")
        self.close()
        self.description, self._handle = description, handle
        self._release = weakref.finalize(self, _release, self.client, handle, os.getpid())
        return handle

    def with_handle(self, call: Callable[[str], Json], with_content: Callable[[], Json] | None = None) -> Json:
        """Makes a call that needs the handle, and makes it again with a new one if the daemon has lost that.

        Other clients can evict the new one too before it is used. Then `with_content` does the same work in a
        request that brings the model along, which nothing can evict.
        """
        if handle := self._handle:
            with _unless_handle_is_lost():
                return call(handle)
        if not with_content:
            return call(self._load_again())
        with _unless_handle_is_lost():
            return call(self._load_again())
        return _when_there_is_room(with_content)

    def close(self) -> None:
        """Lets the daemon drop the model, as garbage collection does. A later use loads it again."""
        if release := self._release:
            release()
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
