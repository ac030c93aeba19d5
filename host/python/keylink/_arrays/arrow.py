"""Reads arrays and streams through Arrow's C data interface, with no Arrow library."""

import ctypes
from collections.abc import Iterator
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_int, c_int64, c_void_p
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._item_types import int128
from .memory import capsule_pointer

_Release = CFUNCTYPE(None, c_void_p)


class _Schema(Structure):
    pass


class _Array(Structure):
    pass


_Schema._fields_ = (
    ("format", c_char_p),
    ("name", c_char_p),
    ("metadata", c_void_p),
    ("flags", c_int64),
    ("n_children", c_int64),
    ("children", POINTER(POINTER(_Schema))),
    ("dictionary", POINTER(_Schema)),
    ("release", _Release),
    ("private_data", c_void_p),
)
_Array._fields_ = (
    ("length", c_int64),
    ("null_count", c_int64),
    ("offset", c_int64),
    ("n_buffers", c_int64),
    ("n_children", c_int64),
    ("buffers", POINTER(c_void_p)),
    ("children", POINTER(POINTER(_Array))),
    ("dictionary", POINTER(_Array)),
    ("release", _Release),
    ("private_data", c_void_p),
)


class _Stream(Structure):
    _fields_ = (
        ("get_schema", CFUNCTYPE(c_int, c_void_p, c_void_p)),
        ("get_next", CFUNCTYPE(c_int, c_void_p, c_void_p)),
        ("get_last_error", CFUNCTYPE(c_char_p, c_void_p)),
        ("release", _Release),
        ("private_data", c_void_p),
    )


_NUMBERS = dict(zip("cCsSiIlLefg", "bBhHiIqQefd", strict=True))
_UNITS = {"s": "s", "m": "ms", "u": "us", "n": "ns"}
# The formats whose one buffer of data is an array of a NumPy type. The last is Polars' own.
_PLAIN: dict[str, DTypeLike] = {
    **_NUMBERS,
    **{f"ts{letter}": f"M8[{unit}]" for letter, unit in _UNITS.items()},
    **{f"tD{letter}": f"m8[{unit}]" for letter, unit in _UNITS.items()},
    "tdm": "M8[ms]",
    "_pli128": int128,
}
# A string view has its length, and then its text if that is this short, or else where it is.
_INLINE_BYTES = 12
_VIEW = np.dtype([("length", "i4"), ("prefix", "i4"), ("buffer", "i4"), ("start", "i4")])


class _Received:
    """A struct that a stream has filled in, which is released with the last array that uses it."""

    def __init__(self, struct: Any) -> None:
        self.struct, self.address = struct, ctypes.addressof(struct)

    def __del__(self) -> None:
        if self.struct.release:
            self.struct.release(self.address)


class _Chunk:
    """The items `start` to `start + count` of an array. With no array, it has only a type."""

    def __init__(self, schema: Any, array: Any, owner: object, start: int, count: int) -> None:
        self._schema, self._array, self._owner = schema, array, owner
        self._start, self._count = start + (array.offset if array else 0), count

    @staticmethod
    def whole(schema: Any, array: Any, owner: object) -> "_Chunk":
        return _Chunk(schema, array, owner, 0, array.length if array else 0)

    def columns(self) -> list[Any]:
        """A struct's fields, or else the one column. Those with nulls are masked arrays."""
        if self._schema.format != b"+s":
            return [_masked(self._values(), self._nulls())]
        fields = (self._child(i, 1) for i in range(self._schema.n_children))
        return [_masked(column, self._nulls()) for field in fields for column in field.columns()]

    def _child(self, i: int, scale: int) -> "_Chunk":
        schema, array = self._schema.children[i][0], self._array and self._array.children[i][0]
        return _Chunk(schema, array, self._owner, self._start * scale, self._count * scale)

    def _buffer(self, i: int, dtype: DTypeLike, count: int) -> NDArray[Any]:
        if not self._count or not count:
            return np.zeros(count, dtype)
        nbytes = count * np.dtype(dtype).itemsize
        memory: Any = (ctypes.c_char * nbytes).from_address(self._array.buffers[i])
        memory.owner = self._owner
        return np.frombuffer(memoryview(memory).toreadonly(), dtype)

    def _items(self, dtype: DTypeLike, extra: int = 0) -> NDArray[Any]:
        return self._buffer(1, dtype, self._start + self._count + extra)[self._start :]

    def _bits(self, i: int) -> NDArray[np.bool_]:
        end = self._start + self._count
        packed = self._buffer(i, np.uint8, (end + 7) // 8)[self._start // 8 :]
        return np.unpackbits(packed, bitorder="little")[self._start % 8 :][: self._count].view(bool)

    def _nulls(self) -> NDArray[np.bool_] | None:
        has_bitmap = self._count and self._array.null_count and self._array.buffers[0]
        return ~self._bits(0) if has_bitmap else None

    def _values(self) -> Any:
        name, _, parameter = self._schema.format.decode().partition(":")
        if self._schema.dictionary:
            return self._decoded(self._items(_NUMBERS[name]))
        if name in _PLAIN:
            return self._items(_PLAIN[name])
        if name == "b":
            return self._bits(1)
        if name == "tdD":
            return self._items(np.int32).astype("M8[D]")
        if name == "w":
            return self._items(f"V{parameter}")
        if name == "+w" and len(items := self._child(0, int(parameter)).columns()) == 1:
            return items[0].reshape(self._count, int(parameter))
        if name in ("u", "U"):
            ends = self._items(np.int32 if name == "u" else np.int64, extra=1)
            return _text(self._buffer(2, np.uint8, int(ends[-1])), ends[:-1], np.diff(ends))
        if name == "vu":
            return self._viewed_text()
        raise TypeError(
            f"a table cannot hold Arrow's type {self._schema.format.decode()!r}; cast the column "
            "to numbers, dates, durations, strings, or binary or lists of a fixed size"
        )

    def _decoded(self, codes: NDArray[Any]) -> Any:
        array = self._array and self._array.dictionary[0]
        (entries,) = _Chunk.whole(self._schema.dictionary[0], array, self._owner).columns()
        if not len(entries):  # every item is null
            return np.zeros((len(codes), *entries.shape[1:]), entries.dtype)
        return entries.take(codes, axis=0, mode="clip")  # a null's code may be anything

    def _viewed_text(self) -> NDArray[Any]:
        views, nulls = self._items(_VIEW), self._nulls()
        # After the views come the buffers of long strings, and last a list of their sizes.
        last = self._array.n_buffers - 1 if self._count else 2
        sizes = self._buffer(last, np.int64, last - 2).tolist()
        buffers = [self._buffer(2 + i, np.uint8, size) for i, size in enumerate(sizes)]
        bases = np.cumsum([views.nbytes, *sizes])
        starts = np.where(
            views["length"] <= _INLINE_BYTES,
            np.arange(len(views)) * _VIEW.itemsize + views["length"].itemsize,
            bases.take(views["buffer"], mode="clip") + views["start"],
        )
        lengths = views["length"] if nulls is None else np.where(nulls, 0, views["length"])
        return _text(np.concatenate([views.view(np.uint8), *buffers]), starts, lengths)


def _text(data: NDArray[np.uint8], starts: NDArray[Any], lengths: NDArray[Any]) -> NDArray[Any]:
    """UTF-8 strings, as NumPy's strings of the longest one's width."""
    padded = np.zeros((len(starts), lengths.max(initial=1)), np.uint8)
    for i in range(padded.shape[1]):
        reach = lengths > i
        padded[reach, i] = data[starts[reach] + i]
    decoded = np.strings.decode(padded.view(f"S{padded.shape[1]}")[:, 0], "utf-8")
    return decoded.astype(np.promote_types(decoded.dtype, "U1"), copy=False)


def _masked(column: Any, nulls: NDArray[np.bool_] | None) -> Any:
    if nulls is None or not nulls.any():
        return column
    masked = np.ma.array(column, keep_mask=True, copy=True)
    masked[nulls] = np.ma.masked
    return masked


def _stream_chunks(capsule: object) -> Iterator[tuple[Any, _Chunk]]:
    address = capsule_pointer(capsule, b"arrow_array_stream")
    stream = _Stream.from_address(address)

    def receive(function: Any, struct: Any) -> _Received:
        received = _Received(struct)
        if function(address, received.address) != 0:
            message = (stream.get_last_error(address) or b"").decode(errors="replace")
            raise OSError(f"the Arrow stream failed: {message}")
        return received

    schema, is_empty = receive(stream.get_schema, _Schema()), True
    while (batch := receive(stream.get_next, _Array())).struct.release:
        yield schema.struct, _Chunk.whole(schema.struct, batch.struct, batch)
        is_empty = False
    if is_empty:
        yield schema.struct, _Chunk.whole(schema.struct, None, None)


def _array_chunks(schema_capsule: object, capsule: object) -> Iterator[tuple[Any, _Chunk]]:
    # The capsules are borrowed, not consumed, so their own destructors release the structs.
    schema = _Schema.from_address(capsule_pointer(schema_capsule, b"arrow_schema"))
    array = _Array.from_address(capsule_pointer(capsule, b"arrow_array"))
    yield schema, _Chunk.whole(schema, array, capsule)


def _joined(parts: tuple[Any, ...]) -> Any:
    if len(parts) == 1:
        return parts[0]
    has_nulls = any(isinstance(part, np.ma.MaskedArray) for part in parts)
    library: Any = np.ma if has_nulls else np
    return library.concatenate(parts)


def is_arrow(data: Any) -> bool:
    return hasattr(data, "__arrow_c_array__") or hasattr(data, "__arrow_c_stream__")


def read(data: Any) -> tuple[list[Any], bool]:
    """The columns, and whether they are a frame's. A lone chunk of numbers is read in place."""
    if hasattr(data, "__arrow_c_array__"):
        chunks = _array_chunks(*data.__arrow_c_array__())
    else:
        chunks = _stream_chunks(data.__arrow_c_stream__())
    read = [(schema.format == b"+s", chunk.columns()) for schema, chunk in chunks]
    by_column = zip(*(columns for _, columns in read), strict=True)
    return [_joined(parts) for parts in by_column], read[0][0]
