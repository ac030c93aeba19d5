"""The types of keys and values, between NumPy's terms and the C library's."""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ._structs import CType

DType = np.dtype[Any]

uint128: DType = np.dtype([("low", "<u8"), ("high", "<u8")])
int128: DType = np.dtype([("low", "<u8"), ("high", "<i8")])

_KINDS = {"u": 1, "i": 2, "f": 3, "c": 4, "b": 5}
_LETTERS = {number: letter for letter, number in _KINDS.items()}
_BYTES = 6
_WIDE = {uint128: "u", int128: "i"}
_MOST_LANES = 2**16 - 1


class ItemType(NamedTuple):
    """One `dtype`, or with `lanes`, a row of that many."""

    dtype: DType
    lanes: int = 0

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.lanes,) if self.lanes else ()

    @property
    def nbytes(self) -> int:
        return self.dtype.itemsize * max(self.lanes, 1)

    @property
    def kind(self) -> str:
        """NumPy's letter for the scalars, which counts 128-bit integers as integers."""
        return _WIDE.get(self.dtype, self.dtype.kind)

    @property
    def is_integer(self) -> bool:
        return self.lanes == 0 and self.kind in "iu"

    @property
    def native(self) -> "ItemType":
        return ItemType(self.dtype.newbyteorder("="), self.lanes)

    def __str__(self) -> str:
        name = {uint128: "uint128", int128: "int128"}.get(self.dtype, str(self.dtype))
        return f"{name}[{self.lanes}]" if self.lanes else name


POSITION = ItemType(np.dtype(np.int64))
FLAG = ItemType(np.dtype(np.bool_))


def require_same_record(given: DType, wanted: DType, what: str) -> None:
    """The C library checks numbers, but knows only the size of a record, string or date."""
    unknown = wanted.kind == "V" and wanted.names is None  # as a loaded table's type is
    if ItemType(wanted).kind not in _KINDS and not unknown and given != wanted:
        raise TypeError(f"{what}: the type is {ItemType(given)}, but the table has {wanted}")


def parse_type(dtype: DTypeLike, what: str) -> ItemType:
    """A NumPy type, where one such as `(np.int32, 3)` means rows."""
    if dtype is None:
        raise TypeError(f"the type of {what} is None")
    parsed = np.dtype(dtype)
    if parsed.ndim > 1 or 0 in parsed.shape:
        raise TypeError(f"{what} have shape {parsed.shape}, but a row has one axis, with items")
    return ItemType(parsed.base, *parsed.shape).native


@functools.cache
def to_c(item: ItemType) -> CType:
    if item.dtype.hasobject:
        raise TypeError(f"items of type {item} refer to Python objects, which no table can hold")
    if item.lanes > _MOST_LANES:
        raise ValueError(f"a row has {item.lanes} items, and the most is {_MOST_LANES}")
    kind = _KINDS.get(item.kind, _BYTES)
    return CType(kind, item.dtype.byteorder == ">", item.lanes, item.dtype.itemsize)


def from_c(c_type: CType) -> ItemType:
    letter = _LETTERS.get(c_type.kind, "V")
    if letter in "iu" and c_type.bytes == 16:
        return ItemType(uint128 if letter == "u" else int128, c_type.lanes)
    return ItemType(np.dtype(f"{letter}{c_type.bytes}"), c_type.lanes)


def _mask(dtype: DType) -> bytes:
    if dtype.subdtype is not None:
        element = _mask(dtype.base)
        return element * (dtype.itemsize // len(element))
    if dtype.fields is None:
        return b"\xff" * dtype.itemsize
    bits = 0
    for field, offset, *_ in dtype.fields.values():
        bits |= int.from_bytes(_mask(field), "little") << 8 * offset
    return bits.to_bytes(dtype.itemsize, "little")


def padding_mask(item: ItemType) -> bytes | None:
    """An item with ones in its fields and zeros in its padding, or None if it has no padding."""
    mask = _mask(item.dtype) * max(item.lanes, 1)
    return mask if 0 in mask else None
