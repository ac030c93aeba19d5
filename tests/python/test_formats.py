"""The encodings for clustered keys, and tables for kernels that cannot read them."""

import pickle

import numba
import numpy as np
import pytest

import keylink

SKEWED = np.arange(1, 5000, dtype=np.int64) ** 5


def test_clustered_keys_get_an_encoding_of_the_sorted_layout():
    index = pickle.loads(pickle.dumps(keylink.Index(SKEWED)))
    assert (index.layout, index.encoding) == ("sorted", "radix_tree")
    assert np.array_equal(index.find(SKEWED), np.arange(len(SKEWED)))
    round_trip = numba.njit(lambda table, key: table.key_at(table[key]))
    assert round_trip(index, SKEWED[77]) == SKEWED[77]


def test_format_1_is_chosen_by_argument_or_environment(monkeypatch, tmp_path):
    assert keylink.Index(SKEWED, format=1).encoding == "sorted"
    keylink.Index(SKEWED).save(tmp_path / "ids")
    assert keylink.load(tmp_path / "ids").encoding == "radix_tree"
    with pytest.raises(ValueError, match="in format 2"):
        keylink.load(tmp_path / "ids", format=1)
    with pytest.raises(ValueError, match="the format is 3"):
        keylink.Index(SKEWED, format=3)
    monkeypatch.setenv("KEYLINK_FORMAT", "1")
    assert keylink.Index(SKEWED).encoding == "sorted"
