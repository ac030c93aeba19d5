"""The updates and lookups of `HashSet` and `HashMap` in compiled code."""

import functools
import operator
from typing import Any

from .._item_types import ItemType
from .._structs import OP_ADD_COMPLEX, OPERATIONS
from . import items
from .code import INT, Code
from .lookups import MISSING
from .methods import Generate, Typed, method
from .typed_table import TypedTable

KINDS = ("hash_set", "hash_map")

# The kinds of value for the operations that compute.
_NUMBERS = {"add": "iufc", "min": "iuf", "max": "iuf", "number": "iu"}


def _value_type(table: TypedTable) -> ItemType:
    assert table.value_type is not None
    return table.value_type


def _updater(name: str, table: TypedTable, key: Any) -> Generate:
    """The generated code gives the outcome, and the address of what the key then holds."""
    export, pack = items.query(table, key)
    adds_complex = name == "add" and _value_type(table).kind == "c"
    operation = OP_ADD_COMPLEX if adds_complex else OPERATIONS.index(name)

    def generate(code: Code, key: Any, bits: Any) -> tuple[Any, Any]:
        held = code.zeros(8)
        arguments = *pack(code, key), bits, code.constant(operation, INT), held
        outcome = code.call("update", export, INT, *arguments)
        return code.cast(outcome, table.types.uint32, table.types.uint8), held

    return generate


@method("insert", "hash_set")
def insert(table: TypedTable, key: Any) -> Typed:
    apply = _updater("insert", table, key)
    return table.types.uint8, lambda code, key: apply(code, key, code.constant(0))[0]


def update(name: str, table: TypedTable, key: Any, value: Any) -> Typed:
    item, given = _value_type(table), value
    if name in _NUMBERS and (item.lanes or item.kind not in _NUMBERS[name]):
        needed = "integers" if name == "number" else "integers or floats"
        raise TypeError(f"{name} needs {needed}, but the table's values are {item}")
    if given is not None:
        items.require_value(table, item, given, "the value")
    apply = _updater(name, table, key)
    result = table.types.Tuple([table.types.uint8, items.compiled_type(table, item)])

    def generate(code: Code, key: Any, value: Any = None) -> Any:
        outcome, held = apply(code, key, code.word_at(items.store(code, item, value, given)))
        return code.pack(result, [outcome, items.load(code, item, held)])

    return result, generate


for _name in OPERATIONS[:-1]:
    method(_name, "hash_map")(functools.partial(update, _name))


@method("number", "hash_map")
def number(table: TypedTable, key: Any) -> Typed:
    return update("number", table, key, None)


@method("erase", *KINDS)
def erase(table: TypedTable, key: Any) -> Typed:
    export, pack = items.query(table, key)
    return table.types.boolean, lambda code, key: code.is_set(
        code.call("erase", export, INT, *pack(code, key))
    )


def _finder(table: TypedTable, key: Any, flag: Any) -> Generate:
    """The generated code gives whether the key is present, and the address of its value or of 0."""
    export, pack = items.query(table, key)
    if flag is not None and not isinstance(flag, table.types.Boolean):
        raise TypeError(f"concurrent is {flag}, but must be True or False")

    def generate(code: Code, key: Any, concurrent: Any = None) -> tuple[Any, Any]:
        reads = (
            code.constant(0, INT)
            if flag is None
            else code.cast(concurrent, flag, table.types.uint32)
        )
        held = code.zeros(8)
        return code.is_set(code.call("find", export, INT, *pack(code, key), reads, held)), held

    return generate


@method("contains", *KINDS)
@method(operator.contains, *KINDS)
def contains(table: TypedTable, key: Any, concurrent: Any = None) -> Typed:
    search = _finder(table, key, concurrent)
    return table.types.boolean, lambda code, *arguments: search(code, *arguments)[0]


@method("find", "hash_map")
def find(table: TypedTable, key: Any, concurrent: Any = None) -> Typed:
    item, search = _value_type(table), _finder(table, key, concurrent)
    result = table.types.Tuple([table.types.boolean, items.compiled_type(table, item)])

    def generate(code: Code, *arguments: Any) -> Any:
        found, held = search(code, *arguments)
        return code.pack(result, [found, items.load(code, item, held)])

    return result, generate


@method("get", "hash_map")
def get(table: TypedTable, key: Any, default: Any = None, concurrent: Any = None) -> Typed:
    item, given, search = _value_type(table), default, _finder(table, key, concurrent)
    if given is not None:
        items.require_value(table, item, given, "the default")

    def generate(code: Code, key: Any, default: Any, concurrent: Any) -> Any:
        found, held = search(code, key, concurrent)
        fallback = items.store(code, item, default, given)
        bits = code.select(found, code.word_at(held), code.word_at(fallback))
        return items.load(code, item, code.spill(bits))

    return items.compiled_type(table, item), generate


@method(operator.getitem, "hash_map")
def value(table: TypedTable, key: Any) -> Typed:
    item, search = _value_type(table), _finder(table, key, None)

    def generate(code: Code, key: Any) -> Any:
        found, held = search(code, key)
        code.require(found, KeyError, MISSING)
        return items.load(code, item, held)

    return items.compiled_type(table, item), generate
