"""Compiles and links Numba kernels, which needs no GPU."""

import numba
import numpy as np
import pytest
from cuda.bindings import nvjitlink
from numba import cuda
from numba.core.errors import NumbaError
from numba.cuda.compiler import compile_cuda

import keylink
from compiling import assert_inlined, compile_for, linked_ptx
from keylink._numba import ltoir
from samples import LAYOUTS, run_python, wide

pytestmark = pytest.mark.usefixtures("pretend_sm_90")


def find_and_key_at(index, out):
    i = cuda.grid(1)
    out[i] = index.find(index.key_at(out[i]))


@pytest.mark.parametrize("dtype", ["uint32", "int64", "uint128"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_lookups_are_inlined(layout, dtype):
    keys = wide([1, 5, 9]) if dtype == "uint128" else np.array([1, 5, 9], dtype)
    index = keylink.Index(keys, layout=layout, keep_keys=True)
    assert_inlined(linked_ptx(find_and_key_at, index, np.zeros(1, np.int64)))


def test_rows_stay_in_registers():
    index = keylink.Index(np.ones((1, 3), np.int32))
    assert_inlined(linked_ptx(find_and_key_at, index, np.zeros(1, np.int64)))


def test_several_tables_and_a_device_function():
    @cuda.jit(device=True)
    def inner(index, key):
        return index[key]

    def kernel(index, small, large, out):
        key = out[0]
        out[1] = inner(index, key) + index.find(key + 1) + small.get(key, 1) + large[key][1]

    maps = keylink.FrozenMap([1], np.ones(1, np.float32)), keylink.FrozenMap([1], np.ones((1, 3)))
    assert_inlined(linked_ptx(kernel, keylink.Index([1]), *maps, np.zeros(2, np.int64)))


@pytest.mark.parametrize(("key", "value"), [("int8", "int16"), ("uint64", "float64")])
def test_typed_modules_link_with_each_other_and_with_the_exports(key, value):
    def kernel(table, rows, out):
        query = numba.int32(out[0])
        out[1] = table[query] + table.key_at(0) + rows[query][1]

    keys = np.ones(1, key)
    maps = (keylink.FrozenMap(keys, np.ones(shape, value)) for shape in (1, (1, 3)))
    assert_inlined(linked_ptx(kernel, *maps, np.zeros(2, np.int64)))


UNSIGNED = keylink.Index([2**63, 1])
ROWS = keylink.Index(np.ones((1, 2), np.int32))
MAP = keylink.FrozenMap([1], [1])


@pytest.mark.parametrize("target", ["cpu", "cuda"])
@pytest.mark.parametrize(
    ("function", "table", "message"),
    [
        (lambda t, key: t[key], UNSIGNED, r"numba\.uint64\(query\)"),
        (lambda t, key: t.find((key, key)), ROWS, r"numba\.int32\(item\)"),
        (lambda t, key: t.find(key), ROWS, "tuple of 2"),
        (lambda t, key: t.find(key), MAP, "'find'.*FrozenMap"),
        (lambda t, key: t.get(key, 0.5), MAP, "default is float64"),
        (lambda t, key: MAP.get(key), MAP, "pass the table as an argument"),
    ],
)
def test_a_wrong_lookup_says_what_is_wrong(target, function, table, message):
    with pytest.raises(NumbaError, match=message):
        compile_for(target, function, numba.typeof(table), numba.int64)


def test_a_kernel_links_the_module_that_was_prepared(monkeypatch):
    index = keylink.Index(np.ones(1, np.uint16), keep_keys=True)
    ltoir.started.cache_clear()
    index._prepare_for_numba()
    monkeypatch.delattr(ltoir, "ThreadPoolExecutor")
    assert_inlined(linked_ptx(find_and_key_at, index, np.zeros(1, np.int64)))


@pytest.mark.parametrize("index", [UNSIGNED, ROWS], ids=["typed module", "exports"])
def test_an_old_linker_is_named(monkeypatch, index):
    monkeypatch.setattr(ltoir, "started", ltoir.started.__wrapped__)
    monkeypatch.setattr(ltoir, "module", ltoir.module.__wrapped__)
    monkeypatch.setattr(nvjitlink, "version", lambda: (11, 8))
    with pytest.raises(Exception, match=r"nvJitLink 11\.8 .* NVRTC \d+\.\d+.*install"):
        linked_ptx(find_and_key_at, index, np.zeros(1, np.int64))


@pytest.mark.parametrize("index", [UNSIGNED, ROWS], ids=["typed module", "exports"])
@pytest.mark.parametrize(("card", "arch"), [((7, 0), 70), ((7, 5), 75), ((9, 0), 75)])
def test_lookups_are_compiled_for_no_newer_gpu_than_the_kernel(monkeypatch, index, card, arch):
    """CUDA 13 refuses 7.0, so this stops at the request to NVRTC."""

    def refuse(arch):
        raise RuntimeError(f"asked for {arch}")

    monkeypatch.setattr(ltoir, "started", ltoir.started.__wrapped__)
    monkeypatch.setattr(ltoir, "module", ltoir.module.__wrapped__)
    monkeypatch.setattr(ltoir, "emit", lambda *_, arch=75, **__: refuse(arch))
    monkeypatch.setattr(ltoir, "Program", lambda *given: refuse(given[2].arch.split("_")[1]))
    signature = numba.typeof(index), numba.int64[:]
    with pytest.raises(Exception, match=f"asked for {arch}"):
        compile_cuda(find_and_key_at, numba.void, signature, cc=card)


def test_njit_works_where_numba_cuda_is_on_the_path_but_not_in_use():
    # Only a real install runs the .pth file by which numba-cuda takes over numba.cuda.
    program = """
import sys
sys.meta_path[:] = [f for f in sys.meta_path if "numba_cuda" not in type(f).__module__]
import keylink, numba
assert numba.njit(lambda index: index[5])(keylink.Index([7, 5])) == 1
"""
    ended = run_python("-c", program)
    assert ended.returncode == 0, ended.stderr
