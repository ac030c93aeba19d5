import ctypes
from typing import Any

from numpy.typing import DTypeLike

from ._arrays import Call
from ._integers import amount
from ._item_types import parse_type, to_c
from ._library import lib
from ._options import Job
from ._searchable import as_queries
from ._table import Table, create


class DistinctCounter(Table, kind=(6, "counter")):
    """Estimates how many distinct keys were added, with 2**precision bytes.

    A counter of integers takes those of any type.
    """

    def __init__(
        self,
        precision: int = 14,
        *,
        key_dtype: DTypeLike = "int64",
        device: Any = "cpu",
        stream: Any = None,
    ) -> None:
        key = parse_type(key_dtype, "the keys")
        job = Job({"device": device, "stream": stream}, key)
        precision = amount(precision, "the precision", 31)
        self._adopt(create(job, lib.keylink_counter_create, to_c(key), precision), (key, None))

    def _summary(self) -> str:
        return f"{self._key} keys, precision {self.precision}"

    @property
    def precision(self) -> int:
        return int(self._info.precision)

    def add(self, keys: Any, *, stream: Any = None) -> None:
        keys = as_queries(keys, self._key, "the keys")
        call = Call(stream, keys)
        items = call.read(keys, self._key, "the keys")
        lib.keylink_counter_add(self._handle.pointer, items.c, call.stream)
        call.finish()

    def merge(self, other: "DistinctCounter", *, stream: Any = None) -> None:
        """Takes a counter of the same precision, on any device."""
        lib.keylink_merge(self._handle.pointer, self._peer(other), 0, Call(stream).stream)

    def clear(self, *, stream: Any = None) -> None:
        lib.keylink_clear(self._handle.pointer, Call(stream).stream)

    def estimate(self, *, stream: Any = None) -> float:
        result = ctypes.c_double()
        lib.keylink_counter_estimate(self._handle.pointer, result, Call(stream).stream)
        return result.value
