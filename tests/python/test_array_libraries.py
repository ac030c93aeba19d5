import gc

import numpy as np
import pytest

import keylink
from samples import write_late

KEYS = np.array([7, 3, 9, 4], np.int32)
QUERIES = np.array([[3, 5, 7], [4, 9, 0]], np.int32)
POSITIONS = [[1, -1, 0], [3, 2, -1]]


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    __dlpack__ = __dlpack_device__ = None


def to_jax(array, device):
    jax = pytest.importorskip("jax")
    return jax.device_put(array, jax.devices(device.partition(":")[0])[0])


def to_torch(array, device):
    return pytest.importorskip("torch").as_tensor(array, device=device)


def to_cupy(array, device):
    return pytest.importorskip("cupy").asarray(array)


def to_numba(array, device):
    return pytest.importorskip("numba.cuda").to_device(array)


def listed(array):
    return (array.copy_to_host() if hasattr(array, "copy_to_host") else array).tolist()


@pytest.mark.parametrize(
    ("convert", "where"),
    [(to_jax, "cpu"), (to_torch, "cpu")]
    + [
        pytest.param(convert, "cuda:0", marks=pytest.mark.gpu)
        for convert in (to_jax, to_torch, to_cupy, to_numba)
    ],
)
def test_results_come_back_in_the_type_of_the_queries(convert, where):
    keys, queries = convert(KEYS, where), convert(QUERIES, where)
    index = keylink.Index(keys)
    positions = index.find(queries)
    assert (index.device, type(positions), listed(positions)) == (where, type(queries), POSITIONS)
    assert listed(index.to("cpu").find(queries)) == POSITIONS
    assert listed(index.find(queries[:, 1])) == [-1, 2]
    assert listed(index.contains(queries[0])) == [True, False, True]
    assert listed(index.find(convert(KEYS[:0], where))) == []
    assert listed(keylink.FrozenMap(keys, keys).get(queries[0], -5)) == [3, -5, 7]
    assert listed(keylink.factorize(keys)[0]) == [0, 1, 2, 3]
    if convert is not to_numba:
        assert listed(index.find(queries.T).T) == POSITIONS


def test_any_dlpack_array():
    index = keylink.Index(OnlyDLPack(KEYS[::-1]))
    assert index[4] == 0
    assert index.find(OnlyDLPack(QUERIES[:, 0])).tolist() == [2, 0]


def test_jax_arrays_are_not_written():
    queries = to_jax(KEYS, "cpu")
    with pytest.raises(ValueError, match="read-only"):
        keylink.Index(KEYS).find(queries, out=queries)


@pytest.mark.gpu
@pytest.mark.parametrize("on_another_stream", [False, True])
def test_calls_wait_for_the_stream_that_makes_their_input(on_another_stream):
    cupy = pytest.importorskip("cupy")
    source, keys, queries = (cupy.asarray(array) for array in (KEYS, 0 * KEYS, 0 * KEYS))
    cupy.cuda.Device().synchronize()
    stream = cupy.cuda.Stream(non_blocking=True) if on_another_stream else None
    with cupy.cuda.Stream(non_blocking=True):
        write_late(cupy, keys, source)
        index = keylink.Index(keys, stream=stream)
        write_late(cupy, queries, source)
        positions = index.find(queries, stream=stream)
    cupy.cuda.Device().synchronize()
    assert positions.tolist() == [0, 1, 2, 3]


@pytest.mark.gpu
def test_a_cupy_graph_captures_a_lookup():
    gc.collect()  # freeing a table synchronises, which would end the capture
    cupy = pytest.importorskip("cupy")
    index = keylink.Index(KEYS, device="cuda")
    queries, out = cupy.asarray(0 * QUERIES), cupy.asarray(0 * QUERIES)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        index.find(queries, out=out)
        graph = stream.end_capture()
    queries.set(QUERIES)
    cupy.cuda.Device().synchronize()
    graph.launch(stream)
    stream.synchronize()
    assert out.tolist() == POSITIONS


@pytest.mark.gpu
def test_a_torch_graph_captures_a_lookup():
    gc.collect()  # freeing a table synchronises, which would end the capture
    torch = pytest.importorskip("torch")
    index = keylink.Index(KEYS, device="cuda")
    queries, out = to_torch(0 * QUERIES, "cuda"), to_torch(0 * QUERIES, "cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        index.find(queries, out=out)
    queries.copy_(torch.as_tensor(QUERIES))
    graph.replay()
    assert out.tolist() == POSITIONS


@pytest.mark.gpu
@pytest.mark.parametrize("package", ["cupy", "torch"])
def test_gpu_queries_of_any_shape_and_spacing(package):
    library = pytest.importorskip(package)
    queries = library.asarray(np.array([[7, 1, 5], [5, 7, -1]], np.int16))
    queries = queries.cuda() if package == "torch" else queries
    index = keylink.Index([5, 7], device="cuda")
    table = keylink.FrozenMap([5, 7], np.array([0.5, 1.5], np.float32), device="cuda")
    assert index.find(queries).tolist() == [[1, -1, 0], [0, 1, -1]]
    assert index.find(queries.T).tolist() == [[1, 0], [-1, 1], [0, -1]]
    assert index.contains(queries[1]).tolist() == [True, True, False]
    assert table.get(queries[0], 9).tolist() == [1.5, 9, 0.5]
    assert (index.find(queries[0, 0]).tolist(), index.find(queries[:0]).shape) == (1, (0, 3))
