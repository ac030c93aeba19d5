"""Keys that are packed to their range, from the host and from compiled code."""

import itertools

import numba
import numpy as np
import pytest
from numba import cuda

import keylink

RANDOM = np.random.default_rng(5)
HALVES = [sum(1 << bit for bit in ones) for ones in itertools.combinations(range(8), 4)]
PAIRS = np.array(sorted(itertools.product(HALVES, HALVES)))
CELLS = RANDOM.choice(10**9, 3000, replace=False)
KEYS = {
    "dense": RANDOM.permutation(3000) - 7,
    "packed": CELLS * 1001,
    "packed rows": np.stack([CELLS // 10**6 - 500, CELLS // 1000 % 1000, CELLS % 1000], axis=1),
    "trie rows": PAIRS,
}


def round_trip(index, position):
    return index.find(index.key_at(position))


@pytest.fixture(params=KEYS)
def kind(request):
    return request.param


def test_the_host_finds_and_lists_them(kind, device):
    keys = KEYS[kind]
    index = keylink.Index(keys, keep_keys=True, device=device)
    assert index.encoding == kind.split()[0]
    np.testing.assert_array_equal(index.find(keys), np.arange(len(keys)))
    np.testing.assert_array_equal(index.key_at(np.arange(len(keys))), keys)
    assert (index.find(keys + 2**50) == -1).all()
    assert keylink.Index(keys, format=1).encoding == "hashed"


def test_compiled_code_on_the_cpu_finds_them(kind):
    index = keylink.Index(KEYS[kind], keep_keys=True)
    compiled = numba.njit(round_trip)
    assert [compiled(index, 2999), compiled(index.specialize(), 17)] == [2999, 17]


@pytest.mark.gpu
def test_kernels_find_them(kind):
    inner = cuda.jit(device=True)(round_trip)

    @cuda.jit
    def kernel(index, out):
        out[cuda.grid(1)] = inner(index, cuda.grid(1))

    index = keylink.Index(KEYS[kind], keep_keys=True, device="cuda")
    for table in (index, index.specialize()):
        out = cuda.device_array(3000, np.int64)
        kernel[30, 100](table, out)
        np.testing.assert_array_equal(out.copy_to_host(), np.arange(3000))


def test_sorted_rows_may_come_in_chunks_and_be_filtered(device):
    builder = keylink.IndexBuilder((np.int64, 2), device=device)
    for chunk in np.array_split(PAIRS, 7):
        builder.add(chunk)
    index = builder.finish()
    assert index.nbytes == keylink.Index(PAIRS).nbytes < 10_000
    kept = index.filter(lambda rows: rows[:, 0] < rows[:, 1], like=PAIRS)
    expected = PAIRS[PAIRS[:, 0] < PAIRS[:, 1]]
    np.testing.assert_array_equal(kept.key_at(np.arange(len(kept))), expected)
    with pytest.raises(TypeError, match="lower_bound needs integer keys"):
        index.lower_bound(PAIRS)
