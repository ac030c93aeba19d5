"""Where an array's items are, read through NumPy, DLPack or the CUDA array interface."""

import ctypes
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._devices import CPU, CUDA, Device, current_gpu, locate, synchronize
from ._item_types import DType

# DLTensor: data, device type and number, ndim, type code, bits, lanes, shape, strides, offset.
_TENSOR = struct.Struct("PiiiBBHPPQ")
_LETTERS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
_PINNED, _MANAGED = 3, 13
_LEGACY_STREAM = 1
_NO_STREAM = -1

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Memory(NamedTuple):
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None  # in bytes, or None if packed
    dtype: DType
    device: Device
    owner: object  # keeps the address valid


def from_numpy(array: NDArray[Any]) -> Memory:
    strides = None if array.flags.c_contiguous else array.strides
    return Memory(array.ctypes.data, array.shape, strides, array.dtype, CPU, array)


def dlpack_device(array: Any) -> Device:
    kind, number = array.__dlpack_device__()
    if kind in (CPU.type, _PINNED):
        return CPU
    if kind in (CUDA, _MANAGED):
        return Device(CUDA, number)
    raise ValueError(f"the array is on DLPack device type {kind!r}, which is neither CPU nor CUDA")


def _words(address: int, count: int) -> tuple[int, ...]:
    return struct.unpack(f"{count}q", ctypes.string_at(address, 8 * count)) if count else ()


def from_dlpack(array: Any, stream: int | None) -> Memory:
    """The producer makes `stream` wait for its work. None says that there is no need."""
    device = dlpack_device(array)
    if device == CPU:
        capsule = array.__dlpack__()
    else:
        capsule = array.__dlpack__(
            stream=_NO_STREAM if stream is None else stream or _LEGACY_STREAM
        )
    # The capsule is borrowed, not consumed, so its own destructor releases the tensor.
    tensor = ctypes.string_at(_capsule_pointer(capsule, b"dltensor"), _TENSOR.size)
    data, _, _, ndim, code, bits, lanes, shape, strides, offset = _TENSOR.unpack(tensor)
    if code not in _LETTERS or lanes != 1 or bits % 8:
        raise TypeError(f"NumPy has no type like {array.dtype}; view the array as integers")
    size = bits // 8
    steps = tuple(size * step for step in _words(strides, ndim)) if strides else None
    dtype = np.dtype(f"{_LETTERS[code]}{size}")
    return Memory(data + offset, _words(shape, ndim), steps, dtype, device, capsule)


def from_cuda_interface(array: Any, stream: int) -> Memory:
    interface = array.__cuda_array_interface__
    address = interface["data"][0]
    device = locate(address) if address else current_gpu()
    producer = interface.get("stream")
    if producer is not None and producer != (stream or _LEGACY_STREAM):
        synchronize(device, producer)
    dtype = np.dtype(getattr(array, "dtype", interface["typestr"]))
    return Memory(
        address, tuple(interface["shape"]), interface.get("strides"), dtype, device, array
    )
