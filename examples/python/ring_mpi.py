"""The Heisenberg ring over MPI ranks: mpiexec -n 2 python ring_mpi.py

Each rank holds the whole index, which is tiny, and only its own slice of each vector.
"""

from typing import Any

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

import heisenberg

WORLD = MPI.COMM_WORLD


def exchange(items: NDArray[Any], sent: NDArray[Any], received: NDArray[Any]) -> NDArray[Any]:
    """Sends the next sent[r] items to each rank r."""
    arrivals = np.empty(received.sum(), items.dtype)
    WORLD.Alltoallv([items, sent], [arrivals, received])
    return arrivals


def main() -> None:
    sites = heisenberg.parser(__doc__).parse_args().sites
    index = WORLD.bcast(heisenberg.basis(sites) if WORLD.rank == 0 else None)
    bounds = np.arange(WORLD.size + 1) * len(index) // WORLD.size
    first, last = bounds[WORLD.rank : WORLD.rank + 2]
    states = index.key_at(np.arange(first, last))

    def apply(x: NDArray[np.float64]) -> NDArray[np.float64]:
        y = np.zeros_like(x)
        for bond in heisenberg.bonds(sites):
            # Flipping two equal bits changes the number of ones, so those lookups miss.
            targets = index.find(states ^ bond)
            y += np.where(targets >= 0, -x / 4, x / 4)
            sources = np.flatnonzero(targets >= 0)
            sources = sources[np.argsort(targets[sources], kind="stable")]
            sent = np.diff(np.searchsorted(targets[sources], bounds))
            received = np.empty_like(sent)
            WORLD.Alltoall(sent, received)
            rows = exchange(targets[sources], sent, received) - first
            y[rows] += exchange(x[sources] / 2, sent, received)
        return y

    start = np.random.default_rng(WORLD.rank).standard_normal(last - first)
    energy = heisenberg.lowest_energy(apply, start, WORLD.allreduce)
    if WORLD.rank == 0:
        heisenberg.report(sites, index, energy)


if __name__ == "__main__":
    main()
