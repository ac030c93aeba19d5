"""Tables and their scratch come from the memory pool of the keys' library."""

import gc
import os

import numpy as np
import pytest

import gpu_libraries
import keylink
from gpu_libraries import POOLED, listed, synchronize
from kinds import assert_finds
from samples import run_function

COUNT = 200_000
KEYS = np.arange(COUNT) * 1009


@pytest.fixture(params=[pytest.param(each, marks=pytest.mark.gpu) for each in POOLED])
def library(request):
    gc.collect()
    return request.param()


def from_chunks(keys):
    builder = keylink.IndexBuilder("int64")
    builder.add(keys[:10])
    builder.add(keys[10:])
    return builder.finish()


def grown(keys):
    table = keylink.HashMap("int64", "int64", device="cuda")
    table.insert(keys, keys // 1009)
    return table


def extended(keys):
    table = keylink.MultiMap(keys[:10], keys[:10] // 1009)
    table.extend(KEYS[10:], np.arange(10, COUNT))
    return table


MAKERS = {
    "Index": lambda keys: keylink.Index(keys, layout="hashed"),
    "FrozenMap": lambda keys: keylink.FrozenMap(keys, keys // 1009),
    "MultiMap": lambda keys: keylink.MultiMap(keys, keys // 1009),
    "factorize": lambda keys: keylink.factorize(keys)[1],
    "IndexBuilder": from_chunks,
    "growth": grown,
    "freeze": lambda keys: grown(keys).freeze(),
    "extend": extended,
}


@pytest.mark.parametrize("on_side_stream", [False, True])
@pytest.mark.parametrize("maker", MAKERS)
def test_a_table_comes_from_the_pool_and_goes_back(library, maker, on_side_stream):
    keys, stream = library.array(KEYS), library.stream() if on_side_stream else None
    before = library.pool_bytes()
    with library.using(stream):
        table = MAKERS[maker](keys)
    del stream
    assert library.pool_bytes() - before >= table.nbytes
    assert_finds(table, [1009, 5, 1009 * (COUNT - 1)], [1, -1, COUNT - 1])
    assert_finds(table.to("cpu"), [1009], [1])
    del table
    assert library.pool_bytes() <= before


def test_scratch_comes_from_the_pool(library):
    keys, used = library.array(KEYS), []
    before = library.pool_bytes()
    index = keylink.Index(
        keys,
        layout="hashed",
        stream=library.stream(),
        progress=lambda done, total: used.append(library.pool_bytes() - before),
    )
    assert max(used) > index.nbytes + KEYS.nbytes // 2


@pytest.mark.skipif("PYTEST_XDIST_WORKER" in os.environ, reason="it takes the whole GPU")
def test_builds_while_the_pool_holds_the_card_idle(library):
    cupy, count = pytest.importorskip("cupy"), 20_000_000
    keys = library.array(np.arange(count))
    size = keylink.Index(keys, layout="hashed").nbytes
    small = keylink.HashMap("int64", "int64", device="cuda")
    library.empty_pool()
    synchronize()
    try:
        library.bytes(cupy.cuda.Device().mem_info[0] - size // 2)
        assert listed(keylink.Index(keys, layout="hashed").find(keys[-1:])) == [count - 1]
        # These have no keys to name a pool.
        assert keylink.HashMap("int64", "int64", count, device="cuda").nbytes > size
        small.reserve(count)
        assert small.nbytes > size
    finally:
        del small  # it may lie in the pool's large block, which could then not be freed
        library.empty_pool()


@pytest.mark.gpu
def test_the_limit_of_a_pool_is_a_memory_error():
    cupy = pytest.importorskip("cupy")
    keys, pool = cupy.asarray(KEYS), cupy.cuda.MemoryPool()
    pool.set_limit(2**16)
    with cupy.cuda.using_allocator(pool.malloc), pytest.raises(MemoryError, match="needs"):
        keylink.Index(keys, layout="hashed")
    assert pool.used_bytes() == 0


@pytest.mark.gpu
def test_an_asynchronous_pool_and_a_stream_set_by_use():
    cupy = pytest.importorskip("cupy")
    keys, current = cupy.asarray(KEYS), cupy.cuda.Stream().use()
    try:
        with cupy.cuda.using_allocator(cupy.cuda.malloc_async):
            index = keylink.Index(keys, layout="hashed", stream=cupy.cuda.Stream(non_blocking=True))
        assert (cupy.cuda.get_current_stream(), index[1009]) == (current, 1)
    finally:
        cupy.cuda.Stream.null.use()


def test_a_block_from_a_pool_has_an_ipc_handle(library):
    runtime = pytest.importorskip("cupy").cuda.runtime
    index = keylink.Index(library.array(KEYS))
    address = int(keylink.cuda.argument(index)["words"][0, 0])
    assert len(runtime.ipcGetMemHandle(address)) == 64


def exit_with_tables_and_held_arrays(name):
    library = getattr(gpu_libraries, name)()
    keys = library.array(KEYS)
    tables, side = [make(keys) for make in MAKERS.values()], library.stream()
    gpu_libraries.occupy(side, 0.1)
    tables[0].find(library.copy(keys), stream=side)
    return tables, side


def test_pooled_tables_exit_quietly(library):
    run_function(exit_with_tables_and_held_arrays, type(library).__name__)


def build_on_the_cpu_from(allocate):
    """The callbacks do not depend on the device, so a pool of NumPy arrays can try them."""
    from keylink._pools import Pool

    pool = Pool(allocate)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("keylink._options.Job.choose_pool", lambda job, *_: job._use(pool))
        try:
            return keylink.Index(KEYS, layout="hashed"), pool
        except BaseException:
            assert len(pool.keys() - {0}) == 0
            raise


def host_memory(nbytes, gpu, stream):
    memory = np.empty(nbytes + 63, np.uint8)
    return -memory.ctypes.data % 64 + memory.ctypes.data, None, memory


def test_the_library_holds_only_the_block_after_a_build():
    index, pool = build_on_the_cpu_from(host_memory)
    assert (index[1009], [held[2].size for held in pool.values()]) == (1, [index.nbytes + 63])
    del index
    assert len(pool) == 0


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
def test_an_exception_in_a_pool_ends_the_call_and_leaks_nothing(error):
    granted = iter(range(2))

    def allocate(nbytes, gpu, stream):
        if next(granted, None) is None:
            raise error
        return host_memory(nbytes, gpu, stream)

    with pytest.raises(error):
        build_on_the_cpu_from(allocate)
    assert keylink.Index(KEYS)[1009] == 1
