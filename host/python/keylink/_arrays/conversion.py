"""Turns what users pass as keys, queries and values into arrays. Missing items become masked."""

import numbers
from collections.abc import Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _quspin
from .._item_types import DType, ItemType
from . import arrow, frames, integers
from .frameworks import NUMPY, Framework, framework_of


def is_array(data: Any) -> bool:
    """Whether `data` has a type of its own, unlike Python's numbers and lists."""
    typed = framework_of(data.__class__) is not None or hasattr(data, "__array__")
    typed = typed or isinstance(data, frames.Columns) or arrow.is_arrow(data)
    objects = typed and getattr(getattr(data, "dtype", None), "kind", "") == "O"
    return isinstance(data, np.ma.MaskedArray) if objects else typed


def _from_host(data: Any, what: str, dtype: DType | None) -> NDArray[Any]:
    """A NumPy array whose equal items have equal bytes, apart from padding."""
    if type(data) is not np.ndarray and isinstance(data, np.ma.MaskedArray):
        if data is np.ma.masked:  # which is a float, whatever array it came from
            return np.ma.array(np.zeros((), np.int64 if dtype is None else dtype), mask=True)
        if data.dtype.hasobject:
            plain = integers.as_array(data.filled(0), what, dtype)
        else:
            plain = _from_host(data.data, what, dtype)
        return np.ma.array(plain, mask=np.ma.getmask(data))
    array = np.asarray(data)
    if array.dtype.kind in "iufcb":  # the C library swaps the bytes of numbers
        return array
    if _quspin.is_state(array.dtype) or (dtype == array.dtype and _quspin.is_state(dtype)):
        return _quspin.normalized(array)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def as_array(data: Any, what: str, dtype: DType | None = None, are_queries: bool = False) -> Any:
    """An array as it is. Python's integers, columns, strings and dates become `dtype`, if given.

    An item that the type cannot hold is an error, unless the items `are_queries`, and it misses.
    """
    if type(data) is np.ndarray and data.dtype.kind in "iufcb":
        return data
    if not is_array(data):
        return integers.as_array(data, what, dtype)
    framework = framework_of(data.__class__)
    if framework not in (None, NUMPY) and type(framework) is not Framework:
        return data
    read = frames.read_frame(data)
    if read is data and framework not in (None, NUMPY):
        return data
    if isinstance(read, frames.Columns):
        items, changed = frames.side_by_side(read, dtype)
    else:
        items = _from_host(read, what, dtype)
        scale = _scale_for(items.dtype, dtype)
        if scale is None or scale == items.dtype:
            return items
        items, changed = _rescaled(items, scale)
    if changed.any() and not are_queries:
        position, column = np.argwhere(changed.reshape(-1, changed.shape[-1]))[0]
        cell = f"in column {column} " if changed.shape[-1] > 1 else ""
        raise OverflowError(
            f"{what}: {ItemType(items.dtype)} cannot hold the item {cell}at position {position}"
        )
    return frames.hide(items, changed)


def _scale_for(given: DType, held: DType | None) -> DType | None:
    """The width or unit in which a table of `held` has strings or dates such as these."""
    if held is None or given.kind not in frames.SCALED_KINDS:
        return None
    is_loaded = held.kind == "V" and held.names is None  # a file keeps only the size
    if is_loaded and given.kind in "SU":
        length, rest = divmod(held.itemsize, np.dtype(f"{given.kind}1").itemsize)
        return None if rest else np.dtype(f"{given.kind}{length}")
    return held if held.kind == given.kind else None


def _rescaled(items: Any, dtype: DType) -> tuple[Any, NDArray[np.bool_]]:
    """Strings in another width, or dates in another unit, and as one column, those that changed."""
    converted, changed = frames.convert(np.asarray(items), dtype)
    if isinstance(items, np.ma.MaskedArray):
        converted, changed = np.ma.array(converted, mask=items.mask), changed & ~items.mask
    return converted, np.asarray(changed)[..., None]


def as_keys(keys: Any, key: ItemType, what: str, are_queries: bool = False) -> Any:
    """An array as it is, or Python's objects as an array of `key`, which must hold them."""
    if is_array(keys):
        return as_array(keys, what, key.dtype, are_queries)
    if isinstance(keys, Sized) and len(keys) == 0 and not isinstance(keys, str | bytes):
        return np.empty((0, *key.shape), key.dtype)
    if key.kind in "iu":
        return integers.as_array(keys, what, key.dtype)
    if key.kind in frames.SCALED_KINDS:
        listed = keys if isinstance(keys, list | tuple) else np.asarray(keys, object).tolist()
        if (array := np.asarray(listed)).dtype.kind == key.kind:
            return as_array(array, what, key.dtype, are_queries)
    raise TypeError(f"the table's keys are {key}, so {what} must be arrays of that type")


def as_queries(queries: Any, key: ItemType) -> Any:
    """As `as_keys`, but integers may be of any size. Those that no array can hold are masked."""
    if type(queries) is np.ndarray and queries.dtype.kind in "iu":
        return queries
    if not key.is_integer:
        return as_keys(queries, key, "the queries", are_queries=True)
    try:
        return as_array(queries, "the queries", are_queries=True)
    except OverflowError:
        return _masked_beyond(queries, key)


def as_typed_queries(queries: Any, key: ItemType) -> Any:
    """As `as_queries`, but Python's integers always take the type of the keys."""
    if key.is_integer and not is_array(queries):
        return _masked_beyond(queries, key)
    return as_queries(queries, key)


def _masked_beyond(queries: Any, key: ItemType) -> Any:
    wide, shape = integers.exact(queries, "the queries")
    held = integers.value_range(key.dtype)
    clipped = [number if number in held else 0 for number in wide]
    array = integers.pack(clipped, key.dtype, "the queries").reshape(shape)
    return np.ma.array(array, mask=np.reshape([number not in held for number in wide], shape))


def as_values(values: Any) -> Any:
    if not is_array(values):
        objects = np.array(values, object).flat
        if not all(isinstance(value, numbers.Integral) for value in objects):
            return np.asarray(values)
    return as_array(values, "the values")


def _converted(values: Any, item: ItemType, what: str) -> NDArray[Any]:
    if item.kind in "iu":
        return integers.as_array(values, what, item.dtype)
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
        return as_array(values, "the values", item.dtype)
    array = _converted(values, item, "the values")
    return array.reshape(0, *item.shape) if array.shape == (0,) else array
