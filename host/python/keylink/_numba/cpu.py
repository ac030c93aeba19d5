"""Numba's CPU target, where the exports are functions in a shared library."""

from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils, imputils
from numba.core.registry import cpu_target
from numba.core.typing import templates
from numba.extending import NativeValue, models, register_model, unbox

from .._library import PATH
from . import methods
from .code import INT, Code, Target
from .table_type import TableType


def _fail(code: Code, error: type[Exception], message: str) -> None:
    code.context.call_conv.return_user_exc(code.builder, error, (message,))


def _require_keys(code: Code) -> None:
    """The export traps without them, which here would end the process."""
    view = code.spill(code.view)
    signature = ir.FunctionType(INT, [view.type])
    has_keys = cgutils.get_or_insert_function(code.builder.module, signature, "keylink_has_keys")
    kept = code.builder.icmp_signed("!=", code.builder.call(has_keys, [view]), INT(0))
    code.require(kept, ValueError, "key_at on a hashed table needs keep_keys")


def _unbox(table: TableType, table_object: Any, c: Any) -> Any:
    address = c.pyapi.call_method(table_object, "_cpu_view_address")
    failed = cgutils.is_null(c.builder, address)
    view = cgutils.alloca_once(c.builder, c.context.get_value_type(table))
    with c.builder.if_then(c.builder.not_(failed)):
        pointer = c.builder.bitcast(c.pyapi.long_as_voidptr(address), view.type)
        c.builder.store(c.builder.load(pointer), view)
        c.pyapi.decref(address)
    return NativeValue(c.builder.load(view), is_error=failed)


def install() -> None:
    binding.load_library_permanently(str(PATH.absolute().with_name("libkeylink_scalar.so")))
    register_model(TableType)(models.EnumModel)
    unbox(TableType)(_unbox)
    target = Target(lambda code, module: None, _fail, _require_keys)
    methods.install(target, cpu_target, templates, imputils)
