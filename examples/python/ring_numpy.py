"""The Heisenberg ring's ground state by bulk lookups, with nothing but NumPy."""

import numpy as np
from numpy.typing import NDArray

import heisenberg


def main() -> None:
    sites = heisenberg.parser(__doc__).parse_args().sites
    index = heisenberg.basis(sites)
    states = index.key_at(np.arange(len(index)))

    def apply(x: NDArray[np.float64]) -> NDArray[np.float64]:
        y = np.zeros_like(x)
        for bond in heisenberg.bonds(sites):
            # Flipping two equal bits changes the number of ones, so those lookups miss.
            swapped = index.find(states ^ bond)
            y += np.where(swapped >= 0, x[swapped] / 2 - x / 4, x / 4)
        return y

    start = np.random.default_rng(0).standard_normal(len(index))
    heisenberg.report(sites, index, heisenberg.lowest_energy(apply, start))


if __name__ == "__main__":
    main()
