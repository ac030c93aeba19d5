"""The Numba type of a table."""

from typing import Any

from numba.core import types

from .._item_types import ItemType
from .._structs import VIEW_WORDS
from .._table import Table

VIEW = types.UniTuple(types.uint64, VIEW_WORDS)


class TableType(types.EnumMember):  # type: ignore[misc]
    """Depends on a table's kind and item types alone, so that other tables reuse compiled code.

    The launcher of numba-cuda accepts a closed list of types. An enum member is the one that lets
    an object supply its own words, as `value`, and it brings no indexing or length with it.
    """

    def __init__(self, table: Table) -> None:
        super().__init__(type(table), VIEW)
        self.kind, self.exports = table._kind, table._exports
        self.key_type: ItemType = table._key
        self.value_type: ItemType | None = table._value
        self.constants = tuple(
            (word, mask, table._view[word] & mask) for word, mask in table._typed_bits.items()
        )
        held = ", ".join(str(item) for item in (table._key, table._value) if item)
        self.name = f"{type(table).__name__}[{held}]"

    @property
    def key(self) -> Any:
        return self.kind, self.key_type, self.value_type, self.constants


def type_of(table: Table) -> TableType:
    if table._info.user_hashed:
        raise TypeError("the table has a user's hash, so only C++ kernels can use it")
    return TableType(table)
