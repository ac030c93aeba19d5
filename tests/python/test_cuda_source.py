import numpy as np
import pytest
from cuda.core import Device, LaunchConfig, launch

import keylink
from compiling import compile_source

SOURCE = """
extern "C" __global__ void by_value(keylink::FrozenMapView<long long, double> map, double* out) {
  for (long long start = clock64(); clock64() - start < 20000000;) {}
  out[threadIdx.x] = map.get(threadIdx.x, -1.0);
}
extern "C" __global__ void by_pointer(const keylink::IndexView<long long>* index, long long* out) {
  out[threadIdx.x] = index->find(threadIdx.x);
}
extern "C" __global__ void fill(keylink::HashMapView<long long, int> map,
                                keylink::MultiMapView<long long, long long> pairs,
                                keylink::DistinctCounterView<> counter) {
  map.add(threadIdx.x, int(pairs.count(threadIdx.x)));
  counter.add(threadIdx.x);
}
extern "C" __global__ void fill_by_pointer(const keylink::HashSetView<int>* set) {
  set->insert(threadIdx.x);
}
"""


def test_the_header_compiles():
    assert b"by_pointer" in compile_source(SOURCE, 90).code


def test_emit():
    assert "map_row" in keylink.modules()
    assert b"keylink_map_get_u32" in keylink.emit("map_32", "ptx")
    assert keylink.emit("index_64", "bitcode").startswith(b"BC")


@pytest.mark.gpu
def test_a_cupy_kernel_outlives_its_table():
    cupy = pytest.importorskip("cupy")
    kernel = cupy.RawKernel(keylink.cuda.header() + SOURCE, "by_value", options=("-std=c++17",))
    table = keylink.FrozenMap([2, 0], [0.5, 1.5], device="cuda")
    out = cupy.asarray(np.zeros(3))
    with cupy.cuda.Stream(non_blocking=True) as stream:
        kernel((1,), (3,), (keylink.cuda.argument(table), out))
    del table
    successor = keylink.FrozenMap([2, 0], [8.0, 9.0], device="cuda")
    stream.synchronize()
    assert (out.tolist(), successor[0]) == ([1.5, -1, 0.5], 9)


@pytest.mark.gpu
def test_a_cuda_core_kernel():
    cupy = pytest.importorskip("cupy")
    card = Device()
    card.set_current()
    kernel = compile_source(SOURCE, card.arch).get_kernel("by_pointer")
    index, out = keylink.Index([2, 0], device="cuda"), cupy.empty(3, np.int64)
    stream = card.create_stream()
    launch(stream, LaunchConfig(grid=1, block=3), kernel, keylink.cuda.pointer(index), out.data.ptr)
    stream.sync()
    assert out.tolist() == [1, -1, 0]


@pytest.mark.gpu
def test_a_cupy_kernel_writes_to_tables():
    cupy = pytest.importorskip("cupy")
    kernel = cupy.RawKernel(keylink.cuda.header() + SOURCE, "fill", options=("-std=c++17",))
    table = keylink.HashMap("int64", "int32", 8, device="cuda")
    pairs = keylink.MultiMap(cupy.array([2, 0, 2]), cupy.arange(3))
    counter = keylink.DistinctCounter(device="cuda")
    kernel((1,), (3,), tuple(map(keylink.cuda.argument, (table, pairs, counter))))
    table.add(cupy.array([1, 1]), cupy.array(5, np.int32))
    keys, values = table.items(like=cupy.empty(0))
    assert (values[cupy.argsort(keys)].tolist(), round(counter.estimate())) == ([1, 10, 2], 3)
    assert pairs.retrieve(cupy.array([2]))[1].get().tolist() == [0, 2]


@pytest.mark.gpu
def test_a_pointer_follows_growth():
    card = Device()
    card.set_current()
    kernel, stream = (
        compile_source(SOURCE, card.arch).get_kernel("fill_by_pointer"),
        card.create_stream(),
    )
    table = keylink.HashSet("int32", device="cuda")
    for count in (4, 500):
        table.reserve(count)
        launch(stream, LaunchConfig(grid=1, block=count), kernel, keylink.cuda.pointer(table))
        assert table.size(stream=stream) == count
