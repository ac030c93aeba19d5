"""Awkward input to the bulk calls, for every kind of table."""

import numpy as np
import pytest

import keylink
from kinds import CASES, KINDS, WITH_VALUES, assert_finds, build, size, values_of
from samples import write_late

UNSUITABLE = {
    "IndexBuilder": ["extremes", "12 bytes", "padding"],  # these keys have no order
    "DistinctCounter": ["signed 128-bit queries"],  # -1 and 2**128 - 1 have one hash
}


@pytest.mark.parametrize(
    ("kind", "case"),
    [(kind, case) for kind in KINDS for case in CASES if case not in UNSUITABLE.get(kind, [])],
)
def test_awkward_keys(device, kind, case):
    keys, queries, positions = CASES[case]
    table = build(kind, keys, device)
    assert size(table) == len(keys)
    assert_finds(table, queries, positions)
    assert_finds(table, [], [])


@pytest.mark.parametrize("kind", WITH_VALUES)
@pytest.mark.parametrize("dtype", [np.uint32, np.uint64])
def test_no_value_is_reserved(device, kind, dtype):
    ones = np.iinfo(dtype).max
    keys = np.array([0, ones, 1, ones - 1], dtype)
    for values in ([0, ones, ones, 0], [ones, 0, 0, ones]):
        table = build(kind, keys, device, np.array(values, dtype))
        assert values_of(table, [*keys, 2], 7) == [*values, 7]


@pytest.mark.parametrize(
    ("kind", "keys", "message"),
    [
        (kind, keys, message)
        for kind in ("Index", "FrozenMap")
        for keys, message in [
            (lambda: np.array([7, 3, 7]), "key 7 at positions 0 and 2"),
            (lambda: np.pad([7, 3, 9], (0, 10**6)), r"key 0 at positions \d+ and \d+"),
            (lambda: np.tile(np.arange(10**5), 2), r"key (\d+) at positions \1 and 10*\1$"),
        ]
    ]
    + [
        ("IndexBuilder", lambda: np.array([7, 7]), "key 7 at positions 0 and 1"),
        ("IndexBuilder", lambda: np.array([7, 3, 7]), "position 2, where 7 follows 3"),
        ("IndexBuilder", lambda: np.pad([7, 3], (0, 10**6)), "key 0 at positions 2 and 3"),
    ],
)
def test_a_duplicate_is_named(device, kind, keys, message):
    with pytest.raises(ValueError, match=message):
        build(kind, keys(), device)


@pytest.mark.parametrize("kind", ["MultiMap", "HashSet", "HashMap", "DistinctCounter"])
def test_other_kinds_take_duplicates(device, kind):
    keys = np.pad([7, 3, 7], (0, 10**6))
    table = build(kind, keys, device)
    if kind == "MultiMap":
        assert (table.count([0, 3]).tolist(), table[7].tolist()) == ([10**6, 1], [0, 2])
    else:
        assert size(table) == 3


@pytest.mark.parametrize("kind", KINDS)
def test_floats_are_refused(kind):
    with pytest.raises(TypeError, match="floats are refused"):
        build(kind, np.ones(1), "cpu")
    table = build(kind, np.array([1]), "cpu")
    for queries in (np.ones(1, np.float32), [1.0]):
        with pytest.raises(TypeError, match="float"):
            assert_finds(table, queries, [0])


@pytest.mark.parametrize("kind", WITH_VALUES)
@pytest.mark.parametrize("length", [1, 3])
def test_unequal_lengths_are_named(kind, length):
    with pytest.raises(ValueError, match=rf"\b2\b.*\b{length}\b"):
        build(kind, np.array([7, 3]), "cpu", np.arange(length))


VIEWS = {
    "misaligned": lambda array: array[1:],
    "every other": lambda array: array[::2],
    "reversed": lambda array: array[::-1],
    "column": lambda array: array.reshape(-1, 4)[:, 1],
}


def assert_acts_as_packed(kind, device, arrange):
    keys, values = arrange(np.arange(40, dtype=np.int32) * 1009), arrange(np.arange(40))
    table = build(kind, keys, device, values)
    positions = values.tolist() if kind in WITH_VALUES else list(range(len(keys)))
    assert size(table) == len(keys)
    assert_finds(table, keys.tolist(), positions)
    assert_finds(table, keys, positions)


@pytest.mark.parametrize("kind", KINDS)
def test_numpy_views_act_as_packed_copies(device, kind):
    for view in VIEWS.values():
        assert_acts_as_packed(kind, device, view)
    assert_acts_as_packed(kind, device, lambda array: array.astype(array.dtype.newbyteorder(">")))


@pytest.mark.gpu
@pytest.mark.parametrize("kind", KINDS)
def test_cupy_views_act_as_packed_copies(kind):
    cupy = pytest.importorskip("cupy")
    for view in VIEWS.values():
        assert_acts_as_packed(kind, "cuda", lambda array, view=view: view(cupy.asarray(array)))


@pytest.mark.gpu
@pytest.mark.parametrize("kind", KINDS)
def test_a_build_waits_for_the_stream_that_makes_its_keys(kind):
    cupy = pytest.importorskip("cupy")
    source = cupy.asarray(np.array([3, 4, 7], np.int32))
    for stream in (None, cupy.cuda.Stream(non_blocking=True)):
        keys = cupy.asarray(np.zeros(3, np.int32))
        cupy.cuda.Device().synchronize()
        with cupy.cuda.Stream(non_blocking=True):
            write_late(cupy, keys, source)
            table = build(kind, keys, "cuda", stream=stream)
        cupy.cuda.Device().synchronize()
        assert_finds(table, [7, 0, 3], [2, -1, 0])


PAIR, OTHER = np.zeros(1, "i4,i4"), np.zeros(1, "u4,f4")


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: keylink.Index(PAIR).find(OTHER),
        lambda: keylink.Index(np.zeros(1, "M8[D]")).find(np.zeros(1, "m8[D]")),
        lambda: keylink.FrozenMap([1], PAIR).get([1], out=OTHER.copy()),
        lambda: keylink.MultiMap(PAIR, [1]).extend(OTHER, [1]),
        lambda: keylink.MultiMap([1], PAIR).extend([1], OTHER),
        lambda: keylink.HashSet(PAIR.dtype).insert(OTHER),
        lambda: keylink.HashSet(PAIR.dtype).merge(keylink.HashSet(OTHER.dtype)),
        lambda: keylink.HashMap("int32", PAIR.dtype).insert([1], OTHER),
        lambda: keylink.DistinctCounter(key_dtype=PAIR.dtype).add(OTHER),
    ],
)
def test_another_type_of_the_same_size_is_refused(misuse):
    with pytest.raises(TypeError, match=r"the type is .*, but the table has"):
        misuse()
