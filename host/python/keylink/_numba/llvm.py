"""Importing this installs the tables' methods in Numba, and in numba-cuda if that is present."""

import importlib.util

import numba

from . import cpu
from .table_type import TableType

__all__ = ["TableType"]

cpu.install()
if importlib.util.find_spec("numba_cuda") and not numba.config.ENABLE_CUDASIM:
    from . import gpu

    gpu.install()
