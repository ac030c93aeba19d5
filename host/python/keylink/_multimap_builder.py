import ctypes
import functools
from typing import Any, Unpack

from numpy.typing import DTypeLike

from ._arrays.integers import checked_size
from ._changing_table import ChangingTable
from ._item_types import ItemType, parse_type, to_c
from ._library import lib
from ._multimap import MultiMap
from ._options import Job, Options


class MultiMapBuilder(ChangingTable, kind="builder"):
    """Room for `capacity` pairs, which compiled code adds with `builder.insert(key, value)`.

    `finish` makes a `MultiMap` of them. The types are as for a `MultiMap`.
    """

    _value: ItemType

    def __init__(
        self,
        key_dtype: DTypeLike,
        value_dtype: DTypeLike,
        capacity: int,
        *,
        device: Any = "cpu",
        stream: Any = None,
    ) -> None:
        types = parse_type(key_dtype, "the keys"), parse_type(value_dtype, "the values")
        job = Job({"device": device, "stream": stream})
        arguments = *map(to_c, types), checked_size(capacity, "the capacity")
        self._adopt(job.create(lib.keylink_multimap_builder_create, *arguments), job.pool, types)

    def _summary(self) -> str:
        return f"{self._key} keys to {self._value}, capacity {self.capacity:,}"

    @property
    def capacity(self) -> int:
        return int(self._info.capacity)

    def __len__(self) -> int:
        """The inserts so far, with those that found no room. So it is the capacity they need."""
        return int(self._query(lib.keylink_size, ctypes.c_int64(), None).value)

    def clear(self, *, stream: Any = None) -> None:
        self._clear(stream)

    def finish(self, base: MultiMap | None = None, **options: Unpack[Options]) -> MultiMap:
        """A new table of these pairs, after those of `base`. The builder stays as it is.

        If an insert found no room it raises `TableFullError`, and `OverflowError` if a key did not
        fit the type.
        """
        job = Job(options, source=self._device)
        job.ignore_padding(self._key)

        def build(earlier: Any, builder: Any, *rest: Any) -> None:
            try:
                lib.keylink_multimap_builder_finish(builder, earlier and earlier.pointer, *rest)
            except IndexError as error:
                raise OverflowError(error) from None

        if base is not None:
            if not isinstance(base, MultiMap):
                raise TypeError(f"the base must be a MultiMap, not a {type(base).__name__}")
            base._require_types(self._key, self._value)
        # The handle keeps the base's memory, even if another thread extends it.
        earlier = None if base is None else base._handle
        table: MultiMap = self._derive(functools.partial(build, earlier), job)
        return table
