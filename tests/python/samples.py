"""Keys for every layout and width, and small tools that several tests share."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import keylink

LAYOUTS = ["hashed", "trie", "sorted"]
WIDTHS = ["uint8", "int16", "uint32", "int32", "uint64", "int64"]
ROOT = Path(__file__).parents[2]


def keys_and_absent(dtype):
    """Ascending keys, the type's extremes among them, and some values that are not keys."""
    limits = np.iinfo(dtype)
    keys = [limits.min, *range(3, 120, 3), limits.max]
    return np.array(keys, dtype), np.array([1, 4, 121, limits.max - 1], dtype)


def wide(numbers, dtype=keylink.uint128):
    return np.array([(number % 2**64, number >> 64) for number in numbers], dtype)


def run_command(command, **variables):
    tests = [ROOT / "tests/python", ROOT / "tests/python/concurrency"]
    paths = [Path(keylink.__file__).parents[1], ROOT / "examples/python", *tests]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, paths)), **variables}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


def run_python(*arguments, **variables):
    return run_command([sys.executable, *arguments], **variables)


# Open MPI needs leave to run as root, and to start more ranks than there are cores.
RANK_VARIABLES = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "GLOO_SOCKET_IFNAME": "lo",
}


def run_ranks(transport, size, *arguments):
    if transport == "mpi":
        # With `-m mpi4py`, one rank's exception ends the others.
        launcher = ["mpiexec", "-n", str(size), sys.executable, "-m", "mpi4py"]
    else:
        launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone"]
        launcher += ["--local-addr", "127.0.0.1", f"--nproc-per-node={size}"]
    return run_command([*launcher, *arguments], **RANK_VARIABLES)


def run_function(function, *arguments, **variables):
    """Calls a test module's function in a new process, which must end quietly."""
    call = f"from {function.__module__} import {function.__name__} as run; kept = run(*{arguments})"
    ended = run_python("-c", call, **variables)
    assert (ended.returncode, ended.stderr) == (0, ""), ended.stderr


def write_late(cupy, target, source):
    """Queues a copy behind about 50 ms of work, on the current stream."""
    code = """extern "C" __global__ void copy(int* to, const int* from) {
      for (long long start = clock64(); clock64() - start < 100000000;) {}
      to[threadIdx.x] = from[threadIdx.x];
    }"""
    cupy.RawKernel(code, "copy")((1,), (source.size,), (target, source))


def as_dict(table):
    keys, values = table.items()
    return dict(zip(keys.tolist(), values.tolist(), strict=True))
