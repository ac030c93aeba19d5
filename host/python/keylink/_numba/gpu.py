"""The target of numba-cuda, where the exports are linked from LTO-IR."""

from llvmlite import ir
from numba.cuda import LTOIR
from numba.cuda.core import imputils
from numba.cuda.core.targetconfig import ConfigStack
from numba.cuda.descriptor import cuda_target
from numba.cuda.extending import core_models, register_model
from numba.cuda.typing import templates

from . import ltoir
from .llvm_code import LlvmCode
from .table_type import TableType


class _GpuCode(ltoir.Linking, LlvmCode):
    def arch(self) -> int:
        major, minor = ConfigStack().top().compute_capability
        return int(min(10 * major + minor, ltoir.SHARED_ARCH))

    def add_module(self, compiled: ltoir.Compiled) -> None:
        self.context.active_code_library.add_linking_file(compiled.as_a(LTOIR))

    def fail(self, error: type[Exception], message: str) -> None:
        # Numba ignores an exception in a kernel, unless it is compiled for debugging.
        self.builder.asm(ir.FunctionType(ir.VoidType(), []), "brkpt;", "", [], side_effect=True)


def install() -> None:
    register_model(TableType)(core_models.EnumModel)
    _GpuCode.install(cuda_target, templates, imputils)
