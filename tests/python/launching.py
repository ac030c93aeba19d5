"""Runs one function for each of many threads: in a kernel, or in @njit code."""

import numba
from numba import cuda


def as_kernel(function, **options):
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
    kernel = as_kernel(function, **options)

    def run(threads, table, keys, out):
        on_gpu = cuda.to_device(out)
        kernel[threads // 128 + 1, 128](threads, table, cuda.to_device(keys), on_gpu)
        on_gpu.copy_to_host(out)

    return run
