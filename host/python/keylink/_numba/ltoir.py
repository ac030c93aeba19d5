"""The exports as LTO-IR, for the linkers of numba-cuda and numba-cuda-mlir."""

import functools
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

from cuda.bindings import nvjitlink, nvrtc
from cuda.core import Program, ProgramOptions
from cuda.pathfinder import load_nvidia_dynamic_lib

from .._emit import emit
from .._exports import Export, integer_export
from .typed_exports import TypedModule, typed_module
from .typed_table import TypedTable

# Code for compute capability 7.5, the oldest that CUDA 13 takes, links on every newer GPU. Only an
# older GPU, under CUDA 12, needs code of its own.
SHARED_ARCH = 75


class Compiled(NamedTuple):
    name: str
    code: bytes

    @functools.cache  # noqa: B019
    def as_a(self, linkable: type) -> Any:
        """One object for each module, since a compiler links each distinct object that it gets."""
        return linkable(self.code, name=f"keylink_{self.name}.ltoir")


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
def module(name: str, arch: int) -> Compiled:
    _check_versions()
    path = load_nvidia_dynamic_lib("nvrtc").abs_path
    return Compiled(name, emit(name, "ltoir", arch=arch, nvrtc_path=path))


def _compile(typed: TypedModule, arch: int) -> Compiled:
    _check_versions()
    options = ProgramOptions(
        std="c++17",
        arch=f"compute_{arch}",
        link_time_optimization=True,
        relocatable_device_code=True,
    )
    compiled = Program(typed.source(), "c++", options).compile("ltoir")
    return Compiled(f"{typed.kind}_{typed.suffix}", compiled.code)


@functools.cache
def started(typed: TypedModule, arch: int) -> Future[Compiled]:
    """One compilation for each module, in a thread that ends with it."""
    worker = ThreadPoolExecutor(1)
    future = worker.submit(_compile, typed, arch)
    worker.shutdown(wait=False)
    return future


class Linking:
    """The linking methods of a `Code` whose compiler takes LTO-IR."""

    table: TypedTable

    def link(self, name: str, /) -> None:
        self.add_module(module(name, self.arch()))

    def link_typed(self, export: Export) -> TypedModule | None:
        typed = typed_module(self.table, export)
        if typed is not None:
            self.add_module(started(typed, self.arch()).result())
        return typed

    def arch(self) -> int:
        return SHARED_ARCH

    def add_module(self, compiled: Compiled) -> None:
        raise NotImplementedError


def prepare(table: TypedTable) -> None:
    """Starts to compile the lookups for queries of the keys' own type."""
    key = table.key_type
    if key.is_integer:
        typed = typed_module(table, integer_export(8 * key.nbytes, key.kind == "i"))
        if typed is not None:
            started(typed, SHARED_ARCH)
