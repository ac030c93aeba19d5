"""Counts beyond 32 bits. They are too slow for a CPU, and take about 12 GB of a GPU each."""

import numpy as np
import pytest

import keylink
from kinds import KINDS, build, size

pytestmark = pytest.mark.gpu


@pytest.fixture
def cupy():
    library = pytest.importorskip("cupy")
    yield library
    library.get_default_memory_pool().free_all_blocks()


def test_more_than_2_to_the_31_keys(cupy):
    last = 2**31
    keys, values = cupy.arange(last + 1, dtype=np.uint32), cupy.zeros(last + 1, np.uint8)
    values[last] = 9
    for kind in ("Index", "IndexBuilder"):
        index = build(kind, keys, "cuda", values)
        assert (len(index), index.find([last, last + 1]).tolist()) == (last + 1, [last, -1])
    assert keylink.FrozenMap(keys, values).get([0, last, last + 1], 7).tolist() == [0, 9, 7]


def test_more_than_2_to_the_32_queries(cupy):
    last = 2**32
    queries, found = cupy.zeros(last + 1, np.uint8), cupy.empty(last + 1, bool)
    queries[last] = 9
    for kind in KINDS:
        table = build(kind, np.array([0], np.uint8), "cuda")
        if kind == "DistinctCounter":
            table.add(queries)
            assert size(table) == 2
        else:
            found[:2], found[last - 1], found[last] = False, False, True
            table.contains(queries, out=found)
            assert [bool(found[i]) for i in (0, 1, last - 1, last)] == [True, True, True, False]
