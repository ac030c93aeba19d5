"""The methods of `MultiMap` and of its builder in compiled code."""

import operator
from typing import Any

from . import items
from .code import INT, WORD, Code
from .methods import Typed, method
from .typed_table import TypedTable


@method("insert", "builder")
def insert(table: TypedTable, key: Any, value: Any) -> Typed:
    item, given, types = table.value_type, value, table.types
    assert item is not None
    export, pack = items.query(table, key)
    items.require_value(table, item, given, "the value")

    def generate(code: Code, key: Any, value: Any) -> Any:
        stored = items.store(code, item, value, given), code.constant(item.nbytes, INT)
        outcome = code.call("insert", export, INT, *pack(code, key), *stored)
        return code.cast(outcome, types.uint32, types.uint8)

    return types.uint8, generate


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
