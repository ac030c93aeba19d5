"""Bulk lookups, and the rest that `Index` and `FrozenMap` share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import _integers
from ._arrays import Call, Items, as_array, is_array
from ._item_types import ItemType
from ._library import lib
from ._options import Job, Options
from ._structs import LAYOUTS
from ._table import Table

POSITION = ItemType(np.dtype(np.int64))
_FOUND = ItemType(np.dtype(np.bool_))


def native(items: Items) -> ItemType:
    return ItemType(items.type.dtype.newbyteorder("="), items.type.lanes)


def job_for(call: Call, keys: Items, options: Options) -> Job:
    return Job({**options, "stream": call.stream}, keys.type)


def _size_text(nbytes: int) -> str:
    for scale, unit in ((10**9, "GB"), (10**6, "MB"), (10**3, "kB")):
        if nbytes >= scale:
            return f"{nbytes / scale:.1f} {unit}"
    return f"{nbytes} bytes"


class KeyedTable(Table):
    __iter__ = None  # or Python would iterate by looking up 0, 1, 2, ...

    def __len__(self) -> int:
        return int(self._info.count)

    @property
    def layout(self) -> str:
        """One of "hashed", "trie" and "sorted"."""
        return LAYOUTS[int(self._info.layout)]

    @property
    def strides(self) -> tuple[int, ...]:
        """The bits that each level of a trie takes, top first."""
        return tuple(stride for stride in self._info.strides if stride)

    @property
    def has_keys(self) -> bool:
        """Whether `key_at` works."""
        return bool(self._info.has_keys)

    @property
    def assume_present(self) -> bool:
        return bool(self._info.assume_present)

    def __repr__(self) -> str:
        items = f"{self._key} keys" + (f" to {self._value}" if self._value else "")
        return (
            f"<keylink.{type(self).__name__}: {len(self):,} {items}, {self.layout}, "
            f"{_size_text(self.nbytes)} on {self.device}>"
        )

    def contains(self, queries: Any, *, out: Any = None, stream: Any = None) -> Any:
        """Whether each query is a key."""
        return self._look_up(lib.keylink_contains, queries, _FOUND, False, out, stream)

    def __contains__(self, key: Any) -> bool:
        return bool(self.contains(self._single(key)))

    def key_at(self, positions: Any, *, out: Any = None, stream: Any = None) -> Any:
        """The key at each position. A hashed table needs `keep_keys`. This call waits."""
        array = as_array(positions, "the positions")
        keys = self._run(lib.keylink_key_at, array, False, self._key, out, stream)
        return _unwrap(keys, out)

    def _single(self, key: Any) -> Any:
        shape = tuple(key.shape) if is_array(key) else np.array(key, object).shape
        if shape != self.key_shape:
            raise TypeError(f"one key has shape {self.key_shape}, but this has shape {shape}")
        return key

    def _run(
        self,
        function: Callable[..., None],
        array: Any,
        rows: bool,
        result: ItemType,
        out: Any,
        stream: Any,
    ) -> Any:
        call = Call(stream, array, out)
        inputs = call.read(array, rows, "the queries")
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
        results = self._run(function, array, self._key.lanes > 0, result, out, stream)
        if too_wide is not None:
            results[too_wide] = miss
        return _unwrap(results, out)

    def _queries(self, queries: Any) -> tuple[Any, Any]:
        """An array, and a mask of the Python integers that no array could hold, if any."""
        key = self._key
        if key.is_integer or is_array(queries):
            try:
                return as_array(queries, "the queries"), None
            except OverflowError:
                numbers, shape = _integers.exact(queries, "the queries")
                held = _integers.value_range(key.dtype)
                clipped = [number if number in held else 0 for number in numbers]
                array = _integers.pack(clipped, key.dtype, "the queries").reshape(shape)
                return array, np.array([number not in held for number in numbers]).reshape(shape)
        if key.kind not in "iu":
            raise TypeError(f"the table's keys are {key}, so queries must be arrays of that type")
        rows = _integers.as_array(queries, "the queries", key.dtype)
        return rows.reshape(0, key.lanes) if rows.shape == (0,) else rows, None


def _unwrap(results: Any, out: Any) -> Any:
    """One query from the host has one result, not an array with no axes."""
    single = out is None and isinstance(results, np.ndarray) and results.ndim == 0
    return _integers.to_python(results) if single else results
