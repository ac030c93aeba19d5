"""Awkward input to compiled code, with every kind of table in one kernel."""

import functools
import gc
import weakref
from types import SimpleNamespace

import numba
import numpy as np
import pytest
from numba import cuda
from numba.core.errors import NumbaError
from numba.cuda import dispatcher

import keylink
from compiling import assert_inlined, compile_for, linked_ptx
from keylink._devices import parse_device
from kinds import CASES, KINDS, assert_finds, build
from launching import COMPILERS, as_kernel, launcher
from samples import wide, write_late

TABLES = [kind for kind in KINDS if kind != "IndexBuilder"]


@pytest.fixture(params=COMPILERS)
def device(request):
    return request.param


def use_all(i, tables, queries, out):
    index, frozen_map, multimap, hash_set, hash_map, counter, written = tables
    query = queries[i]
    values = multimap.equal_range(query)
    out[i, 0] = index.find(query)
    out[i, 1] = frozen_map.get(query, -1)
    out[i, 2] = values[0] if len(values) else -1
    out[i, 3] = hash_map.get(query, -1)
    out[i, 4] = hash_set.contains(query)
    out[i, 5] = written.insert(query, i)[0]
    counter.add(query)


@functools.lru_cache(typed=True)
def runner(device):
    return launcher(use_all, device)


def arguments_for(case, device):
    keys, queries, _ = CASES[case]
    written = keylink.HashMap((keys.dtype, keys.shape[1:]), "int64", 8, device=device)
    tables = (*(build(kind, keys, device) for kind in TABLES), written)
    return len(queries), tables, queries, np.zeros((len(queries), 6), np.int64)


def assert_right_lookups(case, out):
    assert out[:, :5].tolist() == [[at] * 4 + [at >= 0] for at in CASES[case][2]]


def assert_right_answers(run, case, device):
    keys, queries, _ = CASES[case]
    count, tables, _, out = arguments_for(case, device)
    run(count, tables, queries, out)
    assert_right_lookups(case, out)
    counter, written = tables[-2:]
    in_bulk = build("DistinctCounter", keys, "cpu")
    in_bulk.add(queries)
    assert counter.estimate() == in_bulk.estimate()
    unfit = {"wider queries": [0, 1], "signed 128-bit queries": [1]}.get(case, [])
    outcomes = [keylink.UNFIT if i in unfit else keylink.INSERTED for i in range(count)]
    assert out[:, 5].tolist() == outcomes
    assert_finds(written, queries, [-1 if i in unfit else i for i in range(count)])


# The cases of one group have the same types, and so share a compilation.
@pytest.mark.parametrize(
    "cases",
    [
        ["extremes", "ascending extremes"],
        ["no keys", "one key", "signed", "descending"],
        ["wider queries"],
        ["signed 128-bit queries"],
        ["12 bytes"],
        ["padding"],
    ],
    ids=lambda cases: cases[0],
)
def test_awkward_keys(device, cases):
    for case in cases:
        assert_right_answers(runner(device), case, device)


@pytest.mark.parametrize("case", ["signed", "128 bits", "12 bytes", "padding"])
def test_every_kind_links_into_one_kernel(case):
    assert_inlined(linked_ptx(use_all, *arguments_for(case, "cpu")))


def test_debug_information(device):
    options = {} if device == "cpu" else {"opt": False}
    assert_right_answers(launcher(use_all, device, debug=True, **options), "signed", device)


def look_up(table, query):
    return query in table


def add(counter, query):
    counter.add(query)


@pytest.mark.parametrize("target", ["cpu", "cuda"])
@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize(
    ("keys", "query", "message"),
    [
        (np.array([2**63], np.uint64), numba.int64, r"numba\.uint64\(query\)"),
        (wide([2**63]), numba.int64, r"numba\.uint64\(query\)"),
        (wide([2**63], keylink.int128), numba.int64, r"numba\.uint64\(query\)"),
        (np.array([1]), numba.float64, "floats are refused"),
    ],
)
def test_a_query_that_could_miss_silently_is_refused(target, kind, keys, query, message):
    table = numba.typeof(build(kind, keys, "cpu"))
    with pytest.raises(NumbaError, match=message):
        compile_for(target, add if kind == "DistinctCounter" else look_up, table, query)


@pytest.mark.parametrize("kind", TABLES)
def test_a_table_on_another_device_is_refused(kind, monkeypatch):
    table = build(kind, np.array([1]), "cpu")
    kernel = SimpleNamespace(extensions=[], _prepare_args=None)
    for place in ("cpu", "cuda:1"):
        monkeypatch.setattr(table, "_device", parse_device(place))
        with pytest.raises(ValueError, match=f"on {place}.*on cuda:0"):
            dispatcher._Kernel._prepare_args(kernel, numba.typeof(table), table, 0, [], [])
    with pytest.raises(ValueError, match=r"on cuda:1.*on cpu"):
        numba.njit(lambda table: 0)(table)


@pytest.mark.gpu
def test_a_launch_refuses_tables_on_the_cpu():
    with pytest.raises(ValueError, match=r"on cpu.*on cuda:0"):
        launcher(lambda i, table, keys, out: None, "cuda")(1, keylink.Index([1]), *np.zeros((2, 1)))


@pytest.mark.gpu
def test_a_kernel_outlives_its_tables():
    cupy = pytest.importorskip("cupy")
    count, tables, queries, out = arguments_for("signed", "cuda")
    queries, on_gpu = cuda.to_device(queries), cuda.to_device(out)
    kernel, delayed = as_kernel(use_all), cupy.asarray(np.zeros(1, np.int32))
    kernel[1, 32](0, tables, queries, on_gpu)  # compiles it, and does nothing
    cuda.synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        write_late(cupy, delayed, delayed)
        kernel[1, 32, cuda.external_stream(stream.ptr)](count, tables, queries, on_gpu)
    del tables
    gc.collect()
    successors = arguments_for("descending", "cuda")[1]
    stream.synchronize()
    assert_right_lookups("signed", on_gpu.copy_to_host())
    assert successors[0][9] == 0


def returns_an_array(table):
    return table.equal_range(4)


def yields_later(table):
    yield table.equal_range(4)[0]


@pytest.mark.parametrize("function", [returns_an_array, yields_later])
def test_a_result_on_the_cpu_keeps_its_table_alive(function):
    table, compiled = keylink.MultiMap([4, 7], [30, 31]), numba.njit(function)
    result, memory = compiled(table), weakref.ref(table._handle)
    del table
    gc.collect()
    assert memory() is not None
    assert list(result) == [30]
    del result
    gc.collect()
    assert memory() is None


def test_a_placed_table_keeps_its_array_alive():
    @numba.njit
    def count_after_reuse(like):
        own = like.placed_at(np.empty(like.slot_bytes, np.uint8))
        own.clear()
        own.add(5, 2)
        other = np.zeros(like.slot_bytes, np.uint8)
        return own.get(5) + other.sum()

    assert count_after_reuse(keylink.HashMap("int32", "int32", 8)) == 2


def test_a_table_cannot_be_returned():
    with pytest.raises(NumbaError, match="cannot return its Index"):
        numba.njit(lambda index: index)(keylink.Index([1]))
