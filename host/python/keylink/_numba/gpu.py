"""The target of numba-cuda, where the exports are linked from LTO-IR."""

from llvmlite import ir
from numba.cuda import LTOIR
from numba.cuda.core import imputils
from numba.cuda.core.targetconfig import ConfigStack
from numba.cuda.descriptor import cuda_target
from numba.cuda.extending import core_models, register_model
from numba.cuda.typing import templates

from .._exports import Export
from . import ltoir
from .llvm_code import LlvmCode
from .table_type import TableType
from .typed_exports import TypedModule, typed_module


def _arch_being_compiled() -> int:
    major, minor = ConfigStack().top().compute_capability
    return int(min(10 * major + minor, ltoir.SHARED_ARCH))


class _GpuCode(LlvmCode):
    def link(self, module: str) -> None:
        self._link(ltoir.module(module, _arch_being_compiled()))

    def link_typed(self, export: Export) -> TypedModule | None:
        module = typed_module(self.table, export)
        if module is not None:
            self._link(ltoir.started(module, _arch_being_compiled()).result())
        return module

    def _link(self, compiled: ltoir.Compiled) -> None:
        self.context.active_code_library.add_linking_file(compiled.as_a(LTOIR))

    def fail(self, error: type[Exception], message: str) -> None:
        # Numba ignores an exception in a kernel, unless it is compiled for debugging.
        self.builder.asm(ir.FunctionType(ir.VoidType(), []), "brkpt;", "", [], side_effect=True)


def install() -> None:
    register_model(TableType)(core_models.EnumModel)
    _GpuCode.install(cuda_target, templates, imputils)
