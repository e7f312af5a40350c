"""One socket to a daemon, and how a daemon is found."""

import contextlib
import importlib.util
import io
import os
import shutil
import socket
import subprocess
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from . import wire
from .blocks import CAN_SHARE, Block
from .errors import AuthError, Error, UnreachableError, from_reply
from .sharing import Sharing
from .wire import Array, Json

_SYSTEM_SOCKET = "/run/cgd/cgd.sock"
_CONNECT_TIMEOUT_S = 10


def _own_cgctl() -> str | None:
    """The wheel's, which serves even where pip's commands are not on PATH."""
    engine = importlib.util.find_spec("cgd_engine")
    return str(Path(engine.origin).with_name("bin") / "cgctl") if engine and engine.origin else None


def find_daemon() -> str:
    """The address of the system service or of the user's private daemon, which cgctl starts if need be."""
    cgctl = shutil.which(os.environ.get("CGCTL") or _own_cgctl() or "cgctl")
    if not cgctl:
        if Path(_SYSTEM_SOCKET).exists():
            return _SYSTEM_SOCKET
        raise UnreachableError(
            "no daemon is running, and there is no cgctl to start one: put cgctl on PATH, "
            "set CGCTL to its path, or set CGD_SOCKET to a daemon's address"
        )
    run = subprocess.run([cgctl, "address"], stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        raise UnreachableError(run.stderr.strip() or f"{cgctl} ended with code {run.returncode}")
    return run.stdout.rstrip("\n")


def _read_token(address: str, token_file: str | None) -> str:
    if not token_file:
        raise AuthError(f"{address} needs a token: give token_file or set CGD_TOKEN_FILE")
    try:
        return Path(token_file).expanduser().read_text().rstrip()
    except OSError as error:
        raise AuthError(f"cannot read the token in {token_file}: {error.strerror}") from None


def _dial_tcp(address: str) -> socket.socket:
    host, _, port = address.rpartition(":")
    peer = socket.create_connection((host.strip("[]") or "localhost", int(port)), _CONNECT_TIMEOUT_S)
    peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    peer.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    peer.settimeout(None)
    return peer


def _dial_unix(path: str) -> socket.socket:
    if not hasattr(socket, "AF_UNIX"):
        raise ValueError("this system has no Unix sockets, so give HOST:PORT")
    with socket.socket(socket.AF_UNIX) as peer:
        peer.connect(path)
        return socket.socket(fileno=peer.detach())


class _TurnedAwayError(Exception):
    """Holds the reply of a daemon that will take no request on this connection."""


def _read(stream: io.BufferedIOBase, address: str, sharing: Sharing | None = None) -> Json:
    try:
        return wire.read(stream, sharing)
    except (EOFError, OSError):
        raise UnreachableError(f"the daemon at {address} went away before it answered") from None
    except ValueError:
        raise UnreachableError(f"what answers at {address} is not cgd") from None


def _attach(peer: socket.socket, stream: io.BufferedIOBase, address: str, block: Block) -> None:
    message = {"jsonrpc": "2.0", "id": 0, "method": block.attach_method, "params": block.attach_params}
    with contextlib.suppress(OSError):  # the reply, or the lack of one, says why
        socket.send_fds(peer, wire.encode(message), [block.descriptor])
    reply = _read(stream, address)
    if reply.get("id") is None:
        raise _TurnedAwayError(reply)
    if "error" in reply:
        raise from_reply(reply["error"])


def _detach(peer: socket.socket, number: int) -> None:
    with contextlib.suppress(OSError):
        peer.sendall(b"".join(notification("memory.detach", {"memory": number})))


class Connection:
    """Carries one request at a time. Closing it cancels the job in flight."""

    def __init__(self, address: str, token_file: str | None) -> None:
        over_tcp = ":" in address and "/" not in address
        token = _read_token(address, token_file) if over_tcp else None
        try:
            self._socket = _dial_tcp(address) if over_tcp else _dial_unix(address)
        except (OSError, ValueError, OverflowError) as error:
            reason = getattr(error, "strerror", None) or error
            raise UnreachableError(f"cannot reach a daemon at {address}: {reason}") from None
        self._stream = self._socket.makefile("rb")
        self.address, self.is_open, self._process = address, True, os.getpid()
        self._sharing = None
        if over_tcp:
            self._authenticate(token)
        elif CAN_SHARE:
            attach = partial(_attach, self._socket, self._stream, address)
            self._sharing = Sharing(attach, partial(_detach, self._socket))

    def _authenticate(self, token: str | None) -> None:
        reply = self.exchange(request("auth", {"token": token}), lambda method, params: None)
        if "error" in reply:
            self.close()
            raise from_reply(reply["error"])

    def ask(
        self, method: str, params: Json, notify: Callable[[str, Json], None], releases: Iterable[str], *, is_whole: bool
    ) -> Json:
        """Like `exchange`, through shared memory where that pays. `is_whole` if the caller has no use for chunks.

        It stays open if the params cannot be sent. The handles in `releases` are given up first.
        """
        message: Json = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        sharing = self._sharing
        with sharing.lock if sharing else contextlib.nullcontext():
            try:
                if sharing and is_whole and "." in method:  # the daemon's own methods return no arrays
                    message["reply_in"] = sharing.room_for_reply()
                parts = wire.encode(message, sharing)
                before = [part for handle in releases for part in notification("release", {"handle": handle})]
                return self.exchange(before + parts, notify)
            except _TurnedAwayError as refusal:
                return dict(refusal.args[0])
            except BaseException as error:
                if isinstance(error, UnreachableError) or not isinstance(error, Error):
                    self.close()
                raise
            finally:
                if sharing:
                    sharing.end_exchange()

    def exchange(self, parts: list[memoryview], notify: Callable[[str, Json], None]) -> Json:
        """Sends a request and returns its reply, passing on the notifications before it. Any exception closes."""
        try:
            # A daemon that refuses a message half-way stops reading, and its reply says why.
            with contextlib.suppress(OSError):
                for part in parts:
                    self._socket.sendall(part)
            while "method" in (message := _read(self._stream, self.address, self._sharing)):
                notify(message["method"], message["params"])
        except BaseException:
            self.close()
            raise
        return message

    def exchange_unparsed(self, message: bytes | bytearray) -> tuple[bytes, Array]:
        """The line and payload of the reply to a request that asks for no notifications. Any exception closes."""
        try:
            with self._sharing.lock if self._sharing else contextlib.nullcontext():
                self._socket.sendall(message)
            return wire.read_unparsed(self._stream)
        except (EOFError, OSError, ValueError):
            self.close()
            raise UnreachableError(f"the daemon at {self.address} went away before it answered") from None
        except BaseException:
            self.close()
            raise

    def ask_for_best(self) -> None:
        """Has the search in flight answer with what it has."""
        with contextlib.suppress(OSError):
            self._socket.sendall(b"".join(notification("cancel", {"id": 1, "keep_best": True})))

    def close(self) -> None:
        self.is_open = False
        if self._sharing and self._process == os.getpid():
            self._sharing.close()
        self._stream.close()
        self._socket.close()

    def __del__(self) -> None:
        if hasattr(self, "_sharing"):
            self.close()


def request(method: str, params: Json) -> list[memoryview]:
    return wire.encode({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})


def notification(method: str, params: Json) -> list[memoryview]:
    return wire.encode({"jsonrpc": "2.0", "method": method, "params": params})
