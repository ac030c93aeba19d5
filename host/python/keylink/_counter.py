import ctypes
from typing import Any

from numpy.typing import DTypeLike

from ._arrays.call import Call
from ._arrays.conversion import as_array, as_keys
from ._arrays.integers import checked_size
from ._changing_table import ChangingTable
from ._eager import eager
from ._item_types import parse_type, to_c
from ._library import lib
from ._options import Job


class DistinctCounter(ChangingTable, kind="counter"):
    """Estimates how many distinct keys were added, with 2**precision bytes.

    A counter of integers takes those of any type. Float rows match bit by bit, as in `Index`.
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
        job = Job({"device": device, "stream": stream})
        job.ignore_padding(key)
        precision = checked_size(precision, "the precision", 31)
        handle = job.create(lib.keylink_counter_create, to_c(key), precision)
        self._adopt(handle, job.pool, (key, None))

    def _summary(self) -> str:
        return f"{self._key} keys, precision {self.precision}"

    @property
    def precision(self) -> int:
        return int(self._info.precision)

    @eager
    def add(self, keys: Any, *, stream: Any = None) -> None:
        key = self._key
        keys = as_array(keys, "the keys") if key.is_integer else as_keys(keys, key, "the keys")
        call = Call(self._device, stream, keys)
        items = call.read_complete(keys, key, "the keys")
        self._change(call, lib.keylink_counter_add, items.c, call.stream)

    def merge(self, other: "DistinctCounter", *, stream: Any = None) -> None:
        """Takes a counter of the same precision, on any device."""
        self._merge(other, 0, stream)

    def clear(self, *, stream: Any = None) -> None:
        self._clear(stream)

    def estimate(self, *, stream: Any = None) -> float:
        result: float = self._query(lib.keylink_counter_estimate, ctypes.c_double(), stream).value
        return result
