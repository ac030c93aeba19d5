"""Keys whose bytes are not simply their value, and the longest rows."""

import copy
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import keylink
from kinds import KINDS, assert_finds, build

FOR_ROWS = [kind for kind in KINDS if kind != "IndexBuilder"]
FOR_LONG_ROWS = [kind for kind in FOR_ROWS if not kind.startswith("Hash")]
x87 = pytest.mark.skipif(np.finfo(np.longdouble).nmant != 63, reason="long double has no padding")


def long_doubles(numbers, padding, dtype=np.longdouble):
    array = np.array(numbers, dtype)
    array.view(np.uint8).reshape(-1, 16)[:, 10:] = padding
    return array


@x87
@pytest.mark.parametrize("kind", FOR_ROWS)
def test_the_padding_of_long_doubles_is_ignored(device, kind):
    close = 1 + np.finfo(np.longdouble).eps
    table = build(kind, long_doubles([[1], [close]], 0xAB), device)
    assert_finds(table, long_doubles([[close], [-1], [1]], 0xCD), [1, -1, 0])


@x87
@pytest.mark.parametrize("dtype", ["G", "g,g"])
def test_padding_inside_complex_numbers_and_records(dtype):
    first, second = (long_doubles([[1, 2], [1, 3]], padding) for padding in (1, 2))
    keys, queries = (each.view(dtype).reshape(2, *[1] * (dtype == "G")) for each in (first, second))
    assert keylink.Index(keys).find(queries).tolist() == [0, 1]
    assert keylink.factorize(np.concatenate([keys, queries]))[0].tolist() == [0, 1, 0, 1]


@pytest.fixture
def uint256(monkeypatch):
    """Stands in for QuSpin, whose type is 4 limbs, the number in use, and 8 bytes of padding."""
    dtype = np.dtype("V48")
    monkeypatch.setitem(sys.modules, "quspin.basis", SimpleNamespace(uint256=dtype))
    return dtype


CLEAN = np.array([[5, 0, 0, 0, 1, 0], [5, 1, 0, 0, 2, 0]], np.uint64)
DIRTY = np.array([[5, 1, 9, 9, 2, 77], [5, 1, 0, 0, 1, 88], [5, 2, 0, 0, 2, 0]], np.uint64)


@pytest.mark.parametrize("kind", FOR_LONG_ROWS)
def test_quspin_states_are_compared_by_value(device, kind, uint256):
    clean, dirty = (words.view(uint256).reshape(-1) for words in (CLEAN, DIRTY))
    assert_finds(build(kind, clean, device), dirty, [1, 0, -1])
    assert_finds(copy.deepcopy(build(kind, dirty, device)), clean, [1, 0])
    assert DIRTY[0].tolist() == [5, 1, 9, 9, 2, 77]


def test_plain_bytes_of_the_same_size_are_not_taken_for_states(uint256):
    digests = np.concatenate([CLEAN, DIRTY]).view("V48").reshape(-1)
    assert keylink.factorize(digests)[0].tolist() == [0, 1, 2, 3, 4]


def test_states_from_quspin_itself():
    basis = pytest.importorskip("quspin.basis")
    states = np.stack([basis.python_int_to_basis_int(n, dtype=basis.uint256) for n in (3, 3 << 64)])
    shifted = basis.bitwise_rightshift(states[1:], np.array([64], np.uint32))
    assert keylink.Index(states).find(shifted).tolist() == [0]


def test_float_rows_match_bit_by_bit():
    index, queries = keylink.Index(np.array([[0.0, 1.0]])), np.array([[-0.0, 1.0]])
    assert (index.find(queries).tolist(), index.find(queries + 0.0).tolist()) == ([-1], [0])


@pytest.mark.parametrize("kind", FOR_ROWS)
def test_dates_in_another_unit_are_converted_and_other_types_refused(kind):
    days = np.array(["1970-01-02", "2024-05-06"], "M8[D]")
    table = copy.deepcopy(build(kind, days, "cpu"))
    assert_finds(table, days[::-1], [1, 0])
    assert_finds(table, days.astype("M8[s]"), [0, 1])
    if kind != "DistinctCounter":
        assert_finds(table, days.astype("M8[s]") + np.arange(2).astype("m8[s]"), [0, -1])
    for other in (days.view("m8[D]"), days.view(np.int64)):
        with pytest.raises(TypeError, match=r"the table has datetime64\[D\]"):
            assert_finds(table, other, [0, 1])


@pytest.mark.parametrize(
    "misuse",
    [
        lambda dates: keylink.HashMap("int64", "float64").insert([1], dates),
        lambda dates: keylink.FrozenMap([1], [0.5]).get([1], out=dates),
        lambda dates: keylink.Index([[0]]).find(dates.reshape(1, 1)),
    ],
)
def test_dates_are_not_read_as_numbers(misuse):
    with pytest.raises(TypeError, match="the type is datetime64"):
        misuse(np.zeros(1, "M8[D]"))


def longest_rows():
    rows = np.zeros((3, 2**16), np.uint8)
    rows[:, -1] = 1, 2, 3
    return rows


@pytest.mark.parametrize("kind", FOR_LONG_ROWS)
def test_a_row_of_65536_bytes(device, kind, tmp_path):
    rows = longest_rows()
    table = build(kind, rows[:2], device)
    assert_finds(table, rows, [0, 1, -1])
    table.save(tmp_path / "table")
    assert_finds(keylink.load(tmp_path / "table"), rows, [0, 1, -1])


def test_the_longest_rows_as_results_and_their_limit():
    rows = longest_rows()
    np.testing.assert_array_equal(keylink.FrozenMap([7, 8, 9], rows)[9], rows[2], strict=True)
    np.testing.assert_array_equal(keylink.Index(rows).key_at([1]), rows[1:2], strict=True)
    with pytest.raises(TypeError, match="int8"):
        keylink.Index(rows).find(rows.view(np.int8))
    with pytest.raises(ValueError, match="65537 bytes, and the most is 65536"):
        keylink.Index(np.zeros((1, 2**16 + 1), np.uint8))


@pytest.mark.parametrize("kind", KINDS)
def test_a_table_is_not_a_sequence(kind):
    with pytest.raises(TypeError, match="not reversible"):
        reversed(build(kind, np.array([0, 1, 2]), "cpu"))


@pytest.mark.parametrize("kind", ["S", "U"])
def test_strings_compare_by_value_across_widths(device, kind, tmp_path):
    keys = np.array(["ab", "abc", ""], kind)
    index = keylink.Index(keys, device=device)
    index.save(tmp_path / "table")
    for table in (index, keylink.load(tmp_path / "table")):
        assert table.find(np.array(["abcd", "abc", "ab", ""], f"{kind}9")).tolist() == [-1, 1, 0, 2]
    assert index.find(np.ma.array(keys[:1].astype(f"{kind}2"), mask=[True])).tolist() == [-1]
    too_long = np.ma.array(np.array(["abcd", "wxyz", "ab"], kind), mask=[False, True, False])
    assert index.find(too_long).tolist() == [-1, -1, 0]
    assert [index[key] for key in keys.tolist()] == [0, 1, 2]
    assert np.array("abcd", kind).item() not in index
    table = keylink.HashSet(keys.dtype, device=device)
    with pytest.raises(OverflowError, match="cannot hold the item at position 1"):
        table.insert(np.array(["a", "abcd"], kind))
    assert len(table) == 0
