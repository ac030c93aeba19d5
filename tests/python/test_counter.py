import pickle

import numpy as np
import pytest

from keylink import DistinctCounter


def test_add_merge_and_clear(device):
    whole, half, other = (
        DistinctCounter(12),
        DistinctCounter(12, device=device),
        DistinctCounter(12),
    )
    whole.add(np.arange(50_000))
    half.add(np.arange(30_000, dtype=np.uint16))
    other.add(np.arange(20_000, 50_000, dtype=np.int32))
    half.merge(other)
    assert half.estimate() == whole.estimate() == pytest.approx(50_000, rel=0.05)
    copy = pickle.loads(pickle.dumps(half))
    half.clear()
    half.add([])
    assert (half.estimate(), copy.estimate(), copy.precision) == (0, whole.estimate(), 12)


def test_rows(device):
    counter = DistinctCounter(key_dtype=(np.int16, 2), device=device)
    counter.add([[1, 2], [2, 1], [1, 2]])
    assert round(counter.estimate()) == 2


def test_bad_input():
    with pytest.raises(ValueError, match="precision is 3"):
        DistinctCounter(3)
    with pytest.raises(ValueError, match="precision"):
        DistinctCounter(10).merge(DistinctCounter(11))
