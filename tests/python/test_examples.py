import pytest

from samples import ROOT, run_python

# The first statement is conftest's repair of numba-cuda.
RUNNER = """import numpy; numpy.row_stack = numpy.vstack
import runpy, sys; del sys.argv[0]; runpy.run_path(sys.argv[0], run_name="__main__")"""

ON_EITHER = [
    "ring_numba.py",
    "ring_symmetric.py",
    "voxel_neighbours.py",
    "histogram.py",
    "embedding_torch.py",
    "lookup_warp.py",
]


@pytest.mark.parametrize(
    "command",
    ["ring_numpy.py"]
    + [f"{name} --device cpu" for name in ON_EITHER]
    + [
        pytest.param(name, marks=pytest.mark.gpu)
        for name in (*ON_EITHER, "ring_cupy.py", "embedding_triton.py")
    ],
)
def test_example_checks_its_own_answer(command):
    name, *arguments = command.split()
    ended = run_python("-c", RUNNER, ROOT / "examples/python" / name, *arguments)
    assert ended.returncode == 0, ended.stderr
    assert ended.stdout.startswith("<keylink.")
