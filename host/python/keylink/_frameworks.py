"""What differs between array libraries: their streams, and how to make one of their arrays."""

import functools
import sys
from typing import Any

import numpy as np

from . import _memory
from ._devices import CPU, stream_handle
from ._item_types import DType
from ._memory import Memory


class Framework:
    """Any library whose arrays have DLPack or the CUDA array interface."""

    def stream(self, array: Any) -> int | None:
        """The stream that orders the library's use of `array`, or None if there is none to join."""
        return None

    def memory(self, array: Any, stream: int) -> Memory:
        """Describes `array`, which is then ready for work on `stream`."""
        if hasattr(array, "__dlpack__"):
            return _memory.from_dlpack(array, None if stream == self.stream(array) else stream)
        return _memory.from_cuda_interface(array, stream)

    def writable(self, array: Any) -> bool:
        return True

    def empty(self, like: Any, shape: tuple[int, ...], dtype: DType) -> Any:
        if hasattr(like, "__array_namespace__"):
            library = like.__array_namespace__()
            return library.empty(shape, dtype=getattr(library, dtype.name), device=like.device)
        if hasattr(like, "__dlpack__") and _memory.dlpack_device(like) == CPU:
            return np.empty(shape, dtype)
        raise TypeError(f"KeyLink cannot make a {type(like).__name__} for the results; give out=")

    def packed(self, array: Any) -> Any:
        raise ValueError(f"the {type(array).__name__} is not evenly spaced; pass a contiguous copy")


class NumPy(Framework):
    def memory(self, array: Any, stream: int) -> Memory:
        return _memory.from_numpy(array)

    def writable(self, array: Any) -> bool:
        return bool(array.flags.writeable)

    def empty(self, like: Any, shape: tuple[int, ...], dtype: DType) -> Any:
        return np.empty(shape, dtype)

    def packed(self, array: Any) -> Any:
        return np.ascontiguousarray(array)


class CuPy(Framework):
    def stream(self, array: Any) -> int | None:
        return int(sys.modules["cupy"].cuda.get_current_stream(array.device.id).ptr)

    def memory(self, array: Any, stream: int) -> Memory:
        if array.dtype.kind == "V":  # DLPack has no records
            return _memory.from_cuda_interface(array, stream)
        return super().memory(array, stream)

    def empty(self, like: Any, shape: tuple[int, ...], dtype: DType) -> Any:
        with like.device:
            return sys.modules["cupy"].empty(shape, dtype)

    def packed(self, array: Any) -> Any:
        with array.device:
            return array.copy(order="C")


class PyTorch(Framework):
    def stream(self, array: Any) -> int | None:
        if not array.is_cuda:
            return None
        return int(sys.modules["torch"].cuda.current_stream(array.device).cuda_stream)

    def memory(self, array: Any, stream: int) -> Memory:
        with sys.modules["torch"].cuda.device_of(array):
            return super().memory(array.detach(), stream)

    def empty(self, like: Any, shape: tuple[int, ...], dtype: DType) -> Any:
        torch = sys.modules["torch"]
        if not hasattr(torch, dtype.name):
            raise TypeError(f"PyTorch has no type like {dtype} for the results")
        return torch.empty(shape, dtype=getattr(torch, dtype.name), device=like.device)

    def packed(self, array: Any) -> Any:
        return array.contiguous()


class Jax(Framework):
    def writable(self, array: Any) -> bool:
        return False

    def empty(self, like: Any, shape: tuple[int, ...], dtype: DType) -> Any:
        jax = sys.modules["jax"]
        held = jax.dtypes.canonicalize_dtype(dtype)
        return jax.numpy.zeros(shape, held, device=like.device).block_until_ready()


class Numba(Framework):
    def stream(self, array: Any) -> int | None:
        return stream_handle(array.stream)

    def empty(self, like: Any, shape: tuple[int, ...], dtype: DType) -> Any:
        return sys.modules["numba.cuda"].device_array(shape, dtype, stream=like.stream)


NUMPY = NumPy()
_BY_PACKAGE = {"cupy": CuPy(), "torch": PyTorch(), "jaxlib": Jax(), "numba": Numba()}


@functools.cache
def framework_of(array_type: type) -> Framework | None:
    """None for lists, numbers and whatever else NumPy must first convert."""
    if issubclass(array_type, np.ndarray):
        return NUMPY
    if not any(hasattr(array_type, name) for name in ("__dlpack__", "__cuda_array_interface__")):
        return None
    packages = (base.__module__.partition(".")[0] for base in array_type.__mro__)
    return next((_BY_PACKAGE[name] for name in packages if name in _BY_PACKAGE), Framework())
