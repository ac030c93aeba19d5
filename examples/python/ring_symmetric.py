"""The Heisenberg ring with translations and reflection, from a rule and a filter.

With a multiple of 4 sites, the ground state is even under both. So each set of states that they map
onto each other needs one amplitude, and the least of those states stands for it.
"""

import importlib
import math
import time
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import uint64

import heisenberg
import keylink

parser = heisenberg.parser(__doc__)
parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
parser.add_argument("--no-solve", action="store_true", help="only time the basis and a product")
arguments = parser.parse_args()

# Numba compiles these in as constants. It makes int64 of `uint64 ^ int64`, hence the casts.
SITES = arguments.sites
ONE, TOP, ALL = uint64(1), uint64(SITES - 1), uint64(2**SITES - 1)

if arguments.device == "cpu":
    from numba.cpython.unsafe.numbers import trailing_zeros
else:
    from numba import cuda

    trailing_zeros = cuda.jit(lambda word: uint64(cuda.ffs(word) - 1), device=True)


@numba.njit
def rotated(state: Any, by: Any) -> Any:
    return (state << by | state >> TOP - by >> ONE) & ALL


@numba.njit
def mirrored(state: Any) -> Any:
    mirror = uint64(0)
    for site in range(SITES):
        mirror = mirror << ONE | state >> uint64(site) & ONE
    return mirror


@numba.njit
def least_rotation(state: Any, least: Any, ties: int) -> tuple[Any, int]:
    """Lowers `least` to the state's least rotation, and counts the rotations that equal it."""
    # That rotation begins with a longest run of zeros, so only those are tried.
    runs = longer = ~state & ALL
    while longer != 0:
        runs = longer
        longer &= rotated(runs, ONE)
    while runs != 0:
        rotation = rotated(state, TOP - trailing_zeros(runs))
        ties = 1 if rotation < least else ties + (rotation == least)
        least = min(least, rotation)
        runs &= runs - ONE
    return least, ties


@numba.njit
def representative(state: Any, mirror: Any) -> tuple[Any, int]:
    """The least image of a state, and the number of symmetries that leave it as it is."""
    least, ties = least_rotation(state, ALL, 0)
    image: tuple[Any, int] = least_rotation(mirror, least, ties)
    return image


@numba.njit
def stands_for_itself(i: int, states: Any, _: int) -> bool:
    state = states[i]
    if least_rotation(state, ALL, 0)[0] != state:
        return False
    return bool(least_rotation(mirrored(state), ALL, 0)[0] >= state)


@numba.njit
def row_times(i: int, index: keylink.Index, x: Any) -> Any:
    state = index.key_at(i)
    mirror = mirrored(state)
    unlike = state ^ rotated(state, TOP)  # bit b is set if sites b and b + 1 differ
    diagonal, exchanged = SITES / 4, 0.0
    while unlike != 0:
        site = trailing_zeros(unlike)
        bond, mirrored_bond = rotated(uint64(3), site), rotated(ONE | ONE << TOP, TOP - site)
        other, ties = representative(state ^ bond, mirror ^ mirrored_bond)
        amplitude = x[index.find(other)]
        exchanged += amplitude if ties == 1 else amplitude * math.sqrt(ties)
        diagonal -= 0.5
        unlike &= unlike - ONE
    return diagonal * x[i] + exchanged / 2 / math.sqrt(representative(state, mirror)[1])


def for_each(function: Any, dtype: Any) -> Callable[..., Any]:
    """Makes a function that gives `function(i, first, second)` for each i below `len(first)`."""
    if arguments.device == "cpu":

        @numba.njit(parallel=True)
        def loop(first: Any, second: Any) -> Any:
            out = np.empty(len(first), dtype)
            for i in numba.prange(len(out)):
                out[i] = function(i, first, second)
            return out

        return loop  # type: ignore[no-any-return, unused-ignore]

    import cupy

    @cuda.jit
    def kernel(out: Any, first: Any, second: Any) -> None:
        i = cuda.grid(1)
        if i < len(out):
            out[i] = function(i, first, second)

    def launch(first: Any, second: Any) -> Any:
        out = cupy.empty(len(first), dtype)
        kernel[(len(out) + 255) // 256, 256](out, first, second)
        return out

    return launch


def main() -> None:
    began = time.perf_counter()
    # A least rotation begins with a 0 and ends with a 1, which spares the filter 3/4 of its work.
    rule = keylink.Rule(SITES).sum(1, equals=SITES // 2).forbid({SITES - 1: 1}).forbid({0: 0})
    keep = for_each(stands_for_itself, np.bool_)
    index = keylink.Index(rule, device=arguments.device).filter(lambda states: keep(states, 0))
    print(f"{index}, in {time.perf_counter() - began:.1f} s")

    product = for_each(row_times, np.float64)
    xp: Any = np if arguments.device == "cpu" else importlib.import_module("cupy")
    start = xp.random.default_rng(0).standard_normal(len(index))
    float(product(index, start)[0])  # compiles it
    began = time.perf_counter()
    float(product(index, start)[0])
    print(f"a product takes {time.perf_counter() - began:.3f} s")
    if not arguments.no_solve:
        heisenberg.report(
            SITES, index, heisenberg.lowest_energy(lambda x: product(index, x), start)
        )


if __name__ == "__main__":
    main()
