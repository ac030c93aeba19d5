"""Ownership of the C library's objects."""

import ctypes
import weakref
from collections.abc import Callable
from typing import Any


def _destroy(destroy: Callable[[ctypes.c_void_p], None], pointer: ctypes.c_void_p, _: Any) -> None:
    destroy(pointer)


class Handle:
    """Receives a pointer from a call, and frees it when collected. `keeping` lives until then.

    At exit it frees nothing, because the CUDA context may have gone.
    """

    def __init__(self, destroy: Callable[[ctypes.c_void_p], None], keeping: Any = None) -> None:
        self.pointer = ctypes.c_void_p()
        finalizer: Any = weakref.finalize(self, _destroy, destroy, self.pointer, keeping)
        finalizer.atexit = False
