"""Times small calls, whose cost is the package's own. GPU rows need CuPy and PyTorch.

To compare two versions, run it once with each one's PYTHONPATH and KEYLINK_LIBRARY.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import keylink

KEYS = np.arange(1000)
ROUNDS, CALLS = 8, 50


def calls_on(keys: Any, device: str, other_stream: Any = None) -> dict[str, Callable[[], Any]]:
    index, out = keylink.Index(keys), keys + 0
    growing, fixed = (keylink.HashMap("int64", "int64", 4096, device=device) for _ in range(2))
    fixed.set_growth(0)
    growing.add(keys, keys)
    pairs = keylink.MultiMap(keys, keys)
    calls: dict[str, Callable[[], Any]] = {
        "Index": lambda: keylink.Index(keys),
        "find": lambda: index.find(keys),
        "find, out=": lambda: index.find(keys, out=out),
        "index[key]": lambda: index[3],
        "add": lambda: growing.add(keys, keys),
        "add, no growth": lambda: fixed.add(keys, keys),
        "get": lambda: growing.get(keys),
        "map[key]": lambda: growing[3],
        "len": lambda: len(growing),
        "clear": fixed.clear,
        "merge": lambda: growing.merge(fixed),
        "retrieve": lambda: pairs.retrieve(keys),
    }
    if other_stream is not None:
        library = sys.modules[type(keys).__module__]
        calls["searchsorted"] = lambda: library.searchsorted(keys, keys)
        calls["find, stream="] = lambda: index.find(keys, stream=other_stream)
    return calls


def report(title: str, calls: dict[str, Callable[[], Any]], wait: Callable[[], Any]) -> None:
    """Gives each call's best round."""
    best = dict.fromkeys(calls, float("inf"))
    for _ in range(ROUNDS):
        for name, call in calls.items():
            wait()
            start = time.perf_counter()
            for _ in range(CALLS):
                call()
            best[name] = min(best[name], (time.perf_counter() - start) / CALLS)
    for name, seconds in best.items():
        print(f"{title:8}{name:16}{seconds * 1e6:8.1f}")


def main() -> None:
    print(f"microseconds for a call on {len(KEYS)} keys")
    report("NumPy", calls_on(KEYS, "cpu"), lambda: None)
    if keylink.gpu_count() == 0:
        return
    import cupy
    import torch

    wait = torch.cuda.synchronize
    report("CuPy", calls_on(cupy.asarray(KEYS), "cuda", cupy.cuda.Stream()), wait)
    report("PyTorch", calls_on(torch.as_tensor(KEYS).cuda(), "cuda", torch.cuda.Stream()), wait)


if __name__ == "__main__":
    main()
