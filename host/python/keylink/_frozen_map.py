import numbers
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _integers
from ._arrays import Call, as_array, is_array
from ._item_types import DType, ItemType
from ._keyed_table import KeyedTable, job_for, native
from ._library import lib
from ._options import Options
from ._structs import CArray
from ._table import create


def _as_values(values: Any) -> Any:
    if not is_array(values):
        objects = np.array(values, object).flat
        if not all(isinstance(value, numbers.Integral) for value in objects):
            return np.asarray(values)
    return as_array(values, "the values")


def _one_value(default: Any, item: ItemType) -> NDArray[Any]:
    value = np.zeros(item.shape, item.dtype)
    if item.kind in "iu":
        value[...] = _integers.as_array(default, "the default", item.dtype)
    elif default is None:
        raise TypeError(f"the default is None, but must be a {item}")
    elif not (isinstance(default, int) and default == 0):
        value[...] = default
    return value


class FrozenMap(KeyedTable, kind=(2, "map")):
    """An immutable table from each of the distinct `keys` to its value.

    The values are numbers, records, or the rows of a 2-D array.
    """

    _value: ItemType

    def __init__(self, keys: Any, values: Any, **options: Unpack[Options]) -> None:
        keys, values = as_array(keys, "the keys"), _as_values(values)
        call = Call(options.get("stream"), keys, values)
        key_items = call.read_column(keys, "the keys")
        value_items = call.read_column(values, "the values")
        job = job_for(call, key_items, options)
        handle = create(job, lib.keylink_build, key_items.c, value_items.c)
        self._adopt(handle, (native(key_items), native(value_items)))

    @property
    def value_dtype(self) -> DType:
        return self._value.dtype

    @property
    def value_shape(self) -> tuple[int, ...]:
        """(n,) if the values are rows of n items, else ()."""
        return self._value.shape

    def get(self, queries: Any, default: Any = 0, *, out: Any = None, stream: Any = None) -> Any:
        """Each query's value, or `default`."""
        miss = _one_value(default, self._value)

        def get(table: Any, inputs: CArray, outputs: CArray, on: int) -> None:
            lib.keylink_get(table, inputs, miss.tobytes(), outputs, on)

        return self._look_up(get, queries, self._value, miss, out, stream)

    def __getitem__(self, key: Any) -> Any:
        if not self.assume_present and key not in self:
            raise KeyError(key)
        return self.get(self._single(key))
