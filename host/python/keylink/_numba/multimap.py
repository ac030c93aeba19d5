"""The methods of `MultiMap` in compiled code."""

import operator
from typing import Any

from . import items
from .code import WORD, Code
from .methods import Typed, method
from .typed_table import TypedTable


@method("count", "multimap")
def count(table: TypedTable, key: Any) -> Typed:
    export, pack = items.query(table, key)
    return table.types.int64, lambda code, key: code.call("count", export, WORD, *pack(code, key))


@method("contains", "multimap")
@method(operator.contains, "multimap")
def contains(table: TypedTable, key: Any) -> Typed:
    _, counted = count(table, key)
    return table.types.boolean, lambda code, key: code.is_set(counted(code, key))


@method("equal_range", "multimap")
@method(operator.getitem, "multimap")
def equal_range(table: TypedTable, key: Any) -> Typed:
    """The key's values, as a read-only array in the table's memory."""
    item = table.value_type
    assert item is not None
    if item.dtype.kind == "V" and item.dtype.names is None:
        raise TypeError(f"compiled code cannot read values of {item}, which have no fields")
    export, pack = items.query(table, key)
    result = table.types.Array(
        table.from_dtype(item.dtype), 1 + len(item.shape), "C", readonly=True
    )

    def generate(code: Code, key: Any) -> Any:
        first = code.zeros(8)
        length = code.call("range", export, WORD, *pack(code, key), first)
        address = code.address_of(code.word_at(first))
        return code.array_at(result, address, length, item.lanes, item.dtype.itemsize)

    return result, generate
