"""The few operations that an exchange needs, on packed arrays of NumPy, CuPy or PyTorch."""

import sys
from typing import Any

import numpy as np

from .._arrays.call import Call
from .._arrays.frameworks import CuPy, PooledFramework, PyTorch, framework_of, to_torch_type
from .._devices import CPU, Device
from .._item_types import ItemType
from .._library import lib

_BYTE = ItemType(np.dtype(np.uint8))


def library_for(array: Any) -> Any:
    """An array whose library and device the exchange of `array` uses. Others go through NumPy."""
    return array if isinstance(framework_of(array.__class__), PooledFramework) else np.empty(0)


def device_of(array: Any) -> Device:
    return Call(CPU, None, array).gpu


def empty(like: Any, count: int, item: ItemType) -> Any:
    return Call(CPU, None, like).results(like, (count,), item, None)[0]


def as_words(array: Any, nbytes: int = 1) -> Any:
    """The same memory as a flat array of integers, which every library can index and send."""
    dtype = np.dtype(f"i{nbytes}" if nbytes > 1 else "u1")
    is_tensor = isinstance(framework_of(array.__class__), PyTorch)
    if 0 in array.shape:  # whose strides may forbid a view
        return empty(array, 0, ItemType(dtype))
    return array.reshape(-1).view(to_torch_type(dtype) if is_tensor else dtype)


def copy(source: Any, target: Any) -> None:
    """Copies between flat arrays of bytes, on any devices."""
    call = Call(CPU, None, source, target)
    arrays = call.read(source, _BYTE, "the bytes").c, call.output(target, _BYTE, "the bytes").c
    lib.keylink_copy_array(*arrays, call.stream)


def count_from(like: Any, first: int, count: int) -> Any:
    """The int64 numbers from `first` on."""
    framework = framework_of(like.__class__)
    if isinstance(framework, PyTorch):
        return sys.modules["torch"].arange(first, first + count, device=like.device)
    if isinstance(framework, CuPy):
        with like.device:
            return sys.modules["cupy"].arange(first, first + count, dtype=np.int64)
    return np.arange(first, first + count, dtype=np.int64)


def take(words: Any, places: Any, out: Any) -> None:
    """Does `out[:] = words[places]` with no array in between."""
    framework = framework_of(words.__class__)
    if isinstance(framework, PyTorch):
        sys.modules["torch"].index_select(words, 0, places, out=out)
    elif isinstance(framework, CuPy):
        words.take(places, out=out)
    else:
        words.take(places, out=out, mode="wrap")  # to check the places, NumPy would copy
