"""Devices and streams, as users name them and as the C library does."""

import ctypes
import functools
import re
from typing import Any, NamedTuple

from . import _driver
from ._library import lib
from ._structs import DEVICE_CPU, DEVICE_CUDA, CDevice

# CUDA has two handles for the default stream: NULL, and this one, which DLPack and the CUDA array
# interface use. Inside the package it is always 0.
LEGACY_STREAM = 1


class Device(NamedTuple):
    type: int
    id: int

    def __str__(self) -> str:
        return f"cuda:{self.id}" if self.type == DEVICE_CUDA else "cpu"


CPU = Device(DEVICE_CPU, 0)


def gpu_count() -> int:
    """The number of GPUs, which is 0 with no driver or no card."""
    count = ctypes.c_int32()
    lib.keylink_gpu_count(count)
    return count.value


cached_gpu_count = functools.cache(gpu_count)


def current_gpu() -> Device:
    """The GPU of this thread's CUDA context, which all frameworks share; or else the first."""
    return Device(DEVICE_CUDA, (_driver.current_gpu() or 0) if cached_gpu_count() > 1 else 0)


def parse_device(device: object) -> Device:
    """A name, a GPU's number, or a device of PyTorch, CuPy or JAX."""
    name = str(device)
    if getattr(device, "platform", None) == "cpu":
        name = "cpu"
    elif str(number := getattr(device, "id", device)).isdigit() and not isinstance(device, str):
        name = f"cuda:{number}"
    match = re.fullmatch(r"cpu|cuda(?::(\d{1,4}))?", name)
    if match is None:
        raise ValueError(
            f"the device is {device!r}, but must be 'cpu', 'cuda' or 'cuda:N', or a GPU's number"
        )
    if match[0] == "cpu":
        return CPU
    return Device(DEVICE_CUDA, int(match[1])) if match[1] else current_gpu()


def locate(pointer: int) -> Device:
    found = CDevice()
    lib.keylink_locate(pointer, found)
    return Device(found.type, found.id)


def stream_handle(stream: Any) -> int:
    """The cudaStream_t of a CuPy, PyTorch, Numba or cuda.core stream, or of an integer."""
    if isinstance(stream, int) and stream >= 0:
        handle = stream
    elif hasattr(stream, "__cuda_stream__"):
        handle = int(stream.__cuda_stream__()[1])
    else:
        raise TypeError(
            f"the stream is {stream!r}, but must be a CUDA stream or its integer handle"
        )
    return 0 if handle == LEGACY_STREAM else handle


def synchronize(device: Device, stream: int) -> None:
    lib.keylink_synchronize(CDevice(*device), stream)
