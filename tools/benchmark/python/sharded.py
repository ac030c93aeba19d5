"""Times a sharded `find` beside a plain one: torchrun --nproc-per-node 1 sharded.py

With one rank, the queries take the whole path of the exchange, through NCCL, but cross no link.
"""

import os

import torch

import keylink
from distinct import check, milliseconds
from keylink.distributed import ShardedIndex

COUNT = 10**8


def main() -> None:
    torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    torch.distributed.init_process_group("nccl")
    world = torch.distributed.group.WORLD
    first = world.rank() * COUNT
    # Multiplying by an odd number permutes the 64-bit words.
    keys = torch.arange(first, first + COUNT, device="cuda") * 0x5851F42D4C957F2D
    positions = torch.randint(COUNT, (COUNT,), device="cuda")
    queries = keys[positions]
    plain, sharded = keylink.Index(keys), ShardedIndex(keys, world)
    check(plain.find(queries), positions)
    check(sharded.find(queries), positions + first)

    times = {
        "plain find": milliseconds(lambda: plain.find(queries)),
        "sharded find": milliseconds(lambda: sharded.find(queries)),
        "its grouping": milliseconds(lambda: keylink.group_by_owner(queries, world.size())),
        "its lookup": milliseconds(lambda: sharded.shard.get(queries)),
        "one exchange": milliseconds(lambda: torch.distributed.all_to_all_single(keys, queries)),
        "sharded find of one key": milliseconds(lambda: sharded.find(queries[:1])),
    }
    if world.rank() == 0:
        print(f"{torch.cuda.get_device_name()}, {world.size()} ranks, {COUNT:.0e} queries each; ms")
        print(", ".join(f"{name} {ms:.2f}" for name, ms in times.items()))
        print(f"sharded/plain {times['sharded find'] / times['plain find']:.2f}")
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    main()
