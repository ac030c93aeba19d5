from typing import Any, Unpack

from numpy.typing import DTypeLike

from ._arrays import Call, as_array
from ._handle import Handle
from ._index import Index
from ._item_types import parse_type, to_c
from ._library import lib
from ._options import Job, Options
from ._table import wrap


class IndexBuilder:
    """Builds an `Index` from chunks of integer keys that ascend, or descend, throughout.

    The keys never need to exist all at once. One thread at a time may use a builder.
    """

    def __init__(self, key_dtype: DTypeLike, **options: Unpack[Options]) -> None:
        self._key = parse_type(key_dtype, "the keys")
        self._job = Job(options)
        self._handle = Handle(lib.keylink_builder_destroy)
        lib.keylink_builder_create(to_c(self._key), self._job.c, self._handle.pointer)

    def add(self, keys: Any) -> None:
        """Appends a chunk, which may be overwritten once this returns."""
        keys = as_array(keys, "the keys", self._key.dtype)
        call = Call(self._job.c.stream or 0)
        items = call.read_column(keys, "the keys")
        self._job.run(lib.keylink_builder_add, self._handle.pointer, items.c)

    def finish(self) -> Index:
        table = Handle(lib.keylink_destroy)
        self._job.run(lib.keylink_builder_finish, self._handle.pointer, table.pointer)
        index: Index = wrap(table)
        return index
