"""Blocks of memory that a daemon can attach, and the arrays that lie in them."""

import ctypes
import itertools
import mmap
import os
import sys
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

CAN_SHARE = sys.platform == "linux"
"""Elsewhere there is no daemon on the same machine to share with."""
_MAP_FIXED = 0x10
_numbers = itertools.count(1)

if CAN_SHARE:
    import fcntl

    _READ_WRITE = mmap.PROT_READ | mmap.PROT_WRITE
    # Python's own mmap holds a second descriptor, and cannot change a mapping that arrays are using.
    _libc = ctypes.CDLL(None, use_errno=True)
    _libc.mmap.restype = ctypes.c_ssize_t
    _libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_int64]
    _libc.munmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t]
    _libc.madvise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]


def _whole_pages(size_bytes: int) -> int:
    return -(-max(size_bytes, 1) // mmap.PAGESIZE) * mmap.PAGESIZE


class Block:
    """Memory behind a descriptor, which the block owns. It lives as long as any array in it."""

    attach_method = "memory.attach"

    def __init__(self, descriptor: int, address: int, size_bytes: int) -> None:
        self.number = next(_numbers)
        self.descriptor, self.address, self.size_bytes = descriptor, address, size_bytes
        self.attach_params: dict[str, Any] = {"memory": self.number}
        self.detachers: list[weakref.WeakMethod[Callable[[int], None]]] = []
        """One for each connection that it is attached to."""
        self.unshare = weakref.finalize(self, self._unshare, self.number, descriptor, self.detachers)
        """Takes it from the daemons for good."""
        self.unshare.atexit = False

    @staticmethod
    def _unshare(number: int, descriptor: int, detachers: "list[weakref.WeakMethod[Callable[[int], None]]]") -> None:
        os.close(descriptor)
        for detacher in detachers:
            if detach := detacher():
                detach(number)


class HostBlock(Block):
    """A sealed memfd. Only the pages that are touched take memory. Raises OSError."""

    def __init__(self, size_bytes: int) -> None:
        size_bytes = _whole_pages(size_bytes)
        descriptor = os.memfd_create("cgd", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING)
        try:
            os.ftruncate(descriptor, size_bytes)
            fcntl.fcntl(descriptor, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK | fcntl.F_SEAL_GROW)
            address = _libc.mmap(None, size_bytes, _READ_WRITE, mmap.MAP_SHARED, descriptor, 0)
            if address == -1:
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        except BaseException:
            os.close(descriptor)
            raise
        super().__init__(descriptor, address, size_bytes)
        self.used_bytes = 0
        """The most that a message has taken of it."""
        self._unmap_later()

    def _unmap_later(self) -> None:
        self._unmap = weakref.finalize(self, _libc.munmap, self.address, self.size_bytes)
        self._unmap.atexit = False

    def trim(self, size_bytes: int) -> None:
        """Gives back the pages from there on."""
        start = _whole_pages(size_bytes)
        if start < self.used_bytes:
            _libc.madvise(self.address + start, _whole_pages(self.used_bytes) - start, mmap.MADV_REMOVE)
        self.used_bytes = size_bytes

    def make_private(self) -> None:
        """Turns the part in use into ordinary memory, of which a forked child has a copy, and gives up the rest."""
        if not self.unshare.alive or not self._unmap.detach():
            return
        kept = _whole_pages(self.used_bytes)
        _libc.mmap(self.address, kept, _READ_WRITE, mmap.MAP_PRIVATE | _MAP_FIXED, self.descriptor, 0)
        _libc.munmap(self.address + kept, self.size_bytes - kept)
        self.size_bytes = kept
        self._unmap_later()
        self.unshare()


class Lease:
    """The start of a block, as NumPy takes it. Every array made from it keeps it alive."""

    def __init__(self, block: Block, size_bytes: int, *, is_for_reply: bool = False) -> None:
        self.block, self.is_for_reply = block, is_for_reply
        self.__array_interface__ = {
            "version": 3,
            "typestr": "|u1",
            "shape": (size_bytes,),
            "data": (block.address, False),
        }


def lease_under(array: NDArray[Any]) -> Lease | None:
    base: object = array
    while isinstance(base, np.ndarray):
        base = base.base
    return base if isinstance(base, Lease) else None
