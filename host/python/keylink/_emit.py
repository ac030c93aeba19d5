"""The lookups as device code for other compilers."""

import ctypes
import functools
import itertools
import os
from typing import Literal

from ._handle import Handle
from ._library import c_path, lib
from ._structs import FORMATS, CEmitOptions


def modules() -> list[str]:
    """The names that `emit` takes: one for each kind of table and width of query."""
    names = itertools.takewhile(bool, map(lib.keylink_module_name, itertools.count()))
    return [name.decode() for name in names]


def emit(
    module: str = "index_64",
    format: Literal["ltoir", "ptx", "bitcode", "header", "source"] = "ltoir",
    *,
    arch: int = 75,
    nvrtc_path: str | os.PathLike[str] | None = None,
) -> bytes:
    """A module's functions, for GPUs of compute capability `arch` and newer.

    LTO-IR and PTX come from NVRTC, which must be no newer than the linker that reads them.
    """
    if format not in FORMATS:
        raise ValueError(f"the format is {format!r}, but must be one of {', '.join(FORMATS)}")
    path = None if nvrtc_path is None else c_path(nvrtc_path)
    options = CEmitOptions(ctypes.sizeof(CEmitOptions), path, arch)
    code = Handle(lib.keylink_code_destroy)
    lib.keylink_emit(module.encode(), FORMATS[format], options, code.pointer)
    size = lib.keylink_code_size(code.pointer)
    return ctypes.string_at(lib.keylink_code_data(code.pointer), size)


@functools.cache
def header() -> str:
    """C++17 source that defines `keylink::IndexView` and the other views, and includes nothing."""
    return emit(format="source").decode()
