"""Numba's CPU target, where the exports are functions in a shared library."""

from typing import Any

from llvmlite import binding
from numba.core import cgutils, imputils, types
from numba.core.errors import TypingError
from numba.core.registry import cpu_target
from numba.core.typing import templates
from numba.extending import NativeValue, box, models, register_model, unbox

from .._library import SCALAR_PATH
from .code import INT
from .llvm_code import LlvmCode
from .table_type import VIEW, TableType


class _CpuCode(LlvmCode):
    has_owners = True

    def link(self, module: str) -> None:
        """The shared library has them all."""

    def fail(self, error: type[Exception], message: str) -> None:
        self.context.call_conv.return_user_exc(self.builder, error, (message,))

    def require_of_table(self, test: str, message: str) -> None:
        """Raises where an export would trap, since that would end the process."""
        self.require(self.is_set(self.call_linked(test, INT)), ValueError, message)


class _Model(models.StructModel):  # type: ignore[misc]
    """The owner keeps the memory for a generator, or for an array that a function returns."""

    def __init__(self, manager: Any, table: TableType) -> None:
        members = [("view", VIEW), ("owner", types.MemInfoPointer(types.voidptr))]
        super().__init__(manager, table, members)


def _unbox(table: TableType, table_object: Any, c: Any) -> Any:
    """If the table has a lock, compiled code holds it as a reader, so that the table stays put."""
    builder, python = c.builder, c.pyapi
    if table.has_lock:
        parts = python.call_method(table_object, "_locked_cpu_view")
    else:
        parts = python.object_getattr_string(table_object, "_cpu_view")
    failed = cgutils.is_null(builder, parts)
    native = cgutils.create_struct_proxy(table)(c.context, builder)
    unlock = cgutils.alloca_once_value(builder, python.get_null_object())
    with builder.if_then(builder.not_(failed)):
        address = python.long_as_voidptr(python.tuple_getitem(parts, 0))
        native.view = builder.load(builder.bitcast(address, native.view.type.as_pointer()))
        native.owner = python.nrt_meminfo_new_from_pyobject(address, python.tuple_getitem(parts, 1))
        if table.has_lock:
            builder.store(python.tuple_getitem(parts, 2), unlock)
            python.incref(builder.load(unlock))
        python.decref(parts)

    def end_read() -> None:
        function = builder.load(unlock)
        with builder.if_then(cgutils.is_not_null(builder, function)), python.err_push():
            python.decref(python.call_function_objargs(function, ()))
            python.decref(function)

    cleanup = end_read if table.has_lock else None
    return NativeValue(native._getvalue(), is_error=failed, cleanup=cleanup)


def _refuse_box(table: TableType, value: Any, c: Any) -> None:
    raise TypingError(f"compiled code cannot return its {table} to Python")


def install() -> None:
    binding.load_library_permanently(str(SCALAR_PATH))
    register_model(TableType)(_Model)
    unbox(TableType)(_unbox)
    box(TableType)(_refuse_box)
    _CpuCode.install(cpu_target, templates, imputils)
