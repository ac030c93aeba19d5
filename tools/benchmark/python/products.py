"""One product of the Heisenberg ring on a tuned and specialised table, in CUDA C++ and Numba."""

from typing import Any

import cupy
from numba import cuda, uint32, uint64

import keylink
from workloads import check, milliseconds

BLOCK = 256
SOURCE = """
extern "C" __global__ void product(Basis basis, const unsigned* states, const double* x,
                                   double* y) {
  const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= basis.size()) return;
  const unsigned state = states[row];
  double sum = 0;
  for (unsigned bonds = state ^ (state >> 1 | state << 31); bonds != 0; bonds &= bonds - 1) {
    const unsigned site = bonds & -bonds;
    const long long column = basis.find(state ^ site ^ (site << 1 | site >> 31));
    if (column >= 0) sum += x[column];
  }
  y[row] = sum;
}"""


def _product(basis: keylink.Index, states: Any, x: Any, y: Any) -> None:
    # Numba widens every result to 64 bits, and tests a signed index for wrapping around.
    row = uint64(cuda.grid(1))
    if row >= uint64(len(basis)):
        return
    state = states[row]
    total = 0.0
    bonds = uint32(state ^ uint32(state >> 1 | state << 31))
    while bonds != 0:
        rest = uint32(bonds & uint32(bonds - uint32(1)))
        site = uint32(bonds ^ rest)
        column = basis.find(uint32(state ^ site ^ uint32(site << 1 | site >> 31)))
        if column >= 0:
            total += x[uint64(column)]
        bonds = rest
    y[row] = total


def compare_products(states: Any) -> None:
    """`states` are the 32-bit words of a ring of 32 sites."""
    index = keylink.Index(states, tune="products")
    # Whole numbers make a row's sum exact in any order.
    x = (states % 1009).astype(cupy.float64)
    expected, y = cupy.empty_like(x), cupy.zeros_like(x)
    blocks = -(-len(states) // BLOCK)

    source = keylink.cuda.header(Basis=index) + SOURCE
    kernel = cupy.RawKernel(source, "product", options=("-std=c++17",))
    arguments = keylink.cuda.argument(index), states, x, expected
    baseline = milliseconds(lambda: kernel((blocks,), (BLOCK,), arguments))
    print(f"  product, ms: specialised CUDA C++ {baseline:.1f}", end="")

    arrays = [cuda.as_cuda_array(array) for array in (states, x, y)]
    launch = cuda.jit(_product)[blocks, BLOCK]

    def time_numba(name: str, table: keylink.Index) -> None:
        y.fill(0)
        time = milliseconds(lambda: launch(table, *arrays))
        check(y, expected)
        print(f", {name} {time:.1f} ({baseline / time:.2f})", end="")

    time_numba("specialised Numba", index.specialize())
    time_numba("plain Numba", index)
    print()
