"""Tables as arguments of Numba's CUDA kernels and CPU functions.

A table imports this package when Numba first asks for its type. This package imports no table:
it knows them by their `TableSignature`. To add a kind of table, write its methods in a module like
`lookups`, and import that here.
"""

import importlib.util

import numba

from . import counter, cpu, lookups, multimap, mutable, slots
from .table_type import TableType

__all__ = ["TableType", "counter", "lookups", "multimap", "mutable", "slots"]

cpu.install()
if importlib.util.find_spec("numba_cuda") and not numba.config.ENABLE_CUDASIM:
    from . import gpu

    gpu.install()
