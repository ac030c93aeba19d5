from typing import Any, Unpack

from numpy.typing import DTypeLike

from ._arrays.call import Call
from ._arrays.conversion import as_array
from ._devices import CPU
from ._handle import Handle
from ._item_types import FLAG, parse_type, to_c
from ._library import lib
from ._locks import ReadWriteLock
from ._options import Job, Options
from ._table import wrap


class ChunkBuilder:
    """`IndexBuilder` without the type of its result, for `Index.filter` to use too."""

    def __init__(self, key_dtype: DTypeLike, **options: Unpack[Options]) -> None:
        self._key = parse_type(key_dtype, "the keys")
        # The builder keeps its stream from call to call, so it cannot borrow a current one.
        self._stream = 0 if options.get("stream") is None else options["stream"]
        self._job = Job({**options, "stream": self._stream})
        self._lock = ReadWriteLock()
        self._has_started = False
        self._create()

    def _create(self) -> None:
        # The builder frees its scratch on the stream, which must therefore last as long.
        self._handle = Handle(lib.keylink_builder_destroy, keeping=self._stream)
        lib.keylink_builder_create(to_c(self._key), self._job.c, self._handle.pointer)

    def add(self, keys: Any, mask: Any = None) -> None:
        """Appends a chunk, or its keys where `mask` is true. Both may then be overwritten."""
        mask = None if mask is None else as_array(mask, "the mask")
        self._lock.write(self._add, as_array(keys, "the keys", self._key.dtype), mask)

    def _add(self, keys: Any, mask: Any) -> None:
        job = self._job
        call = Call(job.device or CPU, job.stream, keys, mask)
        items = call.read_complete(keys, None, "the keys")
        if not self._has_started and items.c.count:  # the first keys settle the device and pool
            job.choose_pool(items.memory.device, keys)
            self._create()
        if mask is None:
            lib.keylink_builder_add(self._handle.pointer, items.c)
        else:
            flags = call.read_complete(mask, FLAG, "the mask")
            lib.keylink_builder_add_where(self._handle.pointer, items.c, flags.c)
        self._has_started |= items.c.count > 0

    def finish(self) -> Any:
        return self._lock.write(self._finish)

    def _finish(self) -> Any:
        table, self._has_started = Handle(lib.keylink_destroy), True
        lib.keylink_builder_finish(self._handle.pointer, table.pointer)
        return wrap(table, self._job.pool)
