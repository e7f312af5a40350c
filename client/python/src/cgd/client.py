"""Calls to a daemon, from any thread, across its restarts."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from . import wire
from .connection import Connection, find_daemon
from .errors import UnreachableError, from_reply
from .wire import Json

Progress = Callable[[float, float], object]
"""Takes the work done and its total, at most ten times a second."""
OnBest = Callable[[float], object]
"""Takes a search's least cost or misfit so far, each time that it has fallen."""

_REDIAL_PAUSE_S = 0.1
_T = TypeVar("_T")


def _drain(items: deque[_T]) -> Iterator[_T]:
    """Takes items one by one, safely beside other threads."""
    try:
        while True:
            yield items.pop()
    except IndexError:
        return


def _is_farewell(reply: Json) -> bool:
    error = reply.get("error", {})
    return error.get("code") == -32003 and "shutting down" in error["message"]


@contextmanager
def _interrupt_asks_for_best(connection: Connection) -> Iterator[None]:
    """The first Ctrl-C, that is. A second raises KeyboardInterrupt, and a program's own handler is left alone."""
    usual = signal.default_int_handler
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is not usual:
        yield
        return

    def ask(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        connection.ask_for_best()

    signal.signal(signal.SIGINT, ask)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


class Client:
    """A daemon at `address`: a socket's path or HOST:PORT. By default, the one that cgctl would use.

    It connects on the first call, and threads that call at once each get a connection. If the daemon goes away, the
    client waits up to `restart_s` seconds for it to return, and sends the request once more.
    """

    def __init__(
        self,
        address: str | os.PathLike[str] | None = None,
        *,
        token_file: str | os.PathLike[str] | None = None,
        restart_s: float = 10,
    ) -> None:
        self._address = os.fspath(address) if address else None
        self._token_file = os.fspath(token_file) if token_file else None
        self._restart_s = restart_s
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._process = os.getpid()
        self._idle: deque[Connection] = deque()
        self._unwanted_handles: deque[str] = deque()

    def call(
        self,
        method: str,
        params: Mapping[str, Any] | None = None,
        *,
        progress: Progress | None = None,
        on_chunk: Callable[[Json], object] | None = None,
    ) -> Json:
        """Calls any method and returns its result. NumPy arrays and bytes travel in binary, and None is left out.

        `on_chunk` asks for a stream and takes each chunk. With `"stream": True` and no `on_chunk`, the chunks are
        joined into the result, which may then pass the daemon's limit on one reply. An exception in a callback, or
        Ctrl-C, cancels the job.
        """
        given = {"binary": True, **(params or {})}
        given |= {key: True for key, callback in [("progress", progress), ("stream", on_chunk)] if callback}
        rows: Json = {}
        can_repeat = True

        def notify(kind: str, content: Json) -> None:
            nonlocal can_repeat
            if kind == "progress" and progress:
                progress(content["done"], content["total"])
            elif kind == "chunk" and on_chunk:
                can_repeat = False
                on_chunk(content)
            elif kind == "chunk":
                wire.append_chunk(rows, {key: value for key, value in content.items() if key not in ("id", "first")})

        connection = self._take_connection()
        try:
            result = self._exchange(connection, method, given, notify, is_whole=not on_chunk)
        except UnreachableError:
            if not can_repeat:
                raise
            rows.clear()
            result = self._exchange(self._redial(), method, given, notify, is_whole=not on_chunk)
        return wire.with_rows(result, rows)

    def search(
        self, method: str, params: Json, *, progress: Progress | None = None, on_best: OnBest | None = None
    ) -> Json:
        """Like `call`, for a method that searches. Ctrl-C makes it return the best so far."""
        given = {"binary": True, "progress": True, **params}
        best = None

        def notify(_kind: str, content: Json) -> None:
            nonlocal best
            if progress:
                progress(content["done"], content["total"])
            if on_best and content.get("best") not in (None, best):
                on_best(best := content["best"])

        def exchange(connection: Connection) -> Json:
            with _interrupt_asks_for_best(connection):
                return self._exchange(connection, method, given, notify)

        connection = self._take_connection()
        try:
            return exchange(connection)
        except UnreachableError:
            return exchange(self._redial())

    def info(self) -> Json:
        """The daemon's version, device, limits and counters."""
        return self.call("info")

    def release_later(self, handle: str) -> None:
        """Releases a handle with the next call. Safe in a finalizer."""
        self._unwanted_handles.append(handle)

    def close(self) -> None:
        """Closes the idle connections. A later call opens another."""
        for connection in _drain(self._idle):
            connection.close()

    def _exchange(
        self,
        connection: Connection,
        method: str,
        params: Json,
        notify: Callable[[str, Json], None],
        *,
        is_whole: bool = True,
    ) -> Json:
        given = {key: value for key, value in params.items() if value is not None}
        try:
            reply = connection.ask(method, given, notify, _drain(self._unwanted_handles), is_whole=is_whole)
        except BaseException:
            if connection.is_open:
                self._idle.append(connection)
            raise
        if _is_farewell(reply):
            connection.close()
            raise UnreachableError(reply["error"]["message"])
        if reply["id"] is None:  # the daemon could not read the message, and hangs up
            connection.close()
        else:
            self._idle.append(connection)
        if "error" in reply:
            raise from_reply(reply["error"])
        result: Json = reply["result"]
        return result

    def _take_connection(self) -> Connection:
        if self._process != os.getpid():  # a forked child must not read its parent's replies
            self._start_afresh()
        return next(_drain(self._idle), None) or self.connect()

    def connect(self) -> Connection:
        """A new connection, which is the caller's to use and close."""
        address = self._address or os.environ.get("CGD_SOCKET") or find_daemon()
        return Connection(address, self._token_file or os.environ.get("CGD_TOKEN_FILE"))

    def _redial(self) -> Connection:
        self.close()
        deadline = time.monotonic() + self._restart_s
        while True:
            try:
                return self.connect()
            except UnreachableError:
                if time.monotonic() >= deadline:
                    raise
            time.sleep(_REDIAL_PAUSE_S)

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> Json:
        return {key: vars(self)[key] for key in ("_address", "_token_file", "_restart_s")}

    def __setstate__(self, state: Json) -> None:
        vars(self).update(state)
        self._start_afresh()


default_client = Client()
"""Serves every function and model that is given no client."""
