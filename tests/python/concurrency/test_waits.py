"""How often a small build waits for the GPU, as PyTorch's profiler counts the calls to CUDA."""

from collections import Counter
from typing import Any

import numpy as np
import pytest

import keylink

pytestmark = pytest.mark.gpu

COUNT = 10_000
RANDOM = np.random.default_rng(1)
UNIFORM = np.unique(RANDOM.integers(-(2**63), 2**63, COUNT))
SPINS = np.flatnonzero(np.bitwise_count(np.arange(2**16)) == 8)[:COUNT]
ONES = np.flatnonzero(np.bitwise_count(np.arange(2**20)) == 5)[:COUNT]
SKEWED = np.unique(np.exp(RANDOM.uniform(10, 40, COUNT)).astype(np.int64))

# The keys, the options, and the encoding that an index of them gets.
CASES: dict[str, tuple[Any, dict[str, Any], str]] = {
    "shuffled": (RANDOM.permutation(UNIFORM), {}, "hashed"),
    "hashed by request": (UNIFORM[:100], {"layout": "hashed"}, "hashed"),
    "short range": (RANDOM.permutation(np.unique(UNIFORM >> 30)), {}, "packed"),
    "permutation": (RANDOM.permutation(COUNT), {}, "dense"),
    "uniform": (UNIFORM, {}, "sorted"),
    "descending": (UNIFORM[::-1].copy(), {}, "sorted"),
    "skewed in format 1": (SKEWED, {"format": 1}, "sorted"),
    "skewed": (SKEWED, {}, "radix_tree"),
    "spins": (SPINS, {}, "trie"),
    "products": (ONES, {"layout": "sorted", "tune": "products"}, "sparse_trie"),
    "pairs": (
        np.stack([SPINS >> 8, SPINS & 255], axis=1)[: COUNT // 2].astype(np.int32),
        {},
        "trie",
    ),
}


def calls_to_cuda(build):
    torch = pytest.importorskip("torch")
    build()  # which loads the kernels
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        table = build()
    return table, Counter(event.name for event in profile.events())


def placed(array, on_gpu):
    return pytest.importorskip("torch").from_numpy(array).cuda() if on_gpu else array


@pytest.mark.parametrize("keys_on_gpu", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_a_small_index_waits_at_most_twice(case, keys_on_gpu):
    keys, options, encoding = CASES[case]
    given = placed(keys, keys_on_gpu)
    index, calls = calls_to_cuda(lambda: keylink.Index(given, device="cuda", **options))
    assert index.encoding == encoding
    assert 1 <= calls["cudaStreamSynchronize"] <= 2
    on_cpu = keylink.Index(keys, device="cpu", **options)
    assert np.array_equal(index.to("cpu").buffer(), on_cpu.buffer())


@pytest.mark.parametrize("values_on_gpu", [False, True])
@pytest.mark.parametrize("keys_on_gpu", [False, True])
@pytest.mark.parametrize("case", ["shuffled", "skewed", "spins"])
def test_a_small_map_waits_at_most_twice(case, keys_on_gpu, values_on_gpu):
    keys = CASES[case][0]
    pairs = placed(keys, keys_on_gpu), placed(keys ^ 1, values_on_gpu)
    table, calls = calls_to_cuda(lambda: keylink.FrozenMap(*pairs, device="cuda"))
    assert 1 <= calls["cudaStreamSynchronize"] <= 2
    assert np.array_equal(table.to("cpu").get(keys, 0), keys ^ 1)


def test_a_small_multimap_of_gpu_arrays_waits_at_most_twice():
    keys = placed(UNIFORM % 1000, True)
    table, calls = calls_to_cuda(lambda: keylink.MultiMap(keys, keys))
    assert 1 <= calls["cudaStreamSynchronize"] <= 2
    on_cpu = keylink.MultiMap(UNIFORM % 1000, UNIFORM % 1000, device="cpu")
    assert np.array_equal(table.to("cpu").buffer(), on_cpu.buffer())
