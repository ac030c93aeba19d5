"""What every kind of table has: a block on a device, a view for kernels, and a saved form."""

import contextlib
import ctypes
import functools
import os
import sys
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ._arrays.call import Call
from ._buffers import Block, borrow, share
from ._devices import CPU, Device, current_gpu, synchronize
from ._exports import Constants, TableSignature
from ._handle import Handle
from ._item_types import DType, ItemType, from_c, require_same_record
from ._library import call_on_file, lib
from ._options import Job, Options
from ._pools import Pool
from ._structs import FORMAT, KNOWN_SHAPE, KNOWN_TYPES, TABLE_KINDS, CInfo, View

_CLASSES: dict[int, type["Table"]] = {}

ItemTypes = tuple[ItemType, ItemType | None]


def _describe(handle: Handle) -> CInfo:
    info = CInfo(ctypes.sizeof(CInfo))
    lib.keylink_get_info(handle.pointer, info)
    return info


def wrap(handle: Handle, pool: Pool | None, item_types: ItemTypes | None = None) -> Any:
    """The table of the right class for `handle`."""
    table = object.__new__(_CLASSES[_describe(handle).kind])
    table._adopt(handle, pool, item_types)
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
    _specialized = False  # whether compiled code knows the table's shape, besides its types
    _lock: Any = None  # only a table that changes has one

    def __init_subclass__(cls, kind: str | None = None, exports: str = "") -> None:
        if kind is not None:
            cls._kind, cls._exports = kind, exports or kind
            _CLASSES[TABLE_KINDS[kind]] = cls

    def _adopt(self, handle: Handle, pool: Pool | None, item_types: ItemTypes | None) -> None:
        """`item_types` keeps what the C library does not know, such as a record's fields."""
        self._handle, self._pool = handle, pool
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
        """Starts compiling the lookups early. A failure is left for a kernel's first call."""
        for compiler in ("numba.cuda", "numba_cuda_mlir"):
            if compiler in sys.modules:
                with contextlib.suppress(Exception):
                    from ._numba import ltoir

                    ltoir.prepare(self._type_in(compiler))

    def _refresh(self) -> None:
        """Reads the table's description again, after any call that may have moved it."""
        view = View()
        lib.keylink_get_view(self._handle.pointer, view)
        self.__dict__.pop("_cpu_view", None)
        self._info, self._view = _describe(self._handle), view

    def _locked(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Calls `function`, during which no other thread can change the table."""
        return function(*arguments)

    def _read(self, call: Call, function: Callable[..., Any], *arguments: Any) -> Any:
        """Calls a C function of the table and `arguments`, which may only queue its work."""
        try:
            return function(self._handle.pointer, *arguments)
        finally:
            call.finish()

    def _read_and_wait(self, call: Call, function: Callable[..., Any], *arguments: Any) -> Any:
        """As `_read`, for a function that has finished its work when it returns."""
        return function(self._handle.pointer, *arguments)

    def _derive(self, function: Callable[..., None], job: Job) -> Any:
        """The new table that a C function makes from this one."""
        job.choose_pool(self._device, inherited=self._pool)
        handle = self._read_and_wait(job, functools.partial(job.create, function))
        return wrap(handle, job.pool, (self._key, self._value))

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
        job = Job({"device": device, "stream": stream}, source=self._device)
        return self if job.device == self._device else self._copy(job)

    def copy(self, *, stream: Any = None) -> Self:
        """A table with the same contents and settings, in memory of its own."""
        return self._copy(Job({"stream": stream}, source=self._device))

    def __copy__(self) -> Self:
        return self.copy()

    def _copy(self, job: Job) -> Self:
        copy: Self = self._derive(lib.keylink_copy, job)
        return copy

    def buffer(self) -> Any:
        """The table's memory as `uint8`, which `from_buffer` takes, as it does any copy of it.

        It is a NumPy array, or on a GPU an object for `torch.as_tensor` and `cupy.asarray`.
        """
        call = Call(self._device, None)

        def describe(_: ctypes.c_void_p) -> Block:
            synchronize(self._device, call.stream)
            return self._block()

        block = self._read_and_wait(call, describe)
        return np.asarray(block) if self._device == CPU else block

    def _block(self) -> Block:
        return share(self._handle, self._info.block, self.nbytes, self._device)

    def _borrowed(self, is_shared: bool) -> None:
        """Follows `from_buffer`, which says whether changes to the table would reach the array."""

    def view_words(self) -> NDArray[np.uint64]:
        """The 16 words of the `keylink_view` that kernels on the table's device take.

        They do not keep the table alive, and are stale once it has grown or been extended.
        """
        self._note_launch()
        return np.frombuffer(bytearray(self._view), np.uint64)

    def _note_launch(self) -> None:
        """The user's compiled code is about to get the table."""

    def save(self, path: str | os.PathLike[str], *, stream: Any = None) -> None:
        """Replaces the file atomically."""
        job = Job({"stream": stream}, source=self._device)
        call_on_file(path, lambda name: self._read_and_wait(job, lib.keylink_save, name, job.c))

    def __reduce__(self) -> tuple[Any, ...]:
        def save(table: ctypes.c_void_p) -> Any:
            saved = np.empty(_describe(self._handle).saved_bytes, np.uint8)
            lib.keylink_save_buffer(table, saved.ctypes.data, saved.size, job.c)
            return saved

        job = Job({}, source=self._device)
        return _unpickle, (self._read_and_wait(job, save), self.device, (self._key, self._value))

    def _require_types(self, key: ItemType, value: ItemType | None) -> None:
        require_same_record(key.dtype, self._key, "the keys")
        if value and self._value:
            require_same_record(value.dtype, self._value, "the values")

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

    @functools.cached_property
    def _cpu_view(self) -> tuple[int, Handle]:
        """The address of the view for compiled code, and what owns the table's memory."""
        return ctypes.addressof(self._view_on(CPU)), self._handle

    @functools.cached_property
    def _constants(self) -> Constants:
        masks, level = View(), KNOWN_SHAPE if self._specialized else KNOWN_TYPES
        self._locked(lambda: lib.keylink_constant_bits(self._handle.pointer, level, masks))
        return tuple(
            (word, mask, self._view[word] & mask) for word, mask in enumerate(masks[:]) if mask
        )

    @property
    def _numba_type_(self) -> Any:
        """Both of Numba's families ask for this name, and each takes only types of its own."""
        return self._type_in(sys._getframe(1).f_globals.get("__name__", ""))

    def _type_in(self, module: str) -> Any:
        return self._mlir_type if module.startswith("numba_cuda_mlir") else self._llvm_type

    @functools.cached_property
    def _llvm_type(self) -> Any:
        from ._numba.llvm import TableType

        return TableType(type(self), self._signature())

    @functools.cached_property
    def _mlir_type(self) -> Any:
        from ._numba.mlir_code import TableType

        return TableType(type(self), self._signature())

    def _signature(self) -> TableSignature:
        if self._info.user_hashed:
            raise TypeError("the table has a user's hash, so only C++ kernels can use it")
        return TableSignature(
            self._kind,
            self._exports,
            self._key,
            self._value,
            self._constants,
            self._specialized,
            self._lock is not None,
        )

    @property
    def value(self) -> list[int]:
        """The words that Numba's launcher passes to a kernel. Only it has a use for them."""
        return self._gpu_view()[:]

    def __tma_descriptor_c_api__(self) -> int:
        """The launcher of numba-cuda-mlir passes the 128 bytes at this address to a kernel.

        It is meant for tensor maps, the one kind of struct that the launcher passes by value.
        """
        return ctypes.addressof(self._gpu_view())


# Pickles name this function, so its module, name and parameters cannot change.
def _unpickle(saved: Any, device: str, item_types: ItemTypes) -> Any:
    job = Job({"device": device})
    handle = job.create(lib.keylink_load_buffer, saved.ctypes.data, saved.size)
    return wrap(handle, job.pool, item_types)


def from_buffer(array: Any, *, stream: Any = None, format: int = FORMAT) -> Any:
    """Checks the table in an array of `uint8`, as from `buffer()`, and opens it in place.

    The table keeps the array alive. An immutable one is copied if it is not aligned to 64 bytes.
    """
    is_bytes = isinstance(array, bytes | bytearray | memoryview)
    handle, is_shared = borrow(
        np.frombuffer(array, np.uint8) if is_bytes else array, stream, format
    )
    table = wrap(handle, None)
    table._borrowed(is_shared)
    return table


def load(
    path: str | os.PathLike[str],
    *,
    device: Any = "cpu",
    stream: Any = None,
    format: int = FORMAT,
    mmap: bool = False,
) -> Any:
    """Checks and loads a saved table of any kind, unless it is newer than `format`.

    With `mmap`, processes share the file's pages, and changes to the table never reach the file.
    The table's structure is then checked, but not the file's checksum.
    """
    job = Job(Options(device=device, stream=stream, format=format))
    if not mmap or os.path.getsize(path) == 0:
        return wrap(call_on_file(path, functools.partial(job.create, lib.keylink_load)), job.pool)
    if job.device != CPU:
        raise ValueError(f"mmap needs device='cpu', not {device!r}")
    table = from_buffer(np.memmap(path, np.uint8, "c"), format=format)
    if hasattr(table, "set_growth"):
        table.set_growth()
    return table
