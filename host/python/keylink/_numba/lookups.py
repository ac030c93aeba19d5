"""The methods of `Index` and `FrozenMap` in compiled code."""

import operator
from typing import Any

from .._exports import ROW, integer_export
from .._structs import COUNT_WORD
from . import items
from .code import INT, VOID, WORD, Code
from .methods import Typed, method
from .typed_table import TypedTable

MISSING = "the key is not in the table"


@method(len, "index", "map")
def length(table: TypedTable) -> Typed:
    return table.types.int64, lambda code: code.word(COUNT_WORD)


@method("contains", "index", "map")
@method(operator.contains, "index", "map")
def contains(table: TypedTable, key: Any) -> Typed:
    export, pack = items.query(table, key)
    return table.types.boolean, lambda code, key: code.is_set(
        code.call("contains", export, INT, *pack(code, key))
    )


@method("find", "index")
def find(table: TypedTable, key: Any) -> Typed:
    export, pack = items.query(table, key)
    return table.types.int64, lambda code, key: code.call("find", export, WORD, *pack(code, key))


@method("lower_bound", "index")
def lower_bound(table: TypedTable, key: Any) -> Typed:
    if not table.key_type.is_integer:
        raise TypeError(f"lower_bound needs integer keys, but these are {table.key_type}")
    export, pack = items.query(table, key)

    def generate(code: Code, key: Any) -> Any:
        code.require_of_table("is_ordered", "lower_bound needs an index that is not hashed")
        return code.call("lower_bound", export, WORD, *pack(code, key))

    return table.types.int64, generate


@method(operator.getitem, "index")
def position(table: TypedTable, key: Any) -> Typed:
    result, search = find(table, key)

    def generate(code: Code, key: Any) -> Any:
        found = search(code, key)
        code.require(code.compare("sge", found, code.constant(0)), KeyError, MISSING)
        return found

    return result, generate


@method("get", "map")
def get(table: TypedTable, key: Any, default: Any = None) -> Typed:
    item, default_type = table.value_type, default
    assert item is not None
    export, pack = items.query(table, key)
    if default_type is not None:
        items.require_value(table, item, default_type, "the default")

    def generate(code: Code, key: Any, default: Any = None) -> Any:
        fallback = items.store(code, item, default, default_type)
        if item.nbytes <= 8:
            bits = code.call("get", export, WORD, *pack(code, key), code.word_at(fallback))
            return items.load(code, item, code.spill(bits))
        address = code.call("address", export, WORD, *pack(code, key))
        with code.when(code.is_set(address)):
            items.copy(code, item, code.address_of(address), fallback)
        return items.load(code, item, fallback)

    return items.compiled_type(table, item), generate


@method(operator.getitem, "map")
def value(table: TypedTable, key: Any) -> Typed:
    (result, fetch), (_, search) = get(table, key), contains(table, key)

    def generate(code: Code, key: Any) -> Any:
        code.require(search(code, key), KeyError, MISSING)
        return fetch(code, key)

    return result, generate


@method("key_at", "index", "map")
def key_at(table: TypedTable, position: Any) -> Typed:
    key, position_type = table.key_type, position
    items.require_integer(table, position_type, "the position")
    result = items.compiled_type(table, key)

    def generate(code: Code, position: Any) -> Any:
        position = code.cast(position, position_type, table.types.int64)
        inside = code.compare("ult", position, code.word(COUNT_WORD))
        code.require(inside, IndexError, "the position is out of range")
        code.require_of_table("has_keys", "key_at on a hashed table needs keep_keys")
        export = integer_export(8 * key.nbytes, key.kind == "i") if key.is_integer else ROW
        if key.is_integer and key.nbytes <= 8:
            bits = int(export.width)
            wide = code.call("key_at", export, bits, position)
            return code.cast(wide, table.types.Integer.from_bitwidth(bits, result.signed), result)
        room = code.zeros(key.nbytes)
        size = [] if key.is_integer else [code.constant(key.nbytes, INT)]
        code.call("key_at", export, VOID, position, room, *size)
        return items.load(code, key, room)

    return result, generate
