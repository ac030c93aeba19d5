"""A HashMap as a dict and as a vocabulary, and the frameworks' names for types and devices."""

import copy
import pickle

import numpy as np
import pytest

import keylink
from keylink._devices import parse_device


def test_a_map_follows_a_dict(device):
    table = keylink.HashMap("int64", "float64", device=device)
    model: dict[int, float] = {}
    for either in (table, model):
        either[7] = 0.5
        either.update({3: 1.5, 7: 2.5, 9: 3.5})
        either.update([(4, 4.5), (4, 5.5)])
        either.update({})
        del either[3]
        assert (either.pop(9), either.pop(9, None)) == (3.5, None)
        for remove in (either.pop, either.__delitem__):
            with pytest.raises(KeyError):
                remove(3)
    assert dict(zip(*table.items(), strict=True)) == model
    assert sorted(table.values()) == sorted(model.values())


def test_a_copy_is_a_table_of_its_own(device):
    table = keylink.HashMap((np.int32, 2), "int32", device=device)
    table[1, 2] = 3
    for other in (table.copy(), copy.copy(table)):
        other[1, 2] = 4
        assert (table[1, 2], other[1, 2], other.device) == (3, 4, device)
    table.update(other)
    assert table[1, 2] == 4


def test_an_assignment_that_finds_no_room_raises():
    table = keylink.HashMap("int64", "int64", capacity=1)
    table.set_growth(0)
    with pytest.raises(keylink.TableFullError):
        table.update(dict.fromkeys(range(100), 1))
    with pytest.raises(keylink.TableFullError):
        table[-500] = 1
    with pytest.raises(TypeError, match="one key"):
        table[[1, 2]] = 1


def test_encode_numbers_as_a_dict_would_however_the_keys_are_batched(device):
    keys = np.random.default_rng(1).zipf(1.2, 60_000).astype(np.uint64) * np.uint64(2**40 + 1)
    model: dict[int, int] = {}
    expected = [model.setdefault(key, len(model)) for key in keys.tolist()]
    vocabulary = keylink.HashMap("uint64", "int32", device=device)
    numbers = [vocabulary.encode(batch) for batch in np.array_split(keys, 7)]
    assert np.concatenate(numbers).tolist() == expected
    assert pickle.loads(pickle.dumps(vocabulary)).next_number == len(model)


def test_encode_stops_at_its_limit_and_goes_on_from_the_next_number(device):
    vocabulary = keylink.HashMap((np.int16, 2), "int64", device=device)
    vocabulary.next_number = 5
    rows = np.array([[[1, 1], [0, 2]], [[1, 1], [3, 3]]], np.int16)
    assert vocabulary.encode(rows, limit=7).tolist() == [[5, 6], [5, -1]]
    assert (len(vocabulary), vocabulary.encode((3, 3))) == (2, 7)


def test_encode_ignores_padding():
    record = np.dtype([("a", "u1"), ("b", "u4")], align=True)
    keys = np.zeros(2, record)
    keys.view(np.uint8)[9] = 0xFF
    vocabulary = keylink.HashMap(record, "int32")
    assert (vocabulary.encode(keys).tolist(), vocabulary.next_number) == ([0, 0], 1)


def test_encode_refuses_with_the_cause():
    with pytest.raises(TypeError, match="integers"):
        keylink.HashMap("int64", "float32").encode([1])
    small = keylink.HashMap("int8", "int32", capacity=1)
    with pytest.raises(OverflowError, match="300 at position 2"):
        small.encode(np.array([1, 1, 300]))
    assert small.next_number == len(small) == 0
    small.set_growth(0)
    with pytest.raises(keylink.TableFullError, match="limit"):
        small.encode(np.arange(100))


def test_the_frameworks_name_types_and_devices():
    import jax
    import numba
    import torch

    for dtype in (torch.int32, numba.int32, jax.numpy.int32):
        table = keylink.HashMap((dtype, 3), dtype, device=torch.device("cpu"))
        assert table.key_dtype == table.value_dtype == np.int32
        assert table.key_shape == (3,)
    named = [0, np.int64(3), torch.device("cuda", 1), jax.devices("cpu")[0]]
    assert [str(parse_device(device)) for device in named] == ["cuda:0", "cuda:3", "cuda:1", "cpu"]
    for device in (True, -1, "0", 1.0):
        with pytest.raises(ValueError, match="the device is"):
            parse_device(device)
