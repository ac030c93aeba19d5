"""The few calls of the CUDA driver that ordering needs: contexts, events and pinned memory."""

import ctypes
import functools
from collections.abc import Callable
from ctypes import byref, c_int, c_void_p
from typing import Any

# From cuda.h.
_ERROR_NOT_INITIALIZED, _ERROR_NOT_READY = 3, 600
_EVENT_DISABLE_TIMING = 2
_CAPTURE_MODE_RELAXED = 2
_POINTER_MEMORY_TYPE, _POINTER_DEVICE_ORDINAL = 2, 9

_Pair = c_int * 2
_POINTER_ATTRIBUTES = _Pair(_POINTER_MEMORY_TYPE, _POINTER_DEVICE_ORDINAL)
_Addresses = c_void_p * 2


@functools.cache
def _api() -> Any:
    """Loading the driver does not start CUDA."""
    return ctypes.CDLL("libcuda.so.1")


@functools.cache
def _pointer_query() -> Any:
    """None on a machine without a usable driver, where host arrays must still work."""
    try:
        return _api().cuPointerGetAttributes
    except (OSError, AttributeError):
        return None


def _check(result: int) -> None:
    if result == _ERROR_NOT_INITIALIZED:  # though a table or an array is on the GPU
        raise RuntimeError(
            "CUDA cannot be used in a process that was forked after CUDA had started; "
            "start the process with 'spawn', or move the table to the CPU before the fork"
        )
    if result != 0:
        text = ctypes.c_char_p()
        _api().cuGetErrorString(result, byref(text))
        raise RuntimeError(f"CUDA: {(text.value or b'unknown error').decode()} ({result})")


def current_gpu() -> int | None:
    """The GPU of this thread's context, if it has one."""
    ordinal = c_int()
    return ordinal.value if _api().cuCtxGetDevice(byref(ordinal)) == 0 else None


@functools.cache
def _primary_context(gpu: int) -> c_void_p:
    context = c_void_p()
    _check(_api().cuDevicePrimaryCtxRetain(byref(context), gpu))
    return context


def run_on(gpu: int, function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls `function` with a context of `gpu` current, which new events and stream 0 belong to."""
    if current_gpu() == gpu:
        return function(*arguments)
    _check(_api().cuCtxPushCurrent_v2(_primary_context(gpu)))
    try:
        return function(*arguments)
    finally:
        _api().cuCtxPopCurrent_v2(byref(c_void_p()))


def is_capturing(stream: int) -> bool:
    """Whether the work given to `stream` goes into a CUDA graph. The default stream's cannot."""
    if stream == 0:
        return False
    status = c_int()
    _api().cuStreamIsCapturing(c_void_p(stream), byref(status))
    return status.value != 0


def ignore_captures() -> None:
    """Lets this thread query events and free memory without ending another thread's capture."""
    _check(_api().cuThreadExchangeStreamCaptureMode(byref(c_int(_CAPTURE_MODE_RELAXED))))


def pinned_for(address: int) -> int | None:
    """The GPU that this host memory was pinned for, or None if it is ordinary memory."""
    query = _pointer_query()
    if query is None:
        return None
    found = _Pair()  # it stays zero if CUDA has not started
    first = ctypes.addressof(found)
    outputs = _Addresses(first, first + ctypes.sizeof(c_int))
    query(len(found), _POINTER_ATTRIBUTES, outputs, c_void_p(address))
    return found[1] if found[0] else None


class Event:
    """A point in a stream's work. Make and record it inside `run_on`."""

    def __init__(self) -> None:
        self._api, self._handle = _api(), c_void_p()
        _check(self._api.cuEventCreate(byref(self._handle), _EVENT_DISABLE_TIMING))

    def __del__(self) -> None:
        self._api.cuEventDestroy_v2(self._handle)

    def record(self, stream: int) -> "Event":
        _check(self._api.cuEventRecord(self._handle, c_void_p(stream)))
        return self

    def precede(self, stream: int) -> None:
        """Makes later work on `stream` wait for this point. The host does not wait."""
        _check(self._api.cuStreamWaitEvent(c_void_p(stream), self._handle, 0))

    def is_pending(self) -> bool:
        return bool(self._api.cuEventQuery(self._handle) == _ERROR_NOT_READY)
