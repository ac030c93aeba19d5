"""Key sets and queries on the GPU, and how a lookup of them is timed."""

import math
import statistics
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import cupy

import keylink

QUERIES = 2**27
RUNS = 5


def spin32() -> Any:
    """The ascending 32-bit words with 16 ones."""
    choose = [[math.comb(n, k) for k in range(17)] for n in range(32)]
    unrank = cupy.ElementwiseKernel(
        "raw uint32 choose",
        "uint32 key",
        """unsigned rank = i, ones = 16;
        key = 0;
        for (int bit = 31; bit >= 0; --bit) {
          const unsigned below = choose[bit * 17 + ones];
          if (rank >= below) { key |= 1u << bit; rank -= below; --ones; }
        }""",
    )
    return unrank(cupy.array(choose, cupy.uint32), cupy.empty(math.comb(32, 16), cupy.uint32))


def _scrambled(count: int, seed: int) -> Any:
    """Distinct, evenly spread words."""
    scramble = cupy.ElementwiseKernel(
        "uint64 seed",
        "uint64 word",
        """word = (i + seed) * 0xd1342543de82ef95ull;
        word = (word ^ word >> 32) * 0xaf251af3b0f025b5ull;
        word ^= word >> 29;""",
    )
    return scramble(seed, cupy.empty(count, cupy.uint64))


def shuffled64() -> Any:
    return _scrambled(10**8, 0)


class Workload:
    """An index, random hits on it, and their right positions."""

    def __init__(self, keys: Any) -> None:
        self.keys = keys
        self.index = keylink.Index(keys)
        self.positions = (_scrambled(QUERIES, 2**40) % len(keys)).astype(cupy.int32)
        self.queries = keys[self.positions]
        self.out = cupy.empty(QUERIES, cupy.int32)

    def rate(self, launch: Callable[[], object]) -> float:
        """G lookups a second of a kernel that fills `out`, which is then checked."""
        self.out.fill(-2)
        result = rate(launch)
        check(self.out, self.positions)
        return result


def rate(launch: Callable[[], object]) -> float:
    return QUERIES / milliseconds(launch) / 1e6


def milliseconds(launch: Callable[[], object]) -> float:
    """The runs are queued behind warm-ups, so that the host's launch time is not counted."""
    events = [cupy.cuda.Event() for _ in range(RUNS + 1)]
    launch()
    launch()
    for event in events:
        launch()
        event.record()
    events[-1].synchronize()
    times = [cupy.cuda.get_elapsed_time(*pair) for pair in pairwise(events)]
    return float(statistics.median(times))


def check(found: Any, expected: Any) -> None:
    if not cupy.array_equal(found, expected):
        raise AssertionError("wrong results")
