"""The target of numba-cuda, where the exports are linked from LTO-IR."""

import functools
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from cuda.bindings import nvjitlink, nvrtc
from cuda.core import Program, ProgramOptions
from cuda.pathfinder import load_nvidia_dynamic_lib
from llvmlite import ir
from numba.cuda import LTOIR
from numba.cuda.core import imputils
from numba.cuda.core.targetconfig import ConfigStack
from numba.cuda.descriptor import cuda_target
from numba.cuda.extending import core_models, register_model
from numba.cuda.typing import templates

from .._emit import emit
from .._exports import Export, integer_export
from . import methods
from .code import Code, Target
from .table_type import TableType
from .typed_exports import TypedModule, typed_module

# Code for compute capability 7.5, the oldest that CUDA 13 takes, links on every newer GPU. Only an
# older GPU, under CUDA 12, needs code of its own.
_SHARED_ARCH = 75


def _check_versions() -> None:
    """nvJitLink itself gives only an error number for code that is too new."""
    compiler, linker = tuple(nvrtc.nvrtcVersion()[1:]), tuple(nvjitlink.version())
    if linker < compiler:
        newer, older = (f"{major}.{minor}" for major, minor in (compiler, linker))
        raise RuntimeError(
            f"nvJitLink {older} cannot link the code of NVRTC {newer}, which is newer; "
            f"install nvJitLink {newer} or newer"
        )


def _arch_being_compiled() -> int:
    major, minor = ConfigStack().top().compute_capability
    return int(min(10 * major + minor, _SHARED_ARCH))


@functools.cache
def _module(name: str, arch: int) -> Any:
    """One object for each module, since Numba links each distinct object that a kernel names."""
    _check_versions()
    path = load_nvidia_dynamic_lib("nvrtc").abs_path
    return LTOIR(emit(name, "ltoir", arch=arch, nvrtc_path=path), name=f"keylink_{name}.ltoir")


def _link(code: Code, module: str) -> None:
    code.context.active_code_library.add_linking_file(_module(module, _arch_being_compiled()))


def _compile(module: TypedModule, arch: int) -> Any:
    _check_versions()
    options = ProgramOptions(
        std="c++17",
        arch=f"compute_{arch}",
        link_time_optimization=True,
        relocatable_device_code=True,
    )
    compiled = Program(module.source(), "c++", options).compile("ltoir")
    return LTOIR(compiled.code, name=f"keylink_{module.kind}_{module.suffix}.ltoir")


@functools.cache
def _started(module: TypedModule, arch: int) -> Future[Any]:
    """One compilation for each module, in a thread that ends with it."""
    worker = ThreadPoolExecutor(1)
    future = worker.submit(_compile, module, arch)
    worker.shutdown(wait=False)
    return future


def prepare(table: TableType) -> None:
    """Starts to compile the lookups for queries of the keys' own type."""
    key = table.key_type
    if key.is_integer:
        module = typed_module(table, integer_export(8 * key.nbytes, key.kind == "i"))
        if module is not None:
            _started(module, _SHARED_ARCH)


def _link_typed(code: Code, export: Export) -> TypedModule | None:
    module = typed_module(code.table, export)
    if module is not None:
        compiled = _started(module, _arch_being_compiled()).result()
        code.context.active_code_library.add_linking_file(compiled)
    return module


def _fail(code: Code, error: type[Exception], message: str) -> None:
    # Numba ignores an exception in a kernel, unless it is compiled for debugging. So this stops
    # the kernel as `trap` in <keylink/device/platform.hpp> does.
    code.builder.asm(ir.FunctionType(ir.VoidType(), []), "brkpt;", "", [], side_effect=True)


def install() -> None:
    register_model(TableType)(core_models.EnumModel)
    # Where a call does not suit the table, the export traps.
    target = Target(_link, _fail, require=lambda code, test, message: None, link_typed=_link_typed)
    methods.install(target, cuda_target, templates, imputils)
