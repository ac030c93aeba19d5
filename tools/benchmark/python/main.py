"""Times lookups from Python's GPU frameworks against CUDA C++, and checks every result."""

import traceback
from collections.abc import Callable
from typing import Any

import cupy
import numpy as np

import workloads
from kernels import header_kernel, numba_kernel
from products import compare_products
from workloads import Workload, check, rate

# numba-cuda 0.30 needs this name, which NumPy 2.5 removed.
np.row_stack = np.vstack  # type: ignore[attr-defined, unused-ignore]

failures: list[str] = []


def attempt(name: str, measure: Callable[[], float]) -> float:
    try:
        return measure()
    except Exception:
        failures.append(name)
        print(f"  {name} failed:\n{traceback.format_exc(limit=-3)[-1000:]}")
        return float("nan")


def compare_kernels(work: Workload) -> None:
    def numba(package: str) -> float:
        speed, seconds = numba_kernel(work, package)
        print(f"  linking adds {seconds:.2f} s to a kernel's first call in {package}")
        return speed

    def triton(keys_per_thread: int) -> float:
        from triton_kernel import triton_kernel

        return triton_kernel(work, keys_per_thread)

    baseline = attempt("CUDA C++", lambda: header_kernel(work, "nvcc"))
    rivals: dict[str, Callable[[], float]] = {
        "Numba": lambda: numba("numba"),
        "numba-cuda-mlir": lambda: numba("numba_cuda_mlir"),
        "CuPy": lambda: header_kernel(work, "nvrtc"),
        "Triton": lambda: triton(1),
        "Triton with 4 keys a thread": lambda: triton(4),
    }
    speeds = {name: attempt(name, measure) for name, measure in rivals.items()}
    shares = (f"{name} {speed:.1f} ({speed / baseline:.2f})" for name, speed in speeds.items())
    print(f"  CUDA C++ {baseline:.1f}, {', '.join(shares)}")


def compare_bulk(work: Workload) -> None:
    # PyTorch searches only signed integers. Flipping the top bit keeps their order.
    size = work.keys.itemsize
    top = work.keys.dtype.type(1 << 8 * size - 1)
    keys, queries = ((array ^ top).view(f"i{size}") for array in (work.keys, work.queries))
    if work.index.layout == "hashed":
        keys.sort()

    def find() -> float:
        check(work.index.find(work.queries), work.positions)
        return rate(lambda: work.index.find(work.queries))

    def search(library: Any, *arrays: Any) -> float:
        check(keys[cupy.from_dlpack(library.searchsorted(*arrays))], queries)
        return rate(lambda: library.searchsorted(*arrays))

    def torch_search() -> float:
        import torch

        return search(torch, torch.from_dlpack(keys), torch.from_dlpack(queries))

    ours = attempt("find", find)
    speeds = {
        "cupy": attempt("cupy.searchsorted", lambda: search(cupy, keys, queries)),
        "torch": attempt("torch.searchsorted", torch_search),
    }
    ratios = (f"{name}.searchsorted {it:.1f} ({ours / it:.1f}x)" for name, it in speeds.items())
    print(f"  bulk find {ours:.1f}, {', '.join(ratios)}")


def main() -> None:
    card = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
    print(f"{card}: G lookups/s, {workloads.QUERIES:,} random hits")
    for make_keys in (workloads.spin32, workloads.shuffled64):
        work = Workload(make_keys())
        print(f"{make_keys.__name__} {work.index}", flush=True)
        compare_kernels(work)
        compare_bulk(work)
    print("spin32, tuned for products")
    compare_products(workloads.spin32())
    if failures:
        raise SystemExit(f"failed: {', '.join(failures)}")


if __name__ == "__main__":
    main()
