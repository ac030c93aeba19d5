"""Turns the arguments of one call into the C library's arrays, ordered on one stream."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _integers
from ._devices import CPU, Device, stream_handle, synchronize
from ._frameworks import NUMPY, Framework, framework_of
from ._item_types import DType, ItemType, require_same_record, to_c
from ._memory import Memory
from ._structs import CArray


class Items(NamedTuple):
    c: CArray
    shape: tuple[int, ...]  # without the axis that rows take
    type: ItemType
    memory: Memory


def is_array(data: Any) -> bool:
    """Whether `data` has a type of its own, unlike Python's numbers and lists."""
    typed = framework_of(data.__class__) is not None or hasattr(data, "__array__")
    return typed and getattr(getattr(data, "dtype", None), "kind", "") != "O"


def as_array(data: Any, what: str, dtype: DType | None = None) -> Any:
    """An array as it is, or Python's integers as a NumPy array."""
    if not is_array(data):
        return _integers.as_array(data, what, dtype)
    if framework_of(data.__class__) in (None, NUMPY):
        data = np.asarray(data)
        if data.dtype.kind not in "iufc" and not data.dtype.isnative:
            return data.astype(data.dtype.newbyteorder("="))
    return data


def _framework(array: Any) -> Framework:
    framework = framework_of(array.__class__)
    if framework is None:
        raise TypeError(f"an output must be an array, not {type(array).__name__}")
    return framework


def _stride(memory: Memory, item: ItemType) -> int | None:
    """The one distance between items, or None if they are not evenly spaced."""
    if memory.strides is None or 0 in memory.shape:
        return item.nbytes
    axes = list(zip(memory.shape, memory.strides, strict=True))
    if item.lanes and axes.pop()[1] != item.dtype.itemsize and item.lanes > 1:
        return None
    axes = [(size, step) for size, step in axes if size > 1]
    if any(axes[i - 1][1] != size * step for i, (size, step) in enumerate(axes) if i > 0):
        return None
    return axes[-1][1] if axes else item.nbytes


def _items(memory: Memory, wanted: ItemType, what: str) -> Items | None:
    require_same_record(memory.dtype, wanted.dtype, what)
    rows = wanted.lanes > 0
    if rows and memory.shape[-1:] in ((), (0,)):
        raise ValueError(f"{what}: the shape is {memory.shape}, but its last axis must hold a row")
    item = ItemType(memory.dtype, memory.shape[-1] if rows else 0)
    stride = _stride(memory, item)
    if stride is None:
        return None
    shape = memory.shape[:-1] if rows else memory.shape
    c_array = CArray(memory.address, math.prod(shape), stride, to_c(item), memory.device)
    return Items(c_array, shape, item, memory)


class Call:
    """Runs on `stream`, or else on the current stream of the first of `arrays` that has one."""

    def __init__(self, stream: Any, *arrays: Any) -> None:
        if stream is None:
            streams = (_framework(array).stream(array) for array in arrays if array is not None)
            stream = next((found for found in streams if found is not None), 0)
        self.stream = stream_handle(stream)
        self._wait_on: Device | None = None

    def _memory(self, array: Any, temporary: bool = False) -> Memory:
        framework = _framework(array)
        memory = framework.memory(array, self.stream)
        if memory.device != CPU:
            # Memory that its library might reuse or read at any moment is waited for.
            own = framework.stream(array)
            if own is None or (temporary and own != self.stream):
                self._wait_on = memory.device
        return memory

    def read(self, array: Any, item: ItemType, what: str) -> Items:
        """Reads an array of any shape. The C library decides whether its numbers suit `item`."""
        items = _items(self._memory(array), item, what)
        if items is None:
            items = _items(self._memory(_framework(array).packed(array), True), item, what)
        assert items is not None
        return items

    def read_column(self, array: Any, what: str) -> Items:
        """Reads keys or values: a list of scalars, or of rows."""
        memory = self._memory(array)
        if len(memory.shape) not in (1, 2):
            raise ValueError(
                f"{what} have shape {memory.shape}, but must have one axis, or two for rows"
            )
        return self.read(array, ItemType(memory.dtype, len(memory.shape) - 1), what)

    def output(
        self, out: Any, item: ItemType, what: str, shape: tuple[int, ...] | None = None
    ) -> Items:
        """Describes the caller's array for results. With no `shape`, it is a list of any length."""
        if not _framework(out).writable(out):
            raise ValueError(f"{what} is read-only")
        return self._output(out, item, what, shape)

    def _output(self, out: Any, item: ItemType, what: str, shape: tuple[int, ...] | None) -> Items:
        memory = self._memory(out)
        wanted = ((memory.shape[:1] or (1,)) if shape is None else shape) + item.shape
        if memory.shape != wanted:
            raise ValueError(
                f"{what} has shape {memory.shape}, but the results have shape {wanted}"
            )
        items = _items(memory, item, what)
        if items is None:
            raise ValueError(f"{what} is not evenly spaced; pass a contiguous array")
        return items

    def results(
        self, like: Any, shape: tuple[int, ...], item: ItemType, out: Any
    ) -> tuple[Any, Items]:
        """`out`, or a new array beside `like`, with its description."""
        if out is not None:
            return out, self.output(out, item, "out", shape)
        out = _framework(like).empty(like, shape + item.shape, item.dtype)
        return out, self._output(out, item, "out", shape)

    def lists(
        self,
        like: Any,
        types: Sequence[ItemType],
        count: Callable[[], int],
        out: Sequence[Any] | None,
    ) -> tuple[Sequence[Any], Sequence[Items]]:
        """Arrays for results of unknown number: `out`, or new ones with room for `count()`."""
        if out is None:
            shape = (count(),)
            made = [self.results(like, shape, item, None) for item in types]
            return [array for array, _ in made], [items for _, items in made]
        if not isinstance(out, tuple | list) or len(out) != len(types):
            raise TypeError(f"out must be a tuple of {len(types)} arrays")
        pairs = zip(out, types, strict=True)
        return out, [self.output(array, item, "out") for array, item in pairs]

    def finish(self) -> None:
        if self._wait_on is not None:
            synchronize(self._wait_on, self.stream)
