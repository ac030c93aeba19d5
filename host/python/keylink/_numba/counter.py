"""The methods of `DistinctCounter` in compiled code."""

from typing import Any

from llvmlite import ir
from numba.core import types

from . import items
from .code import Code
from .methods import Typed, method
from .table_type import TableType


@method("add", "counter")
def add(table: TableType, key: Any) -> Typed:
    export, pack = items.query(table, key)

    def generate(code: Code, key: Any) -> Any:
        code.call("add", export, ir.VoidType(), *pack(code, key))
        return code.context.get_dummy_value()

    return types.none, generate
