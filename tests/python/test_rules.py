"""Indexes from rules, filters and `lower_bound`."""

import itertools

import numpy as np
import pytest
import triton
import triton.language as tl

import keylink
import keylink.triton as kt
from compiling import assert_inlined, triton_for_sm_90
from keylink import Index, Rule
from launching import launcher


def keys_of(index):
    return index.key_at(np.arange(len(index)))


def test_a_rule_gives_the_index_of_its_keys(device):
    rule = Rule(19).sum(1, equals=7).sum(range(19), equals=63)
    chosen = (ones for ones in itertools.combinations(range(19), 7) if sum(ones) == 63)
    keys = np.array(sorted(sum(1 << site for site in ones) for ones in chosen), np.uint64)
    index = Index(rule, device=device)
    assert (rule.count(), index.device, index.key_dtype.name) == (1656, device, "uint64")
    assert np.array_equal(keys_of(index), keys)
    assert Index(rule, key_dtype="int32").key_dtype == np.int32
    assert len(Index(rule.sum(1, equals=8), device=device)) == 0


def test_every_form_of_sites_and_charges():
    rule = Rule(3, values=[2, 3, 4], bits=[1, 2, 62])
    spins = [[0, 1], [0, 1, -1], [0, 1, -1, 0]]
    either = rule.sum(spins, between=(2, 3)) | rule.sum(np.array([1, -1, 2]), equals=-1, mod=5)
    expected = [
        a | b << 1 | c << 3
        for c, b, a in itertools.product(range(4), range(3), range(2))
        if 2 <= spins[0][a] + spins[1][b] + spins[2][c] <= 3 or (a - b + 2 * c) % 5 == 4
    ]
    index = Index(either.forbid({2: 3, 0: 0}))
    kept = [key for key in expected if key & 0b11001 != 0b11000]
    assert index.key_dtype == keylink.uint128
    assert [index.key_at(i) for i in range(len(index))] == kept
    assert Rule(128).count() == 2**128


@pytest.mark.parametrize(
    ("call", "error", "phrase"),
    [
        (lambda: Rule(4).sum([1, 2, 3], equals=0), ValueError, "3 charges for 4 sites"),
        (lambda: Rule(4).sum([1], equals=0), ValueError, "1 charges for 4 sites"),
        (lambda: Rule(2, 3).sum([[0, 1, 2], [0, 1]], equals=0), ValueError, "site 1 has 3 values"),
        (lambda: Rule(4).sum(0.5, equals=1), TypeError, "must be integers"),
        (lambda: Rule(4).sum(1), TypeError, "either equals= or between="),
        (lambda: Rule(4).sum(1, equals=0, mod=0), ValueError, "mod is 0"),
        (lambda: Rule(4).sum(2**64, equals=0), OverflowError, "64 bits"),
        (lambda: Rule(4).forbid({-1: 1}), IndexError, "no site -1"),
        (lambda: Rule(4, values=[2, 2]), ValueError, "2 numbers, but there are 4 sites"),
        (lambda: Index(Rule(54).sum(1, equals=27)), ValueError, "1946939425648112 keys"),
        (lambda: Index([1], key_dtype="int8"), TypeError, "for a Rule"),
        (lambda: Index([3, 1, 2]).filter(lambda keys: keys > 1), ValueError, "hashed"),
        (lambda: Index([1, 2]).filter(lambda keys: keys[:1] > 1), ValueError, "mask"),
        (lambda: Index([1, 2]).filter(lambda keys: keys), TypeError, "mask"),
    ],
)
def test_a_mistake_is_named(call, error, phrase):
    with pytest.raises(error, match=phrase):
        call()


def test_a_filter_streams_chunks_on_the_device(device):
    whole = Index(Rule(16).sum(1, equals=8), device=device)
    libraries, reports = set(), []

    def keep(chunk):
        libraries.add(type(chunk).__module__)
        return chunk % 3 == 0

    kept = whole.filter(keep, chunk_size=5000, progress=lambda *done: reports.append(done))
    assert libraries == {"numpy" if device == "cpu" else "cupy"}
    assert reports == [(5000, 12870), (10000, 12870), (12870, 12870)]
    assert kept.device == device
    assert np.array_equal(keys_of(kept), keys_of(whole)[keys_of(whole) % 3 == 0])


@pytest.mark.gpu
def test_a_filter_gives_chunks_in_the_library_of_like():
    torch = pytest.importorskip("torch")
    whole = Index(Rule(10), key_dtype="int64", device="cuda")
    with torch.cuda.stream(torch.cuda.Stream()):
        odd = whole.filter(lambda chunk: (chunk & 1).bool(), like=torch.empty(0, device="cuda"))
    assert keys_of(odd).tolist() == list(range(1, 1024, 2))


def rank_of(i, index, keys, out):
    out[i] = index.lower_bound(keys[i])


def test_lower_bound_on_the_host_and_in_compiled_code(device):
    keys = np.arange(1, 2000) ** 4
    queries = np.concatenate([keys[::7], keys[::11] + 1, [-5, 2**62]])
    expected, run = np.searchsorted(keys, queries), launcher(rank_of, device)
    for options in ({}, {"layout": "trie"}, {"format": 1}):
        index, out = Index(keys, device=device, **options), np.zeros_like(expected)
        assert np.array_equal(index.lower_bound(queries), expected)
        run(len(queries), index, queries, out)
        assert np.array_equal(out, expected)
    assert [index.lower_bound(key) for key in (17, -(2**100), 2**100)] == [2, 0, len(keys)]
    if device == "cpu":
        with pytest.raises(ValueError, match="not hashed"):
            run(1, Index([3, 1, 2]), queries, out)


@triton.jit
def triton_ranks(index, keys):
    at = keys + tl.arange(0, 128)
    tl.store(at, kt.lower_bound(index, tl.load(at)))


def test_lower_bound_in_triton(device):
    index = Index(3 * np.arange(100), device=device)
    if device == "cpu":
        assert_inlined(triton_for_sm_90(triton_ranks, index, tl.int64).asm["ptx"])
    else:
        keys = pytest.importorskip("torch").arange(128, device="cuda")
        triton_ranks[(1,)](kt.argument(index), keys, extern_libs=kt.extern_libs())
        assert keys.tolist() == [(key + 2) // 3 for key in range(128)]
