"""What the tables with values share."""

import numbers
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _integers
from ._arrays import as_array, is_array
from ._item_types import DType, ItemType
from ._library import lib
from ._searchable import Searchable
from ._structs import CArray


def as_values(values: Any) -> Any:
    if not is_array(values):
        objects = np.array(values, object).flat
        if not all(isinstance(value, numbers.Integral) for value in objects):
            return np.asarray(values)
    return as_array(values, "the values")


def _converted(values: Any, item: ItemType, what: str) -> NDArray[Any]:
    if item.kind in "iu":
        return _integers.as_array(values, what, item.dtype)
    if item.kind in "fcb" and np.asarray(values).dtype.kind not in "biuf" + item.kind:
        raise TypeError(f"{what}: {item} cannot hold {np.asarray(values).dtype}")
    return np.array(values, item.dtype)


def one_value(default: Any, item: ItemType) -> NDArray[Any]:
    """0 stands for zeros of any type."""
    if default is None:
        raise TypeError(f"the default is None, but must be a {item}")
    value = np.zeros(item.shape, item.dtype)
    if not (isinstance(default, int) and default == 0):
        value[...] = _converted(default, item, "the default")
    return value


def typed_values(values: Any, item: ItemType) -> Any:
    """An array as it is, or Python's numbers as an array of `item`."""
    if is_array(values):
        return as_array(values, "the values")
    array = _converted(values, item, "the values")
    return array.reshape(0, *item.shape) if array.shape == (0,) else array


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

    def get(self, queries: Any, default: Any = 0, *, out: Any = None, stream: Any = None) -> Any:
        """Each query's value, or `default`."""
        miss = one_value(default, self._value)

        def get(table: Any, inputs: CArray, outputs: CArray, on: int) -> None:
            lib.keylink_get(table, inputs, miss.tobytes(), outputs, on)

        return self._look_up(get, queries, self._value, miss, out, stream)

    def __getitem__(self, key: Any) -> Any:
        if not self._info.assume_present and key not in self:
            raise KeyError(key)
        return self.get(self._single(key))
