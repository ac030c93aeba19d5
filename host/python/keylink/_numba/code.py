"""Writes the LLVM IR that calls a function of <keylink/exports.h>."""

from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba.core import cgutils

from .._exports import Export
from .._structs import SIZES_WORD
from .table_type import TableType

BYTE, INT, WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)


class Target(NamedTuple):
    link: Callable[["Code", str], None]  # makes a module's functions available
    fail: Callable[["Code", type[Exception], str], None]  # ends the block with an error
    require_keys: Callable[["Code"], None]  # fails unless key_at works


class Code:
    """One method call on one table."""

    def __init__(
        self, target: Target, context: Any, builder: Any, table: TableType, view: Any
    ) -> None:
        self.target = target
        self.context = context
        self.builder = builder
        self.table = table
        self.view = view

    def call(self, operation: str, export: Export, result: Any, *arguments: Any) -> Any:
        table = self.table
        self.target.link(self, f"{table.kind}_{export.width}")
        # As constants, the item sizes let the linker drop the code for other sizes.
        sizes = table.key_type.nbytes | (table.value_type.nbytes if table.value_type else 0) << 32
        view = self.spill(self.builder.insert_value(self.view, WORD(sizes), SIZES_WORD))
        signature = ir.FunctionType(result, [view.type, *(each.type for each in arguments)])
        name = f"keylink_{table.kind}_{operation}_{export.suffix}"
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return self.builder.call(function, [view, *arguments])

    def slot(self, llvm_type: Any) -> Any:
        return cgutils.alloca_once(self.builder, llvm_type)

    def address(self, pointer: Any) -> Any:
        return self.builder.bitcast(pointer, BYTE.as_pointer())

    def spill(self, value: Any) -> Any:
        """The address of a copy of `value`, which inlining puts back in registers."""
        return self.address(cgutils.alloca_once_value(self.builder, value))

    def require(self, condition: Any, error: type[Exception], message: str) -> None:
        with self.builder.if_then(self.builder.not_(condition), likely=False):
            self.target.fail(self, error, message)
