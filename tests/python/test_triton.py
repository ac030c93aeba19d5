import importlib

import numpy as np
import pytest
import triton
import triton.language as tl
from triton.compiler import CompilationError

import keylink
import keylink.triton as kt
from compiling import assert_inlined, triton_for_sm_90
from samples import LAYOUTS, ROOT, keys_and_absent


@triton.jit
def find(index, queries, out):
    at = tl.arange(0, 64)
    tl.store(out + at, kt.find(index, tl.load(queries + at)))


@triton.jit
def get(table, queries, out):
    at = tl.arange(0, 64)
    keys = tl.load(queries + at)
    first = kt.key_at(table, at * 0)
    tl.store(out + at, kt.get(table, keys, -1) + 100 * kt.contains(table, keys) + first)


@pytest.mark.parametrize("dtype", ["int16", "uint32", "uint64"])
def test_find_is_inlined(dtype):
    index = keylink.Index(np.ones(1, dtype))
    ptx = triton_for_sm_90(find, index, tl.dtype(dtype), tl.int64).asm["ptx"]
    assert_inlined(ptx)


@pytest.mark.parametrize("dtype", ["int8", "float32"])
def test_get_is_inlined(dtype):
    table = keylink.FrozenMap([1], np.ones(1, dtype))
    ptx = triton_for_sm_90(get, table, tl.int32, tl.float32).asm["ptx"]
    assert_inlined(ptx)


@pytest.mark.parametrize(
    ("table", "dtype", "message"),
    [
        (keylink.Index([2**63]), tl.int64, r"\.to\(tl\.uint64\)"),
        (keylink.Index([1]), tl.float32, "fp32, but must be integers"),
        (keylink.FrozenMap([1], [1]), tl.int64, "find needs an Index"),
    ],
)
def test_a_wrong_lookup_says_what_is_wrong(table, dtype, message):
    with pytest.raises(CompilationError, match=message):
        triton_for_sm_90(find, table, dtype, tl.int64)


def launch(kernel, table, queries, dtype):
    torch = pytest.importorskip("torch")
    out = torch.as_tensor(np.zeros(64, dtype), device="cuda")
    padded = torch.as_tensor(np.resize(queries, 64), device="cuda")
    kernel[(1,)](kt.argument(table), padded, out, extern_libs=kt.extern_libs())
    return out.tolist()[: len(queries)]


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", ["int32", "uint64"])
def test_find(dtype):
    keys, absent = keys_and_absent(dtype)
    for layout in LAYOUTS:
        index = keylink.Index(keys, layout=layout, device="cuda")
        positions = launch(find, index, np.concatenate([keys, absent]), np.int64)
        assert positions == [*range(len(keys)), -1, -1, -1, -1]
    with pytest.raises(ValueError, match=r"on cpu.*on cuda:0"):
        launch(find, index.to("cpu"), keys, np.int64)


@pytest.mark.gpu
def test_get():
    table = keylink.FrozenMap([1000, 2000], np.array([0.5, 1.5], np.float32), device="cuda")
    assert launch(get, table, np.array([2000, 4]), np.float32) == [1101.5, 999]


def test_the_example_compiles(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples/python")
    embed = importlib.import_module("embedding_triton").embed
    dtypes = (tl.int64, tl.float32, tl.float32)
    compiled = triton_for_sm_90(embed, keylink.Index([1]), *dtypes, count=9, DIM=32, BLOCK=128)
    assert "ld.global.nc" in compiled.asm["ptx"]


def test_one_compilation_serves_every_layout():
    tables = [keylink.Index(keys_and_absent("int64")[0], layout=layout) for layout in LAYOUTS]
    tables += [keylink.Index([5]), keylink.Index([9, 4, 1])]
    assert len({triton_for_sm_90(find, table, tl.int64, tl.int64).hash for table in tables}) == 1
