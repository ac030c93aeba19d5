"""A table's block as an array of bytes, and a table over such an array."""

import ctypes
from typing import Any

import numpy as np

from ._arrays.memory import CudaArray, Memory
from ._devices import CPU, Device
from ._handle import Handle
from ._library import lib
from ._options import Job
from ._structs import CArray, CDevice

_ALIGNMENT = 64


class HostArray:
    """As `CudaArray`, for NumPy."""

    def __init__(self, interface: dict[str, Any], owner: object) -> None:
        self.__array_interface__, self._owner = interface, owner


Block = HostArray | CudaArray


def share(handle: Handle, address: int, nbytes: int, device: Device) -> Block:
    """Describes a table's memory to NumPy or to a GPU library, and keeps that memory alive."""
    interface = {"shape": (nbytes,), "typestr": "|u1", "data": (address, False), "version": 3}
    return HostArray(interface, handle) if device == CPU else CudaArray(interface, handle)


def _aligned_copy(items: CArray, device: Device, stream: int) -> Handle:
    place = CDevice(*device)
    copy = Handle(lambda address: lib.keylink_free(address, place))
    lib.keylink_allocate(items.count, place, stream, copy.pointer)
    lib.keylink_copy_array(items, CArray(copy.pointer, items.count, 1, items.dtype, place), stream)
    return copy


def borrow(array: Any, stream: Any, format: int, keeps_array: bool = True) -> tuple[Handle, bool]:
    """Checks the block in `array`. Also says whether changes to the table would reach the array."""
    job = Job({"stream": stream, "format": format}, array)
    items = job.read_complete(array, None, "the buffer")
    memory: Memory = items.memory
    if memory.dtype != np.uint8 or len(memory.shape) != 1 or items.c.stride != 1:
        raise TypeError("the buffer must be a contiguous array of uint8, with one axis")
    if not items.c.count:
        raise ValueError("this is not a KeyLink table: the buffer is empty")
    is_aligned = memory.address % _ALIGNMENT == 0
    copy = None if is_aligned else _aligned_copy(items.c, memory.device, job.stream)
    handle = Handle(lib.keylink_destroy, keeping=copy or (memory if keeps_array else None))
    job.c.device = CDevice(*memory.device)
    address = copy.pointer if copy else ctypes.c_void_p(memory.address)
    lib.keylink_borrow(address, items.c.count, job.c, handle.pointer)
    return handle, is_aligned and memory.writable
