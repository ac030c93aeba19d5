"""What `HashSet` and `HashMap` share."""

import ctypes
import os
import warnings
import weakref
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self, Unpack

import numpy as np

from ._arrays.batch import Batch, BatchOptions
from ._arrays.call import Call
from ._arrays.conversion import as_keys, as_queries
from ._arrays.frameworks import pool_of, try_pools
from ._arrays.integers import checked_size
from ._buffers import Block
from ._changing_table import ChangingTable
from ._eager import eager
from ._item_types import POSITION, ItemType, to_c
from ._library import lib
from ._options import Job, Options
from ._pools import Pool
from ._searchable import Searchable
from ._structs import (
    OPERATIONS,
    CStatistics,
    CType,
)


class Statistics(NamedTuple):
    keys: int
    erased: int  # slots that inserts cannot use until a rehash
    slots: int
    mean_probe: float  # the buckets that a hit reads
    longest_probe: int


class MutableTable(Searchable, ChangingTable):
    _is_known_full = False  # the user has been told, by `was_full` or by a warning
    _may_grow = True
    _buffer: Callable[[], Block | None] | None = None  # a weak reference

    def _create(
        self, key: ItemType, value: ItemType | None, capacity: int, options: Options
    ) -> None:
        types = to_c(key), to_c(value) if value else CType()
        capacity = checked_size(capacity, "the capacity")
        job = Job(options)
        job.ignore_padding(key)
        self._adopt(job.create(lib.keylink_create, *types, capacity), job.pool, (key, value))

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
        self._warn_of_refusals(stream)
        return int(self._query(lib.keylink_size, ctypes.c_int64(), stream).value)

    def __len__(self) -> int:
        self._warn_of_refusals(None)
        size: int = self._query(lib.keylink_size, ctypes.c_int64(), None).value
        return size

    def save(self, path: str | os.PathLike[str], *, stream: Any = None) -> None:
        self._warn_of_refusals(stream)
        super().save(path, stream=stream)

    def _warn_of_refusals(self, stream: Any, stacklevel: int = 3) -> None:
        """Compiled code cannot grow a table, and may ignore the outcome `FULL`."""
        if self._was_launched and not self._is_known_full and self.was_full(stream=stream):
            warnings.warn(
                f"this {type(self).__name__} was full and refused inserts, so it lacks keys. "
                f"Compiled code cannot raise its capacity of {self.capacity:,}: call reserve() "
                "first, or ask was_full() afterwards",
                RuntimeWarning,
                stacklevel,
            )

    def _refresh(self) -> None:
        self._is_known_full = False
        super()._refresh()

    def set_growth(self, factor: float = 2, limit: int | None = None) -> None:
        """How bulk calls raise the capacity. A factor of 0 turns growth off."""
        if limit == 0:
            raise ValueError(
                "the limit is 0; give None for no limit, or a factor of 0 for no growth"
            )
        most = checked_size(limit or 0, "the limit")

        def change() -> None:
            if factor != 0:
                self._require_no_buffer("grow")
            lib.keylink_set_growth(self._handle.pointer, float(factor), most)
            self._may_grow = factor != 0

        self._lock.write(change)

    def _block(self) -> Block:
        if self._may_grow:
            raise BufferError(
                f"this {type(self).__name__} may still grow, which would move it from under "
                "its buffer; reserve its capacity, and call set_growth(0)"
            )
        block = (self._buffer and self._buffer()) or super()._block()
        self._buffer = weakref.ref(block)
        return block

    def _require_no_buffer(self, action: str) -> None:
        if self._buffer and self._buffer():
            raise BufferError(f"the table cannot {action} while its buffer is in use; copy() it")

    def _borrowed(self, is_shared: bool) -> None:
        super()._borrowed(is_shared)
        self._may_grow = False

    def _copy(self, job: Job) -> Self:
        copy = super()._copy(job)
        copy._may_grow = self._may_grow
        return copy

    def __delitem__(self, key: Any) -> None:
        erased = np.zeros((), bool)
        self.erase(self._single(key), outcomes=erased)
        if not erased:
            raise KeyError(key)

    def contains(
        self, queries: Any, *, out: Any = None, stream: Any = None, mask: Any = None
    ) -> Any:
        """Whether each query is a key. Where `mask` is false, `out` stays as it is."""
        if mask is None:
            return super().contains(queries, out=out, stream=stream)
        if out is None:
            raise TypeError("a mask leaves some results unwritten, so it needs out=")
        batch = self._batch(queries, {"mask": mask, "outcomes": out, "stream": stream})
        self._search(self._read, lib.keylink_lookup, batch)
        return out

    @eager
    def erase(self, keys: Any, **options: Unpack[BatchOptions]) -> None:
        """The outcomes tell which keys were removed."""
        self._search(self._change, lib.keylink_erase, self._batch(keys, options))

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
        self._search(self._read, lib.keylink_compact, batch, packed and packed.c, total.c)
        return int(hits[0]) if count is None else count

    def keys(self, *, like: Any = None, out: Any = None, stream: Any = None) -> Any:
        """Every key, in no order: in NumPy, in the library of `like`, or at the start of `out`."""
        return self._contents([self._key], like, None if out is None else [out], stream)[0]

    def clear(self, *, stream: Any = None) -> None:
        self._clear(stream)
        self._is_known_full = False

    def reserve(self, capacity: int, *, stream: Any = None) -> None:
        """Raises the capacity to at least this, whatever the growth setting."""
        self._rebuild(lib.keylink_reserve, checked_size(capacity, "the capacity"), stream)

    def rehash(self, capacity: int | None = None, *, stream: Any = None) -> None:
        """Drops the erased slots. Without a new capacity, the table keeps its memory."""
        wanted = -1 if capacity is None else checked_size(capacity, "the capacity")
        self._rebuild(lib.keylink_rehash, wanted, stream)
        self._is_known_full = False

    def was_full(self, *, stream: Any = None) -> bool:
        """Whether an insert has found it full since it was made, cleared, grown or rehashed."""
        self._is_known_full = bool(
            self._query(lib.keylink_was_full, ctypes.c_int32(), stream).value
        )
        return self._is_known_full

    def statistics(self, *, stream: Any = None) -> Statistics:
        found = CStatistics(ctypes.sizeof(CStatistics))
        self._query(lib.keylink_get_statistics, found, stream)
        return Statistics(*(getattr(found, name) for name in Statistics._fields))

    def _batch(self, queries: Any, options: BatchOptions, *others: Any) -> Batch:
        return Batch(self._device, as_queries(queries, self._key), self._key, options, *others)

    def _search(
        self, run: Callable[..., Any], function: Callable[..., None], batch: Batch, *arguments: Any
    ) -> None:
        """Runs a C function of a batch of queries. `run` is `_read` or `_change`."""
        batch.skip_missing()
        run(batch, function, batch.c, *arguments)
        batch.report_misses()

    def _rebuild(self, function: Callable[..., None], capacity: int, stream: Any) -> None:
        call = Call(self._device, stream)

        def rebuild(table: ctypes.c_void_p, pool: Pool | None) -> None:
            if capacity > self.capacity or (function is lib.keylink_rehash and capacity >= 0):
                self._require_no_buffer("change its capacity")
            self._run_in_pool(table, pool, function, capacity, call.stream)

        def rebuild_in(pool: Pool | None) -> None:
            self._change(call, rebuild, pool)

        try_pools(self._device, self._pool, rebuild_in)

    @eager
    def _update(
        self, name: str, keys: Any, options: BatchOptions, values: Any = None, out: Any = None
    ) -> None:
        keys = as_keys(keys, self._key, "the keys")
        batch = Batch(self._device, keys, self._key, options, values, out)
        if self._value and values is not None:
            batch.attach_values(values, self._value)
        if self._value and out is not None:
            batch.attach_results(out, self._value)
        batch.refuse_missing()
        pool = None if self._history is None else pool_of(keys, values)
        try:
            operation = OPERATIONS.index(name)
            self._change(batch, self._run_in_pool, pool, lib.keylink_update, operation, batch.c)
        except IndexError as error:  # the key type cannot hold a key
            raise OverflowError(error) from None

    def _run_in_pool(self, table: ctypes.c_void_p, pool: Pool | None, *arguments: Any) -> None:
        """Runs a change that may allocate. A table is made before any keys name its pool."""
        if pool is not None and pool is not self._pool:
            lib.keylink_set_allocator(table, pool.c)
            self._pool = pool
        self._run_and_refresh(table, *arguments)

    def _freeze(self, options: Options) -> Any:
        self._warn_of_refusals(options.get("stream"), 4)
        return self._derive(lib.keylink_freeze, Job(options, source=self._device))

    def _contents(
        self, types: list[ItemType], like: Any, out: Sequence[Any] | None, stream: Any
    ) -> tuple[Any, ...]:
        self._warn_of_refusals(stream, 4)
        like = np.empty(0) if like is None else like
        call = Call(self._device, stream, like, *(out if isinstance(out, tuple | list) else ()))

        count = ctypes.c_int64()

        def count_keys() -> int:
            lib.keylink_size(self._handle.pointer, count, call.stream)
            return count.value

        def export(table: ctypes.c_void_p) -> tuple[Any, ...]:
            arrays, items = call.lists(like, types, count_keys, out)
            values = items[1].c if len(items) > 1 else None
            lib.keylink_items(table, items[0].c, values, count, call.stream)
            return tuple(array[: count.value] for array in arrays)

        contents: tuple[Any, ...] = self._read(call, export)
        return contents
