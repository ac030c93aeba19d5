"""Compiles and links kernels with numba-cuda-mlir, which needs no GPU.

The other tests of Numba run under it too, where there is a GPU.
"""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import keylink
import test_numba_updates as updates
from compiling import assert_inlined
from test_numba_every_kind import arguments_for, use_all

cuda = pytest.importorskip("numba_cuda_mlir.cuda")
typeof = pytest.importorskip("numba_cuda_mlir.numba_cuda.typing.typeof").typeof

INTEGERS = np.zeros(1, np.int64)
MAP = keylink.FrozenMap([1], [1])
HASH_MAP = keylink.HashMap("int32", "int32")


@pytest.fixture(autouse=True)
def pretend_sm_90(monkeypatch):
    context = SimpleNamespace(device=SimpleNamespace(compute_capability=(9, 0)))
    monkeypatch.setattr("numba_cuda_mlir.numba_cuda.cudadrv.devices.get_context", lambda: context)


def linked_ptx(function, *arguments):
    signature = tuple(map(typeof, arguments))
    kernel = cuda.jit(function, chip="sm_90")
    kernel.compile(signature)
    return kernel.inspect_lto_ptx(signature)


@pytest.mark.parametrize("case", ["signed", "128 bits", "12 bytes", "padding"])
def test_every_kind_links_into_one_kernel(case):
    assert_inlined(linked_ptx(use_all, *arguments_for(case, "cpu")))


def operators(index, rows, out):
    out[0] = len(index) + index[3] + (out[0] in index) + index.lower_bound(key=index.key_at(1))
    out[1] = rows.get(rows.key_at(0), default=(0, 0, -1))[2]


@pytest.mark.parametrize(
    ("kernel", "arguments", "instruction"),
    [
        (
            operators,
            (
                keylink.Index([1, 3]).specialize(),
                keylink.FrozenMap([[1, 2]], np.ones((1, 3))),
                INTEGERS,
            ),
            "ld.global.nc",
        ),
        (updates.every_operation, (0, HASH_MAP, INTEGERS, INTEGERS), "atom"),
        (updates.shared_memory_kernel(cuda), (HASH_MAP, HASH_MAP, INTEGERS), "atom"),
        (updates.last_of_rows, (0, keylink.MultiMap([1], [[1, 2]]), INTEGERS, INTEGERS), "ld."),
    ],
)
def test_operations_are_inlined(kernel, arguments, instruction):
    assert_inlined(linked_ptx(kernel, *arguments), instruction)


def float_default(table, out):
    out[0] = table.get(1, 0.5)


def global_table(table, out):
    out[0] = MAP.get(1)


@pytest.mark.parametrize(
    ("kernel", "message"),
    [(float_default, "default is float64"), (global_table, "pass the table as an argument")],
)
def test_a_wrong_call_says_what_is_wrong(kernel, message):
    with pytest.raises(Exception, match=message):
        linked_ptx(kernel, MAP, INTEGERS)


def test_it_needs_neither_numba_nor_llvmlite():
    program = """
import sys
sys.modules["numba"] = sys.modules["llvmlite"] = None
import keylink
from numba_cuda_mlir.numba_cuda.typing.typeof import typeof
print(typeof(keylink.Index([1])))
"""
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert printed.stdout == "Index[int64]\n", printed.stderr
