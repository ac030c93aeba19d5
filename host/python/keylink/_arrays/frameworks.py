"""What differs between array libraries: their streams and pools, and how to make their arrays."""

import contextlib
import functools
import sys
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._devices import CPU, Device, cached_gpu_count, current_gpu, stream_handle
from .._item_types import DType
from .._pools import Pool
from .._structs import DEVICE_CUDA
from .memory import (
    Memory,
    dlpack_device,
    from_cuda_interface,
    from_dlpack,
    from_numpy,
    unknown_type,
)


class Framework:
    """Any library whose arrays have DLPack or the CUDA array interface."""

    def stream(self, array: Any) -> tuple[Device, int] | None:
        """The GPU and the stream on which the library orders its use of `array`, if it has one."""
        return None

    def memory(self, array: Any, stream: int) -> Memory:
        """Describes `array`. If the library has no stream for it, this readies it for `stream`."""
        if hasattr(array, "__dlpack__"):
            on_gpu = dlpack_device(array) != CPU
            interface = getattr(array, "__cuda_array_interface__", {}) if on_gpu else {}
            if interface.get("mask") is None:  # DLPack has no masks
                return from_dlpack(array, stream)
        return from_cuda_interface(array, stream)

    def by_value(self, array: Any) -> Any:
        """`array`, or a copy if its memory does not hold its values as they are."""
        return array

    def empty(self, like: Any, shape: tuple[int, ...], dtype: DType, stream: int) -> Any:
        """A new array on the device of `like`, for work on `stream`."""
        if hasattr(like, "__array_namespace__"):
            library = like.__array_namespace__()
            return library.empty(shape, dtype=getattr(library, dtype.name), device=like.device)
        if hasattr(like, "__dlpack__") and dlpack_device(like) == CPU:
            return np.empty(shape, dtype)
        raise TypeError(f"KeyLink cannot make a {type(like).__name__} for the results; give out=")

    def packed(self, array: Any) -> Any:
        raise ValueError(f"the {type(array).__name__} is not evenly spaced; pass a contiguous copy")


def any_field(mask: NDArray[Any]) -> NDArray[np.bool_]:
    """The mask of an array of records has a flag for each field."""
    if mask.dtype.names is None:
        return mask
    flags = np.ascontiguousarray(mask).view(bool).reshape(*mask.shape, mask.itemsize)
    return np.asarray(flags.any(axis=-1))


class NumPy(Framework):
    def memory(self, array: Any, stream: int) -> Memory:
        memory = from_numpy(array)
        if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):
            memory.missing = any_field(np.ma.getmaskarray(array))
        return memory

    def empty(self, like: Any, shape: tuple[int, ...], dtype: DType, stream: int) -> Any:
        return np.empty(shape, dtype)

    def packed(self, array: Any) -> Any:
        return array.copy(order="C")


class PooledFramework(Framework):
    """A library with a current stream, and a pool that reuses memory in stream order."""

    package: ClassVar[str]

    def __init__(self) -> None:
        self.pool = Pool(self._allocate)

    def is_active(self) -> bool:
        """Whether the process may be using the library on a GPU."""
        raise NotImplementedError

    def current_stream(self, gpu: int) -> int:
        raise NotImplementedError

    def plain(self, array: Any, gpu: int) -> tuple[int, int, DType] | None:
        """The address, size and type of a contiguous array on `gpu`. None for any other."""
        raise NotImplementedError

    def plain_like(self, array: Any, dtype: DType) -> tuple[Any, int]:
        """A new array like a plain one, for the current stream, and its address."""
        raise NotImplementedError

    def _allocate(self, nbytes: int, gpu: int, stream: int) -> tuple[int, object, object]:
        raise NotImplementedError


class _StreamHandle(NamedTuple):
    handle: int

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.handle


class CuPy(PooledFramework):
    package = "cupy"

    def is_active(self) -> bool:
        return "cupy" in sys.modules

    def current_stream(self, gpu: int) -> int:
        return int(sys.modules["cupy"].cuda.get_current_stream(gpu).ptr)

    def stream(self, array: Any) -> tuple[Device, int]:
        gpu = array.data.device_id
        return Device(DEVICE_CUDA, gpu), self.current_stream(gpu)

    def memory(self, array: Any, stream: int) -> Memory:
        data, strides = array.data, None if array.flags.c_contiguous else array.strides
        if array.dtype.isbuiltin == 2:  # NumPy's number for a type that another package defines
            raise unknown_type(array.dtype)
        device = Device(DEVICE_CUDA, data.device_id)
        return Memory(data.ptr, array.shape, strides, array.dtype, device, array)

    def plain(self, array: Any, gpu: int) -> tuple[int, int, DType] | None:
        data, current = array.data, sys.modules["cupy"].cuda.runtime.getDevice()
        is_plain = data.device_id == gpu == current and array.flags.c_contiguous
        return (data.ptr, array.size, array.dtype) if is_plain else None

    def plain_like(self, array: Any, dtype: DType) -> tuple[Any, int]:
        made = sys.modules["cupy"].ndarray(array.shape, dtype)
        return made, made.data.ptr

    def _make(self, gpu: int, stream: int, make: Callable[..., Any], *arguments: Any) -> Any:
        """CuPy's object for `stream`, and what `make` returns while that stream is current."""
        cuda = sys.modules["cupy"].cuda
        if cuda.runtime.getDevice() != gpu:
            with cuda.Device(gpu):
                return self._make(gpu, stream, make, *arguments)
        current = cuda.get_current_stream(gpu)
        if current.ptr == stream:
            return current, make(*arguments)
        if hasattr(cuda.Stream, "from_external"):  # from CuPy 14
            wanted = cuda.Stream.from_external(_StreamHandle(stream))
        else:
            wanted = cuda.ExternalStream(stream)
        try:  # leaving `with wanted` would undo a `use` of the caller's
            return wanted.use(), make(*arguments)
        finally:
            current.use()

    def _allocate(self, nbytes: int, gpu: int, stream: int) -> tuple[int, object, object]:
        stream_object, memory = self._make(gpu, stream, sys.modules["cupy"].cuda.alloc, nbytes)
        return memory.ptr, stream_object, memory

    def empty(self, like: Any, shape: tuple[int, ...], dtype: DType, stream: int) -> Any:
        return self._make(like.data.device_id, stream, sys.modules["cupy"].empty, shape, dtype)[1]

    def packed(self, array: Any) -> Any:
        with array.device:
            return array.copy(order="C")


@functools.cache
def _from_torch_type(dtype: Any) -> DType:
    name = str(dtype).removeprefix("torch.")
    if name not in np.sctypeDict or np.dtype(name).isbuiltin != 1:
        raise unknown_type(dtype)
    return np.dtype(name)


@functools.cache
def to_torch_type(dtype: DType) -> Any:
    if not hasattr(sys.modules["torch"], dtype.name):
        raise TypeError(f"PyTorch has no type like {dtype} for the results")
    return getattr(sys.modules["torch"], dtype.name)


class PyTorch(PooledFramework):
    package = "torch"

    def is_active(self) -> bool:
        return "torch" in sys.modules and sys.modules["torch"].cuda.is_initialized()

    def current_stream(self, gpu: int) -> int:
        # Triton asks in the same way. torch.cuda.current_stream takes longer than a kernel launch.
        return int(sys.modules["torch"]._C._cuda_getCurrentRawStream(gpu))

    def stream(self, array: Any) -> tuple[Device, int] | None:
        if not array.is_cuda:
            return None
        gpu = array.get_device()
        return Device(DEVICE_CUDA, gpu), self.current_stream(gpu)

    def memory(self, array: Any, stream: int) -> Memory:
        if array.layout != sys.modules["torch"].strided or not (array.is_cuda or array.is_cpu):
            raise BufferError(
                f"the tensor is {array.layout} on {array.device}, but must be dense, "
                "on the CPU or CUDA"
            )
        dtype = _from_torch_type(array.dtype)
        packed = array.is_contiguous()
        strides = None if packed else tuple(dtype.itemsize * step for step in array.stride())
        device = Device(DEVICE_CUDA, array.get_device()) if array.is_cuda else CPU
        return Memory(array.data_ptr(), tuple(array.shape), strides, dtype, device, array)

    def plain(self, array: Any, gpu: int) -> tuple[int, int, DType] | None:
        torch = sys.modules["torch"]
        is_dense = type(array) is torch.Tensor and array.is_cuda and array.layout is torch.strided
        if not is_dense or array.get_device() != gpu or not array.is_contiguous() or array.is_neg():
            return None
        return array.data_ptr(), array.numel(), _from_torch_type(array.dtype)

    def plain_like(self, array: Any, dtype: DType) -> tuple[Any, int]:
        made = sys.modules["torch"].empty_like(array, dtype=to_torch_type(dtype))
        return made, made.data_ptr()

    def by_value(self, array: Any) -> Any:
        """PyTorch can negate or conjugate a view by setting a bit on it."""
        return array.resolve_conj().resolve_neg() if array.is_neg() or array.is_conj() else array

    def _empty(self, shape: tuple[int, ...], dtype: Any, gpu: int, stream: int) -> Any:
        torch = sys.modules["torch"]
        device = torch.device("cuda", gpu)
        if stream == self.current_stream(gpu):
            return torch.empty(shape, dtype=dtype, device=device)
        cuda = torch.cuda
        with cuda.stream(cuda.ExternalStream(stream, gpu) if stream else cuda.default_stream(gpu)):
            return torch.empty(shape, dtype=dtype, device=device)

    def _allocate(self, nbytes: int, gpu: int, stream: int) -> tuple[int, object, object]:
        torch = sys.modules["torch"]
        try:
            tensor = self._empty((nbytes,), torch.uint8, gpu, stream)
        except torch.cuda.OutOfMemoryError as error:
            raise MemoryError from error
        return tensor.data_ptr(), None, tensor

    def empty(self, like: Any, shape: tuple[int, ...], dtype: DType, stream: int) -> Any:
        if like.is_cuda:
            return self._empty(shape, to_torch_type(dtype), like.get_device(), stream)
        return sys.modules["torch"].empty(shape, dtype=to_torch_type(dtype), device=like.device)

    def packed(self, array: Any) -> Any:
        return array.detach().contiguous()


class Jax(Framework):
    def memory(self, array: Any, stream: int) -> Memory:
        memory = from_dlpack(array, stream)
        memory.writable = False
        return memory

    def empty(self, like: Any, shape: tuple[int, ...], dtype: DType, stream: int) -> Any:
        jax = sys.modules["jax"]
        held = jax.dtypes.canonicalize_dtype(dtype)
        return jax.numpy.zeros(shape, held, device=like.device).block_until_ready()


class Numba(Framework):
    def stream(self, array: Any) -> tuple[Device, int]:
        return current_gpu(), stream_handle(array.stream)

    def memory(self, array: Any, stream: int) -> Memory:
        return from_cuda_interface(array, stream_handle(array.stream))

    def empty(self, like: Any, shape: tuple[int, ...], dtype: DType, stream: int) -> Any:
        return sys.modules["numba.cuda"].device_array(shape, dtype, stream=like.stream)


NUMPY = NumPy()
_POOLED = {framework.package: framework for framework in (CuPy(), PyTorch())}
_BY_PACKAGE = {**_POOLED, "jaxlib": Jax(), "numba": Numba()}


@functools.cache
def framework_of(array_type: type) -> Framework | None:
    """None for lists, numbers and whatever else NumPy must first convert."""
    if issubclass(array_type, np.ndarray):
        return NUMPY
    if not any(hasattr(array_type, name) for name in ("__dlpack__", "__cuda_array_interface__")):
        return None
    packages = (base.__module__.partition(".")[0] for base in array_type.__mro__)
    return next((_BY_PACKAGE[name] for name in packages if name in _BY_PACKAGE), Framework())


def pool_of(*arrays: Any) -> Pool | None:
    """The pool of the first array whose library has one."""
    for array in arrays:
        framework = framework_of(array.__class__)
        if isinstance(framework, PooledFramework) and framework.is_active():
            return framework.pool
    return None


def try_pools(device: Device, own: Pool | None, attempt: Callable[[Pool | None], None]) -> None:
    """Calls `attempt(own)`, which allocates a table's block and changes nothing if it cannot.

    A GPU table with no pool of its own may need the memory that a pool is holding idle.
    """
    try:
        return attempt(own)
    except MemoryError:
        if own is None and device != CPU:
            for framework in _POOLED.values():
                if framework.is_active():
                    with contextlib.suppress(MemoryError):
                        return attempt(framework.pool)
        raise


def current_streams(gpu: Device) -> list[int]:
    """The streams, other than the default one, that are current in CuPy or PyTorch."""
    streams = []
    if gpu.id < cached_gpu_count():  # the C library reports a GPU that is absent
        for framework in _POOLED.values():
            if framework.is_active() and (stream := framework.current_stream(gpu.id)):
                streams.append(stream)
    return streams


def may_pin_memory() -> bool:
    """Whether a library that hands out pinned host arrays has been imported."""
    modules = sys.modules
    return "torch" in modules or "cupy" in modules or "numba.cuda" in modules
