"""Compiles and links Numba code, which needs no GPU."""

import re

import numba
from cuda.core import Linker, LinkerOptions, ObjectCode
from numba import cuda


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
