"""Keeps the calls on a table that changes in order, across threads and across streams."""

import ctypes
from collections.abc import Callable
from typing import Any, ClassVar

from . import _streams
from ._arrays.call import Call
from ._devices import CPU, current_gpu, synchronize
from ._driver import is_capturing
from ._handle import Handle
from ._library import lib
from ._locks import ReadWriteLock
from ._pools import Pool
from ._structs import View
from ._table import ItemTypes, Table


class ChangingTable(Table):
    """Threads take turns through a lock. On a GPU, streams do through a history of events."""

    _changes_in_place: ClassVar[bool] = True  # or else each change builds a new block, and waits
    _lock: ReadWriteLock
    _history: _streams.History | None = None
    _was_launched = False  # compiled code of the user's has been given the table

    def _adopt(self, handle: Handle, pool: Pool | None, item_types: ItemTypes | None) -> None:
        self._lock = ReadWriteLock()
        super()._adopt(handle, pool, item_types)
        if self._device != CPU and self._changes_in_place:
            self._history = _streams.History(self._device.id)

    def _note_launch(self) -> None:
        self._was_launched = True

    def _borrowed(self, is_shared: bool) -> None:
        if self._changes_in_place and not is_shared:
            raise ValueError(
                f"a {type(self).__name__} changes its buffer, "
                "which must therefore be writable and aligned to 64 bytes"
            )

    def _gpu_view(self) -> "ctypes.Array[ctypes.c_uint64]":
        self._was_launched = True
        return self._view_on(current_gpu())

    def _locked_cpu_view(self) -> tuple[int, Handle, Callable[[], None]]:
        """As `_cpu_view`, with the function that compiled code calls once it has returned."""
        self._was_launched = True
        reader = self._lock.begin_read()
        try:
            address, owner = self._cpu_view
        except BaseException:
            reader.release()
            raise
        return address, owner, reader.release

    def _locked(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._lock.read(function, *arguments)

    def _read(self, call: Call, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._lock.read(self._in_order, call, False, False, function, arguments)

    def _read_and_wait(self, call: Call, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._lock.read(self._in_order, call, False, True, function, arguments)

    def _change(self, call: Call, function: Callable[..., Any], *arguments: Any) -> None:
        """As `_read`, for a function that changes the table."""
        self._lock.write(self._in_order, call, True, False, function, arguments)

    def _query(self, function: Callable[..., None], result: Any, stream: Any) -> Any:
        """Calls `function(table, result, stream)`, which waits, and returns `result`."""
        if stream is None and self._history is None:  # there is nothing to order
            self._lock.read(function, self._handle.pointer, result, None)
        else:
            call = Call(self._device, stream)
            self._read_and_wait(call, function, result, call.stream)
        return result

    def _clear(self, stream: Any) -> None:
        if stream is None and self._history is None:
            self._lock.write(lib.keylink_clear, self._handle.pointer, None)
        else:
            call = Call(self._device, stream)
            self._change(call, lib.keylink_clear, call.stream)

    def _in_order(
        self,
        call: Call,
        changes: bool,
        waits: bool,
        function: Callable[..., Any],
        arguments: tuple[Any, ...],
    ) -> Any:
        history, stream = self._history, call.stream
        if history is not None:
            if call.gpu != self._device:  # a copy to another GPU, whose stream is not this one's
                history.wait(0, changes)
                synchronize(self._device, 0)
                history = None
            elif stream and is_capturing(stream):  # whoever launches the graph orders it
                history = None
            else:
                # The history does not know a kernel's stream, which is often the default one.
                if call.is_ambient and self._was_launched:
                    _streams.order(self._device.id, 0, stream)
                history.wait(stream, changes)
        try:
            return function(self._handle.pointer, *arguments)
        finally:  # a call that fails may have queued a part of its work
            if not waits:
                if history is not None:
                    history.record(stream, changes)
                call.finish()

    def _run_and_refresh(self, table: ctypes.c_void_p, function: Any, *arguments: Any) -> None:
        try:
            function(table, *arguments)
        finally:  # even a call that failed may have grown the table first
            view = View()
            lib.keylink_get_view(table, view)
            if bytes(view) != bytes(self._view):
                self._refresh()

    def _merge(self, other: Any, operation: int, stream: Any) -> None:
        if not isinstance(other, ChangingTable) or other._kind != self._kind:
            raise TypeError(f"cannot merge a {type(other).__name__} into a {type(self).__name__}")
        self._require_types(other._key, other._value)
        call = Call(other._device if self._history is None else self._device, stream)

        def merge(table: ctypes.c_void_p, source: ctypes.c_void_p) -> None:
            self._run_and_refresh(table, lib.keylink_merge, source, operation, call.stream)

        def read_other(table: ctypes.c_void_p) -> None:
            other._read(call, lambda source: merge(table, source))

        # All threads take two locks in the same order, or opposite merges would deadlock.
        if id(other._lock) < id(self._lock):
            other._read(call, lambda source: self._change(call, merge, source))
        else:
            self._change(call, read_other)
