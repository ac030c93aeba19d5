"""Devices and streams, as users name them and as the C library does."""

import ctypes
import functools
import re
from typing import Any, NamedTuple

from ._library import lib
from ._structs import CDevice

CUDA = 2


class Device(NamedTuple):
    type: int
    id: int

    def __str__(self) -> str:
        return f"cuda:{self.id}" if self.type == CUDA else "cpu"


CPU = Device(1, 0)


def gpu_count() -> int:
    """The number of GPUs, which is 0 with no driver or no card."""
    count = ctypes.c_int32()
    lib.keylink_gpu_count(count)
    return count.value


@functools.cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def current_gpu() -> Device:
    """The GPU of this thread's CUDA context, which all frameworks share; or else the first."""
    ordinal = ctypes.c_int(0)
    if gpu_count() > 1:
        _driver().cuCtxGetDevice(ctypes.byref(ordinal))
    return Device(CUDA, ordinal.value)


def parse_device(device: object) -> Device:
    match = re.fullmatch(r"cpu|cuda(?::(\d{1,4}))?", str(device))
    if match is None:
        raise ValueError(f"the device is {device!r}, but must be 'cpu', 'cuda' or 'cuda:N'")
    if match[0] == "cpu":
        return CPU
    return Device(CUDA, int(match[1])) if match[1] else current_gpu()


def locate(pointer: int) -> Device:
    found = CDevice()
    lib.keylink_locate(pointer, found)
    return Device(found.type, found.id)


def stream_handle(stream: Any) -> int:
    """The cudaStream_t of a CuPy, PyTorch, Numba or cuda.core stream, or of an integer."""
    if isinstance(stream, int) and stream >= 0:
        return stream
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    raise TypeError(f"the stream is {stream!r}, but must be a CUDA stream or its integer handle")


def synchronize(device: Device, stream: int) -> None:
    lib.keylink_synchronize(CDevice(*device), stream)
