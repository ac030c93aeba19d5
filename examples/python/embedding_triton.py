"""Embedding rows for sparse 64-bit IDs, looked up and gathered in one Triton kernel."""

import triton
import triton.language as tl

import keylink
import keylink.triton


@triton.jit
def embed(
    index: tl.tuple,
    ids: tl.tensor,
    weights: tl.tensor,
    out: tl.tensor,
    count: tl.tensor,
    DIM: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    at = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    inside = at < count
    rows = keylink.triton.find(index, tl.load(ids + at, mask=inside, other=0))
    columns = tl.arange(0, DIM)[None, :]
    vectors = tl.load(weights + rows[:, None] * DIM + columns, mask=rows[:, None] >= 0, other=0.0)
    tl.store(out + at[:, None] * DIM + columns, vectors, mask=inside[:, None])


def main() -> None:
    import torch

    known = torch.randperm(1_000_000, device="cuda") * 1_000_003
    weights = torch.randn(len(known), 32, device="cuda")
    index = keylink.Index(known)

    rows = torch.randint(len(known), (100_001,), device="cuda")
    ids, expected = known[rows], weights[rows]
    ids[::10] += 1  # unknown IDs, which get zeros
    expected[::10] = 0

    out = torch.empty_like(expected)
    embed[(triton.cdiv(len(ids), 128),)](
        keylink.triton.argument(index),
        ids,
        weights,
        out,
        len(ids),
        DIM=32,
        BLOCK=128,
        extern_libs=keylink.triton.extern_libs(),
    )
    print(f"{index}\n{len(ids):,} IDs embedded")
    if not torch.equal(out, expected):
        raise SystemExit("the embeddings are wrong")


if __name__ == "__main__":
    main()
