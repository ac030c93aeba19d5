"""The target of numba-cuda, where the exports are linked from LTO-IR."""

import functools
from typing import Any

from cuda.bindings import nvjitlink, nvrtc
from cuda.pathfinder import load_nvidia_dynamic_lib
from llvmlite import ir
from numba.cuda import LTOIR
from numba.cuda.core import imputils
from numba.cuda.descriptor import cuda_target
from numba.cuda.extending import core_models, register_model
from numba.cuda.typing import templates

from .._emit import emit
from . import methods
from .code import Code, Target
from .table_type import TableType


def _check_versions() -> None:
    """nvJitLink itself gives only an error number for code that is too new."""
    compiler, linker = tuple(nvrtc.nvrtcVersion()[1:]), tuple(nvjitlink.version())
    if linker < compiler:
        newer, older = (f"{major}.{minor}" for major, minor in (compiler, linker))
        raise RuntimeError(
            f"nvJitLink {older} cannot link the code of NVRTC {newer}, which is newer; "
            f"install nvJitLink {newer} or newer"
        )


@functools.cache
def _module(name: str) -> Any:
    """One object for each module, since Numba links each distinct object that a kernel names."""
    _check_versions()
    path = load_nvidia_dynamic_lib("nvrtc").abs_path
    return LTOIR(emit(name, "ltoir", nvrtc_path=path), name=f"keylink_{name}.ltoir")


def _link(code: Code, module: str) -> None:
    code.context.active_code_library.add_linking_file(_module(module))


def _fail(code: Code, error: type[Exception], message: str) -> None:
    # Numba ignores an exception in a kernel, unless it is compiled for debugging. So this stops
    # the kernel as `trap` in <keylink/device/platform.hpp> does.
    code.builder.asm(ir.FunctionType(ir.VoidType(), []), "brkpt;", "", [], side_effect=True)


def install() -> None:
    register_model(TableType)(core_models.EnumModel)
    target = Target(_link, _fail, require_keys=lambda code: None)  # the export traps
    methods.install(target, cuda_target, templates, imputils)
