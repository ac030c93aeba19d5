"""The Heisenberg ring's ground state by Numba. One function serves the GPU and the CPU."""

from typing import Any

import numba
import numpy as np
from numba import uint64

import heisenberg
import keylink


@numba.njit
def row_times(index: keylink.Index, sites: int, x: Any, i: int) -> Any:
    state = index.key_at(i)
    total = 0.0
    for site in range(sites):
        # Numba makes int64 of `uint64 ^ int64`, so the mask is cast.
        bond = uint64(1 << site | 1 << (site + 1) % sites)
        if state & bond == 0 or state & bond == bond:
            total += x[i] / 4
        else:
            total -= x[i] / 4
            j = index.find(state ^ bond)
            if j >= 0:
                total += x[j] / 2
    return total


def on_cpu(index: keylink.Index, sites: int) -> float:
    @numba.njit(parallel=True)
    def apply(index: keylink.Index, x: Any) -> Any:
        y = np.empty_like(x)
        for i in numba.prange(len(index)):
            y[i] = row_times(index, sites, x, i)
        return y

    start = np.random.default_rng(0).standard_normal(len(index))
    return heisenberg.lowest_energy(lambda x: apply(index, x), start)


def on_gpu(index: keylink.Index, sites: int) -> float:
    import cupy
    from numba import cuda

    @cuda.jit
    def kernel(index: keylink.Index, x: Any, y: Any) -> None:
        i = cuda.grid(1)
        if i < len(index):
            y[i] = row_times(index, sites, x, i)

    def apply(x: Any) -> Any:
        y = cupy.empty_like(x)
        kernel[(len(index) + 255) // 256, 256](index, x, y)
        return y

    start = cupy.asarray(np.random.default_rng(0).standard_normal(len(index)))
    return heisenberg.lowest_energy(apply, start)


def main() -> None:
    parser = heisenberg.parser(__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    arguments = parser.parse_args()
    index = heisenberg.basis(arguments.sites).to(arguments.device)
    solve = on_cpu if arguments.device == "cpu" else on_gpu
    heisenberg.report(arguments.sites, index, solve(index, arguments.sites))


if __name__ == "__main__":
    main()
