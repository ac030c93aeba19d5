"""What compiled code knows of a table, and which function of <keylink/exports.h> it calls.

Numba and Triton share these rules.
"""

from typing import NamedTuple

from ._item_types import ItemType

# What compiled code takes as constant: for each word of the view, a mask and its bits there.
Constants = tuple[tuple[int, int, int], ...]


class TableSignature(NamedTuple):
    """All that is compiled in. Tables with equal signatures can share their code."""

    kind: str
    exports: str  # the kind in the names of the exported functions
    key: ItemType
    value: ItemType | None
    constants: Constants
    is_specialized: bool  # whether the constants fix the shape, besides the types
    has_lock: bool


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
