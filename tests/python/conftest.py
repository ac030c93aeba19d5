import os

import numpy as np
import pytest

import keylink

# numba-cuda 0.30 needs this name, which NumPy 2.5 removed.
np.row_stack = np.vstack  # type: ignore[attr-defined, unused-ignore]
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and keylink.gpu_count() == 0:
        pytest.skip("no GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda:0", marks=pytest.mark.gpu)])
def device(request):
    return request.param
