import ctypes
import functools
from collections.abc import Sequence
from typing import Any, Unpack

from ._arrays import Call, Items, as_array
from ._item_types import FLAG, POSITION
from ._keyed_table import KeyedTable, build
from ._library import lib
from ._options import Options
from ._searchable import as_keys, as_queries
from ._structs import CMatches
from ._values import Valued, as_values, one_value, typed_values


class MultiMap(KeyedTable, Valued, kind=(5, "multimap")):
    """A table from each of `keys`, which may repeat, to all its values in input order."""

    def __init__(self, keys: Any, values: Any, **options: Unpack[Options]) -> None:
        keys, values = as_array(keys, "the keys"), as_values(values)
        fresh = functools.partial(lib.keylink_multimap_build, None)
        self._adopt(*build(fresh, keys, values, options))

    def extend(self, keys: Any, values: Any, **options: Unpack[Options]) -> None:
        """Rebuilds the table with further pairs after those it has."""
        if options.get("device") is not None:
            raise TypeError("extend keeps the table's device; move it with to()")
        keys, values = as_keys(keys, self._key, "the keys"), typed_values(values, self._value)
        extended = functools.partial(lib.keylink_multimap_build, self._handle.pointer)
        handle, _ = build(extended, keys, values, options, self._require_types)
        self._adopt(handle, (self._key, self._value))

    def __len__(self) -> int:
        """The number of pairs."""
        return self._size()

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
        call = Call(stream, queries)
        inputs = call.read(queries, self._key, "the queries")
        return self._match(call, inputs, (), b"" if outer else None)

    def retrieve(self, queries: Any, *, out: Any = None, stream: Any = None) -> tuple[Any, ...]:
        """`(positions, values)`: a query's position and a value for every match, by query."""
        return self._retrieve(queries, None, out, stream)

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
        call = Call(stream, queries, *(out if isinstance(out, tuple | list) else ()))
        inputs = call.read(queries, self._key, "the queries")
        types = [POSITION, self._value] + ([] if miss is None else [FLAG])
        arrays, items = call.lists(queries, types, lambda: self._match(call, inputs, (), miss), out)
        count = self._match(call, inputs, items, miss)
        return tuple(array[:count] for array in arrays)

    def _match(
        self, call: Call, queries: Items, outputs: Sequence[Items], miss: bytes | None
    ) -> int:
        """An inner retrieval has no `miss`."""
        arrays = (ctypes.pointer(each.c) for each in outputs)
        wanted = CMatches(
            ctypes.sizeof(CMatches), *arrays, fallback=miss or None, outer=miss is not None
        )
        count = ctypes.c_int64()
        lib.keylink_multimap_retrieve(self._handle.pointer, queries.c, wanted, count, call.stream)
        return count.value
