"""The methods of `MultiMap` in compiled code."""

import operator
from typing import Any

from numba.core import cgutils, types
from numba.core.errors import TypingError
from numba.np.numpy_support import from_dtype

from . import items
from .code import WORD, Code
from .methods import Typed, method
from .table_type import TableType


@method("count", "multimap")
def count(table: TableType, key: Any) -> Typed:
    export, pack = items.query(table, key)
    return types.int64, lambda code, key: code.call("count", export, WORD, *pack(code, key))


@method("contains", "multimap")
@method(operator.contains, "multimap")
def contains(table: TableType, key: Any) -> Typed:
    _, counted = count(table, key)
    return types.boolean, lambda code, key: code.is_set(counted(code, key))


@method("equal_range", "multimap")
@method(operator.getitem, "multimap")
def equal_range(table: TableType, key: Any) -> Typed:
    """The key's values, as a read-only array in the table's memory."""
    item = table.value_type
    assert item is not None
    if item.dtype.kind == "V" and item.dtype.names is None:
        raise TypingError(f"compiled code cannot read values of {item}, which have no fields")
    export, pack = items.query(table, key)
    result = types.Array(from_dtype(item.dtype), 1 + len(item.shape), "C", readonly=True)
    strides = (item.nbytes, item.dtype.itemsize)[: result.ndim]

    def generate(code: Code, key: Any) -> Any:
        builder, first = code.builder, code.spill(WORD(0))
        length = code.call("range", export, WORD, *pack(code, key), first)
        array = code.context.make_array(result)(code.context, builder)
        array.data = builder.inttoptr(code.word_at(first), array.data.type)
        array.shape = cgutils.pack_array(builder, [length, *map(WORD, item.shape)])
        array.strides = cgutils.pack_array(builder, list(map(WORD, strides)))
        array.itemsize = WORD(item.dtype.itemsize)
        array.nitems = builder.mul(length, WORD(max(item.lanes, 1)))
        if code.owner is not None:
            array.meminfo = code.owner
        return array._getvalue()

    return result, generate
