"""Each function here runs once for each of many threads: in a kernel, and in @njit code."""

import numba
import numpy as np
import pytest

from compiling import assert_inlined, compile_for, linked_ptx
from keylink import (
    FULL,
    INSERTED,
    PRESENT,
    UNFIT,
    DistinctCounter,
    HashMap,
    HashSet,
    MultiMap,
    MultiMapBuilder,
    TableFullError,
)
from launching import COMPILERS, cuda_for, launcher
from samples import as_dict


@pytest.fixture(params=COMPILERS)
def device(request):
    return request.param


def insert(i, table, keys, out):
    out[i] = table.insert(keys[i])


def add(i, table, keys, out):
    table.add(keys[i], out[i])


@pytest.mark.parametrize(("key", "value"), [("uint32", "float32"), ((np.int32, 3), "int64")])
def test_a_kernel_gives_the_same_contents_as_the_bulk_call(device, key, value):
    random = np.random.default_rng(1)
    ours, bulk = (HashMap(key, value, 5000, device=device) for _ in range(2))
    keys = random.integers(-9, 9, (5000, *ours.key_shape)).astype(ours.key_dtype)
    values = random.integers(0, 99, 5000).astype(value)
    launcher(add, device)(5000, ours, keys, values)
    bulk.add(keys, values)
    assert len(ours) == len(bulk) == len(np.unique(keys, axis=0))
    assert np.array_equal(ours.get(keys), bulk.get(keys))


def insert_pair(i, table, keys, out):
    out[i] = table.insert(keys[i], i)[0]


@pytest.mark.parametrize("has_values", [False, True])
def test_inserts_from_many_threads(device, has_values):
    run = launcher(insert_pair if has_values else insert, device)
    table = (HashMap("int32", "int64", 8) if has_values else HashSet("int32", 8)).to(device)
    out = np.zeros(1000, np.uint8)
    run(1000, table, np.full(1000, -1), out)
    assert np.bincount(out).tolist() == [1, 999]
    if isinstance(table, HashMap):
        assert table[-1] == out.argmin()
    run(1, table, np.array([2**32 + 5]), out)
    assert out[0] == UNFIT

    keys = np.arange(-1, 999)
    run(1000, table, keys, out)
    assert (set(out.tolist()), table.was_full()) == ({INSERTED, PRESENT, FULL}, True)
    assert np.array_equal(table.contains(keys), out != FULL)

    table.reserve(1000)  # which moves the table
    run(1000, table, keys, out)
    assert sorted(table.keys()) == keys.tolist()


def every_operation(i, table, keys, out):
    key = keys[i]
    out[0], out[1] = table.number(key)
    out[2], out[3] = table.insert(key, 5)
    out[4] = table.insert_or_assign(key, 5)[1]
    out[5] = table.add(key, 2)[1]
    out[6] = table.min(key, -3)[1]
    out[7] = table.max(key, value=4)[1]
    out[8] = table.get(key, concurrent=True)
    out[9] = table.erase(key) + 2 * table.erase(key) + 4 * table.contains(key, True)
    out[10] = table.get(key, -1, True)
    out[11], out[12] = table.find(keys[1])
    out[13] = table[keys[1]] + (keys[1] in table) + table.capacity


def test_every_operation(device):
    table, out = HashMap("int64", "int32", 100, device=device), np.zeros(14, np.int64)
    table.insert(8, 20)
    launcher(every_operation, device)(1, table, np.array([3, 8]), out)
    assert out.tolist() == [INSERTED, 0, PRESENT, 0, 5, 7, -3, 4, 4, 1, -1, 1, 20, 121]
    assert as_dict(table) == {8: 20}


def count_in_own_memory(i, table, keys, out):
    own = table.placed_at(out[i, 2:])
    own.clear()
    for key in keys:
        own.add(key + i, 1)
    for slot in range(own.slot_count):
        used, key, count = own.read_slot(slot)
        if used:
            out[i, 0] += key * count
            out[i, 1] += 1


def test_many_small_tables_in_one_array(device):
    like = HashMap("int32", "int32", 8, device=device)
    run, keys = launcher(count_in_own_memory, device), np.array([-1, 5, 5, 9])
    out = np.zeros((3, 2 + like.slot_bytes // 8), np.int64)
    run(3, like, keys, out)
    assert (out[:, :2].tolist(), len(like)) == ([[18, 3], [22, 3], [26, 3]], 0)
    if device == "cpu":
        with pytest.raises(ValueError, match="smaller than"):
            run(1, like, keys, np.zeros((1, 4), np.int64))


def shared_memory_kernel(cuda):
    def count_in_shared_memory(like, total, keys):
        own = like.placed_at(cuda.shared.array(4096, np.uint8, alignment=16))
        own.clear(cuda.threadIdx.x, cuda.blockDim.x)
        cuda.syncthreads()
        own.add(keys[cuda.grid(1)], 1)
        cuda.syncthreads()
        for slot in range(cuda.threadIdx.x, own.slot_count, cuda.blockDim.x):
            used, key, count = own.read_slot(slot)
            if used:
                total.add(key, count)

    return count_in_shared_memory


@pytest.mark.parametrize("device", COMPILERS[1:])
def test_a_table_in_shared_memory(device):
    cuda = cuda_for(device)
    like, total = (HashMap("int32", "int32", 128, device="cuda") for _ in range(2))
    cuda.jit(shared_memory_kernel(cuda))[8, 128](like, total, cuda.to_device(np.arange(1024) % 64))
    assert as_dict(total) == dict.fromkeys(range(64), 16)


def join(i, table, keys, out):
    out[i] = 1000 * table.count(keys[i]) + 100 * (keys[i] in table)
    for value in table.equal_range(keys[i]):
        out[i] += value


def last_of_rows(i, table, keys, out):
    out[i] = table[keys[i]][-1, 1]


def test_multimap(device):
    table, out = MultiMap([4, 7], np.array([1, 2], np.int16), device=device), np.zeros(3, np.int64)
    table.extend([4], [30])
    launcher(join, device)(3, table, np.array([4, 5, 7]), out)
    assert out.tolist() == [2131, 0, 1102]
    rows = MultiMap([4, 4], [[1, 2], [3, 9]], device=device)
    launcher(last_of_rows, device)(1, rows, np.array([4]), out)
    assert out[0] == 9


def append(i, builder, keys, out):
    out[i] = builder.insert(keys[i], (i, -i))


def test_kernels_fill_a_multimap(device):
    run, keys, out = launcher(append, device), np.arange(900) % 9, np.zeros(900, np.uint8)
    small = MultiMapBuilder("int8", ("float32", 2), 100, device=device)
    run(900, small, keys, out)
    assert (len(small), (out == INSERTED).sum(), (out == FULL).sum()) == (900, 100, 800)
    with pytest.raises(TableFullError, match="given 900 pairs, but its capacity is 100"):
        small.finish()
    small.clear()
    run(1, small, np.array([128]), out)
    assert out[0] == UNFIT
    with pytest.raises(OverflowError, match="do not fit int8"):
        small.finish()

    builder = MultiMapBuilder("int8", ("float32", 2), 900, device=device)
    run(900, builder, keys, out)
    table = builder.finish(MultiMap(np.array([4], "i1"), np.array([[-5, 5]], "f4"), device=device))
    assert (table.device, len(table)) == (builder.device, 901)
    assert sorted(table[4].tolist()) == [[i, -i] for i in range(-5, 900, 9)]


def count(i, counter, keys, out):
    counter.add(keys[i])


def test_counter(device):
    ours, bulk, keys = DistinctCounter(device=device), DistinctCounter(), np.arange(-2500, 2500)
    launcher(count, device)(5000, ours, keys.astype(np.int32), np.zeros(1))
    bulk.add(keys)
    assert ours.estimate() == bulk.estimate() == pytest.approx(5000, rel=0.05)


INTEGERS = np.zeros(1, np.int64)
MAP = HashMap("int32", "int32")


@pytest.mark.parametrize(
    ("kernel", "arguments", "instruction"),
    [
        (every_operation, (0, HashMap("int64", "int64"), INTEGERS, INTEGERS), "atom"),
        (insert, (0, HashSet((np.int32, 3)), np.zeros((1, 3), np.int32), INTEGERS), "atom"),
        (shared_memory_kernel(cuda_for("cuda")), (MAP, MAP, INTEGERS), "atom"),
        (join, (0, MultiMap([1], [1]), INTEGERS, INTEGERS), "ld.global.nc"),
        (append, (0, MultiMapBuilder("int8", ("int16", 2), 1), INTEGERS, INTEGERS), "atom"),
        (count, (0, DistinctCounter(), INTEGERS, INTEGERS), "atom"),
    ],
)
def test_operations_are_inlined(kernel, arguments, instruction):
    assert_inlined(linked_ptx(kernel, *arguments), instruction)


@pytest.mark.parametrize("target", ["cpu", "cuda"])
@pytest.mark.parametrize(
    ("function", "table", "message"),
    [
        (lambda t, key: t.add(key, 0.5), MAP, "value is float64"),
        (lambda t, key: t.insert(key), MAP, "missing a required argument: 'value'"),
        (lambda t, key: t.add(key, 1), HashSet("int32"), "'add'.*HashSet"),
        (lambda t, key: t.number(key), HashMap("int32", "float32"), "number needs integers"),
        (lambda t, key: t.min(key, 1), HashMap("int32", "complex64"), "integers or floats"),
        (lambda t, key: t.find(key, key), MAP, "True or False"),
        (lambda t, key: t.placed_at(key), MAP, "contiguous, writable array"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(target, function, table, message):
    with pytest.raises(numba.core.errors.NumbaError, match=message):
        compile_for(target, function, numba.typeof(table), numba.int64)
