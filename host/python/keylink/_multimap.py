import ctypes
import functools
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from ._arrays.call import Call
from ._arrays.conversion import as_array, as_keys, as_queries, as_values, one_value, typed_values
from ._arrays.items import Items
from ._changing_table import ChangingTable
from ._eager import eager
from ._item_types import FLAG, POSITION, ItemType
from ._keyed_table import KeyedTable, read_pairs
from ._library import lib
from ._options import Job, Options
from ._structs import CMatches
from ._values import Valued


class MultiMap(KeyedTable, Valued, ChangingTable, kind="multimap"):
    """A table from each of `keys`, which may repeat, to all its values in input order.

    The keys are as in `Index`, so float rows match bit by bit.
    """

    _changes_in_place = False

    def __init__(self, keys: Any, values: Any, **options: Unpack[Options]) -> None:
        keys, values = as_array(keys, "the keys"), as_values(values)
        self._build(functools.partial(lib.keylink_multimap_build, None), keys, values, options)

    def extend(self, keys: Any, values: Any, **options: Unpack[Options]) -> None:
        """Rebuilds the table with further pairs after those it has."""
        if options.get("device") is not None:
            raise TypeError("extend keeps the table's device; move it with to()")
        keys, values = as_keys(keys, self._key, "the keys"), typed_values(values, self._value)
        job = Job(options, keys, values, source=self._device)
        key_items, value_items = read_pairs(job, keys, values)
        assert value_items is not None
        self._require_types(key_items.type.native, value_items.type.native)
        job.choose_pool(self._device, keys, values, inherited=self._pool)

        def rebuild() -> None:
            old = self._handle  # which the view points into until it is refreshed
            new = job.create(lib.keylink_multimap_build, old.pointer, key_items.c, value_items.c)
            try:
                self._handle, self._pool = new, job.pool
            finally:
                self._refresh()

        self._lock.write(rebuild)

    def _refresh(self) -> None:
        super()._refresh()
        size = ctypes.c_int64()
        lib.keylink_size(self._handle.pointer, size, None)
        self._pair_count = size.value

    def __len__(self) -> int:
        """The number of pairs."""
        return self._pair_count

    @property
    def distinct_keys(self) -> int:
        """The positions that `key_at` takes."""
        return int(self._info.count)

    def count(self, queries: Any, *, out: Any = None, stream: Any = None) -> Any:
        """Each query's number of values."""
        return self._look_up(lib.keylink_multimap_count, queries, POSITION, 0, out, stream)

    def count_matches(self, queries: Any, *, outer: bool = False, stream: Any = None) -> int:
        """The room that `retrieve` needs, or with `outer`, `retrieve_outer`."""
        queries = as_queries(queries, self._key)
        call = Call(self._device, stream, queries)
        inputs = call.read(queries, self._key, "the queries")
        miss = bytes(self._value.nbytes) if outer else None
        if inputs.missing is not None:
            return len(self._locked(self._match_masked, call, inputs, miss)[0])
        return self._match(call, inputs, (), miss)

    @eager
    def retrieve(self, queries: Any, *, out: Any = None, stream: Any = None) -> tuple[Any, ...]:
        """`(positions, values)`: a query's position and a value for every match, by query."""
        return self._retrieve(queries, None, out, stream)

    @eager
    def retrieve_outer(
        self, queries: Any, default: Any = 0, *, out: Any = None, stream: Any = None
    ) -> tuple[Any, ...]:
        """`(positions, values, found)`, where a query with no match appears once with `default`."""
        return self._retrieve(queries, one_value(default, self._value).tobytes(), out, stream)

    def __getitem__(self, key: Any) -> Any:
        """The key's values, of which there may be none."""
        return self.retrieve(self._single(key))[1]

    def _retrieve(self, queries: Any, miss: bytes | None, out: Any, stream: Any) -> tuple[Any, ...]:
        queries = as_queries(queries, self._key)
        call = Call(self._device, stream, queries, *(out if isinstance(out, tuple | list) else ()))
        inputs = call.read(queries, self._key, "the queries")
        retrieve = self._retrieve_plain if inputs.missing is None else self._retrieve_masked
        matches: tuple[Any, ...] = self._locked(retrieve, call, queries, inputs, miss, out)
        return matches

    def _match_types(self, miss: bytes | None) -> list[ItemType]:
        return [POSITION, self._value] + ([] if miss is None else [FLAG])

    def _retrieve_plain(
        self, call: Call, like: Any, queries: Items, miss: bytes | None, out: Any
    ) -> tuple[Any, ...]:
        counter = functools.partial(self._match, call, queries, (), miss)
        arrays, items = call.lists(like, self._match_types(miss), counter, out)
        count = self._match(call, queries, items, miss)
        return tuple(array[:count] for array in arrays)

    def _match_masked(self, call: Call, queries: Items, miss: bytes | None) -> list[Any]:
        """The matches in NumPy arrays, where each missing query has become a miss."""
        assert queries.missing is not None
        matches = self._retrieve_plain(call, np.empty(0), queries, miss, None)
        positions = matches[0]
        missing = queries.missing.reshape(-1)[positions]
        if miss is None:
            return [array[~missing] for array in matches]
        matches[1][missing] = np.frombuffer(miss, self._value.dtype)
        matches[2][missing] = False
        is_first = np.diff(positions, prepend=-1) != 0
        return [array[~missing | is_first] for array in matches]

    def _retrieve_masked(
        self, call: Call, like: Any, queries: Items, miss: bytes | None, out: Any
    ) -> tuple[Any, ...]:
        matches = self._match_masked(call, queries, miss)
        count = len(matches[0])
        arrays, outputs = call.lists(like, self._match_types(miss), lambda: count, out)
        room = min(output.shape[0] for output in outputs)
        if room < count:
            raise ValueError(f"there are {count} results, but out has room for {room}")
        for output, match in zip(outputs, matches, strict=True):
            if output.type.dtype != match.dtype and match is matches[1]:
                raise TypeError(f"out has {output.type}, but the values are {self._value}")
            output.overwrite(slice(count), match, call.stream)
        return tuple(array[:count] for array in arrays)

    def _match(
        self, call: Call, queries: Items, outputs: Sequence[Items], miss: bytes | None
    ) -> int:
        """An inner retrieval has no `miss`."""
        arrays = (ctypes.pointer(each.c) for each in outputs)
        wanted = CMatches(ctypes.sizeof(CMatches), *arrays, fallback=miss, outer=miss is not None)
        count = ctypes.c_int64()
        retrieve = lib.keylink_multimap_retrieve
        self._read_and_wait(call, retrieve, queries.c, wanted, count, call.stream)
        return count.value
