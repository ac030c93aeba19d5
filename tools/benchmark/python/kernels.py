"""One lookup kernel in each language. Each function gives its G lookups a second."""

import importlib
import time
from typing import Any

import cupy
from numpy import uint64

import keylink
from workloads import QUERIES, Workload

BLOCK = 256
SOURCE = """
template <class Key>
__device__ void look_up(const keylink::IndexView<Key>& index, const Key* queries, int* out,
                        long long count) {
  const long long i = blockIdx.x * (long long)blockDim.x + threadIdx.x;
  if (i < count) out[i] = index.find(queries[i]);
}
#define KERNEL(name, Key)                                                                       \\
  extern "C" __global__ void name(keylink::IndexView<Key> index, const Key* queries, int* out, \\
                                  long long count) { look_up(index, queries, out, count); }
KERNEL(find_uint32, unsigned)
KERNEL(find_uint64, unsigned long long)
"""


def header_kernel(work: Workload, compiler: str) -> float:
    source, name = keylink.cuda.header() + SOURCE, f"find_{work.keys.dtype}"
    kernel = cupy.RawKernel(source, name, options=("-std=c++17",), backend=compiler)
    arguments = (keylink.cuda.argument(work.index), work.queries, work.out, cupy.int64(QUERIES))
    return work.rate(lambda: kernel((QUERIES // BLOCK,), (BLOCK,), arguments))


def numba_kernel(work: Workload, package: str) -> tuple[float, float]:
    """Also gives the seconds that the lookup adds to the kernel's first call.

    `package` is numba or numba_cuda_mlir. If it was imported before the table was made, NVRTC has
    by now run in the background.
    """
    cuda = importlib.import_module(f"{package}.cuda")

    def copy(queries: Any, out: Any) -> None:
        i = uint64(cuda.grid(1))
        if i < uint64(len(out)):
            out[i] = queries[i]

    def find(index: keylink.Index, queries: Any, out: Any) -> None:
        i = uint64(cuda.grid(1))  # a signed index would be tested for wrapping around
        if i < uint64(len(out)):
            out[i] = index.find(queries[i])

    arrays = cuda.as_cuda_array(work.queries), cuda.as_cuda_array(work.out)

    def first_call(function: Any, *arguments: Any) -> tuple[Any, float]:
        start = time.perf_counter()
        launch = cuda.jit(function)[QUERIES // BLOCK, BLOCK]
        launch(*arguments)
        cuda.synchronize()
        return launch, time.perf_counter() - start

    first_call(copy, *arrays)  # Numba's own start-up
    _, without = first_call(copy, *arrays)
    launch, with_lookup = first_call(find, work.index, *arrays)
    return work.rate(lambda: launch(work.index, *arrays)), with_lookup - without
