"""Arrays and streams that offer nothing but Arrow's C interface."""

import datetime
import gc

import numpy as np
import pytest

import keylink

pa = pytest.importorskip("pyarrow")

DAY = datetime.date(2020, 2, 29)
WORDS = ["", "é", "twelve bytes", "more than twelve bytes, é"]


class OnlyArray:
    def __init__(self, array):
        self.__arrow_c_array__ = array.__arrow_c_array__


class OnlyStream:
    def __init__(self, stream):
        self.__arrow_c_stream__ = stream.__arrow_c_stream__


def dates(unit):
    return np.array([DAY, "1969-01-01", "2100-01-01"], f"M8[{unit}]")


CASES = [
    (pa.int8(), np.array([-3, 0, 5], np.int8)),
    (pa.uint64(), np.array([2**64 - 1, 2**53, 2**53 + 1], np.uint64)),
    (pa.date32(), dates("D")),
    (pa.timestamp("us", "Europe/Paris"), dates("us")),
    (pa.duration("ms"), np.array([-1, 0, 7], "m8[ms]")),
    (pa.string(), np.array(WORDS)),
    (pa.large_string(), np.array(WORDS)),
    (pa.string_view(), np.array(WORDS)),
    (pa.dictionary(pa.int8(), pa.string()), np.array(WORDS)),
    (pa.binary(3), np.array([b"a\0\0", b"\0\0a", b"abc"], "V3")),
    (pa.list_(pa.int16(), 2), np.array([[1, 2], [2, 1], [0, 0]], np.int16)),
    (pa.list_(pa.bool_(), 2), np.array([[True, False], [False, True], [True, True]])),
]


@pytest.mark.parametrize(("arrow_type", "keys"), CASES, ids=[str(case[0]) for case in CASES])
def test_each_type_with_offsets_chunks_and_nulls(arrow_type, keys):
    items, positions = keys.tolist(), list(range(len(keys)))
    padded = pa.array([None, items[0]] * 5 + [None] + items + [None], arrow_type)
    built = keylink.Index(OnlyArray(padded[11:-1]))
    assert (built.key_dtype, built.find(keys).tolist()) == (keys.dtype, positions)

    index = keylink.Index(keys)
    assert index.find(OnlyArray(padded[9:])).tolist() == [0, -1, *positions, -1]
    chunks = pa.chunked_array([padded[11:13], padded[:0], padded[:1], padded[13:]])
    assert index.find(OnlyStream(chunks)).tolist() == [0, 1, -1, *positions[2:], -1]
    assert index.find(OnlyStream(pa.chunked_array([], arrow_type))).tolist() == []
    with pytest.raises(ValueError, match="missing item at position 2"):
        keylink.Index(OnlyStream(chunks))


def test_a_null_row_and_a_null_field_both_miss():
    rows = pa.array([{"a": 9, "b": 9}, {"a": 1, "b": 2}, None, {"a": 0, "b": None}])
    assert keylink.Index([[0, 0], [1, 2]]).find(OnlyArray(rows[1:])).tolist() == [1, -1, -1]


def test_a_stream_is_read_once_and_released():
    before = pa.total_allocated_bytes()
    batches = (pa.record_batch({"a": [i, i], "b": [0, 1]}) for i in range(3))
    schema = pa.schema({"a": pa.int64(), "b": pa.int64()})
    index = keylink.Index(pa.RecordBatchReader.from_batches(schema, batches))
    gc.collect()
    assert (len(index), index[2, 1], pa.total_allocated_bytes()) == (6, 5, before)


def test_the_failure_of_a_stream_is_passed_on():
    def batches():
        yield pa.record_batch({"a": [1]})
        raise RuntimeError("the disk is gone")

    reader = pa.RecordBatchReader.from_batches(pa.schema({"a": pa.int64()}), batches())
    with pytest.raises(OSError, match="the disk is gone"):
        keylink.Index(reader)


def test_a_type_without_a_fixed_size_is_named():
    with pytest.raises(TypeError, match=r"Arrow's type '\+l'; cast"):
        keylink.Index(pa.array([[1], [2, 3]]))


def test_the_types_of_polars():
    pl = pytest.importorskip("polars")
    assert keylink.Index(pl.Series([2**100, -1], dtype=pl.Int128))[-1] == 1
    categories = pl.Series([WORDS[3], None, "x"], dtype=pl.Categorical)
    assert keylink.Index(pl.Series(WORDS)).find(categories).tolist() == [3, -1, -1]
