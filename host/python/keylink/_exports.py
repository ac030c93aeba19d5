"""Chooses the function of <keylink/exports.h> for a query. Numba and Triton share these rules."""

from typing import NamedTuple


class Export(NamedTuple):
    """A type of query: the suffix of its functions, and the width of their module."""

    suffix: str
    width: str


ROW = Export("row", "row")


def integer_export(bits: int, signed: bool) -> Export:
    width = str(max(bits, 32))
    return Export(("i" if signed else "u") + width, width)


def may_have_wrapped(query: str, key: str) -> bool:
    """Whether a query of this type is probably an unsigned key that arithmetic made signed."""
    return query == "int64" and key in ("uint64", "uint128", "int128")
