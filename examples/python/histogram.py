"""Counts by key. On a GPU, each block counts in shared memory first."""

import argparse
from typing import Any

import numpy as np
from numba import cuda

import keylink

SHARED_BYTES = 16384


@cuda.jit
def count(small: Any, totals: Any, keys: Any) -> None:
    own = small.placed_at(cuda.shared.array(SHARED_BYTES, np.uint8, alignment=16))
    own.clear(cuda.threadIdx.x, cuda.blockDim.x)
    cuda.syncthreads()
    for i in range(cuda.grid(1), len(keys), cuda.gridsize(1)):
        outcome, _ = own.add(keys[i], 1)
        if outcome == keylink.FULL:
            totals.add(keys[i], 1)
    cuda.syncthreads()
    for slot in range(cuda.threadIdx.x, own.slot_count, cuda.blockDim.x):
        used, key, times = own.read_slot(slot)
        if used:
            totals.add(key, times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    device = parser.parse_args().device
    keys = np.random.default_rng(0).zipf(1.5, 200_000)

    counter = keylink.DistinctCounter(device=device)
    counter.add(keys)
    totals = keylink.HashMap("int64", "int32", round(counter.estimate()), device=device)
    if device == "cpu":
        totals.add(keys, 1)
    else:
        small = keylink.HashMap("int64", "int32", 256, device=device)  # lends its shape
        count[32, 256](small, totals, cuda.to_device(keys))

    distinct, times = np.unique(keys, return_counts=True)
    print(f"{totals} holds {len(totals):,} keys")
    if len(totals) != len(distinct) or not np.array_equal(totals.get(distinct), times):
        raise SystemExit("the counts differ from NumPy's")


if __name__ == "__main__":
    main()
