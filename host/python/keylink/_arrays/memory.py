"""Where an array's items are, read through NumPy, DLPack or the CUDA array interface."""

import ctypes
import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._devices import (
    CPU,
    LEGACY_STREAM,
    Device,
    current_gpu,
    gpu_count,
    locate,
    synchronize,
)
from .._item_types import DType, ItemType, to_c
from .._library import lib
from .._structs import DEVICE_CUDA, CArray

# From dlpack.h. DLTensor: data, device type and id, ndim, type code, bits, lanes, shape, strides
# and offset.
_TENSOR = struct.Struct("PiiiBBHPPQ")
# What precedes it in DLManagedTensorVersioned: major and minor version, context, deleter, flags.
_VERSIONED = struct.Struct("IIPPQ")
_VERSION = (1, 0)
_READ_ONLY, _IS_COPIED = 1, 2
_LETTERS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
_PINNED, _MANAGED = 3, 13

_BYTE = np.dtype(np.uint8)

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@dataclass(slots=True)
class Memory:
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None  # in bytes, or None if packed
    dtype: DType
    device: Device
    owner: object  # keeps the address valid
    writable: bool = True
    missing: NDArray[np.bool_] | None = None  # true where a mask hides the element


class CudaArray:
    """Nothing but the CUDA array interface, and a reference to whatever owns the memory."""

    def __init__(self, interface: dict[str, Any], owner: object) -> None:
        self._interface, self._owner = interface, owner

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        """A property, since `framework_of` looks at an array's class."""
        return self._interface


def from_numpy(array: NDArray[Any]) -> Memory:
    flags = array.flags
    strides = None if flags.c_contiguous else array.strides
    return Memory(array.ctypes.data, array.shape, strides, array.dtype, CPU, array, flags.writeable)


def to_numpy(memory: Memory, stream: int) -> NDArray[Any]:
    """A copy on the host, made after the work on `stream`."""
    packed = np.empty(memory.shape, memory.dtype)
    if packed.size == 0:
        return packed
    strides = memory.strides or packed.strides
    reaches = [(size - 1) * step for size, step in zip(memory.shape, strides, strict=True)]
    lowest = sum(reach for reach in reaches if reach < 0)
    span = np.empty(sum(map(abs, reaches)) + packed.itemsize, _BYTE)
    byte = to_c(ItemType(_BYTE))
    source = CArray(memory.address + lowest, span.size, 1, byte, memory.device)
    lib.keylink_copy_array(source, CArray(span.ctypes.data, span.size, 1, byte, CPU), stream)
    packed[...] = np.ndarray(memory.shape, memory.dtype, span, -lowest, strides)
    return packed


def dlpack_device(array: Any) -> Device:
    kind, number = array.__dlpack_device__()
    if kind in (CPU.type, _PINNED):
        return CPU
    if kind in (DEVICE_CUDA, _MANAGED):
        return Device(DEVICE_CUDA, number)
    raise ValueError(f"the array is on DLPack device type {kind!r}, which is neither CPU nor CUDA")


def _words(address: int, count: int) -> tuple[int, ...]:
    return struct.unpack(f"{count}q", ctypes.string_at(address, 8 * count)) if count else ()


def from_dlpack(array: Any, stream: int) -> Memory:
    """The producer makes `stream` wait for its work."""
    device = dlpack_device(array)
    options = {} if device == CPU else {"stream": stream or LEGACY_STREAM}
    try:
        capsule = array.__dlpack__(max_version=_VERSION, **options)
    except TypeError:  # as the standard has it, a producer from before DLPack 1
        capsule = array.__dlpack__(**options)
    # The capsule is borrowed, not consumed, so its own destructor releases the tensor.
    name = _capsule_name(capsule)
    address, flags = capsule_pointer(capsule, name), 0
    if name == b"dltensor_versioned":
        major, _, _, _, flags = _VERSIONED.unpack(ctypes.string_at(address, _VERSIONED.size))
        if major != _VERSION[0]:
            raise BufferError(f"the array has DLPack {major}, but KeyLink reads {_VERSION[0]}")
        address += _VERSIONED.size
    tensor = ctypes.string_at(address, _TENSOR.size)
    data, _, _, ndim, code, bits, lanes, shape, strides, offset = _TENSOR.unpack(tensor)
    if code not in _LETTERS or lanes != 1 or bits % 8:
        raise unknown_type(getattr(array, "dtype", f"DLPack's code {code}"))
    size = bits // 8
    steps = tuple(size * step for step in _words(strides, ndim)) if strides else None
    dtype = np.dtype(f"{_LETTERS[code]}{size}")
    writable = not flags & (_READ_ONLY | _IS_COPIED)  # the user would not see a copy change
    return Memory(data + offset, _words(shape, ndim), steps, dtype, device, capsule, writable)


def unknown_type(dtype: object) -> TypeError:
    return TypeError(f"NumPy has no type like {dtype}; view the array as integers")


def from_cuda_interface(array: Any, stream: int) -> Memory:
    """If the producer names a stream other than `stream`, the host waits for it."""
    interface = array.__cuda_array_interface__
    memory = _described(interface, np.dtype(getattr(array, "dtype", interface["typestr"])), array)
    _wait_for_producer(interface, memory.device, stream)
    if interface.get("mask") is not None:
        valid = _read_mask(interface["mask"], stream)
        memory.missing = ~np.broadcast_to(valid, memory.shape)
    return memory


def _described(interface: dict[str, Any], dtype: DType, owner: object) -> Memory:
    address, read_only = interface["data"]
    gpu_count()  # reports an old driver or a fork, after which `locate` would answer CPU
    device = locate(address) if address else current_gpu()
    shape, strides = tuple(interface["shape"]), interface.get("strides")
    return Memory(address, shape, strides, dtype, device, owner, not read_only)


def _wait_for_producer(interface: dict[str, Any], device: Device, stream: int) -> None:
    producer = interface.get("stream")
    if producer is not None and producer != (stream or LEGACY_STREAM):
        synchronize(device, producer)


def _read_mask(mask: Any, stream: int) -> NDArray[np.bool_]:
    """True for each valid element."""
    interface = mask.__cuda_array_interface__
    bits = interface["typestr"][1] == "t"  # a bit for each element, as cuDF has it
    memory = _described(interface, _BYTE if bits else np.dtype(interface["typestr"]), mask)
    _wait_for_producer(interface, memory.device, stream)
    if not bits:
        return to_numpy(memory, stream).astype(bool)
    (count,) = memory.shape
    memory.shape, memory.strides = ((count + 7) // 8,), None
    return np.unpackbits(to_numpy(memory, stream), count=count, bitorder="little").astype(bool)
