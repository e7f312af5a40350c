"""The memory that one connection shares with its daemon, so that large arrays need not pass through the socket."""

import os
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .blocks import CAN_SHARE, Block, HostBlock, Lease, lease_under
from .cuda import DeviceBlock
from .errors import Error

if CAN_SHARE:
    import resource

LEAST_SHARED_BYTES = 64 << 10  # less is quicker to copy than to keep track of
LEAST_LENT_BYTES = 1 << 20  # a smaller result is copied out, since a process may have only so many mappings
_MESSAGE_BLOCK_BYTES = 8 << 30  # of addresses: a reply's size is not known beforehand
_MOST_ATTACHED = 48
_MOST_LENT = 4  # older results that are still held become ordinary memory
_LARGE_BYTES, _IDLE_S = 16 << 20, 5.0  # a larger block that has not been used for so long is given back

_all: "weakref.WeakSet[Sharing]" = weakref.WeakSet()
_sweeping = threading.Lock()


class Sharing:
    """`attach` and `detach` talk to the daemon. Hold `lock` from before a request is encoded until its reply is in."""

    def __init__(self, attach: Callable[[Block], None], detach: Callable[[int], None]) -> None:
        self._attach, self._detach = attach, detach
        self.lock = threading.Lock()
        self._process = os.getpid()
        self._attached: dict[int, None] = {}  # by number, the one used longest ago first
        self._unwanted: deque[int] = deque()
        self._for_requests: HostBlock | None = None
        self._for_reply: HostBlock | None = None
        self._spare: deque[HostBlock] = deque(maxlen=2)
        self._lent: dict[int, HostBlock] = {}  # with results in them, oldest first
        self._has_message_blocks = resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY
        self._used_s = 0.0
        _all.add(self)

    def share(self, block: Block) -> None:
        """Makes sure that the daemon has the block. Raises its refusal."""
        if block.number in self._attached:
            del self._attached[block.number]
        else:
            if len(self._attached) >= _MOST_ATTACHED:
                self._unwanted.append(next(iter(self._attached)))
            self._send_detachments()
            self._attach(block)
            block.detachers.append(weakref.WeakMethod(self._forget))
        self._attached[block.number] = None
        if isinstance(block, DeviceBlock):
            block.settle()

    def _tries_sharing(self, block: Block) -> bool:
        """The socket serves for what a daemon refuses, as an older one does, or one at its limits."""
        try:
            self.share(block)
        except Error as error:
            if error.code is None:
                raise
            return False
        return True

    def locate(self, array: NDArray[Any]) -> dict[str, int] | None:
        """Where the daemon finds a contiguous array that lies in shared memory already."""
        lease = lease_under(array)
        if not lease or (lease.is_for_reply and lease.block.number not in self._lent):
            return None
        offset = array.__array_interface__["data"][0] - lease.block.address
        return {"memory": lease.block.number, "offset": offset} if self._tries_sharing(lease.block) else None

    def _ready(self, block: HostBlock | None) -> HostBlock | None:
        try:
            block = block or (HostBlock(_MESSAGE_BLOCK_BYTES) if self._has_message_blocks else None)
        except OSError:
            block = None
        if block and self._tries_sharing(block):
            return block
        self._has_message_blocks = False
        return None

    def room_for_request(self, size_bytes: int) -> tuple[int, NDArray[Any]] | None:
        """A block's number and that many of its bytes, unless the payload had better go through the socket."""
        if not LEAST_SHARED_BYTES <= size_bytes <= _MESSAGE_BLOCK_BYTES:
            return None
        block = self._for_requests = self._ready(self._for_requests)
        if not block:
            return None
        self._note_use(block, size_bytes)
        return block.number, np.asarray(Lease(block, size_bytes))

    def room_for_reply(self) -> int | None:
        self._for_reply = self._ready(self._spare.pop() if self._spare else None)
        return self._for_reply.number if self._for_reply else None

    def take_reply(self, size_bytes: int) -> NDArray[Any]:
        """The payload that the daemon has left. Its block serves again once no array is left in it."""
        block = self._for_reply
        if not block or not 0 <= size_bytes <= block.size_bytes:
            raise ValueError("the reply lies in memory that was not offered")
        self._note_use(block, size_bytes)
        lease = Lease(block, size_bytes, is_for_reply=True)
        if size_bytes < LEAST_LENT_BYTES or size_bytes * 16 < block.used_bytes:
            return np.array(lease)
        if block.used_bytes > size_bytes * 1.2:
            block.trim(size_bytes)
        self._for_reply, self._lent[block.number] = None, block
        weakref.finalize(lease, _give_back, weakref.ref(self), block.number).atexit = False
        self._stop_lending(keep=_MOST_LENT)
        return np.asarray(lease)

    def end_exchange(self) -> None:
        if self._for_reply:
            self._spare.append(self._for_reply)
        self._for_reply = None
        self._send_detachments()

    def close(self) -> None:
        """A job that was cancelled may still be writing, so no block serves again."""
        self._attached.clear()
        self._for_requests = self._for_reply = None
        self._stop_lending(keep=0)
        self._spare.clear()

    def _stop_lending(self, keep: int) -> None:
        for number in list(self._lent)[: max(len(self._lent) - keep, 0)]:
            if block := self._lent.pop(number, None):
                block.make_private()

    def _forget(self, number: int) -> None:
        """Called from a finalizer, on any thread."""
        self._unwanted.append(number)
        if self._process == os.getpid() and self.lock.acquire(blocking=False):
            try:
                self._send_detachments()
            finally:
                self.lock.release()

    def _send_detachments(self) -> None:
        while self._unwanted:
            if (number := self._unwanted.popleft()) in self._attached:
                del self._attached[number]
                self._detach(number)

    def _note_use(self, block: HostBlock, size_bytes: int) -> None:
        block.used_bytes = max(block.used_bytes, size_bytes)
        self._used_s = time.monotonic()
        if size_bytes > _LARGE_BYTES and _sweeping.acquire(blocking=False):
            threading.Thread(target=_sweep, name="cgd-memory", daemon=True).start()

    def shed_if_idle(self) -> bool:
        """Returns whether a large block may be left."""
        if time.monotonic() - self._used_s < _IDLE_S or not self.lock.acquire(blocking=False):
            return True
        try:
            self._for_requests = None
            self._spare.clear()
            self._send_detachments()
            return any(block.used_bytes > _LARGE_BYTES for block in list(self._lent.values()))
        finally:
            self.lock.release()


def _give_back(owner: "weakref.ref[Sharing]", number: int) -> None:
    if (sharing := owner()) and (block := sharing._lent.pop(number, None)):
        sharing._spare.append(block)


def _sweep() -> None:
    try:
        while sum(sharing.shed_if_idle() for sharing in list(_all)):
            time.sleep(_IDLE_S / 2)
    finally:
        _sweeping.release()


def _before_fork() -> None:
    """A child must not see its results change when the parent uses their blocks again, nor the reverse."""
    for sharing in list(_all):
        sharing._stop_lending(keep=0)


def _in_child() -> None:
    global _sweeping
    _sweeping = threading.Lock()
    _all.clear()


if CAN_SHARE:
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)
