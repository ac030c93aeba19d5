"""Awkward keys, one way to build each kind of table from them, and one way to check it."""

import copy

import numpy as np

import keylink
from samples import wide

KINDS = ["Index", "IndexBuilder", "FrozenMap", "MultiMap", "HashSet", "HashMap", "DistinctCounter"]
WITH_VALUES = ["FrozenMap", "MultiMap", "HashMap"]
PADDED = np.dtype([("a", "u1"), ("b", "u4")], align=True)


def padded(records, padding):
    array = np.full(len(records) * PADDED.itemsize, padding, np.uint8).view(PADDED)
    array["a"], array["b"] = zip(*records, strict=True)
    return array


# By name: distinct keys, distinct queries, and each query's position.
CASES = {
    "extremes": (
        np.array([0, 2**64 - 1, 1], np.uint64),
        np.array([1, 2**64 - 2, 2**64 - 1, 0], np.uint64),
        [2, -1, 1, 0],
    ),
    "ascending extremes": (
        np.array([0, 1, 2**64 - 1], np.uint64),
        np.array([1, 2**64 - 2, 2**64 - 1, 0], np.uint64),
        [1, -1, 2, 0],
    ),
    "no keys": (np.zeros(0, np.int64), np.array([0, -1]), [-1, -1]),
    "one key": (np.array([7]), np.array([0, 7, -1]), [-1, 0, -1]),
    "no queries": (np.array([7]), np.zeros(0, np.int64), []),
    "signed": (np.array([-3, 0, 9]), np.array([-3, 0, 9, 3]), [0, 1, 2, -1]),
    "descending": (np.array([9, 4, 1]), np.array([9, 4, 1, 5]), [0, 1, 2, -1]),
    "wider queries": (
        np.array([5, 2**32 - 1], np.uint32),
        np.array([2**32 + 5, -1, 5]),
        [-1, -1, 0],
    ),
    "128 bits": (wide([5, 2**64 + 5, 2**128 - 1]), wide([2**128 - 1, 2**65 + 5, 5]), [2, -1, 0]),
    "signed 128-bit queries": (
        wide([5, 2**64 + 5, 2**128 - 1]),
        wide([2**64 + 5, -1, 2**65 + 5, 5], keylink.int128),
        [1, -1, -1, 0],
    ),
    "12 bytes": (
        np.array([[1, 2, 3], [-1, -1, -1], [0, 0, 0]], np.int32),
        np.array([[0, 0, 0], [1, 2, 4], [-1, -1, -1], [1, 2, 3]], np.int32),
        [2, -1, 1, 0],
    ),
    "padding": (padded([(1, 3), (2, 4)], 0xCD), padded([(2, 4), (2, 3), (1, 3)], 0xAB), [1, -1, 0]),
}


def build(kind, keys, device, values=None, stream=None):
    """A table of an array's keys. Unless they are given, the values are the keys' positions."""
    values = np.arange(len(keys)) if values is None else values
    columns = (keys, values) if kind in WITH_VALUES else (keys,)
    key_dtype = np.dtype((keys.dtype, keys.shape[1:]))
    options = {"device": device, "stream": stream}
    if kind == "IndexBuilder":
        builder = keylink.IndexBuilder(key_dtype, **options)
        builder.add(keys[:1])
        builder.add(keys[1:])
        return builder.finish()
    if kind == "DistinctCounter":
        counter = keylink.DistinctCounter(18, key_dtype=key_dtype, **options)
        counter.add(keys, stream=stream)
        return counter
    if kind in ("HashSet", "HashMap"):
        types = (key_dtype, values.dtype)[: len(columns)]
        table = getattr(keylink, kind)(*types, **options)
        table.insert(*columns, stream=stream)
        return table
    return getattr(keylink, kind)(*columns, **options)


def size(table):
    """A counter's estimate rounds to the truth for the few keys that the tests give it."""
    return round(table.estimate()) if isinstance(table, keylink.DistinctCounter) else len(table)


def values_of(table, queries, default):
    if isinstance(table, keylink.MultiMap):
        return table.retrieve_outer(queries, default)[1].tolist()
    return table.get(queries, default).tolist()


def assert_finds(table, queries, positions):
    """Checks as much as this kind of table can tell. The queries are distinct; -1 is a miss."""
    if isinstance(table, keylink.DistinctCounter):
        more = copy.deepcopy(table)
        more.add(queries)
        assert size(more) - size(table) == positions.count(-1)
        return
    assert table.contains(queries).tolist() == [position >= 0 for position in positions]
    if isinstance(table, keylink.Index):
        assert table.find(queries).tolist() == positions
    elif not isinstance(table, keylink.HashSet):
        assert values_of(table, queries, -1) == positions
