"""What the tables with values share."""

from typing import Any

from ._arrays.conversion import as_queries, one_value
from ._eager import eager
from ._item_types import DType, ItemType
from ._library import lib
from ._searchable import Searchable
from ._structs import CArray


class Valued(Searchable):
    _value: ItemType

    @property
    def value_dtype(self) -> DType:
        return self._value.dtype

    @property
    def value_shape(self) -> tuple[int, ...]:
        """(n,) if the values are rows of n items, else ()."""
        return self._value.shape


class Map(Valued):
    """Has one value for each key."""

    @eager
    def get(self, queries: Any, default: Any = 0, *, out: Any = None, stream: Any = None) -> Any:
        """Each query's value, or `default`."""
        miss = one_value(default, self._value)

        def get(table: Any, inputs: CArray, outputs: CArray, on: int) -> None:
            lib.keylink_get(table, inputs, miss.tobytes(), outputs, on)

        return self._look_up(get, queries, self._value, miss, out, stream)

    def __getitem__(self, key: Any) -> Any:
        return self._locked(self._value_of, key)

    def _value_of(self, key: Any) -> Any:
        query = as_queries(self._single(key), self._key)
        if not self._info.assume_present and not self.contains(query):
            raise KeyError(key)
        return self.get(query)
