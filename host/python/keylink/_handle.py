"""Ownership of the C library's objects."""

import ctypes
import weakref
from collections.abc import Callable
from typing import Any


class Handle:
    """Receives a pointer from a call, and frees it when collected.

    At exit it frees nothing, because the CUDA context may have gone.
    """

    def __init__(self, destroy: Callable[[ctypes.c_void_p], None]) -> None:
        self.pointer = ctypes.c_void_p()
        finalizer: Any = weakref.finalize(self, destroy, self.pointer)
        finalizer.atexit = False
