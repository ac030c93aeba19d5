"""Data frames whose columns have no integer type in common."""

import numpy as np
import pandas as pd
import pytest

import keylink

BIG = 2**53  # from here up, a float64 skips integers


@pytest.fixture(params=["pandas", "polars", "pyarrow"])
def frame(request):
    library = pytest.importorskip(request.param)
    make = library.table if request.param == "pyarrow" else library.DataFrame

    def frame_of(*columns):
        return make({str(i): np.array(*column) for i, column in enumerate(columns)})

    return frame_of


@pytest.mark.parametrize(
    ("signed", "unsigned", "dtype"),
    [
        ([BIG, BIG + 1], [1, 1], np.dtype("int64")),
        ([1, 1], [2**64 - 1, 2**64 - 2], np.dtype("uint64")),
        ([-1, -1], [2**64 - 1, 2**64 - 2], keylink.int128),
    ],
)
def test_mixed_integer_columns_are_exact(device, frame, signed, unsigned, dtype):
    keys = frame((signed, "int64"), (unsigned, "uint64"))
    index = keylink.Index(keys, device=device)
    assert (index.key_dtype, index.find(keys).tolist()) == (dtype, [0, 1])
    assert index[signed[1], unsigned[1]] == 1
    assert keylink.factorize(keys)[0].tolist() == [0, 1]
    assert keylink.MultiMap(keys, [3, 4]).count(keys).tolist() == [1, 1]


def test_a_frame_of_queries_is_compared_by_value(frame):
    index = keylink.Index(np.array([[-1, -1], [3, 4]]))
    queries = frame(([-1, 3], "int8"), ([2**64 - 1, 4], "uint64"))
    assert index.find(queries).tolist() == [-1, 1]


def test_a_frame_of_keys_must_fit_the_table(frame):
    table = keylink.HashSet(("int64", 2))
    table.insert(frame(([BIG, BIG + 1], "int64"), ([1, 1], "uint64")))
    with pytest.raises(OverflowError, match=r"int64 cannot hold .* column 1 at position 0"):
        table.insert(frame(([0], "int64"), ([2**63], "uint64")))
    assert sorted(table.keys().tolist()) == [[BIG, 1], [BIG + 1, 1]]


def test_a_frame_of_values_is_exact(frame):
    table = keylink.FrozenMap([7], frame(([BIG + 1], "int64"), ([2], "uint64")))
    assert table[7].tolist() == [BIG + 1, 2]


@pytest.mark.parametrize("inexact", [BIG + 1, 2**63 - 1])
def test_integers_beside_floats_are_never_rounded(frame, inexact):
    rounded = frame(([BIG, inexact], "int64"), ([0.5, 0.5], "float64"))
    with pytest.raises(OverflowError, match=r"float64 cannot hold .* column 0 at position 1"):
        keylink.factorize(rounded)
    index = keylink.Index(np.array([[BIG, 0.5], [2.0**63, 0.5]]))
    assert index.find(rounded).tolist() == [0, -1]


def test_nulls_in_a_frame():
    rows = pd.DataFrame({"a": pd.array([BIG + 1, None], "Int64"), "b": [1, 2]})
    assert keylink.Index([[BIG + 1, 1], [0, 2]]).find(rows).tolist() == [0, -1]
    with pytest.raises(ValueError, match="missing item at position 1"):
        keylink.Index(rows)


def test_columns_that_make_no_row_are_named():
    with pytest.raises(TypeError, match=r"int64, datetime64.*array of records"):
        keylink.Index(pd.DataFrame({"id": [1], "day": np.zeros(1, "M8[s]")}))
