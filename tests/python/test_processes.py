"""What needs a process of its own: exit, a limit on memory, and another driver."""

import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest

import keylink
from kinds import KINDS, assert_finds, build
from samples import run_function


def one_of_each(device):
    builder = keylink.IndexBuilder("int64", device=device)
    builder.add([1, 2])
    return builder, [build(kind, np.array([1]), device) for kind in KINDS]


def test_global_tables_exit_quietly(device):
    run_function(one_of_each, device)


def mapped_bytes():
    return int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()


def run_out_of_memory():
    keys = np.cumsum(np.random.default_rng(0).integers(1, 2**40, 4_000_000))
    values, before = np.arange(len(keys)), mapped_bytes()
    _, most = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (before + 2**24, most))
    for kind in KINDS:
        if kind != "DistinctCounter":  # which never needs more than 256 KiB
            with pytest.raises(MemoryError, match=r"needs \d+ bytes, and \d+ are free"):
                build(kind, keys, "cpu", values)
        assert_finds(build(kind, keys[:2], "cpu"), keys[:3], [0, 1, -1])
        assert mapped_bytes() < before + 2**22


def test_running_out_of_memory():
    # So that threads take no address space, and freed arrays give theirs back.
    run_function(run_out_of_memory, OMP_NUM_THREADS="1", MALLOC_MMAP_THRESHOLD_="65536")


OLD_DRIVER = """
int cuInit(unsigned flags) { return 0; }
int cuDriverGetVersion(int* version) { *version = 11040; return 0; }
"""


class GpuKeys:
    @property
    def __cuda_array_interface__(self):
        return {"data": (256, False), "shape": (1,), "typestr": "<i8"}


def meet_an_old_driver():
    versions = r"driver supports CUDA 11\.4, but KeyLink was built with CUDA 1[2-9]\.\d"
    with pytest.raises(RuntimeError, match=versions):
        keylink.Index(GpuKeys())
    for kind in KINDS:
        with pytest.raises(RuntimeError, match=versions):
            build(kind, np.array([1]), "cuda:0")
        assert_finds(build(kind, np.array([1]), "cpu"), [1], [0])


def test_an_old_driver_is_named(tmp_path):
    driver = tmp_path / "libcuda.so.1"
    command = ["cc", "-shared", "-fPIC", f"-Wl,-soname,{driver.name}", "-xc", "-", "-o", driver]
    subprocess.run(command, input=OLD_DRIVER, text=True, check=True)
    run_function(meet_an_old_driver, LD_PRELOAD=str(driver))
