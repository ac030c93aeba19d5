import numpy as np
import pytest

import keylink
from kinds import padded
from samples import wide

SEED, WORD = 0x243F6A8885A308D3, 2**64


def mix(bits):
    bits %= WORD
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % WORD
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % WORD
    return bits ^ bits >> 31


def owner(key, parts):
    """The formula of docs/distributed.md, for an integer or a row's bytes."""
    if isinstance(key, int):
        state = mix(key % WORD ^ (mix((key >> 64) + SEED) + (key < 0)) % WORD)
    else:
        state = SEED
        for at in range(0, len(key), 8):
            state = (mix(state ^ int.from_bytes(key[at : at + 8], "little")) + SEED) % WORD
    return (mix(state + SEED) >> 32) * parts >> 32


@pytest.mark.parametrize("parts", [1, 7, 65536])
def test_integers_go_by_value(device, parts):
    small = [0, 1, -1, -128, 127]
    for dtype in ("int8", ">i4", "int64"):
        owners = keylink.partition(np.array(small, dtype), parts, device=device)
        assert owners.tolist() == [owner(key, parts) for key in small]
    for keys in (small, [2**63, 2**64 - 1], [1, 2**64, 2**128 - 1], [-(2**100), 5]):
        assert keylink.partition(keys, parts, device=device).tolist() == [
            owner(key, parts) for key in keys
        ]
    assert keylink.partition(wide([1]), parts, device=device)[0] == owner(1, parts)


def test_rows_go_by_their_bytes_without_padding(device):
    rows = np.array([[0, 0, 0], [1, 2, 3], [-1, -1, -1]], np.int32)
    assert keylink.partition(rows, 65536, device=device).tolist() == [
        owner(row.tobytes(), 65536) for row in rows
    ]
    records = [(1, 3), (2, 4)]
    expected = [owner(record.tobytes(), 999) for record in padded(records, 0)]
    assert keylink.partition(padded(records, 0xCD), 999, device=device).tolist() == expected


def test_grouping(device):
    keys = np.random.default_rng(2).integers(0, 50, (3000, 2))[::-1]
    grouped, places, counts = keylink.group_by_owner(keys, 5, device=device)
    owners = keylink.partition(keys, 5)
    assert np.array_equal(grouped, keys[np.argsort(owners, kind="stable")])
    assert np.array_equal(grouped[places], keys)
    assert counts.tolist() == np.bincount(owners).tolist()
    assert keylink.group_by_owner([], 2)[2].tolist() == [0, 0]


@pytest.mark.parametrize("function", [keylink.partition, keylink.group_by_owner])
def test_bad_input(function):
    for parts in (0, -1, 2**16 + 1, 2**70):
        with pytest.raises(ValueError, match="parts"):
            function([1], parts)
    with pytest.raises(TypeError, match="floats are refused"):
        function(np.ones(2), 2)
    with pytest.raises(ValueError, match="missing item at position 1"):
        function(np.ma.array([5, 7], mask=[False, True]), 2)
