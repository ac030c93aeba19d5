"""Columns and data frames of pandas, Polars and Arrow, read without importing those.

NumPy's own conversion passes integers through floats if a column has nulls, or if the columns have
no integer type in common. That merges keys from 2**53 up.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._item_types import DType, ItemType
from .integers import narrowest_type, value_range

# The methods that find and drop a column's nulls in pandas, Polars and Arrow.
_NULL_METHODS = (("isna", "dropna"), ("is_null", "drop_nulls"), ("is_null", "drop_null"))


def columns_of(data: Any) -> list[Any]:
    """A data frame's columns. Anything else has none."""
    for method in ("iter_columns", "itercolumns"):  # Polars, Arrow
        if hasattr(data, method):
            return list(getattr(data, method)())
    if hasattr(data, "columns") and hasattr(data, "items"):
        return [column for _, column in data.items()]
    return []


def read_column(column: Any) -> Any:
    """A masked array if the column has nulls. Anything else is returned as it is."""
    if hasattr(column, "__cuda_array_interface__"):  # which has the nulls as its mask
        return column
    if isinstance(getattr(column, "dtype", None), np.dtype):  # in NumPy's types, NaN is a value
        return column
    names = next((names for names in _NULL_METHODS if hasattr(column, names[1])), None)
    if names is None or not (missing := np.asarray(getattr(column, names[0])())).any():
        return column
    present = np.asarray(getattr(column, names[1])())
    filled = np.zeros(len(missing), present.dtype)
    filled[~missing] = present
    return np.ma.array(filled, mask=missing)


def _convert(column: NDArray[Any], dtype: DType) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The column as `dtype`, and where that changed a number."""
    if column.dtype.kind not in "iu" or column.dtype == dtype:
        return column, np.zeros(len(column), bool)
    if dtype.kind in "fc":
        converted = column.astype(dtype)
        past_range = converted.real >= float(value_range(column.dtype).stop)
        back = np.where(past_range, 0, converted.real).astype(column.dtype)
        return converted, back != column
    held = value_range(dtype)
    changed = (column < held.start) | (column >= held.stop)
    if dtype.names is None:
        return column.astype(dtype), changed
    wide = np.empty(len(column), dtype)
    wide["low"], wide["high"] = column, -(column < 0).astype(np.int64)
    return wide, changed


def _common_type(columns: list[NDArray[Any]], wanted: DType | None) -> DType:
    kinds = {column.dtype.kind for column in columns}
    if len(kinds) > 1 and not kinds <= set("biufc"):
        types = ", ".join(str(column.dtype) for column in columns)
        raise TypeError(f"columns of {types} do not make a row; pass an array of records")
    common = np.result_type(*columns)
    if kinds <= set("iu"):
        if wanted is not None and ItemType(wanted).kind in "iu":
            return wanted
        if wanted is None and common.kind == "f":
            least = min(int(column.min(initial=0)) for column in columns)
            most = max(int(column.max(initial=0)) for column in columns)
            return narrowest_type(least, most, "the columns")
    return common


def read_rows(frame_columns: list[Any], wanted: DType | None) -> tuple[Any, NDArray[np.bool_]]:
    """A frame's rows, masked at its nulls, and where their type could not hold an integer.

    Integer columns become `wanted`, if that is an integer type.
    """
    masked = [np.asanyarray(read_column(column)) for column in frame_columns]
    columns = [np.asarray(column) for column in masked]
    dtype = _common_type(columns, wanted)
    rows = np.empty((len(columns[0]), len(columns)), dtype)
    changed = np.zeros(rows.shape, bool)
    for i, column in enumerate(columns):
        rows[:, i], changed[:, i] = _convert(column, dtype)
    if any(type(column) is not np.ndarray for column in masked):
        missing = np.stack([np.ma.getmaskarray(column) for column in masked], axis=1)
        return np.ma.array(rows, mask=missing), changed
    return rows, changed
