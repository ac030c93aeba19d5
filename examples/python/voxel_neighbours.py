"""The 27 neighbours of each voxel in a sparse grid, as a sparse convolution needs them."""

import argparse
import itertools
from typing import Any

import numba
import numpy as np
from numba import int32

import keylink


@numba.njit
def find_neighbours(index: keylink.Index, voxels: Any, neighbours: Any, i: int) -> None:
    x, y, z = voxels[i, 0], voxels[i, 1], voxels[i, 2]
    for n in range(27):
        # Rows are compared bit by bit, so each coordinate is cast back to the keys' type.
        near = (int32(x + n // 9 - 1), int32(y + n // 3 % 3 - 1), int32(z + n % 3 - 1))
        neighbours[i, n] = index.find(near)


def on_gpu(index: keylink.Index, voxels: Any, neighbours: Any) -> None:
    from numba import cuda

    @cuda.jit
    def kernel(index: keylink.Index, voxels: Any, neighbours: Any) -> None:
        i = cuda.grid(1)
        if i < len(index):
            find_neighbours(index, voxels, neighbours, i)

    found = cuda.device_array_like(neighbours)
    kernel[(len(index) + 127) // 128, 128](index, cuda.to_device(voxels), found)
    found.copy_to_host(neighbours)


@numba.njit
def on_cpu(index: keylink.Index, voxels: Any, neighbours: Any) -> None:
    for i in range(len(index)):
        find_neighbours(index, voxels, neighbours, i)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    device = parser.parse_args().device

    # The voxels that points on a sphere fall in. factorize drops the repeats.
    points = np.random.default_rng(0).standard_normal((100_000, 3))
    points *= 40 / np.linalg.norm(points, axis=1, keepdims=True)
    _, index = keylink.factorize(np.floor(points).astype(np.int32), device=device)
    voxels = index.key_at(np.arange(len(index)))

    neighbours = np.empty((len(index), 27), np.int32)
    (on_cpu if device == "cpu" else on_gpu)(index, voxels, neighbours)
    print(f"{index}\n{(neighbours >= 0).sum(axis=1).mean():.2f} of 27 neighbours are occupied")

    offsets = np.array(list(itertools.product((-1, 0, 1), repeat=3)), np.int32)
    if not np.array_equal(neighbours, index.find(voxels[:, None] + offsets)):
        raise SystemExit("the kernel and the bulk lookup disagree")


if __name__ == "__main__":
    main()
