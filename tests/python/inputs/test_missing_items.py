"""Masked arrays, nulls and CUDA array interface masks. A missing query misses."""

from typing import Any

import numpy as np
import pandas as pd
import pytest

import keylink
from kinds import KINDS, WITH_VALUES, assert_finds, build
from samples import as_dict

KEYS = np.array([5, 7, 9])
SEARCHABLE = [kind for kind in KINDS if kind != "DistinctCounter"]


class Interface:
    """Has only the CUDA array interface, which the C library also takes for host memory."""

    def __init__(self, array, **entries):
        self._array, self._entries = array, entries

    @property
    def __cuda_array_interface__(self):
        name = "__array_interface__" if isinstance(self._array, np.ndarray) else None
        return {**getattr(self._array, name or "__cuda_array_interface__"), **self._entries}


def masked(numbers, missing):
    return np.ma.array(numbers, mask=missing)


def strided_masked(numbers, missing):
    return np.ma.array(np.repeat(numbers, 2), mask=np.repeat(missing, 2))[::2]


def masked_objects(numbers, missing):
    return np.ma.array(np.where(missing, None, numbers), mask=missing)


def with_nulls(numbers, missing):
    return [None if hidden else number for number, hidden in zip(numbers, missing, strict=True)]


def pandas_column(numbers, missing):
    return pd.Series(with_nulls(numbers, missing), dtype="Int64")


def arrow_column(numbers, missing):
    return pytest.importorskip("pyarrow").array(with_nulls(numbers, missing))


def polars_column(numbers, missing):
    return pytest.importorskip("polars").Series(with_nulls(numbers, missing))


FORMS = [masked, strided_masked, masked_objects, pandas_column, arrow_column, polars_column]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", SEARCHABLE)
def test_a_missing_query_misses(device, kind, form):
    table = build(kind, np.array([0, 5, 7]), device)
    assert_finds(table, form([5, 7, 0, 4], [False, True, False, False]), [1, -1, 0, -1])


def test_a_single_missing_query_misses():
    index, queries = keylink.Index([0, 7]), masked([7, 7], [False, True])
    assert (index.find(queries[0]), index.find(queries[1]), queries[1] in index) == (1, -1, False)
    with pytest.raises(KeyError):
        keylink.FrozenMap([0], [1])[queries[1]]


def test_a_row_or_record_with_a_missing_part_misses():
    rows = np.array([[1, 2], [3, 4]])
    queries = masked(np.asfortranarray(rows), [[False, False], [False, True]])
    assert keylink.Index(rows).find(queries).tolist() == [0, -1]
    records = np.array([(1, 2), (3, 4)], "i4,i4")
    assert keylink.Index(records).find(masked(records, [(0, 1), (0, 0)])).tolist() == [-1, 1]


def test_missing_queries_in_narrow_or_strided_results():
    out = np.zeros(4, np.uint32)
    keylink.Index(KEYS).find(masked([7, 9], [False, True]), out=out[::-2])
    assert out.tolist() == [0, 2**32 - 1, 0, 1]


def test_missing_queries_in_a_batch(device):
    table = keylink.HashMap("int64", "int64", device=device)
    table.insert(KEYS, KEYS * 10)
    queries = masked([5, 7, 9, 9], [False, True, True, False])
    out, found = np.full(4, -1), np.full(4, 8, np.uint8)
    table.find(queries, out, outcomes=found, mask=[True, True, False, True])
    assert (out.tolist(), found.tolist()) == ([50, -1, -1, 90], [1, 0, 8, 1])
    assert table.compact(queries, out) == 2
    assert sorted(out[:2]) == [0, 3]
    table.erase(queries, outcomes=found)
    assert (as_dict(table), found.tolist()) == ({7: 70}, [1, 0, 0, 1])


def test_missing_queries_in_a_multimap(device):
    table = keylink.MultiMap([5, 7, 7, 7], [0.5, 1.5, 2.5, 3.5], device=device)
    queries = masked([7, 5], [True, False])
    assert table.count(queries).tolist() == [0, 1]
    assert (table.count_matches(queries), table.count_matches(queries, outer=True)) == (1, 2)
    inner = table.retrieve(queries, out=(np.zeros(1, np.int32), np.zeros(1)))
    assert [each.tolist() for each in inner] == [[1], [0.5]]
    outer = table.retrieve_outer(queries, -1)
    assert [each.tolist() for each in outer] == [[0, 1], [-1, 0.5], [False, True]]
    with pytest.raises(ValueError, match=r"1 results.*room for 0"):
        table.retrieve(queries, out=(np.zeros(0, np.int32), np.zeros(0)))


def add_to_builder(keys):
    keylink.IndexBuilder("int64").add(keys)


TAKERS: dict[str, Any] = {
    "Index": keylink.Index,
    "factorize": keylink.factorize,
    "IndexBuilder": add_to_builder,
    "FrozenMap keys": lambda items: keylink.FrozenMap(items, KEYS),
    "FrozenMap values": lambda items: keylink.FrozenMap(KEYS, items),
    "MultiMap keys": lambda items: keylink.MultiMap(items, KEYS),
    "extend values": lambda items: keylink.MultiMap(KEYS, KEYS).extend(KEYS, items),
    "HashSet": lambda items: keylink.HashSet("int64").insert(items),
    "HashMap values": lambda items: keylink.HashMap("int64", "int64").add(KEYS, items),
    "DistinctCounter": lambda items: keylink.DistinctCounter().add(items),
    "positions": lambda items: keylink.Index(KEYS).key_at(items),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("taker", TAKERS)
def test_a_missing_key_or_value_is_named(taker, form):
    with pytest.raises(ValueError, match="missing item at position 1"):
        TAKERS[taker](form([0, 1, 2], [False, True, True]))


@pytest.mark.parametrize("kind", WITH_VALUES)
def test_a_mask_that_hides_nothing_is_no_obstacle(kind):
    table = build(kind, np.ma.array(KEYS), "cpu", masked([0, 1, 2], False))
    assert_finds(table, masked([9, 8], False), [2, -1])


def test_an_update_may_leave_missing_keys_out():
    table, keys = keylink.HashMap("int64", "int64"), masked(KEYS, [False, True, False])
    with pytest.raises(ValueError, match="position 1"):
        table.add(keys, 1)
    table.add(keys, 1, mask=~keys.mask)
    assert as_dict(table) == {5: 1, 9: 1}


@pytest.mark.parametrize("form", ["bytes", "bits", "broadcast"])
def test_the_mask_of_a_cuda_array_interface(device, form):
    place = np.asarray if device == "cpu" else pytest.importorskip("cupy").asarray
    mask = {
        "bytes": lambda: Interface(place(np.array([1, 0, 0, 0, 1], np.int32))[::2]),
        "bits": lambda: Interface(place(np.array([0b101], np.uint8)), typestr="<t1", shape=(3,)),
        "broadcast": lambda: Interface(place(np.array([False]))),
    }[form]()
    positions = [-1, -1, -1] if form == "broadcast" else [0, -1, 2]
    items, out = Interface(place(KEYS), mask=mask), place(np.zeros(3, np.int64))
    assert keylink.Index(KEYS, device=device).find(items, out=out).tolist() == positions
    with pytest.raises(ValueError, match=f"missing item at position {positions.index(-1)}"):
        keylink.Index(items)
