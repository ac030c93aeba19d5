"""Starts the ranks of ranks.py. A rank that hangs ends the test at its time limit."""

import re
from pathlib import Path

import pytest

from keylink.distributed import ShardedIndex
from samples import RANK_VARIABLES, ROOT, run_command, run_ranks

CHECKS = [
    "index_agrees_with_one_table",
    "awkward_keys",
    "map_agrees_with_one_table",
    "long_exchanges_go_in_pieces",
    "errors_reach_every_rank",
    "saving",
]


def run_checks(transport, size, device, library, folder, checks=CHECKS):
    program = ROOT / "tests/python/ranks.py"
    ended = run_ranks(transport, size, program, transport, device, library, folder, *checks)
    assert ended.returncode == 0, ended.stderr[-5000:]
    assert ended.stdout.count("passed") == size


@pytest.mark.parametrize("size", [1, 2, 3, 4])
@pytest.mark.parametrize(("transport", "library"), [("mpi", "numpy"), ("gloo", "torch")])
def test_on_the_cpu(transport, size, library, tmp_path):
    run_checks(transport, size, "cpu", library, tmp_path)


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("transport", "size", "library"),
    [("mpi", 2, "cupy"), ("gloo", 2, "torch"), ("nccl", 1, "torch"), ("nccl", 1, "cupy")],
)
def test_on_the_gpu(transport, size, library, tmp_path):
    run_checks(transport, size, "cuda:0", library, tmp_path)


@pytest.mark.gpu
@pytest.mark.parametrize("transport", ["mpi", "gloo"])
def test_an_exchange_of_over_two_gigabytes(transport, tmp_path):
    """It takes 20 GB of the host's memory, which machines without a GPU seldom have."""
    run_checks(transport, 2, "cuda:0", "numpy", tmp_path, ["over_two_gigabytes_go_to_one_rank"])


@pytest.mark.parametrize("launcher", ["mpiexec", "torchrun"])
def test_the_example_counts_kmers_as_the_manual_starts_it(launcher, monkeypatch):
    monkeypatch.chdir(ROOT)
    [line] = re.findall(f"^{launcher} .*", Path("docs/distributed.md").read_text(), re.MULTILINE)
    ended = run_command([*line.split(), "--device", "cpu"], **RANK_VARIABLES)
    assert ended.returncode == 0, ended.stderr
    assert "agree with NumPy" in ended.stdout


def test_a_group_is_needed():
    with pytest.raises(TypeError, match=r"MPI\.COMM_WORLD"):
        ShardedIndex([1], None)
