"""Data frames and `columns`, whose columns may have no type in common."""

import numpy as np
import pandas as pd
import pytest

import keylink

BIG = 2**53  # from here up, a float64 skips integers


@pytest.fixture(params=["pandas", "polars", "pyarrow", "keylink"])
def frame(request):
    if request.param == "keylink":
        return lambda *columns: keylink.columns(*(np.array(*column) for column in columns))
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
    codes, records = keylink.factorize(rounded)
    assert (codes.tolist(), records.key_dtype) == ([0, 1], np.dtype("i8,f8"))
    assert records.find(frame(([inexact], "uint64"), ([0.5], "float32"))).tolist() == [1]
    with pytest.raises(OverflowError, match=r"float64 cannot hold .* column 0 at position 1"):
        keylink.HashSet(("float64", 2)).insert(rounded)
    index = keylink.Index(np.array([[BIG, 0.5], [2.0**63, 0.5]]))
    assert index.find(rounded).tolist() == [0, -1]


def test_nulls_in_a_frame():
    rows = pd.DataFrame({"a": pd.array([BIG + 1, None], "Int64"), "b": [1, 2]})
    assert keylink.Index([[BIG + 1, 1], [0, 2]]).find(rows).tolist() == [0, -1]
    with pytest.raises(ValueError, match="missing item at position 1"):
        keylink.Index(rows)


def test_small_integers_beside_floats_stay_rows_of_floats(frame):
    index = keylink.Index(frame(([3, 4], "int64"), ([0.5, 0.5], "float64")))
    assert (index.key_dtype, index.key_shape) == (np.dtype("float64"), (2,))


def test_columns_of_any_kinds_make_records(device, frame):
    keys = frame(([7, 7], "int32"), ([0, 86_400_000], "M8[ms]"), (["é", "longer"], "U6"))
    index = keylink.Index(keys, device=device)
    times = [86_400 * 10**6, 0, 1, 0]
    queries = frame(([7] * 4, "int64"), (times, "M8[us]"), (["longer", "é", "é", "longer!"], "U7"))
    assert index.find(queries).tolist() == [1, 0, -1, -1]
    with pytest.raises(TypeError, match="there are 2 columns"):
        index.find(frame(([7], "int32"), ([0], "M8[ms]")))
    with pytest.raises(TypeError, match=r"type int64, but the table has datetime64\[ms\]"):
        index.find(frame(([7], "int32"), ([0], "int64"), (["é"], "U1")))


def test_a_loaded_table_takes_the_frame_that_it_was_built_from(frame, tmp_path):
    keys = frame(([BIG + 1, BIG], "int64"), ([0.5, 0.5], "float32"))
    keylink.Index(keys).save(tmp_path / "table")
    assert keylink.load(tmp_path / "table").find(keys).tolist() == [0, 1]


def test_a_tuple_is_rows_and_columns_are_not():
    index = keylink.Index([[1, 2], [1, 3], [2, 4]])
    assert index.find(([1, 2], [3, 4])).tolist() == [0, -1]
    assert index.find(keylink.columns([1, 2], pd.Series([3, 4]))).tolist() == [1, 2]
    assert keylink.Index(keylink.columns([2**63, 1], [-1, -1])).key_dtype == keylink.int128
    with pytest.raises(ValueError, match=r"shapes \[\(2,\), \(1,\)\]"):
        keylink.columns([1, 2], [3])


def test_columns_of_tensors_stay_on_their_device(device):
    torch = pytest.importorskip("torch")
    first, second = torch.tensor([1, 2], device=device), torch.tensor([3, 4], device=device)
    index = keylink.Index(keylink.columns(first, second.int()))
    assert (index.device, index[2, 4]) == (device, 1)
    with pytest.raises(TypeError, match="int64, float32 may not share a type"):
        keylink.columns(first, second.float())
