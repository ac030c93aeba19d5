"""Writes the LLVM IR that calls a function of <keylink/exports.h>."""

from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba.core import cgutils

from .._exports import Export
from .table_type import TableType
from .typed_exports import TYPED_OPERATIONS, TypedModule

BYTE, INT, WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)


class Target(NamedTuple):
    link: Callable[["Code", str], None]  # makes a module's functions available
    fail: Callable[["Code", type[Exception], str], None]  # ends the block with an error
    # Fails with a message unless the table passes a test of scalar_lookups.cpp, such as has_keys.
    require: Callable[["Code", str, str], None]
    # Makes available the functions for one type of table, if the target has such.
    link_typed: Callable[["Code", Export], TypedModule | None] = lambda code, export: None
    # Whether a table is (view, owner), where the owner counts references as an array's does.
    has_owners: bool = False


class Code:
    """One method call on one table."""

    def __init__(
        self, target: Target, context: Any, builder: Any, table: TableType, value: Any
    ) -> None:
        self.target = target
        self.context = context
        self.builder = builder
        self.table = table
        self.view = builder.extract_value(value, 0) if target.has_owners else value
        self.owner = builder.extract_value(value, 1) if target.has_owners else None

    def table_of(self, view: Any, owner: Any) -> Any:
        """Another table of this type."""
        if not self.target.has_owners:
            return view
        return cgutils.make_anonymous_struct(self.builder, [view, owner])

    def call(self, operation: str, export: Export, result: Any, *arguments: Any) -> Any:
        kind = self.table.exports
        typed = self.target.link_typed(self, export) if operation in TYPED_OPERATIONS else None
        if typed is None:
            self.target.link(self, f"{kind}_{export.width}")
        return self.call_linked(
            f"{kind}_{operation}_{(typed or export).suffix}", result, *arguments
        )

    def call_linked(self, name: str, result: Any, *arguments: Any) -> Any:
        view = self.spill(self._folded_view())
        signature = ir.FunctionType(result, [view.type, *(each.type for each in arguments)])
        function = cgutils.get_or_insert_function(self.builder.module, signature, f"keylink_{name}")
        return self.builder.call(function, [view, *arguments])

    def _folded_view(self) -> Any:
        """The view with its types' bits as constants, so the linker drops other types' code."""
        builder, view = self.builder, self.view
        for word, mask, bits in self.table.constants:
            others = builder.and_(builder.extract_value(view, word), WORD(~mask % 2**64))
            view = builder.insert_value(view, builder.or_(others, WORD(bits)), word)
        return view

    def is_set(self, flag: Any) -> Any:
        return self.builder.icmp_signed("!=", flag, flag.type(0))

    def variable(self, llvm_type: Any) -> Any:
        """The address of a new local variable."""
        return cgutils.alloca_once(self.builder, llvm_type)

    def address(self, pointer: Any) -> Any:
        return self.builder.bitcast(pointer, BYTE.as_pointer())

    def spill(self, value: Any) -> Any:
        """The address of a copy of `value`, which inlining puts back in registers."""
        return self.address(cgutils.alloca_once_value(self.builder, value))

    def word_at(self, address: Any) -> Any:
        return self.builder.load(self.builder.bitcast(address, WORD.as_pointer()))

    def require(self, condition: Any, error: type[Exception], message: str) -> None:
        with self.builder.if_then(self.builder.not_(condition), likely=False):
            self.target.fail(self, error, message)
