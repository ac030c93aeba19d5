"""Python's integers as arrays. NumPy alone would turn some mixes of them into floats."""

import functools
import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._item_types import DType, ItemType, int128, uint128

_CANDIDATES: tuple[DType, ...] = (np.dtype("int64"), np.dtype("uint64"), int128, uint128)


@functools.cache
def value_range(dtype: DType) -> range:
    bits = 8 * dtype.itemsize
    signed = ItemType(dtype).kind == "i"
    return range(-(2 ** (bits - 1)), 2 ** (bits - 1)) if signed else range(2**bits)


def checked_size(number: Any, what: str, bits: int = 63) -> int:
    """A count or size for the C library. ctypes would silently truncate one that is too large."""
    whole = operator.index(number)
    if not 0 <= whole < 2**bits:
        raise ValueError(f"{what} is {whole}, which is {'negative' if whole < 0 else 'too large'}")
    return whole


def exact(items: Any, what: str) -> tuple[list[int], tuple[int, ...]]:
    """The integers in nested sequences, and their shape."""
    objects = np.array(items, dtype=object)
    try:
        return [operator.index(item) for item in objects.flat], objects.shape
    except TypeError as error:
        raise TypeError(f"{what} must be integers, or rows of one length: {error}") from None


def pack(numbers: list[int], dtype: DType, what: str) -> NDArray[Any]:
    held = value_range(dtype)
    for number in numbers:
        if number not in held:
            raise OverflowError(f"{what}: {ItemType(dtype)} cannot hold {number}")
    if dtype.itemsize == 16:
        return np.array([(number % 2**64, number >> 64) for number in numbers], dtype)
    return np.array(numbers, dtype)


def narrowest_type(least: int, most: int, what: str) -> DType:
    """The first of int64, uint64, int128 and uint128 that holds both numbers."""
    for dtype in _CANDIDATES:
        if least in value_range(dtype) and most in value_range(dtype):
            return dtype
    raise OverflowError(f"{what} run from {least} to {most}, which 128 bits cannot hold")


def as_array(items: Any, what: str, dtype: DType | None = None) -> NDArray[Any]:
    """An array of `dtype`, or else of a type that holds every item."""
    if dtype is None:
        guess = np.asarray(items)
        if guess.dtype.kind in "iub":
            return guess
    numbers, shape = exact(items, what)
    if dtype is None:
        dtype = narrowest_type(min(numbers, default=0), max(numbers, default=0), what)
    return pack(numbers, dtype, what).reshape(shape)


def to_python(item: NDArray[Any]) -> Any:
    """A single result: a Python number, or else a row or record as NumPy has it."""
    if item.ndim == 0 and item.dtype in (int128, uint128):
        return int(item["high"]) << 64 | int(item["low"])
    return item.item() if item.ndim == 0 and item.dtype.kind in "iufcb" else item[()]
