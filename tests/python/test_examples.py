import pytest

from samples import ROOT, run_python

# The first statement is conftest's repair of numba-cuda.
RUNNER = """import numpy; numpy.row_stack = numpy.vstack
import runpy, sys; del sys.argv[0]; runpy.run_path(sys.argv[0], run_name="__main__")"""


@pytest.mark.parametrize(
    "command",
    ["ring_numpy.py", "ring_numba.py --device cpu", "voxel_neighbours.py --device cpu"]
    + [
        pytest.param(name, marks=pytest.mark.gpu)
        for name in ("ring_numba.py", "ring_cupy.py", "voxel_neighbours.py", "embedding_triton.py")
    ],
)
def test_example_checks_its_own_answer(command):
    name, *arguments = command.split()
    ended = run_python("-c", RUNNER, ROOT / "examples/python" / name, *arguments)
    assert ended.returncode == 0, ended.stderr
    assert "keylink.Index" in ended.stdout


def test_the_histogram(device):
    script = ROOT / "examples/python/histogram.py"
    ended = run_python("-c", RUNNER, script, "--device", device.partition(":")[0])
    assert ended.returncode == 0, ended.stderr
    assert "keylink.HashMap" in ended.stdout
