"""Bulk lookups, for every table that has keys."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ._arrays import integers
from ._arrays.call import Call
from ._arrays.conversion import as_queries
from ._arrays.direct import look_up_directly
from ._devices import CPU
from ._eager import eager
from ._item_types import FLAG, ItemType
from ._library import lib
from ._table import Table


class Searchable(Table):
    __iter__ = __reversed__ = None  # or Python would iterate by looking up 0, 1, 2, ...

    def contains(self, queries: Any, *, out: Any = None, stream: Any = None) -> Any:
        """Whether each query is a key."""
        return self._look_up(lib.keylink_contains, queries, FLAG, False, out, stream)

    def __contains__(self, key: Any) -> bool:
        return bool(self.contains(self._single(key)))

    def _item_text(self) -> str:
        return f"{self._key} keys" + (f" to {self._value}" if self._value else "")

    @functools.cached_property
    def _is_direct(self) -> bool:
        """Whether lookups may skip `Call`. A table that changes must order them among its calls."""
        return self._device != CPU and self._lock is None and self._key.is_integer

    def _single(self, key: Any) -> Any:
        if type(key) is int and not self._key.lanes:
            return key
        shape = tuple(key.shape) if hasattr(key, "shape") else np.array(key, object).shape
        if shape != self.key_shape:
            raise TypeError(f"one key has shape {self.key_shape}, but this has shape {shape}")
        return key

    @eager
    def _look_up(
        self,
        function: Callable[..., None],
        queries: Any,
        result: ItemType,
        miss: Any,
        out: Any,
        stream: Any,
    ) -> Any:
        """Runs a C function that gives one result for each query. A missing query gets `miss`."""
        if out is None and stream is None and self._is_direct and not result.lanes:
            table = self._handle.pointer
            results = look_up_directly(function, table, self._device, queries, result.dtype)
            if results is not None:
                return results
        queries = as_queries(queries, self._key)
        call = Call(self._device, stream, queries, out)
        inputs = call.read(queries, self._key, "the queries")
        results, outputs = call.results(queries, inputs.shape, result, out)
        self._read(call, function, inputs.c, outputs.c, call.stream)
        if inputs.missing is not None:
            outputs.overwrite(inputs.missing, miss, call.stream)
        return unwrap(results, out)


def unwrap(results: Any, out: Any) -> Any:
    """One query from the host has one result, not an array with no axes."""
    single = out is None and isinstance(results, np.ndarray) and results.ndim == 0
    return integers.to_python(results) if single else results
