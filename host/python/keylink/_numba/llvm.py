"""Importing this installs the tables' methods in Numba, and in numba-cuda if that is in use."""

import importlib.util
from pathlib import Path

import numba

from . import cpu
from .table_type import TableType

__all__ = ["TableType"]

cpu.install()
# numba-cuda can be importable without having taken the place of Numba's own CUDA target.
_target = importlib.util.find_spec("numba.cuda")
if _target and "numba_cuda" in Path(_target.origin or "").parts and not numba.config.ENABLE_CUDASIM:
    from . import gpu

    gpu.install()
