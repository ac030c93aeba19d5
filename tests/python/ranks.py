"""Checks of the sharded tables, which every rank runs. test_distributed.py starts the ranks.

usage: ranks.py mpi|gloo|nccl DEVICE LIBRARY FOLDER CHECK...
"""

import importlib
import json
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import keylink
from keylink.distributed import ShardedHashMap, ShardedIndex, _arrays, _files, _transports
from kinds import CASES

TRANSPORT, DEVICE, LIBRARY, FOLDER = sys.argv[1:5]
if TRANSPORT == "mpi":
    GROUP = importlib.import_module("mpi4py.MPI").COMM_WORLD
    RANK, SIZE = GROUP.rank, GROUP.size
else:
    distributed = importlib.import_module("torch.distributed")
    distributed.init_process_group(TRANSPORT)
    GROUP, RANK, SIZE = (
        distributed.group.WORLD,
        distributed.get_rank(),
        distributed.get_world_size(),
    )
LAST = RANK == SIZE - 1


def put(array):
    """In the library under test."""
    library = importlib.import_module(LIBRARY)
    array = np.ascontiguousarray(array)
    return library.asarray(array, device=DEVICE) if LIBRARY == "torch" else library.asarray(array)


def share(array, rank=RANK):
    """The rank's stretch. They are uneven, and with several ranks the second has none."""
    weights = np.array([0, 3, 0, 1, 2][: SIZE + 1]).cumsum()
    first, last = weights[rank : rank + 2] * len(array) // weights[-1]
    return array[first:last]


def index_agrees_with_one_table():
    random = np.random.default_rng(1)
    keys = random.permutation(np.arange(-20_000, 20_000) * 2**33)
    index, whole = ShardedIndex(put(share(keys)), GROUP), keylink.Index(keys)
    assert len(index) == len(keys)
    assert index.shard.device == DEVICE
    owned = keylink.partition(keys, SIZE) == RANK
    assert np.array_equal(index.shard.get(keys, -1), np.where(owned, np.arange(len(keys)), -1))

    queries = np.random.default_rng(RANK).integers(-30_000, 30_000, (RANK * 7, 100)) * 2**33
    found = index.find(put(queries))
    assert (type(found), tuple(found.shape)) == (type(put(queries)), queries.shape)
    assert found.tolist() == whole.find(queries).tolist()
    assert index.contains(put(keys[:9] + RANK % 2)).tolist() == [RANK % 2 == 0] * 9
    assert index.find(put(np.array([0, 1], "i1")) if LAST else []).tolist() == [whole[0], -1] * LAST
    assert index.find([0, 2**70, -(2**33)]).tolist() == [whole[0], -1, whole[-(2**33)]]
    assert index.find(0) == whole[0]
    assert index.find(np.ma.array([0, 0], mask=[True, False])).tolist() == [-1, whole[0]]


def awkward_keys():
    for keys, queries, positions in CASES.values():
        index = ShardedIndex(share(keys) if len(share(keys)) else [], GROUP, device=DEVICE)
        assert index.find(queries).tolist() == positions
        assert index.find(queries if LAST else queries[:0]).tolist() == positions * LAST


def map_agrees_with_one_table():
    random = np.random.default_rng(2)
    for key_type, value_type in (("int32", "float32"), (("int16", 3), "int64")):
        table = ShardedHashMap(key_type, value_type, GROUP, device=DEVICE)
        whole = keylink.HashMap(key_type, value_type)
        keys = random.integers(-9, 9, (5000, *whole.key_shape)).astype(whole.key_dtype)
        values = random.integers(0, 99, 5000).astype(value_type)
        table.add(put(share(keys)), put(share(values)))
        table.add(put(keys[:50]), 2)
        table.insert(put(share(keys + 5)), -4)
        whole.add(keys, values)
        whole.add(keys[:50], 2 * SIZE)
        whole.insert(keys + 5, -4)
        assert len(table) == len(whole)
        queries = share(keys + 7)
        assert table.get(put(queries), -1).tolist() == whole.get(queries, -1).tolist()


def long_exchanges_go_in_pieces():
    with mock.patch.object(_transports, "MOST_MESSAGE_BYTES", 1001):
        index = ShardedIndex(put(share(np.arange(9000) * 3)), GROUP)
        assert index.find(put(np.arange(9000) * 3)).tolist() == list(range(9000))


def over_two_gigabytes_go_to_one_rank():
    index = ShardedIndex([5, 6] if LAST else [], GROUP, device=DEVICE)
    queries = np.full(2**28 + 1000 if RANK == 0 else 0, 6)
    queries[-1:] = 5
    found = index.find(put(queries))
    assert RANK != 0 or (int(found.sum()), int(found[-1])) == (len(queries) - 1, 0)


def errors_reach_every_rank():
    last = f"on rank {SIZE - 1} of {SIZE}"
    with pytest.raises(
        ValueError, match=f"key 7 at position 0 of rank 0 and .* 2 of rank {SIZE - 1}"
    ):
        ShardedIndex(put([7 + RANK, 100 + RANK] + [7] * LAST), GROUP)
    with pytest.raises(TypeError, match="floats are refused"):
        ShardedIndex(put([1.5] if LAST else np.zeros(0, int)), GROUP)
    with pytest.raises(ValueError, match=f"{last}: the layout is 'tree'"):
        ShardedIndex([RANK], GROUP, layout="tree" if LAST else "auto")  # type: ignore[arg-type]
    with pytest.raises(TypeError, match=f"{last}: .*4 or 8 bytes"):
        ShardedHashMap("int32", "int8" if LAST else "int32", GROUP)

    index, table = (
        ShardedIndex([RANK], GROUP),
        ShardedHashMap("int8", "int32", GROUP, device=DEVICE),
    )
    with pytest.raises(TypeError, match=f"{last}: .*floats are refused"):
        index.find(put([0.5] if LAST else [0]))
    with pytest.raises(ValueError, match=f"{last}: the values have shape"):
        table.add([1, 2], [1, 2, 3] if LAST else 1)
    with pytest.raises(TypeError, match=f"{last}: the values are float32"):
        table.add([1], np.ones(1, np.float32 if LAST else np.int32))
    with pytest.raises(OverflowError, match="key 300"):
        table.add(put([300] if LAST else np.zeros(0, int)), 1)
    if SIZE > 1:
        with pytest.raises(TypeError, match=f"int64 on rank 0, but int32 on rank {SIZE - 1}"):
            ShardedIndex(np.array([RANK], np.int32 if LAST else np.int64), GROUP)
        with pytest.raises(TypeError, match=f"int32 on rank {SIZE - 1}"):
            index.find(np.array([RANK], np.int32 if LAST else np.int64))
        with pytest.raises(TypeError, match="the types are int8 keys to int32 on rank 0"):
            ShardedHashMap("int8", "int64" if LAST else "int32", GROUP)
        with pytest.raises(ValueError, match="one default"):
            table.get([1], RANK)

    # Memory runs out at each of a call's allocations in turn.
    empty, failures = _arrays.empty, 0
    for allowed in range(20):
        calls = iter(range(allowed if LAST else 99))

        def scarce(*arguments, calls=calls):
            if next(calls, None) is None:
                raise MemoryError("no room")
            return empty(*arguments)

        with mock.patch.object(_arrays, "empty", scarce):
            try:
                assert index.find(put(np.arange(SIZE))).tolist() == list(range(SIZE))
                break
            except MemoryError as error:
                failures += str(error) == f"{last}: no room"
    assert failures == allowed >= 2
    assert len(table) == 0


def saving():
    folder = Path(FOLDER) / "new" / "map"
    table = ShardedHashMap("int64", "int64", GROUP, device=DEVICE)
    table.add(np.arange(100), 1)
    table.save(folder)
    table.add(np.arange(100), 1)

    def saved_value():
        return ShardedHashMap.load(folder, GROUP, device=DEVICE).get([3, 100]).tolist()

    cut_short = mock.Mock(side_effect=OSError("the disk is full"))
    for owner, name, fails in ((keylink.HashMap, "save", LAST), (_files, "_flush", RANK == 0)):
        with (
            mock.patch.object(owner, name, cut_short if fails else getattr(owner, name)),
            pytest.raises(OSError, match="the disk is full"),
        ):
            table.save(folder)
        assert saved_value() == [SIZE, 0]
    table.save(folder)
    assert len(list(folder.iterdir())) == SIZE + 1
    assert saved_value() == [2 * SIZE, 0]

    with pytest.raises(TypeError, match="holds a ShardedHashMap, not a ShardedIndex"):
        ShardedIndex.load(folder, GROUP)
    with pytest.raises(FileNotFoundError, match=r"manifest\.json"):
        ShardedIndex.load(FOLDER, GROUP)
    ShardedIndex(share(np.arange(50)[::-1]), GROUP).save(folder)
    index = ShardedIndex.load(folder, GROUP, device=DEVICE)
    assert index.find([49, 0, 50]).tolist() == [0, 49, -1]

    manifest = json.loads((folder / "manifest.json").read_text())
    for change, message in (
        ({"ranks": 9}, f"saved by 9 ranks, and cannot be loaded by {SIZE}"),
        ({"set": "../other"}, "damaged"),
        ({"version": 2}, "has version 2"),
    ):
        len(index)  # a barrier
        if RANK == 0:
            (folder / "manifest.json").write_text(json.dumps(manifest | change))
        len(index)
        with pytest.raises(ValueError, match=message):
            ShardedIndex.load(folder, GROUP)


for check in sys.argv[5:]:
    globals()[check]()
if TRANSPORT != "mpi":
    survivor = ShardedIndex([RANK], GROUP)
    del GROUP
    distributed.destroy_process_group()
    with pytest.raises(RuntimeError, match="group has been destroyed"):
        survivor.find([0])
print(f"rank {RANK} passed")
