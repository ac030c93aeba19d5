"""An array as the C library takes it: evenly spaced items, each a scalar or a row."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._item_types import MAX_ITEM_BYTES, ItemType, require_same_record, to_c
from .._library import lib
from .._structs import CArray
from .memory import Memory, from_numpy, to_numpy


@dataclass(slots=True)
class Items:
    c: CArray
    shape: tuple[int, ...]  # without the axis that rows take
    type: ItemType
    memory: Memory
    missing: NDArray[np.bool_] | None  # true where any part of an item is masked; None if nowhere

    def require_present(self, what: str, selected: Any = True) -> None:
        """Refuses the first missing item among those `selected`."""
        if self.missing is not None:
            for position in np.flatnonzero(self.missing & selected)[:1]:
                raise ValueError(f"{what} have a missing item at position {position}")

    def overwrite(self, where: Any, values: Any, stream: int) -> None:
        """Does `array[where] = values` for an output on any device, by way of the host."""
        copy = to_numpy(self.memory, stream)
        copy[where] = np.asarray(values).astype(copy.dtype)  # -1 wraps in unsigned positions
        source = describe(from_numpy(copy), self.type, "the results")
        assert source is not None
        lib.keylink_copy_array(source.c, self.c, stream)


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


def describe(memory: Memory, wanted: ItemType, what: str) -> Items | None:
    """None if the items are not evenly spaced. `wanted` says whether the last axis is a row."""
    dtype, shape, missing = memory.dtype, memory.shape, memory.missing
    if dtype is wanted.dtype and not wanted.lanes:
        item = wanted
    else:
        require_same_record(dtype, wanted, what)
        # A loaded table has the longest rows as plain bytes.
        rows = wanted.lanes or (wanted.dtype.itemsize == MAX_ITEM_BYTES and dtype.itemsize == 1)
        if rows and shape[-1:] in ((), (0,)):
            raise ValueError(f"{what}: the shape is {shape}, but its last axis must hold a row")
        item, shape = (ItemType(dtype, shape[-1]), shape[:-1]) if rows else (ItemType(dtype), shape)
    stride = _stride(memory, item)
    if stride is None:
        return None
    if missing is not None:
        missing = np.asarray(missing.reshape(*shape, -1).any(axis=-1)) if missing.any() else None
    c_array = CArray(memory.address, math.prod(shape), stride, to_c(item), memory.device)
    return Items(c_array, shape, item, memory, missing)
