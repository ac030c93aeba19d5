"""QuSpin's basis states of more than 64 bits.

Each is a Boost integer: 64-bit limbs, the number of limbs in use, and padding. Neither the padding
nor the unused limbs need be zero, so equal states can differ in their bytes.
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TYPE_NAMES = ("uint256", "uint1024", "uint4096", "uint16384")
# After the limbs. The count is in the first two of these bytes, whatever its type in Boost.
_TAIL_BYTES, _COUNT_BYTES = 16, 2


def is_state(dtype: np.dtype[Any]) -> bool:
    """QuSpin's types equal plain bytes, such as a digest's, so only identity tells them apart."""
    basis = sys.modules.get("quspin.basis")
    return basis is not None and any(dtype is getattr(basis, name, None) for name in _TYPE_NAMES)


def mask(dtype: np.dtype[Any]) -> bytes:
    """Ones in the limbs and the count, and zeros in the padding."""
    return (b"\xff" * (dtype.itemsize - _TAIL_BYTES + _COUNT_BYTES)).ljust(dtype.itemsize, b"\0")


def normalized(states: NDArray[Any]) -> NDArray[Any]:
    """A copy with zeros in the unused limbs and the padding."""
    copy = np.array(states, order="C")
    words = copy.reshape(-1).view(np.uint64).reshape(-1, states.itemsize // 8)
    words &= np.frombuffer(mask(states.dtype), np.uint64)
    limb_count = (states.itemsize - _TAIL_BYTES) // 8
    limbs, used = words[:, :limb_count], words[:, limb_count, None]
    limbs[np.arange(limb_count, dtype=np.uint64) >= used] = 0
    return copy
