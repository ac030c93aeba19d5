"""Columns and data frames, as arrays of scalars, rows or records, with nothing lost.

NumPy's own conversion passes integers through floats if a column has nulls, or if the columns have
no integer type in common. That merges keys from 2**53 up.
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._item_types import DType, ItemType
from . import arrow, integers
from .frameworks import NUMPY, PooledFramework, any_field, framework_of

# NumPy's kinds whose types differ only in a width or a unit: strings, dates and durations.
SCALED_KINDS = "SUMm"


class Columns:
    """Host arrays that are read side by side, as a data frame's columns are."""

    def __init__(self, columns: list[Any]) -> None:
        self.columns = columns

    def __len__(self) -> int:
        return len(self.columns[0])


def columns(*arrays: Any) -> Any:
    """The rows that these columns make, for any call that takes keys, queries or values.

    Arrays of CuPy or PyTorch give a 2-D array of theirs. Others are read as a data frame is.
    """
    if not arrays:
        raise ValueError("columns needs at least one array")
    framework = framework_of(arrays[0].__class__)
    if isinstance(framework, PooledFramework):
        if any(framework_of(array.__class__) is not framework for array in arrays):
            raise TypeError("the columns are arrays of different libraries")
        _require_side_by_side(arrays)
        _require_one_kind([framework.memory(array, 0).dtype for array in arrays])
        return sys.modules[framework.package].stack(arrays, 1)
    read = [read_frame(array) for array in arrays]
    flat = [part for one in read for part in (one.columns if isinstance(one, Columns) else [one])]
    listed = [column if hasattr(column, "shape") else _from_list(column) for column in flat]
    _require_side_by_side(listed)
    return Columns(listed)


def _from_list(items: Any) -> NDArray[Any]:
    if all(isinstance(item, int) for item in items):  # NumPy would make floats of some
        return integers.as_array(items, "a column")
    return np.asarray(items)


def _require_side_by_side(arrays: Any) -> None:
    shapes = [tuple(array.shape) for array in arrays]
    if len(set(shapes)) > 1 or len(shapes[0]) != 1:
        raise ValueError(f"the columns have shapes {shapes}, but need one axis, of one length")


def _require_one_kind(types: list[DType]) -> None:
    if len(set(types)) > 1 and {dtype.kind for dtype in types} not in ({"i"}, {"u"}, {"f"}):
        names = ", ".join(map(str, types))
        raise TypeError(f"columns of {names} may not share a type without loss; convert them first")


def read_frame(data: Any) -> Any:
    """`Columns` for a frame, and a NumPy array, masked at its nulls, for a column.

    Anything else is returned as it is.
    """
    if framework_of(data.__class__) is NUMPY or hasattr(data, "__cuda_array_interface__"):
        return data  # whose mask has the nulls
    # pandas speaks Arrow only with pyarrow installed, and then adds its index as a column.
    if hasattr(data, "dropna"):
        if hasattr(data, "columns"):
            return Columns([_from_pandas(column) for _, column in data.items()])
        return _from_pandas(data)
    if arrow.is_arrow(data):
        read, is_frame = arrow.read(data)
        return Columns(read) if is_frame else read[0]
    return data


def _from_pandas(column: Any) -> Any:
    is_plain = isinstance(column.dtype, np.dtype) and column.dtype.kind != "O"
    if is_plain:  # in NumPy's types, NaN is a value
        return np.asarray(column)
    missing = np.asarray(column.isna())
    present = np.asarray(column.dropna() if missing.any() else column)
    if present.dtype.hasobject and all(isinstance(item, str) for item in present):
        present = present.astype(str)
    if not missing.any():
        return present
    filled = np.zeros(len(missing), present.dtype)
    filled[~missing] = present
    return np.ma.array(filled, mask=missing)


def convert(column: NDArray[Any], dtype: DType) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The column as `dtype`, and where that changed an item."""
    given, wanted = column.dtype.kind, ItemType(dtype).kind
    if column.dtype == dtype or (given == "b" and dtype.kind in "iufc"):
        return column, np.zeros(column.shape, bool)
    if given in "iu" and wanted in "iufc":
        return _convert_integers(column, dtype)
    if given + wanted != "fc" and (given != wanted or given not in SCALED_KINDS + "fc"):
        raise TypeError(f"a column has the type {column.dtype}, but the table has {dtype} there")
    with np.errstate(over="ignore"):
        converted = column.astype(dtype)
    back = (converted.real if given == "f" else converted).astype(column.dtype)
    is_itself = column == column  # as NaN and NaT are not
    return converted, (back != column) & is_itself


def _convert_integers(column: NDArray[Any], dtype: DType) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    if dtype.kind in "fc":
        converted = column.astype(dtype)
        past_range = converted.real >= float(integers.value_range(column.dtype).stop)
        back = np.where(past_range, 0, converted.real).astype(column.dtype)
        return converted, back != column
    held = integers.value_range(dtype)
    changed = (column < held.start) | (column >= held.stop)
    if dtype.names is None:
        return column.astype(dtype), changed
    wide = np.empty(len(column), dtype)
    wide["low"], wide["high"] = column, -(column < 0).astype(np.int64)
    return wide, changed


def _row_type(columns: list[NDArray[Any]], wanted: DType | None) -> DType | None:
    """The type that the columns share in a row, if there is one."""
    kinds = {column.dtype.kind for column in columns}
    if len(kinds) > 1 and not kinds <= set("biufc"):
        return None
    if wanted is not None and wanted.kind in SCALED_KINDS and kinds == {wanted.kind}:
        return wanted
    common = np.result_type(*columns)
    if kinds <= set("iu"):
        if wanted is not None and ItemType(wanted).kind in "iu":
            return wanted
        if wanted is None and common.kind == "f":
            least = min(int(column.min(initial=0)) for column in columns)
            most = max(int(column.max(initial=0)) for column in columns)
            return integers.narrowest_type(least, most, "the columns")
    return common


def _fill(items: NDArray[Any], parts: Any, columns: list[NDArray[Any]]) -> NDArray[np.bool_]:
    """Converts each column into its part of the items, and says where that changed one."""
    changed = np.zeros((len(items), len(columns)), bool)
    for i, (part, column) in enumerate(zip(parts, columns, strict=True)):
        part[...], changed[:, i] = convert(column, part.dtype)
    return changed


def _as_rows(columns: list[NDArray[Any]], dtype: DType) -> tuple[Any, NDArray[np.bool_]]:
    rows = np.empty((len(columns[0]), len(columns)), dtype)
    return rows, _fill(rows, rows.T, columns)


def _as_records(columns: list[NDArray[Any]], wanted: DType | None) -> tuple[Any, NDArray[np.bool_]]:
    own = np.dtype([("", column.dtype.newbyteorder("=")) for column in columns])
    dtype = wanted if wanted is not None and wanted.names else own
    records: NDArray[np.void] = np.zeros(len(columns[0]), dtype)
    names = records.dtype.names or ()
    if len(names) != len(columns):
        raise TypeError(f"there are {len(columns)} columns, but the table has {records.dtype}")
    return records, _fill(records, [records[name] for name in names], columns)


def side_by_side(frame: Columns, wanted: DType | None) -> tuple[Any, NDArray[np.bool_]]:
    """The frame's items, masked at its nulls, and the cells that their type could not hold.

    They are rows if one type holds every column, and otherwise records. A table's type, `wanted`,
    decides that instead.
    """
    if not frame.columns:
        raise ValueError("the data frame has no columns")
    masks = [np.ma.getmaskarray(column) for column in frame.columns]
    nulls = np.stack([any_field(mask) for mask in masks], axis=1)
    columns = [np.asarray(column) for column in frame.columns]
    if any(column.ndim != 1 for column in columns):
        raise TypeError("a column of lists cannot be part of a row; pass it alone")
    has_records = wanted is not None and ItemType(wanted).kind == "V"
    dtype = None if has_records else _row_type(columns, wanted)
    if dtype is not None:
        items, changed = _as_rows(columns, dtype)
    if dtype is None or (wanted is None and (changed & ~nulls).any()):
        items, changed = _as_records(columns, wanted if has_records else None)
    return hide(items, nulls), changed & ~nulls


def hide(items: Any, cells: NDArray[np.bool_]) -> Any:
    """Masks the items that have any of these cells, of which there is one for each column."""
    if not cells.any():
        return items
    masked = np.ma.array(items)
    masked[cells.any(axis=-1)] = np.ma.masked
    return masked
