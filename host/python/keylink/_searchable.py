"""Bulk lookups, for every table that has keys."""

import ctypes
from collections.abc import Callable, Sized
from typing import Any

import numpy as np

from . import _integers
from ._arrays import Call, as_array, is_array
from ._item_types import FLAG, ItemType
from ._library import lib
from ._table import Table


def as_keys(keys: Any, key: ItemType, what: str) -> Any:
    """An array as it is, or Python's integers as an array of `key`, which must hold them."""
    if is_array(keys):
        return as_array(keys, what)
    if isinstance(keys, Sized) and len(keys) == 0:
        return np.empty((0, *key.shape), key.dtype)
    if key.kind not in "iu":
        raise TypeError(f"the table's keys are {key}, so {what} must be arrays of that type")
    return _integers.as_array(keys, what, key.dtype)


def as_queries(queries: Any, key: ItemType, what: str = "the queries") -> Any:
    """As `as_keys`, but integers may be of any type."""
    return as_array(queries, what) if key.is_integer else as_keys(queries, key, what)


class Searchable(Table):
    __iter__ = None  # or Python would iterate by looking up 0, 1, 2, ...

    def contains(self, queries: Any, *, out: Any = None, stream: Any = None) -> Any:
        """Whether each query is a key."""
        return self._look_up(lib.keylink_contains, queries, FLAG, False, out, stream)

    def __contains__(self, key: Any) -> bool:
        return bool(self.contains(self._single(key)))

    def _size(self, stream: int = 0) -> int:
        size = ctypes.c_int64()
        lib.keylink_size(self._handle.pointer, size, stream)
        return size.value

    def _item_text(self) -> str:
        return f"{self._key} keys" + (f" to {self._value}" if self._value else "")

    def _single(self, key: Any) -> Any:
        shape = tuple(key.shape) if is_array(key) else np.array(key, object).shape
        if shape != self.key_shape:
            raise TypeError(f"one key has shape {self.key_shape}, but this has shape {shape}")
        return key

    def _run(
        self,
        function: Callable[..., None],
        array: Any,
        given: ItemType,
        result: ItemType,
        out: Any,
        stream: Any,
    ) -> Any:
        call = Call(stream, array, out)
        inputs = call.read(array, given, "the queries")
        out, outputs = call.results(array, inputs.shape, result, out)
        function(self._handle.pointer, inputs.c, outputs.c, call.stream)
        call.finish()
        return out

    def _look_up(
        self,
        function: Callable[..., None],
        queries: Any,
        result: ItemType,
        miss: Any,
        out: Any,
        stream: Any,
    ) -> Any:
        array, too_wide = self._queries(queries)
        results = self._run(function, array, self._key, result, out, stream)
        if too_wide is not None:
            results[too_wide] = miss
        return unwrap(results, out)

    def _queries(self, queries: Any) -> tuple[Any, Any]:
        """An array, and a mask of the Python integers that no array could hold, if any."""
        key = self._key
        try:
            return as_queries(queries, key), None
        except OverflowError:
            if not key.is_integer:
                raise
        numbers, shape = _integers.exact(queries, "the queries")
        held = _integers.value_range(key.dtype)
        clipped = [number if number in held else 0 for number in numbers]
        array = _integers.pack(clipped, key.dtype, "the queries").reshape(shape)
        return array, np.array([number not in held for number in numbers]).reshape(shape)


def unwrap(results: Any, out: Any) -> Any:
    """One query from the host has one result, not an array with no axes."""
    single = out is None and isinstance(results, np.ndarray) and results.ndim == 0
    return _integers.to_python(results) if single else results
