"""Tables as arguments of Numba's CUDA kernels and CPU functions.

A table imports this package when Numba first asks for its type. To add a kind of table, write its
methods in a module like `lookups`, and import that here.
"""

import importlib.util

import numba

from . import counter, cpu, lookups, multimap, mutable, slots
from .table_type import type_of

__all__ = ["counter", "lookups", "multimap", "mutable", "slots", "type_of"]

cpu.install()
if importlib.util.find_spec("numba_cuda") and not numba.config.ENABLE_CUDASIM:
    from . import gpu

    gpu.install()
