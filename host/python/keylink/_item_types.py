"""The types of keys and values, between NumPy's terms and the C library's."""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from . import _quspin
from ._structs import DATE, DURATION, ITEM_KINDS, CType

DType = np.dtype[Any]

uint128: DType = np.dtype([("low", "<u8"), ("high", "<u8")])
int128: DType = np.dtype([("low", "<u8"), ("high", "<i8")])

_LETTERS = {number: letter for letter, number in ITEM_KINDS.items()}
_UNITS = ("Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns", "ps", "fs", "as")
_TIMES = {
    first + number: np.dtype(f"{letter}8[{unit}]")
    for letter, first in (("M", DATE), ("m", DURATION))
    for number, unit in enumerate(_UNITS)
}
_TIME_KINDS = {dtype: kind for kind, dtype in _TIMES.items()}
_WIDE = {uint128: "u", int128: "i"}
# The most bytes in a key or value. keylink_dtype counts a row's items in 16 bits, so the one row
# with this many items, of a byte each, goes to the library as plain bytes.
MAX_ITEM_BYTES = 2**16
# The 80-bit long double of x86 has 63 bits of fraction, and is padded from 10 bytes to 16.
_X87_FRACTION_BITS, _X87_BYTES = 63, 10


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
        return self if self.dtype.isnative else ItemType(self.dtype.newbyteorder("="), self.lanes)

    def __str__(self) -> str:
        name = {uint128: "uint128", int128: "int128"}.get(self.dtype, str(self.dtype))
        return f"{name}[{self.lanes}]" if self.lanes else name


POSITION = ItemType(np.dtype(np.int64))
FLAG = ItemType(np.dtype(np.bool_))


def require_same_record(given: DType, wanted: ItemType, what: str) -> None:
    """The C library checks numbers, but knows only the size of a record or a string."""
    dtype = wanted.dtype
    if given is dtype or (dtype.kind == "V" and dtype.names is None):  # as a loaded table's type is
        return
    if dtype.kind in "mM" and given == np.dtype("V8"):  # as a table in format 1 gives its times
        return
    numbers = wanted.kind in "uifcb" and wanted.lanes < MAX_ITEM_BYTES and given.kind not in "mM"
    if not numbers and given != dtype:
        raise TypeError(
            f"{what}: the type is {ItemType(given)}, but the table has {ItemType(dtype)}"
        )


def _numpy_terms(dtype: Any) -> Any:
    """NumPy understands the types of CuPy and JAX, and the names of PyTorch's and Numba's."""
    if isinstance(dtype, tuple) and len(dtype) == 2:
        return _numpy_terms(dtype[0]), dtype[1]
    is_foreign = type(dtype).__module__.partition(".")[0] in ("torch", "numba")
    return str(dtype).removeprefix("torch.") if is_foreign else dtype


def parse_type(dtype: DTypeLike, what: str) -> ItemType:
    """A type of NumPy or of a framework, where one such as `(np.int32, 3)` means rows."""
    if dtype is None:
        raise TypeError(f"the type of {what} is None")
    parsed = np.dtype(_numpy_terms(dtype))
    if parsed.ndim > 1 or 0 in parsed.shape:
        raise TypeError(f"{what} have shape {parsed.shape}, but a row has one axis, with items")
    return ItemType(parsed.base, *parsed.shape).native


@functools.cache
def to_c(item: ItemType) -> CType:
    if item.dtype.hasobject:
        raise TypeError(f"items of type {item} refer to Python objects, which no table can hold")
    if item.lanes >= MAX_ITEM_BYTES:
        if item.nbytes > MAX_ITEM_BYTES:
            raise ValueError(f"a row has {item.nbytes} bytes, and the most is {MAX_ITEM_BYTES}")
        return CType(ITEM_KINDS["V"], False, 0, item.nbytes)
    kind = ITEM_KINDS.get(item.kind) or _TIME_KINDS.get(item.dtype, ITEM_KINDS["V"])
    return CType(kind, item.dtype.byteorder == ">", item.lanes, item.dtype.itemsize)


def from_c(c_type: CType) -> ItemType:
    if c_type.kind in _TIMES:
        return ItemType(_TIMES[c_type.kind], c_type.lanes)
    letter = _LETTERS[c_type.kind]
    if letter in "iu" and c_type.bytes == 16:
        return ItemType(uint128 if letter == "u" else int128, c_type.lanes)
    return ItemType(np.dtype(f"{letter}{c_type.bytes}"), c_type.lanes)


def _mask(dtype: DType) -> bytes:
    if dtype.subdtype is not None:
        element = _mask(dtype.base)
        return element * (dtype.itemsize // len(element))
    if dtype.char in "gG" and np.finfo(dtype).nmant == _X87_FRACTION_BITS:
        part = (b"\xff" * _X87_BYTES).ljust(np.dtype(np.longdouble).itemsize, b"\0")
        return part * (dtype.itemsize // len(part))
    if _quspin.is_state(dtype):
        return _quspin.mask(dtype)
    if dtype.fields is None:
        return b"\xff" * dtype.itemsize
    bits = 0
    for field, offset, *_ in dtype.fields.values():
        bits |= int.from_bytes(_mask(field), "little") << 8 * offset
    return bits.to_bytes(dtype.itemsize, "little")


def padding_mask(item: ItemType) -> bytes | None:
    """An item with ones in its fields and zeros in its padding, or None if it has no padding."""
    mask = _mask(item.native.dtype) * max(item.lanes, 1)
    return mask if 0 in mask else None
