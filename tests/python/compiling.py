"""Compiles and links kernels, which needs no GPU."""

import re

import numba
import triton
from cuda.core import Linker, LinkerOptions, ObjectCode, Program, ProgramOptions
from numba import cuda
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend
from triton.runtime.jit import MockTensor, create_function_from_signature

import keylink
import keylink.triton as kt


def linked_ptx(kernel, *arguments):
    signature = tuple(map(numba.typeof, arguments))
    parts, _ = cuda.compile_all(
        kernel, signature, device=False, abi="numba", cc=(9, 0), output="ltoir"
    )
    objects = [ObjectCode.from_ltoir(getattr(part, "data", part)) for part in parts]
    options = LinkerOptions(arch="sm_90", link_time_optimization=True, ptx=True)
    return Linker(*objects, options=options).link("ptx").code.decode()


def assert_inlined(ptx, instruction="ld.global.nc"):
    assert instruction in ptx
    assert not re.search(r"\bcall\b|\.local", ptx)


def compile_for(target, function, *signature):
    if target == "cpu":
        numba.njit(signature)(function)
    else:
        cuda.compile_all(function, signature, cc=(9, 0), output="ltoir")


def compile_source(source, arch):
    options = ProgramOptions(std="c++17", arch=f"sm_{arch}")
    return Program(keylink.cuda.header() + source, "c++", options).compile("cubin")


def triton_for_sm_90(kernel, table, *dtypes, **scalars):
    """Binds the arguments as a launch does. The table's address is all that is left out."""
    block, *rest = kt.argument(table)
    arguments = ((MockTensor(block.dtype), *rest), *map(MockTensor, dtypes))
    target = GPUTarget("cuda", 90, 32)
    backend, options = make_backend(target), {"extern_libs": kt.extern_libs()}
    binder = create_function_from_signature(kernel.signature, kernel.params, backend)
    bound, specialization, _ = binder(*arguments, **scalars)
    _, signature, constants, hints = kernel._pack_args(backend, options, bound, specialization, {})
    return triton.compile(ASTSource(kernel, signature, constants, hints), target, options)
