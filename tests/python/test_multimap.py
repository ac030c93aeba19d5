import pickle

import numpy as np
import pytest

from keylink import MultiMap


def test_retrieval_agrees_with_a_dict(device):
    keys, queries = np.random.default_rng(3).integers(-20, 20, 300), range(-25, 25)
    model = {query: np.flatnonzero(keys == query).tolist() for query in queries}
    table = MultiMap(keys[:100], np.arange(100), device=device)
    table.extend(keys[100:].tolist(), range(100, 300))
    table = pickle.loads(pickle.dumps(table))
    assert (len(table), table.distinct_keys, table[3].tolist()) == (300, len(set(keys)), model[3])
    assert table.count(queries).tolist() == [len(model[query]) for query in queries]
    inner = [(i, value) for i, query in enumerate(queries) for value in model[query]]
    outer = [
        (i, value, value >= 0) for i, query in enumerate(queries) for value in model[query] or [-1]
    ]
    assert list(zip(*table.retrieve(queries), strict=True)) == inner
    assert list(zip(*table.retrieve_outer(queries, -1), strict=True)) == outer
    assert table.count_matches(queries) == len(inner)
    assert table.count_matches(queries, outer=True) == len(outer)


def test_a_small_buffer_is_left_as_it_is(device):
    table = MultiMap([[1, 2], [1, 2], [3, 4]], [0.5, 1.5, 2.5], device=device)
    positions, values = np.full(3, -1, np.int32), np.zeros(3)
    with pytest.raises(ValueError, match=r"4 results.*room for 3"):
        table.retrieve([[1, 2], [1, 2]], out=(positions, values))
    assert positions.tolist() == [-1, -1, -1]
    assert table.retrieve([[1, 2]], out=(positions, values))[1].tolist() == [0.5, 1.5]


def test_empty_input(device):
    table = MultiMap(np.zeros(0, np.int32), np.zeros(0), device=device)
    assert (len(table), table.count(1), table[1].size) == (0, 0, 0)
    table.extend([], [])
    table.extend([1], [2])
    assert (table[1].tolist(), table.retrieve([])[0].size) == ([2], 0)
    with pytest.raises(ValueError, match="2 keys but 1 values"):
        table.extend([1, 2], [3])
