"""The methods of `DistinctCounter` in compiled code."""

from typing import Any

from . import items
from .code import VOID
from .methods import Typed, method
from .typed_table import TypedTable


@method("add", "counter")
def add(table: TypedTable, key: Any) -> Typed:
    export, pack = items.query(table, key)
    return table.types.none, lambda code, key: code.call("add", export, VOID, *pack(code, key))
