"""What every kind of table has: a block on a device, a view for kernels, and a saved form."""

import ctypes
import functools
import os
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np

from ._devices import CPU, Device, current_gpu
from ._handle import Handle
from ._item_types import DType, ItemType, from_c
from ._library import c_path, lib
from ._options import Job
from ._structs import CInfo, View

_CLASSES: dict[int, type["Table"]] = {}

ItemTypes = tuple[ItemType, ItemType | None]


def create(job: Job, function: Callable[..., None], *arguments: Any) -> Handle:
    """Runs a C function whose last arguments are the options and the new table."""
    handle = Handle(lib.keylink_destroy)
    job.run(function, *arguments, job.c, handle.pointer)
    return handle


def _describe(handle: Handle) -> CInfo:
    info = CInfo(ctypes.sizeof(CInfo))
    lib.keylink_get_info(handle.pointer, info)
    return info


def wrap(handle: Handle, item_types: ItemTypes | None = None) -> Any:
    """The table of the right class for `handle`."""
    table = object.__new__(_CLASSES[_describe(handle).kind])
    table._adopt(handle, item_types)
    return table


class Table:
    """The base of every kind of table."""

    _kind: ClassVar[str]  # as in the names of the exported functions

    def __init_subclass__(cls, kind: tuple[int, str] | None = None) -> None:
        if kind is not None:
            number, cls._kind = kind
            _CLASSES[number] = cls

    def _adopt(self, handle: Handle, item_types: ItemTypes | None = None) -> None:
        """`item_types` keeps what the C library does not know, such as a record's fields."""
        self._handle = handle
        self._info = info = _describe(handle)
        self._device = Device(info.device.type, info.device.id)
        self._view = View()
        lib.keylink_get_view(handle.pointer, self._view)
        self._key, self._value = item_types or (
            from_c(info.key_type),
            from_c(info.value_type) if info.value_type.bytes else None,
        )

    @property
    def device(self) -> str:
        """Where the table is: "cpu" or "cuda:N"."""
        return str(self._device)

    @property
    def nbytes(self) -> int:
        return int(self._info.bytes)

    @property
    def key_dtype(self) -> DType:
        return self._key.dtype

    @property
    def key_shape(self) -> tuple[int, ...]:
        """(n,) if the keys are rows of n items, else ()."""
        return self._key.shape

    def to(self, device: Any, *, stream: Any = None) -> Self:
        """The table on `device`: a copy, or itself if it is there already."""
        job = Job({"device": device, "stream": stream})
        if (job.c.device.type, job.c.device.id) == self._device:
            return self
        handle = create(job, lib.keylink_copy, self._handle.pointer)
        copy: Self = wrap(handle, (self._key, self._value))
        return copy

    def save(self, path: str | os.PathLike[str], *, stream: Any = None) -> None:
        """Replaces the file atomically."""
        job = Job({"stream": stream})
        job.run(lib.keylink_save, self._handle.pointer, c_path(path), job.c)

    def __reduce__(self) -> tuple[Any, ...]:
        saved = np.empty(self._info.saved_bytes, np.uint8)
        job = Job({})
        job.run(lib.keylink_save_buffer, self._handle.pointer, saved.ctypes.data, saved.size, job.c)
        return _unpickle, (saved, self.device, (self._key, self._value))

    def _view_on(self, device: Device) -> "ctypes.Array[ctypes.c_uint64]":
        if self._device != device:
            raise ValueError(
                f"the table is on {self.device}, but the code runs on {device}; "
                f"pass table.to('{device}')"
            )
        return self._view

    def _gpu_view(self) -> "ctypes.Array[ctypes.c_uint64]":
        """The view for a kernel that this thread launches."""
        return self._view_on(current_gpu())

    def _cpu_view_address(self) -> int:
        return ctypes.addressof(self._view_on(CPU))

    @functools.cached_property
    def _numba_type_(self) -> Any:
        from ._numba import type_of

        return type_of(self)

    @property
    def value(self) -> list[int]:
        """The words that Numba's launcher passes to a kernel. Only it has a use for them."""
        return self._gpu_view()[:]


def _unpickle(saved: Any, device: str, item_types: ItemTypes) -> Any:
    job = Job({"device": device})
    return wrap(create(job, lib.keylink_load_buffer, saved.ctypes.data, saved.size), item_types)


def load(path: str | os.PathLike[str], *, device: Any = "cpu", stream: Any = None) -> Any:
    """Checks and loads a saved table of any kind."""
    return wrap(create(Job({"device": device, "stream": stream}), lib.keylink_load, c_path(path)))
