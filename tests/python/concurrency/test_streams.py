"""The manual's rule for streams and lifetimes, behind streams that are busy."""

import gc
import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest

import keylink
from gpu_libraries import (
    LIBRARIES,
    POOLED,
    Numba,
    as_cupy,
    copy_on,
    listed,
    rehearsed,
    synchronize,
)
from samples import as_dict

pytestmark = pytest.mark.gpu

COUNT = 1024
KEYS = np.arange(COUNT) * 3 + 1
POSITIONS = list(range(COUNT))
# For a stream that must still be busy at the end of a scenario, which then releases it.
LONG = 5


@pytest.fixture(autouse=True)
def _no_collection():
    """Freeing an earlier test's table would wait for the GPU, or end a capture."""
    gc.collect()
    gc.disable()
    yield
    gc.enable()


@pytest.fixture(params=LIBRARIES)
def library(request):
    return request.param()


@pytest.fixture(params=POOLED)
def pooled(request):
    return request.param()


def fixed_map():
    """With growth off, updates only queue their work."""
    table = keylink.HashMap("int64", "int64", 4 * COUNT, device="cuda")
    table.set_growth(0)
    return table


def test_temporary_inputs_outlive_a_call_on_another_stream(library):
    index, side = keylink.Index(KEYS, device="cuda"), library.stream()
    keys, junk = library.array(KEYS), library.array(-KEYS)

    def scenario(busy):
        table, counter = fixed_map(), keylink.DistinctCounter(18, device="cuda")
        busy(side)
        positions = index.find(library.copy(keys), stream=side)
        table.add(library.copy(keys), library.copy(keys), stream=side)
        counter.add(library.copy(keys), stream=side)
        successors = [library.copy(junk) for _ in range(8)]
        assert listed(positions) == POSITIONS
        assert as_dict(table) == {key: key for key in KEYS.tolist()}
        estimate = counter.estimate()
        counter.add(KEYS)
        assert (counter.estimate(), listed(successors[0])) == (estimate, (-KEYS).tolist())

    rehearsed(scenario)


@pytest.mark.parametrize("limit", [None, -1], ids=["held", "too many to hold"])
def test_a_dropped_output_is_not_reused_under_the_kernel(pooled, limit, monkeypatch):
    if limit is not None:
        monkeypatch.setattr("keylink._streams._MAX_HELD_BYTES", limit)
    index, side, keys = keylink.Index(KEYS, device="cuda"), pooled.stream(), pooled.array(KEYS)

    def scenario(busy):
        busy(side)
        index.find(keys, out=pooled.copy(keys), stream=side)
        index.find(keys, stream=side)
        successors = [pooled.copy(keys) for _ in range(8)]
        assert all(listed(successor) == KEYS.tolist() for successor in successors)

    rehearsed(scenario)


def test_a_call_on_another_stream_blocks_neither_the_host_nor_the_current_stream(pooled):
    index, side, keys = keylink.Index(KEYS, device="cuda"), pooled.stream(), pooled.array(KEYS)
    table, queries, was_busy = fixed_map(), pooled.array(np.tile(KEYS, (3, 2))), []

    def scenario(busy):
        busy(side)
        index.find(pooled.copy(keys), stream=side)
        index.find(queries[:, :COUNT], stream=side)  # by way of a packed copy
        table.add(keys, keys, stream=side)
        as_cupy(None).synchronize()
        was_busy.append(not as_cupy(side).done)

    rehearsed(scenario, LONG)
    assert was_busy[-1]


def test_held_arrays_go_back_to_their_pool_without_another_call(pooled):
    index, side, keys = keylink.Index(KEYS, device="cuda"), pooled.stream(), pooled.array(KEYS)
    before = pooled.pool_bytes()
    index.find(pooled.copy(keys), stream=side)
    deadline = time.monotonic() + 30
    while pooled.pool_bytes() > before and time.monotonic() < deadline:
        time.sleep(0.01)
    assert pooled.pool_bytes() <= before


@pytest.mark.parametrize("producer_is_default", [True, False])
def test_a_call_waits_for_the_stream_of_its_arrays(library, producer_is_default):
    index, side, source = keylink.Index(KEYS, device="cuda"), library.stream(), library.array(KEYS)
    producer = None if producer_is_default else library.stream()

    def scenario(busy):
        queries = library.array(0 * KEYS, producer)
        busy(producer)
        copy_on(producer, queries, source)
        with library.using(producer):
            positions = index.find(queries, stream=side)
        assert listed(positions) == POSITIONS

    rehearsed(scenario)


def saved_size(table, folder):
    table.save(folder / "table")
    return len(keylink.load(folder / "table"))


def merged_size(table, folder):
    other = keylink.HashMap("int64", "int64")
    other.merge(table)
    return len(other)


def size_in_a_thread(table, folder):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(len, table).result()


SIZES = {
    "len": lambda table, folder: len(table),
    "save": saved_size,
    "pickle": lambda table, folder: len(pickle.loads(pickle.dumps(table))),
    "to": lambda table, folder: len(table.to("cpu")),
    "keys": lambda table, folder: len(table.keys()),
    "freeze": lambda table, folder: len(table.freeze()),
    "merge": merged_size,
    "contains": lambda table, folder: int(table.contains(KEYS).sum()),
    "reserve": lambda table, folder: table.reserve(8 * COUNT) or len(table),
    "thread": size_in_a_thread,
}


@pytest.mark.parametrize("inside", [True, False], ids=["inside", "after"])
@pytest.mark.parametrize("way", SIZES)
def test_a_call_with_no_gpu_array_follows_the_tables_earlier_work(library, way, inside, tmp_path):
    side = library.stream()
    keys = library.array(KEYS, side)

    def scenario(busy):
        table = fixed_map()
        with library.using(side):
            busy(side)
            table.add(keys, keys)
            if inside:
                assert SIZES[way](table, tmp_path) == COUNT
        if not inside:
            assert SIZES[way](table, tmp_path) == COUNT

    rehearsed(scenario)


def test_clear_keeps_its_place_between_updates(library):
    side = library.stream()
    first, second = library.array(KEYS, side), library.array(KEYS[:5] + 1, side)

    def scenario(busy):
        table, counter = fixed_map(), keylink.DistinctCounter(device="cuda")
        with library.using(side):
            busy(side)
            table.add(first, first)
            counter.add(first)
            table.clear()
            counter.clear()
            table.add(second, second)
            counter.add(second)
        synchronize()
        assert (len(table), round(counter.estimate())) == (5, 5)

    rehearsed(scenario)


def test_a_change_waits_for_lookups_on_other_streams(library):
    side, other, keys = library.stream(), library.stream(), library.array(KEYS)

    def scenario(busy):
        table = fixed_map()
        table.insert(KEYS, KEYS)
        busy(side)
        values = table.get(keys, stream=side)
        table.clear(stream=other)
        assert (listed(values), len(table)) == (KEYS.tolist(), 0)

    rehearsed(scenario)


def test_other_streams_follow_calls_on_the_default_one(library):
    side, keys = library.stream(), library.array(KEYS)
    values = library.array(KEYS)

    def scenario(busy):
        table = fixed_map()
        busy(None)
        table.add(keys, 1)
        assert table.size(stream=side) == COUNT
        busy(None)
        table.get(keys, out=values)
        table.clear(stream=side)
        assert (len(table), listed(values)) == (0, [1] * COUNT)

    rehearsed(scenario)


def test_a_table_outlives_the_stream_of_its_last_call():
    cupy = pytest.importorskip("cupy")
    keys = cupy.asarray(KEYS)

    def scenario(busy):
        table, side = fixed_map(), cupy.cuda.Stream(non_blocking=True)
        busy(side)
        table.add(keys, keys, stream=side)
        del side
        assert len(table) == COUNT

    rehearsed(scenario)


FILL = """extern "C" __global__ void fill(keylink::HashMapView<long long, long long> map) {
  map.add(threadIdx.x, 1);
}"""


@pytest.mark.parametrize("on_default", [False, True])
def test_a_count_follows_the_users_kernel(pooled, on_default):
    cupy, side = pytest.importorskip("cupy"), pooled.stream()
    kernel = cupy.RawKernel(keylink.cuda.header() + FILL, "fill", options=("-std=c++17",))
    launched_on = None if on_default else side

    def scenario(busy):
        table = fixed_map()
        busy(launched_on)
        kernel((1,), (32,), (keylink.cuda.argument(table),), stream=as_cupy(launched_on))
        with pooled.using(side):
            assert len(table) == 32

    rehearsed(scenario)


@pytest.mark.parametrize("table_device", ["cpu", "cuda"])
@pytest.mark.parametrize("call", ["find", "build", "insert"])
def test_a_call_waits_for_pinned_keys_that_a_stream_is_filling(library, call, table_device):
    index, side = keylink.Index(KEYS, device=table_device), library.stream()
    source, stream = library.array(KEYS), side if isinstance(library, Numba) else None

    def scenario(busy):
        keys, table = library.pinned(COUNT), keylink.HashSet("int64", device=table_device)
        with library.using(side):
            busy(side)
            copy_on(side, keys, source)
            if call == "find":
                assert index.find(keys, stream=stream).tolist() == POSITIONS
            elif call == "build":
                assert len(keylink.factorize(keys, device=table_device, stream=stream)[1]) == COUNT
            else:
                table.insert(keys, stream=stream)
                assert len(table) == COUNT

    rehearsed(scenario)


def test_a_graph_captures_an_update_with_one_value(library):
    table, keys = fixed_map(), library.array(KEYS)
    table.add(keys, 1)
    synchronize()
    launch = library.capture(lambda stream: table.add(keys, 1, stream=stream))
    assert set(as_dict(table).values()) == {1}
    launch()
    launch()
    synchronize()
    assert as_dict(table) == dict.fromkeys(KEYS.tolist(), 3)


def test_a_graph_captures_calls_on_the_current_stream(pooled):
    table, keys, out = fixed_map(), pooled.array(KEYS), pooled.array(KEYS)

    def work(stream):
        table.clear()
        table.add(keys, 5)
        table.get(keys, out=out)

    work(None)
    table.add(keys, 1)
    synchronize()
    launch = pooled.capture(work)
    launch()
    assert (listed(out), set(as_dict(table).values())) == ([5] * COUNT, {5})


def test_holding_arrays_does_not_end_a_capture(pooled, monkeypatch):
    index, side, keys = keylink.Index(KEYS, device="cuda"), pooled.stream(), pooled.array(KEYS)
    out = index.find(keys)
    synchronize()
    monkeypatch.setattr("keylink._streams._POLL_SECONDS", 0.5)
    index.find(pooled.copy(keys), stream=side)

    def work(stream):
        index.find(keys, out=out)
        time.sleep(0.7)  # in which the held array is released

    pooled.capture(work)()
    assert listed(out) == POSITIONS


@pytest.mark.parametrize("work", ["MultiMap", "growth"])
def test_builds_and_growth_do_not_wait_for_an_unrelated_stream(pooled, work):
    unrelated, own, keys = pooled.stream(), pooled.stream(), pooled.array(np.arange(50_000))
    tables: list[Any] = []
    was_busy = []

    def scenario(busy):
        tables.append(keylink.HashSet("int64", device="cuda"))
        with pooled.using(own):
            busy(unrelated)
            if work == "growth":
                tables[-1].insert(keys)
            else:
                tables.append(keylink.MultiMap(keys, keys))
        was_busy.append(not as_cupy(unrelated).done)

    rehearsed(scenario, LONG)
    assert (was_busy[-1], len(tables[-1])) == (True, 50_000)
