"""What every kind of table has: a block on a device, a view for kernels, and a saved form."""

import contextlib
import ctypes
import functools
import os
import sys
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np

from ._devices import CPU, Device, current_gpu
from ._handle import Handle
from ._item_types import DType, ItemType, from_c, require_same_record
from ._library import c_path, lib
from ._options import Job
from ._structs import FLAGS_WORD, SIZES_WORD, CInfo, View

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


def _size_text(nbytes: int) -> str:
    for scale, unit in ((10**9, "GB"), (10**6, "MB"), (10**3, "kB")):
        if nbytes >= scale:
            return f"{nbytes / scale:.1f} {unit}"
    return f"{nbytes} bytes"


class Table:
    """The base of every kind of table."""

    _kind: ClassVar[str]
    _exports: ClassVar[str]  # the kind in the names of the exported functions
    # By word, the bits of the view that the item types settle: two flags, and the items' sizes.
    _typed_bits: ClassVar[dict[int, int]] = {FLAGS_WORD: 3 << 32, SIZES_WORD: 2**64 - 1}

    def __init_subclass__(cls, kind: tuple[int, str] | None = None, exports: str = "") -> None:
        if kind is not None:
            number, cls._kind = kind
            cls._exports = exports or cls._kind
            _CLASSES[number] = cls

    def _adopt(self, handle: Handle, item_types: ItemTypes | None = None) -> None:
        """`item_types` keeps what the C library does not know, such as a record's fields."""
        self._handle = handle
        self._refresh()
        info = self._info
        self._device = Device(info.device.type, info.device.id)
        self._key, self._value = item_types or (
            from_c(info.key_type),
            from_c(info.value_type) if info.value_type.bytes else None,
        )
        if self._device != CPU:
            self._prepare_for_numba()

    def _prepare_for_numba(self) -> None:
        """Shortens the first call of a kernel, which is also what reports any failure here."""
        if "numba.cuda" in sys.modules:
            with contextlib.suppress(Exception):
                from ._numba import gpu

                gpu.prepare(self._numba_type_)

    def _refresh(self) -> None:
        """Follows any call that may have moved the table."""
        view = View()
        lib.keylink_get_view(self._handle.pointer, view)
        self._info, self._view = _describe(self._handle), view

    def _summary(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        place = f"{_size_text(self.nbytes)} on {self.device}"
        return f"<keylink.{type(self).__name__}: {self._summary()}, {place}>"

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

    def _peer(self, other: Any) -> ctypes.c_void_p:
        """The handle of a table to merge into this one."""
        if not isinstance(other, Table) or other._kind != self._kind:
            raise TypeError(f"cannot merge a {type(other).__name__} into a {type(self).__name__}")
        self._require_types(other._key, other._value)
        return other._handle.pointer

    def _require_types(self, key: ItemType, value: ItemType | None) -> None:
        require_same_record(key.dtype, self._key.dtype, "the keys")
        if value and self._value:
            require_same_record(value.dtype, self._value.dtype, "the values")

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

    def _cpu_view(self) -> tuple[int, Handle]:
        """The address of the view for compiled code, and what owns the table's memory."""
        return ctypes.addressof(self._view_on(CPU)), self._handle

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
