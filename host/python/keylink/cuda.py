"""Tables in CUDA C++ kernels that CuPy or cuda.core compiles.

Put `header()` before the kernel's source. An argument does not keep its table alive, and is
stale once the table has grown or been extended.
"""

import ctypes
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._devices import CPU
from ._emit import header
from ._handle import Handle
from ._item_types import ItemType, to_c
from ._library import lib
from ._structs import VIEW_WORDS, CArray, CDevice
from ._table import Table

__all__ = ["argument", "header", "pointer"]

_VIEW = np.dtype([("words", np.uint64, VIEW_WORDS)])
_views_on_gpu: weakref.WeakKeyDictionary[Table, dict[bytes, Handle]] = weakref.WeakKeyDictionary()


def argument(table: Table) -> NDArray[Any]:
    """For CuPy: the argument for a parameter such as `keylink::IndexView<int> index`."""
    return np.frombuffer(bytearray(table._gpu_view()), _VIEW)


def pointer(table: Table) -> int:
    """For cuda.core, which passes no structs: the argument for `const keylink::IndexView<int>*`."""
    view = table._gpu_view()
    copies, words = _views_on_gpu.setdefault(table, {}), bytes(view)  # growth changes the view
    if words not in copies:
        device = CDevice(*table._device)
        copy = Handle(lambda address: lib.keylink_free(address, device))
        lib.keylink_allocate(_VIEW.itemsize, device, None, copy.pointer)
        item = to_c(ItemType(_VIEW))
        source = CArray(ctypes.addressof(view), 1, _VIEW.itemsize, item, CPU)
        lib.keylink_copy_array(source, CArray(copy.pointer, 1, _VIEW.itemsize, item, device), None)
        copies.setdefault(words, copy)
    return copies[words].pointer.value or 0
