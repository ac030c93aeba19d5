"""Loads the C library. Its calls release the GIL, and raise where they would return a failure."""

import ctypes
import os
from collections.abc import Callable
from ctypes import CDLL, POINTER, c_char_p, c_double, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from ._structs import (
    CAllocator,
    CArray,
    CBatch,
    CDevice,
    CEmitOptions,
    CError,
    CInfo,
    CMatches,
    COptions,
    CRuleInfo,
    CStatistics,
    CSum,
    CType,
    Status,
)

_BUNDLED = Path(__file__).with_name("libkeylink.so")
PATH = Path(os.environ.get("KEYLINK_LIBRARY") or _BUNDLED).absolute()
SCALAR_PATH = PATH.with_name("libkeylink_scalar.so")
lib = CDLL(str(PATH))
# The functions of host/python/callbacks.cpp. A call through PyDLL keeps the GIL, and raises any
# exception that the function sets.
callbacks = ctypes.PyDLL(str(SCALAR_PATH))


class TableFullError(RuntimeError):
    """A `HashSet` or `HashMap` has no room, and may not grow."""


# Any other failure is a RuntimeError.
_EXCEPTIONS: dict[int, type[Exception]] = {
    Status.INVALID_ARGUMENT: ValueError,
    Status.TYPE_ERROR: TypeError,
    Status.DUPLICATE_KEY: ValueError,
    Status.OUT_OF_ORDER: ValueError,
    Status.UNSUITABLE_LAYOUT: ValueError,
    Status.OUT_OF_RANGE: IndexError,
    Status.OUT_OF_MEMORY: MemoryError,
    Status.BAD_TABLE: ValueError,
    Status.FULL: TableFullError,
}


def _check(status: int) -> None:
    if status == 0:
        return
    callbacks.keylink_python_raise()  # if a callback's exception is what ended the call
    message = lib.keylink_last_error().decode(errors="replace")
    if status == Status.IO_ERROR:
        error = CError(ctypes.sizeof(CError))
        lib.keylink_get_last_error(error)
        # Given an errno, OSError makes the subclass for it, such as FileNotFoundError.
        raise OSError(error.os_error, message) if error.os_error else OSError(message)
    raise _EXCEPTIONS.get(status, RuntimeError)(message)


def _declare(name: str, *arguments: Any, result: Any = _check) -> None:
    function = getattr(lib, f"keylink_{name}")
    function.argtypes = arguments
    function.restype = result


_array = POINTER(CArray)
_options = POINTER(COptions)
_new = POINTER(c_void_p)
_batch = POINTER(CBatch)
_count = POINTER(c_int64)

_declare("last_error", result=c_char_p)
_declare("get_last_error", POINTER(CError))
_declare("version", result=c_char_p)
_declare("gpu_count", POINTER(c_int32))
_declare("locate", c_void_p, POINTER(CDevice))
_declare("build", _array, _array, _options, _new)
_declare("factorize", _array, _array, _options, _new)
_declare("unique", _array, c_int32, _array, _array, _array, _options, _count)
_declare("partition", _array, c_int64, _array, _options)
_declare("group_by_owner", _array, _array, _array, _array, _options)
_declare("destroy", c_void_p, result=None)
_declare("set_allocator", c_void_p, POINTER(CAllocator))
_declare("builder_create", CType, _options, _new)
_declare("builder_add", c_void_p, _array)
_declare("builder_add_where", c_void_p, _array, _array)
_declare("builder_finish", c_void_p, _new)
_declare("builder_destroy", c_void_p, result=None)
_declare("rule_create", c_int64, _count, _count, _new)
_declare("rule_destroy", c_void_p, result=None)
_declare("rule_sum", c_void_p, POINTER(CSum), _new)
_declare("rule_forbid", c_void_p, c_int64, _count, _count, _new)
_declare("rule_union", c_void_p, c_void_p, _new)
_declare("rule_get_info", c_void_p, POINTER(CRuleInfo))
_declare("rule_build", c_void_p, CType, _options, _new)
_declare("get_info", c_void_p, POINTER(CInfo))
_declare("get_view", c_void_p, c_void_p)
_declare("find", c_void_p, _array, _array, c_void_p)
_declare("lower_bound", c_void_p, _array, c_int64, _array, c_void_p)
_declare("keys_from", c_void_p, c_int64, _array, c_void_p)
_declare("contains", c_void_p, _array, _array, c_void_p)
_declare("get", c_void_p, _array, c_char_p, _array, c_void_p)
_declare("key_at", c_void_p, _array, _array, c_void_p)
_declare("copy", c_void_p, _options, _new)
_declare("save", c_void_p, c_char_p, _options)
_declare("save_buffer", c_void_p, c_void_p, c_size_t, _options)
_declare("load", c_char_p, _options, _new)
_declare("load_buffer", c_void_p, c_size_t, _options, _new)
_declare("borrow", c_void_p, c_size_t, _options, _new)
_declare("allocate", c_size_t, CDevice, c_void_p, _new)
_declare("free", c_void_p, CDevice, result=None)
_declare("copy_array", _array, _array, c_void_p)
_declare("synchronize", CDevice, c_void_p)
_declare("size", c_void_p, _count, c_void_p)
_declare("create", CType, CType, c_int64, _options, _new)
_declare("set_growth", c_void_p, c_double, c_int64)
_declare("view_over", c_void_p, CType, CType, c_int64, _options, c_void_p, POINTER(c_size_t))
_declare("update", c_void_p, c_int32, _batch)
_declare("encode", c_void_p, _array, c_int64, _array, c_void_p)
_declare("get_next_number", c_void_p, _count, c_void_p)
_declare("set_next_number", c_void_p, c_int64, c_void_p)
_declare("erase", c_void_p, _batch)
_declare("lookup", c_void_p, _batch)
_declare("compact", c_void_p, _batch, _array, _array)
_declare("items", c_void_p, _array, _array, _count, c_void_p)
_declare("clear", c_void_p, c_void_p)
_declare("was_full", c_void_p, POINTER(c_int32), c_void_p)
_declare("reserve", c_void_p, c_int64, c_void_p)
_declare("rehash", c_void_p, c_int64, c_void_p)
_declare("get_statistics", c_void_p, POINTER(CStatistics), c_void_p)
_declare("merge", c_void_p, c_void_p, c_int32, c_void_p)
_declare("freeze", c_void_p, _options, _new)
_declare("multimap_build", c_void_p, _array, _array, _options, _new)
_declare("multimap_builder_create", CType, CType, c_int64, _options, _new)
_declare("multimap_builder_finish", c_void_p, c_void_p, _options, _new)
_declare("multimap_count", c_void_p, _array, _array, c_void_p)
_declare("multimap_retrieve", c_void_p, _array, POINTER(CMatches), _count, c_void_p)
_declare("counter_create", CType, c_int32, _options, _new)
_declare("counter_add", c_void_p, _array, c_void_p)
_declare("counter_estimate", c_void_p, POINTER(c_double), c_void_p)
_declare("module_name", c_int32, result=c_char_p)
_declare("emit", c_char_p, c_int32, POINTER(CEmitOptions), _new)
_declare("constant_bits", c_void_p, c_int32, c_void_p)
_declare("code_data", c_void_p, result=c_void_p)
_declare("code_size", c_void_p, result=c_size_t)
_declare("code_destroy", c_void_p, result=None)


def c_path(path: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError(f"the path {path!r} has a null byte")
    return encoded


def call_on_file(path: str | os.PathLike[str], function: Callable[[bytes], Any]) -> Any:
    """Calls `function` with the encoded path. An OSError then looks like one from `open`."""
    try:
        return function(c_path(path))
    except OSError as error:
        if error.errno is not None:
            error.add_note(str(error.strerror))
            error.strerror, error.filename = os.strerror(error.errno), os.fspath(path)
        raise


def address_of(function: Any) -> int | None:
    return ctypes.cast(function, c_void_p).value


def _watch_signals() -> None:
    callbacks.keylink_python_watch_signals(lib.keylink_set_interrupt)


_watch_signals()
os.register_at_fork(after_in_child=_watch_signals)  # whichever thread forks is the main one there
