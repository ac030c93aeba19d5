"""Times `unique` and a search for voxels' neighbours against PyTorch, and checks every result."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import torch

import keylink

RUNS = 7
SIDE = 200


def milliseconds(call: Callable[[], object]) -> float:
    """The median time on the host's clock, since both libraries wait for their counts."""
    times = []
    for _ in range(RUNS + 2):
        torch.cuda.synchronize()
        began = time.perf_counter()
        call()
        torch.cuda.synchronize()
        times.append(1e3 * (time.perf_counter() - began))
    return statistics.median(times[2:])


def check(found: Any, expected: Any) -> None:
    if not torch.equal(found, expected):
        raise AssertionError("wrong results")


def compare_unique(count: int, distinct: int) -> None:
    pool = torch.randint(-(2**63), 2**63 - 1, (distinct,), device="cuda")
    keys = pool if distinct == count else pool[torch.randint(distinct, (count,), device="cuda")]
    expected = torch.unique(keys, return_inverse=True)
    for ours, theirs in zip(keylink.unique(keys, True), expected, strict=True):
        check(ours, theirs)
    values, inverse = keylink.unique(keys, True, sorted=False)
    check(values[inverse], keys)
    check(values.sort().values, expected[0])

    baseline = milliseconds(lambda: torch.unique(keys, return_inverse=True))
    times = {
        "sorted": milliseconds(lambda: keylink.unique(keys, True)),
        "unsorted": milliseconds(lambda: keylink.unique(keys, True, sorted=False)),
        "factorize": milliseconds(lambda: keylink.factorize(keys)),
    }
    ratios = (f"{name} {ms:.2f} ({baseline / ms:.2f}x)" for name, ms in times.items())
    print(f"  {count:.0e} keys of {distinct:.0e}: torch {baseline:.2f}, {', '.join(ratios)}")


def compare_neighbours(count: int) -> None:
    """Finds the 27 neighbours of each voxel. Both sides start from the same rows."""
    cells = torch.randperm(SIDE**3, device="cuda")[:count]
    voxels = torch.stack([cells // SIDE**2, cells // SIDE % SIDE, cells % SIDE], dim=1)
    steps = torch.cartesian_prod(*[torch.arange(-1, 2, device="cuda")] * 3)
    queries = (voxels[:, None, :] + steps).reshape(-1, 3)

    def packed(rows: Any) -> Any:
        return (rows[:, 0] + 1) << 40 | (rows[:, 1] + 1) << 20 | (rows[:, 2] + 1)

    def by_sorting() -> Any:
        keys, order = packed(voxels).sort()
        wanted = packed(queries)
        at = torch.searchsorted(keys, wanted).clamp_(max=count - 1)
        return torch.where(keys[at] == wanted, order[at], -1)

    def by_index() -> Any:
        return keylink.Index(voxels).find(queries)

    check(by_index(), by_sorting())
    ours, baseline = milliseconds(by_index), milliseconds(by_sorting)
    print(
        f"  {count:.0e} voxels: torch {baseline:.2f}, KeyLink {ours:.2f} ({baseline / ours:.2f}x)"
    )


def main() -> None:
    print(f"{torch.cuda.get_device_name()}: ms, and times as fast as PyTorch")
    print("unique, with the inverse")
    for count in (10**6, 10**7, 10**8):
        for distinct in (10, 10**4, count // 100, count // 10, count):
            compare_unique(count, distinct)
    print("neighbours, with the build")
    compare_neighbours(10**6)


if __name__ == "__main__":
    main()
