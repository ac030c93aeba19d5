import numpy as np
import pytest

import keylink


@pytest.mark.parametrize("dtype", ["int8", "uint32", "float16", "float64", "complex128", ">i8"])
def test_values(device, dtype):
    table = keylink.FrozenMap([7, 3], np.array([0, 9], dtype), device=device)
    expected = np.array([9, 5, 0], np.dtype(dtype).newbyteorder("="))
    np.testing.assert_array_equal(table.get([3, 4, 7], default=5), expected, strict=True)


def test_python_values_are_exact():
    table = keylink.FrozenMap([1, 2], [2**64 - 1, 0])
    assert table.get([1, 2, 3], 2**63 + 1).tolist() == [2**64 - 1, 0, 2**63 + 1]
    assert keylink.FrozenMap([1, 2], [2**63 + 1, -1])[1] == 2**63 + 1
    assert keylink.FrozenMap([1, 2], [0.5, 1])[1] == 0.5


def test_rows_as_values(device):
    table = keylink.FrozenMap([7, 3], np.arange(6.0).reshape(2, 3), device=device)
    assert table.get([3, 4], default=-1).tolist() == [[3, 4, 5], [-1, -1, -1]]
    assert table[7].tolist() == [0, 1, 2]
    with pytest.raises(KeyError):
        table[4]


def test_a_default_is_never_truncated():
    table = keylink.FrozenMap([1], np.array([1], np.uint8))
    with pytest.raises(OverflowError, match="uint8 cannot hold -1"):
        table.get([2], default=-1)
    with pytest.raises(TypeError, match="default"):
        table.get([2], default=0.5)
