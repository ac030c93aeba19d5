"""Each function here runs as a CUDA device function, and as @njit code on the CPU."""

import numba
import numpy as np
import pytest

import keylink
from launching import COMPILERS, cuda_for
from samples import LAYOUTS, keys_and_absent, wide


@pytest.fixture(params=COMPILERS)
def device(request):
    return request.param


def mapper(function, device):
    """Applies `function(table, query)` to each query."""
    cuda = cuda_for(device)
    each = numba.njit(function) if device == "cpu" else cuda.jit(function, device=True)

    def loop(table, queries, out):
        for i in range(len(queries)):
            out[i] = each(table, queries[i])

    compiled = numba.njit(loop) if device == "cpu" else cuda.jit(loop)

    def apply(table, queries, dtype=np.int64):
        out = np.zeros(len(queries), dtype)
        if device == "cpu":
            compiled(table, queries, out)
            return out.tolist()
        on_gpu = cuda.to_device(out)
        compiled[1, 1](table, cuda.to_device(queries), on_gpu)
        return on_gpu.copy_to_host().tolist()

    return apply, compiled


@pytest.mark.parametrize("dtype", ["int16", "uint32", "uint64", "int64"])
def test_one_compilation_serves_every_layout(device, dtype):
    keys, absent = keys_and_absent(dtype)
    find, compiled = mapper(lambda index, key: index.find(key), device)
    key_at, _ = mapper(lambda index, position: index.key_at(position), device)
    for layout in LAYOUTS:
        index = keylink.Index(keys, layout=layout, keep_keys=True, device=device)
        assert find(index, np.concatenate([keys, absent])) == [*range(len(keys)), -1, -1, -1, -1]
        assert key_at(index, np.arange(len(keys)), dtype) == keys.tolist()
    assert len(compiled.signatures) == 1


def test_operators_and_literals(device):
    def digits(index, key):
        return 1000 * len(index) + 100 * index[3] + 10 * (key in index) + index.contains(key=key)

    index = keylink.Index(np.array([7, 9, 3], np.uint64), device=device)
    assert mapper(digits, device)[0](index, np.array([9, 8], np.uint64)) == [3211, 3200]


@pytest.mark.parametrize("dtype", ["int8", "float32", "uint64", "complex128"])
def test_values(device, dtype):
    table = keylink.FrozenMap([7, 3], np.array([1, 20], dtype), device=device)
    get, _ = mapper(lambda t, key: t.get(key, default=5) + t.get(key) + t[7], device)
    assert get(table, np.array([3, 4]), dtype) == [41, 6]


def test_rows(device):
    keys = np.array([[1, 2, 3], [3, 2, 1], [1, 1, 1]], np.int32)
    table = keylink.FrozenMap(keys[:2], keys[:2] * 1.5, device=device)

    def look(table, row):
        return table.get(row, (0, 0, -1))[2] + 10 * table.get((row[0], 2, table.key_at(1)[2]))[0]

    assert mapper(look, device)[0](table, keys, np.float64) == [4.5, 46.5, -1]


def test_128_bit_keys(device):
    numbers = [5, 2**64 + 5, 2**128 - 1]

    def round_trip(index, position):
        return index.find(index.key_at(position)) + 10 * index.find((5, 1)) + 100 * index.find(6)

    apply, _ = mapper(round_trip, device)
    for layout in ("hashed", "sorted"):
        index = keylink.Index(wide(numbers), layout=layout, keep_keys=True, device=device)
        assert apply(index, np.arange(3)) == [-90, -89, -88]


def test_an_array_of_128_bit_queries(device):
    keys = wide([5, 2**128 - 1])
    find, _ = mapper(lambda index, key: index.find(key), device)
    assert find(keylink.Index(keys, device=device), keys[::-1].copy()) == [1, 0]


def test_the_cpu_raises_where_a_kernel_traps():
    index = keylink.Index([2, 3, 1])
    with pytest.raises(KeyError):
        numba.njit(lambda index: index[4])(index)
    key_at = numba.njit(lambda index, position: index.key_at(position))
    with pytest.raises(IndexError):
        key_at(index, -1)
    with pytest.raises(ValueError, match="keep_keys"):
        key_at(index, 0)
    with pytest.raises(ValueError, match="2 items"):
        numba.njit(lambda index, row: index.find(row))(keylink.Index([[1, 2]]), np.arange(3))
