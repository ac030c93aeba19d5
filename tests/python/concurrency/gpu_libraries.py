"""CuPy, PyTorch and Numba behind one interface, and streams that are kept busy on purpose."""

import contextlib
import functools

import numpy as np
import pytest

SPIN = """extern "C" __global__ void spin(volatile int* released, long long nanoseconds) {
  long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  while (*released == 0 && now - start < nanoseconds);
}"""


@functools.cache
def spinner():
    cupy, cupyx = pytest.importorskip("cupy"), pytest.importorskip("cupyx")
    return cupy.RawKernel(SPIN, "spin"), cupyx.zeros_pinned(1, np.int32)


def as_cupy(stream):
    cuda = pytest.importorskip("cupy").cuda
    return cuda.Stream.null if stream is None else cuda.Stream.from_external(stream)


def synchronize():
    pytest.importorskip("cupy").cuda.Device().synchronize()


def occupy(stream, seconds):
    """Queues a kernel that spins for so long, or until `release`."""
    kernel, released = spinner()
    arguments = np.uint64(released.ctypes.data), np.int64(seconds * 1e9)
    kernel((1,), (1,), arguments, stream=as_cupy(stream))


def release():
    released = spinner()[1]
    released[0] = 1
    synchronize()
    released[0] = 0


def rehearsed(scenario, seconds=0.25):
    """Runs `scenario(busy)`, where `busy(stream)` occupies a stream, or the default one for None.

    A kernel's first launch and a pool's first allocation wait for the GPU, which would hide a race.
    So the scenario first runs with idle streams.
    """
    for duration in (0, seconds):
        synchronize()
        try:
            scenario(functools.partial(occupy, seconds=duration))
        finally:
            release()


def copy_on(stream, target, source):
    """Queues a copy between two packed arrays of any library, on the GPU or in pinned memory."""
    runtime = pytest.importorskip("cupy").cuda.runtime
    addresses = address_of(target), address_of(source)
    runtime.memcpyAsync(*addresses, source.nbytes, runtime.memcpyDefault, as_cupy(stream).ptr)


def address_of(array):
    if hasattr(array, "data_ptr"):
        return array.data_ptr()
    interface = array.__array_interface__ if isinstance(array, np.ndarray) else None
    return (interface or array.__cuda_array_interface__)["data"][0]


def listed(array):
    synchronize()
    return (array.copy_to_host() if hasattr(array, "copy_to_host") else array).tolist()


class CuPy:
    def __init__(self):
        self.cupy = pytest.importorskip("cupy")

    def array(self, values, stream=None):
        """Its items are there when this returns."""
        array = self.cupy.asarray(values)
        synchronize()
        return array

    def copy(self, array):
        """A temporary from the pool, on the current stream."""
        return array + 0

    def pinned(self, count):
        return pytest.importorskip("cupyx").zeros_pinned(count, np.int64)

    def stream(self):
        return self.cupy.cuda.Stream(non_blocking=True)

    def using(self, stream):
        return as_cupy(None) if stream is None else stream

    def pool_bytes(self):
        return self.cupy.get_default_memory_pool().used_bytes()

    def empty_pool(self):
        self.cupy.get_default_memory_pool().free_all_blocks()

    def bytes(self, count):
        return self.cupy.empty(count, np.uint8)

    def capture(self, work):
        """Gives a function that launches the graph of `work(stream)`."""
        with self.cupy.cuda.Stream(non_blocking=True) as stream:
            stream.begin_capture(self.cupy.cuda.runtime.streamCaptureModeGlobal)
            try:
                work(stream)
            finally:
                graph = stream.end_capture()
        return graph.launch


class PyTorch:
    def __init__(self):
        self.torch = pytest.importorskip("torch")

    def array(self, values, stream=None):
        array = self.torch.as_tensor(values, device="cuda")
        synchronize()
        return array

    def copy(self, array):
        return array + 0

    def pinned(self, count):
        return self.torch.zeros(count, dtype=self.torch.int64, pin_memory=True)

    def stream(self):
        return self.torch.cuda.Stream()

    def using(self, stream):
        return self.torch.cuda.stream(stream)

    def pool_bytes(self):
        return self.torch.cuda.memory_allocated()

    def empty_pool(self):
        self.torch.cuda.empty_cache()

    def bytes(self, count):
        return self.torch.empty(count, dtype=self.torch.uint8, device="cuda")

    def capture(self, work):
        graph = self.torch.cuda.CUDAGraph()
        with self.torch.cuda.graph(graph):
            work(self.torch.cuda.current_stream())
        return graph.replay


class Numba:
    """Numba has no current stream. Each array has its own."""

    def __init__(self):
        self.cuda = pytest.importorskip("numba.cuda")
        self._streams = []

    def array(self, values, stream=None):
        array = self.cuda.to_device(np.asarray(values), stream=0 if stream is None else stream)
        synchronize()
        return array

    def copy(self, array):
        copy = self.cuda.device_array_like(array)
        copy_on(None, copy, array)
        return copy

    def pinned(self, count):
        array = self.cuda.pinned_array(count, np.int64)
        array[:] = 0
        return array

    def stream(self):
        """Numba's own streams wait for the default one, which would hide a race."""
        self._streams.append(CuPy().stream())
        return self.cuda.external_stream(self._streams[-1].ptr)

    def using(self, stream):
        return contextlib.nullcontext()

    def capture(self, work):
        return CuPy().capture(work)


POOLED = [CuPy, PyTorch]
LIBRARIES = [*POOLED, Numba]
