"""Memory on an NVIDIA card that the daemon's shaders use in place. Only the driver is needed, not the CUDA toolkit."""

import contextlib
import ctypes
import functools
import math
import os
import uuid
import weakref
from collections.abc import Iterator
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .blocks import Block, Lease
from .errors import BackendError, InputError

_PINNED = _POSIX_DESCRIPTOR = _ON_DEVICE = 1
_READ_WRITE, _OUT_OF_MEMORY = 3, 2
_DLPACK_CUDA, _DLPACK_DEVICE_AT = 2, 8

_blocks: "weakref.WeakValueDictionary[int, DeviceBlock]" = weakref.WeakValueDictionary()
_capsule_content = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@functools.cache
def _driver() -> ctypes.CDLL:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        raise BackendError('device="cuda" needs NVIDIA\'s driver, and libcuda.so.1 is not installed') from None
    _check(driver, "cuInit", driver.cuInit(0))
    return driver


def _check(driver: ctypes.CDLL, name: str, code: int) -> None:
    if code:
        reason = ctypes.c_char_p()
        driver.cuGetErrorString(code, byref(reason))
        message = f"CUDA's {name} failed: {(reason.value or b'').decode() or code}"
        raise MemoryError(message) if code == _OUT_OF_MEMORY else BackendError(message)


def _call(name: str, *arguments: object) -> None:
    _check(_driver(), name, getattr(_driver(), name)(*arguments))


@functools.cache
def card_uuids() -> list[str]:
    """Of the cards that CUDA sees, in its order."""
    count, raw, found = c_int(), ctypes.create_string_buffer(16), []
    _call("cuDeviceGetCount", byref(count))
    for card in range(count.value):
        _call("cuDeviceGetUuid", raw, card)
        found.append(f"GPU-{uuid.UUID(bytes=raw.raw)}")
    return found


@functools.cache
def _context(card: int) -> c_void_p:
    """The one that PyTorch, CuPy and JAX use too."""
    context = c_void_p()
    _call("cuDevicePrimaryCtxRetain", byref(context), card)
    return context


@contextlib.contextmanager
def _on(card: int) -> Iterator[None]:
    """Begins once every stream of the card has done its work."""
    _call("cuCtxPushCurrent_v2", _context(card))
    try:
        _call("cuCtxSynchronize")
        yield
    finally:
        _call("cuCtxPopCurrent_v2", byref(c_void_p()))


def _free(card: int, undo: contextlib.ExitStack, process: int) -> None:
    if process == os.getpid():
        with _on(card):
            undo.close()


class DeviceBlock(Block):
    attach_method = "memory.import"

    def __init__(self, size_bytes: int, card: int) -> None:
        properties = (c_int * 8)(_PINNED, _POSIX_DESCRIPTOR, _ON_DEVICE, card)  # a CUmemAllocationProp
        grain, handle, address, descriptor, none = c_size_t(), c_uint64(), c_uint64(), c_int(), c_uint64()
        with _on(card), contextlib.ExitStack() as undo:
            _call("cuMemGetAllocationGranularity", byref(grain), properties, 0)
            size = c_size_t(-(-max(size_bytes, 1) // grain.value) * grain.value)
            _call("cuMemCreate", byref(handle), size, properties, none)
            undo.callback(_call, "cuMemRelease", handle)
            _call("cuMemAddressReserve", byref(address), size, none, none, none)
            undo.callback(_call, "cuMemAddressFree", address, size)
            _call("cuMemMap", address, size, none, handle, none)
            undo.callback(_call, "cuMemUnmap", address, size)
            _call("cuMemSetAccess", address, size, (c_int * 3)(_ON_DEVICE, card, _READ_WRITE), c_size_t(1))
            _call("cuMemExportToShareableHandle", byref(descriptor), handle, _POSIX_DESCRIPTOR, none)
            weakref.finalize(self, _free, card, undo.pop_all(), os.getpid()).atexit = False
        os.set_inheritable(descriptor.value, False)
        super().__init__(descriptor.value, address.value, size.value)
        self.card = card
        self.attach_params |= {"size": size.value, "uuid": card_uuids()[card]}
        _blocks[self.number] = self

    def settle(self) -> None:
        """Waits for CUDA's work, which OpenGL knows nothing of."""
        with _on(self.card):
            pass


class DeviceArray:
    """An array on the card, from `cgd.empty`. PyTorch, CuPy and JAX take it without a copy, by their `from_dlpack`."""

    def __init__(self, block: DeviceBlock, shape: tuple[int, ...], dtype: np.dtype[Any], offset: int = 0) -> None:
        self.block, self.shape, self.dtype, self.offset = block, shape, dtype, offset
        self.ndim, self.size = len(shape), math.prod(shape)
        self.nbytes = self.size * dtype.itemsize
        self.device = f"cuda:{block.card}"

    @staticmethod
    def behind(tensor: Any) -> "DeviceArray":
        """The same memory as another library's array, which must be a contiguous part of one from `cgd.empty`."""
        if isinstance(tensor, DeviceArray):
            return tensor
        described = tensor.__cuda_array_interface__
        shape, dtype, address = tuple(described["shape"]), np.dtype(described["typestr"]), described["data"][0]
        strides = described.get("strides") or ()
        if any(shape[i] > 1 and step != dtype.itemsize * math.prod(shape[i + 1 :]) for i, step in enumerate(strides)):
            raise InputError("an array on the card must be contiguous")
        for block in list(_blocks.values()):
            if block.address <= address < block.address + block.size_bytes:
                return DeviceArray(block, shape, dtype, address - block.address)
        raise InputError('an array on the card must lie in memory from cgd.empty(..., device="cuda"): copy it there')

    @property
    def _address(self) -> int:
        return self.block.address + self.offset

    def numpy(self) -> NDArray[Any]:
        """A copy on the host."""
        copy = np.empty(self.shape, self.dtype)
        with _on(self.block.card):
            _call("cuMemcpyDtoH_v2", c_void_p(copy.ctypes.data), c_uint64(self._address), c_size_t(self.nbytes))
        return copy

    def copy_from(self, values: ArrayLike) -> None:
        """Fills it from the host."""
        source = np.ascontiguousarray(np.broadcast_to(values, self.shape), self.dtype)
        with _on(self.block.card):
            _call("cuMemcpyHtoD_v2", c_uint64(self._address), c_void_p(source.ctypes.data), c_size_t(self.nbytes))
            _call("cuCtxSynchronize")

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {"version": 3, "shape": self.shape, "typestr": self.dtype.str, "data": (self._address, False)}

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CUDA, self.block.card

    def __dlpack__(self, *, dl_device: object = None, copy: bool | None = None, **_unused: object) -> object:
        """No stream needs to wait, since a call returns only when the daemon has finished with the array."""
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("the array can only be shared where it is; numpy() gives a copy on the host")
        # NumPy describes the memory without touching it, and its deleter is safe on any thread and at exit.
        span = np.asarray(Lease(self.block, self.offset + self.nbytes))
        capsule = span[self.offset :].view(self.dtype).reshape(self.shape).__dlpack__()
        device = (c_int * 2).from_address(_capsule_content(capsule, b"dltensor") + _DLPACK_DEVICE_AT)
        device[:] = [*self.__dlpack_device__()]
        return capsule

    def __array__(self, *_unused: object, **_also_unused: object) -> NDArray[Any]:
        raise TypeError("the array is on the card; numpy() gives a copy on the host")

    def __len__(self) -> int:
        return self.shape[0]

    def __reduce__(self) -> Any:
        raise TypeError("an array on the card cannot be pickled; numpy() gives a copy on the host")

    def __repr__(self) -> str:
        return f"<DeviceArray: {self.dtype} {list(self.shape)} on {self.device}>"


def is_on_card(value: object) -> bool:
    return not isinstance(value, np.ndarray) and hasattr(value, "__cuda_array_interface__")
