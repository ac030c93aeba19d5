"""The methods of `Index` and `FrozenMap` in compiled code."""

import operator
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.errors import TypingError

from .._exports import ROW, integer_export
from .._structs import COUNT_WORD
from . import items
from .code import BYTE, INT, WORD, Code
from .methods import Typed, method
from .table_type import TableType

MISSING = "the key is not in the table"


@method(len, "index", "map")
def length(table: TableType) -> Typed:
    return types.int64, lambda code: code.builder.extract_value(code.view, COUNT_WORD)


@method("contains", "index", "map")
@method(operator.contains, "index", "map")
def contains(table: TableType, key: Any) -> Typed:
    export, pack = items.query(table, key)
    return types.boolean, lambda code, key: code.is_set(
        code.call("contains", export, INT, *pack(code, key))
    )


@method("find", "index")
def find(table: TableType, key: Any) -> Typed:
    export, pack = items.query(table, key)
    return types.int64, lambda code, key: code.call("find", export, WORD, *pack(code, key))


@method("lower_bound", "index")
def lower_bound(table: TableType, key: Any) -> Typed:
    if not table.key_type.is_integer:
        raise TypingError(f"lower_bound needs integer keys, but these are {table.key_type}")
    export, pack = items.query(table, key)

    def generate(code: Code, key: Any) -> Any:
        code.target.require(code, "is_ordered", "lower_bound needs an index that is not hashed")
        return code.call("lower_bound", export, WORD, *pack(code, key))

    return types.int64, generate


@method(operator.getitem, "index")
def position(table: TableType, key: Any) -> Typed:
    result, search = find(table, key)

    def generate(code: Code, key: Any) -> Any:
        found = search(code, key)
        code.require(code.builder.icmp_signed(">=", found, WORD(0)), KeyError, MISSING)
        return found

    return result, generate


@method("get", "map")
def get(table: TableType, key: Any, default: Any = None) -> Typed:
    item, default_type = table.value_type, default
    assert item is not None
    export, pack = items.query(table, key)
    if default_type is not None:
        items.require_value(item, default_type, "the default")

    def generate(code: Code, key: Any, default: Any = None) -> Any:
        builder = code.builder
        fallback = items.store(code, item, default, default_type)
        if item.nbytes <= 8:
            bits = code.call("get", export, WORD, *pack(code, key), code.word_at(fallback))
            return items.load(code, item, code.spill(bits))
        address = code.call("address", export, WORD, *pack(code, key))
        result = code.variable(code.context.get_value_type(items.numba_type(item)))
        builder.store(items.load(code, item, fallback), result)
        with builder.if_then(builder.icmp_unsigned("!=", address, WORD(0))):
            stored = builder.inttoptr(address, BYTE.as_pointer())
            builder.store(items.load(code, item, stored), result)
        return builder.load(result)

    return items.numba_type(item), generate


@method(operator.getitem, "map")
def value(table: TableType, key: Any) -> Typed:
    (result, fetch), (_, search) = get(table, key), contains(table, key)

    def generate(code: Code, key: Any) -> Any:
        code.require(search(code, key), KeyError, MISSING)
        return fetch(code, key)

    return result, generate


@method("key_at", "index", "map")
def key_at(table: TableType, position: Any) -> Typed:
    key, position_type = table.key_type, position
    items.require_integer(position_type, "the position")
    result = items.numba_type(key)

    def generate(code: Code, position: Any) -> Any:
        builder = code.builder
        position = code.context.cast(builder, position, position_type, types.int64)
        count = builder.extract_value(code.view, COUNT_WORD)
        inside = builder.icmp_unsigned("<", position, count)
        code.require(inside, IndexError, "the position is out of range")
        code.target.require(code, "has_keys", "key_at on a hashed table needs keep_keys")
        export = integer_export(8 * key.nbytes, key.kind == "i") if key.is_integer else ROW
        if key.is_integer and key.nbytes <= 8:
            wide = code.call("key_at", export, ir.IntType(int(export.width)), position)
            return builder.trunc(wide, ir.IntType(8 * key.nbytes))
        room = items.words_for(code, key)
        size = [] if key.is_integer else [INT(key.nbytes)]
        code.call("key_at", export, ir.VoidType(), position, room, *size)
        return items.load(code, key, room)

    return result, generate
