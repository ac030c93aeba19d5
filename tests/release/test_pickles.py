"""The pickles and a file of release 0.1.0 open, and hold what tests/data/release-0.1.0 says."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import keylink

FROZEN = Path(__file__).parents[1] / "data" / "release-0.1.0"
POSITIONS = np.arange(100)
KEYS = POSITIONS * 7919 % 1009 - 500
ABSENT = 1000
RECORDS = np.zeros(100, np.dtype([("charge", "i1"), ("id", "i8")], align=True))
RECORDS["charge"], RECORDS["id"] = POSITIONS % 3, KEYS


@pytest.fixture
def tables():
    return pickle.loads((FROZEN / "tables.pickle").read_bytes())


@pytest.mark.parametrize(
    ("name", "layout", "keys"),
    [
        ("shuffled", "hashed", KEYS.tolist()),
        ("sorted", "sorted", sorted(KEYS.tolist())),
        ("trie", "trie", [n for n in range(4096) if n.bit_count() == 6]),
        ("wide", "hashed", [int(key) << 70 for key in KEYS]),
    ],
)
def test_index(tables, name, layout, keys):
    index = tables[name]
    assert type(index) is keylink.Index
    assert (index.layout, index.device, len(index)) == (layout, "cpu", len(keys))
    assert index.find([*keys, 1023]).tolist() == [*range(len(keys)), -1]


def test_records_keep_their_fields(tables):
    index, frozen_map = tables["records"], tables["frozen_map"]
    assert index.key_dtype == frozen_map.value_dtype == RECORDS.dtype
    assert index.find(RECORDS).tolist() == POSITIONS.tolist()
    assert type(frozen_map) is keylink.FrozenMap
    assert frozen_map.get(KEYS).tolist() == RECORDS.tolist()
    assert ABSENT not in frozen_map


def test_hash_set(tables):
    rows = np.column_stack([KEYS, POSITIONS])
    assert type(tables["hash_set"]) is keylink.HashSet
    assert sorted(tables["hash_set"].keys().tolist()) == sorted(rows.tolist())
    assert tables["hash_set"].contains(rows.astype(np.int32)).all()


def test_hash_map_opens_and_grows(tables):
    hash_map = tables["hash_map"]
    expected = [*(POSITIONS[:90] / 2), *[-1] * 10]  # the last ten were erased
    assert (len(hash_map), hash_map.get(KEYS, -1).tolist()) == (90, expected)
    hash_map.add(np.arange(ABSENT, ABSENT + 5000), 1.0)
    assert (len(hash_map), hash_map.get(KEYS, -1).tolist()) == (5090, expected)


def test_multimap(tables):
    multimap = tables["multimap"]
    assert (len(multimap), multimap.distinct_keys) == (100, 10)
    for first, key in enumerate(KEYS[:10]):
        assert multimap[key].tolist() == POSITIONS[first::10].tolist()


def test_counter_still_knows_its_keys(tables):
    counter = tables["counter"]
    estimate = counter.estimate()
    assert estimate == pytest.approx(100, rel=0.1)
    counter.add(KEYS)
    assert counter.estimate() == estimate


def test_saved_complex_hash_map():
    amplitudes = keylink.load(FROZEN / "hash_map_complex64.keylink")
    assert type(amplitudes) is keylink.HashMap
    assert len(amplitudes) == 100
    assert amplitudes.value_dtype == np.complex64
    assert amplitudes.get(KEYS).tolist() == (POSITIONS * (1 - 0.5j)).tolist()
