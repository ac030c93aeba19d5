"""The Heisenberg ring's ground state by a CuPy RawKernel and eigsh."""

from typing import Any

import cupy
from cupyx.scipy.sparse.linalg import LinearOperator, eigsh

import heisenberg
import keylink

SOURCE = """
extern "C" __global__ void apply(keylink::IndexView<unsigned long long> index, int sites,
                                 const double* x, double* y) {
  const long long i = blockIdx.x * (long long)blockDim.x + threadIdx.x;
  if (i >= index.size()) return;
  const unsigned long long state = index.key_at(i);
  double total = 0;
  for (int site = 0; site < sites; ++site) {
    const unsigned long long bond = 1ull << site | 1ull << (site + 1) % sites;
    if (__popcll(state & bond) != 1) {
      total += x[i] / 4;
    } else {
      total -= x[i] / 4;
      const long long j = index.find(state ^ bond);
      if (j >= 0) total += x[j] / 2;
    }
  }
  y[i] = total;
}
"""


def main() -> None:
    sites = heisenberg.parser(__doc__).parse_args().sites
    index = heisenberg.basis(sites).to("cuda")
    size = len(index)
    kernel = cupy.RawKernel(keylink.cuda.header() + SOURCE, "apply", options=("-std=c++17",))

    def apply(x: Any) -> Any:
        x = cupy.ascontiguousarray(x)
        y = cupy.empty_like(x)
        arguments = (keylink.cuda.argument(index), cupy.int32(sites), x, y)
        kernel(((size + 255) // 256,), (256,), arguments)
        return y

    hamiltonian = LinearOperator((size, size), matvec=apply, dtype=cupy.float64)
    energies = eigsh(hamiltonian, k=1, which="SA", ncv=20, tol=1e-9, return_eigenvectors=False)
    heisenberg.report(sites, index, float(energies[0]))


if __name__ == "__main__":
    main()
