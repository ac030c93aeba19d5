"""The lookups as device code for other compilers."""

import contextlib
import ctypes
import functools
import importlib
import itertools
import os
from typing import Any, Literal

from ._handle import Handle
from ._library import c_path, lib
from ._structs import FORMATS, CEmitOptions


def modules() -> list[str]:
    """The names that `emit` takes: one for each kind of table and width of query."""
    names = itertools.takewhile(bool, map(lib.keylink_module_name, itertools.count()))
    return [name.decode() for name in names]


@functools.cache
def _load_nvrtc() -> None:
    """Loads the NVRTC that CuPy and Numba use, which the C library then finds by its name.

    The one from PyPI is not on the loader's path. If this finds none, the C library seeks its own.
    """
    with contextlib.suppress(ImportError, RuntimeError):
        importlib.import_module("cuda.pathfinder").load_nvidia_dynamic_lib("nvrtc")


def emit(
    module: str = "index_64",
    format: Literal["ltoir", "ptx", "bitcode", "header", "source"] = "ltoir",
    *,
    arch: int = 75,
    nvrtc_path: str | os.PathLike[str] | None = None,
    table: Any = None,
    name: str = "table",
) -> bytes:
    """A module's functions, for GPUs of compute capability `arch` and newer.

    LTO-IR and PTX come from NVRTC, which must be no newer than the linker that reads them.
    With `table`, the code serves only tables of that one's shape, and `name` replaces "keylink"
    in its functions' names.
    """
    if format not in FORMATS:
        raise ValueError(f"the format is {format!r}, but must be one of {', '.join(FORMATS)}")
    if nvrtc_path is None and format in ("ltoir", "ptx"):
        _load_nvrtc()
    path = None if nvrtc_path is None else c_path(nvrtc_path)
    options = CEmitOptions(ctypes.sizeof(CEmitOptions), path, arch)
    if table is not None:
        if not hasattr(table, "specialize"):
            raise TypeError(f"{name} must be an Index or a FrozenMap, not a {type(table).__name__}")
        if not name.isidentifier():
            raise ValueError(f"the name {name!r} is not an identifier")
        options.table, options.name = table._handle.pointer, name.encode()
    code = Handle(lib.keylink_code_destroy)
    lib.keylink_emit(module.encode(), FORMATS[format], options, code.pointer)
    size = lib.keylink_code_size(code.pointer)
    return ctypes.string_at(lib.keylink_code_data(code.pointer), size)


@functools.cache
def _views() -> str:
    return emit(format="source").decode()


def header(**tables: Any) -> str:
    """C++17 source that defines `keylink::IndexView` and the other views, and includes nothing.

    Each keyword names a further, faster view type, for tables of that table's shape alone.
    """
    sources = (emit(format="source", table=table, name=name) for name, table in tables.items())
    return _views() + "".join(source.decode().removeprefix(_views()) for source in sources)
