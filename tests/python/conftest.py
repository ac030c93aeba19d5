import os
from types import SimpleNamespace

import numpy as np
import pytest

import keylink

pytest.register_assert_rewrite("compiling", "kinds", "samples")

# numba-cuda 0.30 needs this name, which NumPy 2.5 removed.
np.row_stack = np.vstack  # type: ignore[attr-defined, unused-ignore]
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and keylink.gpu_count() == 0:
        pytest.skip("no GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda:0", marks=pytest.mark.gpu)])
def device(request):
    return request.param


@pytest.fixture
def pretend_sm_90(monkeypatch):
    """Numba asks the card what to compile a device function or a kernel for."""
    card = SimpleNamespace(compute_capability=(9, 0))
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: card)
