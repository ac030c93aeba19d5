"""Splits the processor time that a lookup adds to compiling a Numba kernel. It needs no GPU."""

import time
from typing import Any

import numba
import numpy as np
from cuda.core import Linker, LinkerOptions, ObjectCode
from numba import cuda

import keylink

# numba-cuda 0.30 needs this name, which NumPy 2.5 removed.
np.row_stack = np.vstack  # type: ignore[attr-defined, unused-ignore]


def copy(keys: Any) -> None:
    keys[cuda.grid(1)] = keys[0]


def find(index: keylink.Index, keys: Any) -> None:
    keys[cuda.grid(1)] = index.find(keys[0])


def stages(kernel: Any, *arguments: Any) -> Any:
    times = [time.process_time()]
    signature = tuple(map(numba.typeof, arguments))
    times.append(time.process_time())
    parts, _ = cuda.compile_all(
        kernel, signature, device=False, abi="numba", cc=(9, 0), output="ltoir"
    )
    times.append(time.process_time())
    objects = [ObjectCode.from_ltoir(getattr(part, "data", part)) for part in parts]
    Linker(*objects, options=LinkerOptions(arch="sm_90", link_time_optimization=True)).link("cubin")
    return np.diff([*times, time.process_time()])


def main() -> None:
    for dtype in ("uint32", "uint64"):
        keys = np.zeros(1, dtype)
        stages(copy, keys)  # Numba's own start-up
        without, index = stages(copy, keys), keylink.Index(keys)
        for which in ("first", "second"):
            added = stages(find, index, keys) - without
            parts = "imports {:.2f}, Numba and NVRTC {:.2f}, nvJitLink {:.2f}".format(*added)
            print(f"{dtype}, {which} kernel: {added.sum():.2f} s ({parts})")


if __name__ == "__main__":
    main()
