"""What `HashSet` and `HashMap` share."""

import ctypes
import functools
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, Unpack

import numpy as np

from ._arrays import Call
from ._batch import Batch, BatchOptions
from ._integers import amount
from ._item_types import POSITION, ItemType, to_c
from ._library import lib
from ._options import Job, Options
from ._searchable import Searchable, as_keys, as_queries
from ._structs import OPERATIONS, CStatistics, CType
from ._table import create, wrap


class Statistics(NamedTuple):
    keys: int
    erased: int  # slots that inserts cannot use until a rehash
    slots: int
    mean_probe: float  # the buckets that a hit reads
    longest_probe: int


class MutableTable(Searchable):
    # Also the key mask and the value kind, as `Mutable` in <keylink/device/mutable.hpp> has them.
    _typed_bits: ClassVar[dict[int, int]] = {
        **Searchable._typed_bits,
        6: 2**64 - 1,
        7: 2**64 - 1,
        8: 2**64 - 2**32,
    }

    def _create(
        self, key: ItemType, value: ItemType | None, capacity: int, options: Options
    ) -> None:
        types = to_c(key), to_c(value) if value else CType()
        capacity = amount(capacity, "the capacity")
        self._adopt(create(Job(options, key), lib.keylink_create, *types, capacity), (key, value))

    def _summary(self) -> str:
        return f"{self._item_text()}, capacity {self.capacity:,}"

    @property
    def capacity(self) -> int:
        """The keys that it holds at full speed."""
        return int(self._info.capacity)

    @property
    def slot_bytes(self) -> int:
        """The memory that `placed_at` needs in compiled code."""
        info, size = self._info, ctypes.c_size_t()
        lib.keylink_view_over(None, info.key_type, info.value_type, info.capacity, None, None, size)
        return size.value

    def size(self, *, stream: Any = None) -> int:
        """Counts the keys, after the work on `stream`."""
        return self._size(Call(stream).stream)

    def __len__(self) -> int:
        return self._size()

    def set_growth(self, factor: float = 2, limit: int | None = None) -> None:
        """How bulk calls raise the capacity. A factor of 0 turns growth off."""
        if limit == 0:
            raise ValueError(
                "the limit is 0; give None for no limit, or a factor of 0 for no growth"
            )
        lib.keylink_set_growth(self._handle.pointer, float(factor), amount(limit or 0, "the limit"))

    def contains(
        self, queries: Any, *, out: Any = None, stream: Any = None, mask: Any = None
    ) -> Any:
        """Whether each query is a key. Where `mask` is false, `out` stays as it is."""
        if mask is None:
            return super().contains(queries, out=out, stream=stream)
        if out is None:
            raise TypeError("a mask leaves some results unwritten, so it needs out=")
        batch = self._batch(queries, {"mask": mask, "outcomes": out, "stream": stream})
        self._apply(lib.keylink_lookup, batch)
        return out

    def erase(self, keys: Any, **options: Unpack[BatchOptions]) -> None:
        """The outcomes tell which keys were removed."""
        self._apply(lib.keylink_erase, self._batch(keys, options))

    def compact(
        self,
        queries: Any,
        positions: Any,
        values: Any = None,
        *,
        count: Any = None,
        **options: Unpack[BatchOptions],
    ) -> Any:
        """Packs the hits' positions among the queries, and their values, as far as they fit.

        Returns the number of all hits. Given `count`, an array of one int64, it writes it there.
        """
        batch = self._batch(queries, options, positions, values, count)
        if values is not None:
            if self._value is None:
                raise TypeError("a HashSet has no values")
            batch.attach("results", batch.output(values, self._value, "values"))
        packed = None if positions is None else batch.output(positions, POSITION, "positions")
        hits = np.zeros(1, np.int64) if count is None else count
        total = batch.output(hits, POSITION, "count", None if hits.shape else ())
        self._apply(lib.keylink_compact, batch, packed and packed.c, total.c)
        return int(hits[0]) if count is None else count

    def keys(self, *, like: Any = None, out: Any = None, stream: Any = None) -> Any:
        """Every key, in no order: in NumPy, in the library of `like`, or at the start of `out`."""
        return self._contents([self._key], like, None if out is None else [out], stream)[0]

    def clear(self, *, stream: Any = None) -> None:
        lib.keylink_clear(self._handle.pointer, Call(stream).stream)

    def reserve(self, capacity: int, *, stream: Any = None) -> None:
        """Raises the capacity to at least this, whatever the growth setting."""
        self._change(lib.keylink_reserve, amount(capacity, "the capacity"), Call(stream).stream)

    def rehash(self, capacity: int | None = None, *, stream: Any = None) -> None:
        """Drops the erased slots. Without a new capacity, the table keeps its memory."""
        wanted = -1 if capacity is None else amount(capacity, "the capacity")
        self._change(lib.keylink_rehash, wanted, Call(stream).stream)

    def was_full(self, *, stream: Any = None) -> bool:
        """Whether an insert has found it full since it was made, cleared, grown or rehashed."""
        full = ctypes.c_int32()
        lib.keylink_was_full(self._handle.pointer, full, Call(stream).stream)
        return bool(full.value)

    def statistics(self, *, stream: Any = None) -> Statistics:
        found = CStatistics(ctypes.sizeof(CStatistics))
        lib.keylink_get_statistics(self._handle.pointer, found, Call(stream).stream)
        return Statistics(*(getattr(found, name) for name in Statistics._fields))

    def _batch(self, queries: Any, options: BatchOptions, *others: Any) -> Batch:
        return Batch(as_queries(queries, self._key), self._key, options, *others)

    def _apply(self, function: Callable[..., None], batch: Batch, *arguments: Any) -> None:
        function(self._handle.pointer, batch.c, *arguments)
        batch.finish()

    def _change(self, function: Callable[..., None], *arguments: Any) -> None:
        try:
            function(self._handle.pointer, *arguments)
        finally:  # even a call that failed may have grown the table first
            self._refresh()

    def _update(
        self, name: str, keys: Any, options: BatchOptions, values: Any = None, out: Any = None
    ) -> None:
        batch = Batch(as_keys(keys, self._key, "the keys"), self._key, options, values, out)
        if self._value and values is not None:
            batch.attach_values(values, self._value)
        if self._value and out is not None:
            batch.attach_results(out, self._value)
        try:
            self._change(lib.keylink_update, OPERATIONS.index(name), batch.c)
        except IndexError as error:  # the key type cannot hold a key
            raise OverflowError(error) from None
        batch.finish()

    def _merge(self, other: Any, operation: int, stream: Any) -> None:
        self._change(lib.keylink_merge, self._peer(other), operation, Call(stream).stream)

    def _freeze(self, options: Options) -> Any:
        handle = create(Job(options), lib.keylink_freeze, self._handle.pointer)
        return wrap(handle, (self._key, self._value))

    def _contents(
        self, types: list[ItemType], like: Any, out: Sequence[Any] | None, stream: Any
    ) -> tuple[Any, ...]:
        like = np.empty(0) if like is None else like
        call = Call(stream, like, *(out if isinstance(out, tuple | list) else ()))
        arrays, items = call.lists(like, types, functools.partial(self._size, call.stream), out)
        count, values = ctypes.c_int64(), items[1].c if len(items) > 1 else None
        lib.keylink_items(self._handle.pointer, items[0].c, values, count, call.stream)
        return tuple(array[: count.value] for array in arrays)
