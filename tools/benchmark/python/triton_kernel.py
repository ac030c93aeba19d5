import triton
import triton.language as tl

import keylink.triton
from workloads import QUERIES, Workload


@triton.jit
def _find(
    index: tl.tuple, queries: tl.tensor, out: tl.tensor, count: tl.tensor, BLOCK: tl.constexpr
) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    keys = tl.load(queries + at, mask=at < count, other=0)
    tl.store(out + at, keylink.triton.find(index, keys), mask=at < count)


def triton_kernel(work: Workload, keys_per_thread: int) -> float:
    import torch

    arrays = torch.from_dlpack(work.queries), torch.from_dlpack(work.out)
    index, libraries = keylink.triton.argument(work.index), keylink.triton.extern_libs()
    block = 256 * keys_per_thread
    launch = _find[(QUERIES // block,)]
    return work.rate(
        lambda: launch(index, *arrays, QUERIES, BLOCK=block, num_warps=8, extern_libs=libraries)
    )
