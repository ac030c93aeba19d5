"""What the ring examples share.

The spin-1/2 Heisenberg ring is H = sum of S_i . S_(i+1). A state is a word with one bit for each
site, half of them set. A bond adds x/4 to the product if its two bits are equal. Otherwise it adds
-x/4, and half of x at the state with those bits swapped, whose position the index finds.
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np

import keylink

# Exact, from the Bethe ansatz.
ENERGIES = {
    12: -5.3873909174,
    16: -7.1422963606,
    20: -8.9043865299,
    24: -10.6700145165,
    28: -12.4376475415,
    32: -14.2065274389,
    36: -15.9762358221,
    40: -17.7465227883,
}


def parser(description: str | None) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description)
    result.add_argument("--sites", type=int, choices=ENERGIES, default=16)
    return result


def basis(sites: int) -> keylink.Index:
    """The index of the states, which are never listed."""
    return keylink.Index(keylink.Rule(sites).sum(1, equals=sites // 2))


def bonds(sites: int) -> list[np.uint64]:
    return [np.uint64(1 << site | 1 << (site + 1) % sites) for site in range(sites)]


def lowest_energy(
    apply: Callable[[Any], Any], start: Any, total: Callable[[float], float] = float
) -> float:
    """Lanczos iteration. Where a vector is spread over processes, `total` sums across them."""

    def dot(a: Any, b: Any) -> float:
        return total(float(a @ b))

    current, previous = start / dot(start, start) ** 0.5, 0 * start
    diagonal: list[float] = []
    beside = [0.0]
    energy = np.inf
    while True:
        product = apply(current) - beside[-1] * previous
        diagonal.append(dot(current, product))
        product -= diagonal[-1] * current
        lowest = np.linalg.eigvalsh(np.diag(diagonal) + np.diag(beside[1:], -1))[0]
        if abs(lowest - energy) < 1e-12:
            return float(lowest)
        energy = lowest
        beside.append(dot(product, product) ** 0.5)
        previous, current = current, product / beside[-1]


def report(sites: int, index: keylink.Index, energy: float) -> None:
    print(f"{index}\nenergy {energy:.10f}, exact {ENERGIES[sites]:.10f}")
    if not abs(energy - ENERGIES[sites]) < 1e-8:
        raise SystemExit("the energy is wrong")
