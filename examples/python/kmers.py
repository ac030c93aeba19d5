"""Counts the k-mers of a random genome's reads over several ranks.

    mpiexec -n 4 python kmers.py        or        torchrun --nproc-per-node 4 kmers.py

Each rank sequences its own reads. The counts live on the ranks that own the k-mers, so together the
ranks hold a table that no one of them could.
"""

import argparse
import importlib
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

import keylink
from keylink.distributed import ShardedHashMap

K, GENOME_BASES, READ_BASES, READS = 21, 200_000, 100, 5000
IN_TORCHRUN = "TORCHELASTIC_RUN_ID" in os.environ


def join_ranks(on_gpu: bool) -> tuple[Any, int, int, str]:
    """The group, this rank, the number of ranks and this rank's device, under either launcher."""
    if not IN_TORCHRUN:
        mpi = importlib.import_module("mpi4py.MPI")
        world = mpi.COMM_WORLD
        local = world.Split_type(mpi.COMM_TYPE_SHARED).rank
        return (
            world,
            world.rank,
            world.size,
            f"cuda:{local % keylink.gpu_count()}" if on_gpu else "cpu",
        )
    torch = importlib.import_module("torch")
    device = f"cuda:{int(os.environ['LOCAL_RANK']) % keylink.gpu_count()}" if on_gpu else "cpu"
    if on_gpu:
        torch.cuda.set_device(device)
    # NCCL needs a GPU for each rank.
    has_own_gpu = on_gpu and int(os.environ["LOCAL_WORLD_SIZE"]) <= keylink.gpu_count()
    torch.distributed.init_process_group("nccl" if has_own_gpu else "gloo")
    world = torch.distributed.group.WORLD
    return world, world.rank(), world.size(), device


def kmers_read_by(rank: int) -> NDArray[np.int64]:
    """Each k-mer as 2 bits a base. A k-mer and its reverse complement count as one."""
    genome = np.random.default_rng(0).integers(0, 4, GENOME_BASES)
    starts = np.random.default_rng(1 + rank).integers(0, GENOME_BASES - READ_BASES, READS)
    reads = genome[starts[:, None] + np.arange(READ_BASES)]
    windows = np.lib.stride_tricks.sliding_window_view(reads, K, axis=1)
    weights = 4 ** np.arange(K)
    return np.asarray(np.minimum(windows @ weights[::-1], (3 - windows) @ weights).ravel())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"])
    device = parser.parse_args().device or ("cuda" if keylink.gpu_count() else "cpu")
    group, rank, ranks, device = join_ranks(device == "cuda")

    counts = ShardedHashMap("int64", "int32", group, device=device)
    counts.add(kmers_read_by(rank), 1)
    distinct = len(counts)

    # Rank 0 checks every count. The others ask for nothing, but must still take part.
    asked = [kmers_read_by(each) for each in range(ranks)] if rank == 0 else [np.zeros(0, np.int64)]
    kmers, expected = np.unique(np.concatenate(asked), return_counts=True)
    found = counts.get(kmers)
    if rank == 0:
        if distinct != len(kmers) or not np.array_equal(found, expected):
            raise SystemExit("the counts are wrong")
        print(
            f"{distinct:,} distinct {K}-mers on {ranks} ranks, {len(counts.shard):,} of them here"
        )
        print(f"the commonest was read {found.max()} times; all counts agree with NumPy")


if __name__ == "__main__":
    main()
    if IN_TORCHRUN:
        importlib.import_module("torch").distributed.destroy_process_group()
