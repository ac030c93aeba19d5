"""Tables that are tuned for products, and kernels that are compiled for one shape of table."""

import itertools
from typing import Any

import numba
import numpy as np
import pytest
import triton
import triton.language as tl
from cuda.core import Program, ProgramOptions
from numba import cuda

import keylink
import keylink.triton as kt
from compiling import assert_inlined, linked_ptx, triton_for_sm_90

KEYS = np.array(
    sorted(sum(1 << bit for bit in ones) for ones in itertools.combinations(range(18), 9))
)
QUERIES = np.concatenate([[-1, 2**40], KEYS[::97], KEYS[::89] + 1])[:1024]
SHAPES: list[Any] = [
    {"tune": "products"},
    {"strides": (5, 4, 4)},
    {"strides": (3, 3, 3, 2, 2)},
    {"layout": "sorted"},
    {"layout": "hashed", "keep_keys": True},
    {"layout": "sorted", "tune": "products"},
]
SOURCE = """
extern "C" __global__ void run(Basis basis, Halves halves, const long long* keys, double* out) {
  out[threadIdx.x] = basis.find(keys[threadIdx.x]) + halves.get(keys[threadIdx.x], 0.25);
}"""


def answer(index, halves, key):
    position = index.find(key)
    right = position < 0 or index.key_at(position) == key
    return position + halves.get(key, 0.25) if right else -9.0


def numba_kernel():
    inner = cuda.jit(device=True)(answer)

    def kernel(index, halves, keys, out):
        i = cuda.grid(1)
        out[i] = inner(index, halves, keys[i])

    return kernel


@triton.jit
def triton_find(index, keys):
    at = keys + 128 * tl.program_id(0) + tl.arange(0, 128)
    tl.store(at, kt.find(index, tl.load(at)))


def tables(options, device="cpu"):
    made = keylink.Index(KEYS, **options), keylink.FrozenMap(KEYS, KEYS / 2, **options)
    return [table.specialize().to(device) for table in made]


def expected():
    found = np.isin(QUERIES, KEYS)
    return np.where(found, np.searchsorted(KEYS, QUERIES) + QUERIES / 2, -0.75)


def test_tuning_for_products_takes_fewer_levels():
    tuned = keylink.Index(KEYS, tune="products")
    assert len(tuned.strides) < len(keylink.Index(KEYS).strides)
    assert np.array_equal(tuned.find(KEYS), np.arange(len(KEYS)))
    with pytest.raises(ValueError, match="'fast', but must be one of random, products"):
        keylink.Index(KEYS, tune="fast")  # type: ignore[arg-type]


def test_a_specialized_table_outlives_its_original_and_has_its_shape_in_its_type():
    one, same, other = (keylink.Index(KEYS, strides=cut) for cut in ((7, 6), (7, 6), (6, 7)))
    assert numba.typeof(one) == numba.typeof(other)
    one, same, other = one.specialize(), same.specialize(), other.specialize()
    assert numba.typeof(one) == numba.typeof(same) != numba.typeof(other)
    assert one[KEYS[5]] == 5


def test_compiled_code_on_the_cpu_follows_the_shape():
    compiled = numba.njit(answer)
    for options in (SHAPES[0], SHAPES[2], SHAPES[4], SHAPES[5]):
        both = tables(options)
        assert [compiled(*both, key) for key in QUERIES] == expected().tolist()


@pytest.mark.usefixtures("pretend_sm_90")
def test_numba_reads_each_level_once_and_checks_nothing():
    def kernel(index, other, out):
        out[0] = index.find(out[0]) + other.find(out[1])

    indexes = (keylink.Index(KEYS, **options).specialize() for options in (SHAPES[0], SHAPES[2]))
    ptx = linked_ptx(kernel, *indexes, np.zeros(2, np.int64))
    assert_inlined(ptx)
    assert ptx.count("ld.global.nc") == 2 + 5
    assert "brkpt" not in ptx


@pytest.mark.parametrize(("shape", "levels"), [(0, 2), (1, 3), (2, 5), (5, 1)])
def test_triton_reads_each_level_once(shape, levels):
    index = keylink.Index(KEYS, **SHAPES[shape]).specialize()
    ptx = triton_for_sm_90(triton_find, index, tl.int64).asm["ptx"]
    assert ptx.count("ld.global.nc") == levels


def test_the_header_names_a_view_type_for_each_table():
    basis, halves = tables(SHAPES[0])
    source = keylink.cuda.header(Basis=basis, Halves=halves) + SOURCE
    cubin = Program(source, "c++", ProgramOptions(std="c++17", arch="sm_90")).compile("cubin")
    assert b".text.run" in cubin.code
    assert b"Basis_index_find_i64" in keylink.emit("index_64", "ptx", table=basis, name="Basis")
    with pytest.raises(TypeError, match="Counts must be an Index or a FrozenMap, not a HashSet"):
        keylink.cuda.header(Counts=keylink.HashSet("int64"))
    with pytest.raises(ValueError, match="identifier"):
        keylink.cuda.header(**{"a\0; int b": basis})


@pytest.mark.gpu
@pytest.mark.parametrize("options", SHAPES, ids=str)
def test_kernels_give_right_answers(options):
    cupy = pytest.importorskip("cupy")
    basis, halves = tables(options, "cuda")
    assert numba.typeof(basis) == numba.typeof(tables(options)[0])
    keys, out = cupy.array(QUERIES), cupy.zeros(len(QUERIES))
    cuda.jit(numba_kernel())[4, 256](basis, halves, keys, out)
    assert np.array_equal(out.get(), expected())

    source = keylink.cuda.header(Basis=basis, Halves=halves) + SOURCE
    kernel, out = cupy.RawKernel(source, "run", options=("-std=c++17",)), cupy.zeros(len(QUERIES))
    kernel((1,), (1024,), (keylink.cuda.argument(basis), keylink.cuda.argument(halves), keys, out))
    assert np.array_equal(out.get(), expected())

    positions = pytest.importorskip("torch").tensor(QUERIES, device="cuda")
    triton_find[(8,)](kt.argument(basis), positions, extern_libs=kt.extern_libs())
    assert positions.tolist() == basis.find(QUERIES).tolist()
