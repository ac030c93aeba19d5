from typing import Any, Unpack

from numpy.typing import DTypeLike

from ._arrays.batch import BatchOptions
from ._index import Index
from ._item_types import parse_type
from ._mutable_table import MutableTable
from ._options import Options


class HashSet(MutableTable, kind="hash_set", exports="hash"):
    """A set of integers, or of rows or records of up to 16 bytes, that kernels can fill.

    Rows and records match bit by bit, so -0.0 is not 0.0: add `+ 0.0` to float keys and queries.
    """

    def __init__(
        self, key_dtype: DTypeLike, capacity: int = 0, *, device: Any = "cpu", stream: Any = None
    ) -> None:
        key = parse_type(key_dtype, "the keys")
        self._create(key, None, capacity, {"device": device, "stream": stream})

    def insert(self, keys: Any, **options: Unpack[BatchOptions]) -> None:
        """The outcomes are `INSERTED`, `PRESENT` or `FULL`."""
        self._update("insert", keys, options)

    def merge(self, other: "HashSet", *, stream: Any = None) -> None:
        """Adds the keys of a set on any device."""
        self._merge(other, 0, stream)

    def freeze(self, **options: Unpack[Options]) -> Index:
        """An index of the keys, in which integers ascend."""
        index: Index = self._freeze(options)
        return index
