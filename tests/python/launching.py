"""Runs one function for each of many threads: in a kernel, or in @njit code."""

import importlib

import numba
import pytest


class UnderMlir(str):
    """A GPU's name, where kernels are compiled by numba-cuda-mlir."""


# For a `device` fixture, by which a test runs under each compiler.
COMPILERS = [
    "cpu",
    pytest.param("cuda:0", marks=pytest.mark.gpu),
    pytest.param(UnderMlir("cuda:0"), marks=pytest.mark.gpu, id="mlir"),
]


def cuda_for(device):
    return importlib.import_module(
        "numba_cuda_mlir.cuda" if isinstance(device, UnderMlir) else "numba.cuda"
    )


def as_kernel(function, device="cuda", **options):
    cuda = cuda_for(device)
    each = cuda.jit(function, device=True)

    def kernel(threads, table, keys, out):
        i = cuda.grid(1)
        if i < threads:
            each(i, table, keys, out)

    return cuda.jit(kernel, **options)


def launcher(function, device, **options):
    """Gives `run(threads, table, keys, out)`, which calls `function(i, table, keys, out)`."""
    if device == "cpu":
        each = numba.njit(function)

        @numba.njit(**options)
        def loop(threads, table, keys, out):
            for i in range(threads):
                each(i, table, keys, out)

        return loop
    cuda, kernel = cuda_for(device), as_kernel(function, device, **options)

    def run(threads, table, keys, out):
        on_gpu = cuda.to_device(out)
        kernel[threads // 128 + 1, 128](threads, table, cuda.to_device(keys), on_gpu)
        on_gpu.copy_to_host(out)

    return run
