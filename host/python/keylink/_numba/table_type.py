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

    def __init__(self, table_class: type[Table], key: ItemType, value: ItemType | None) -> None:
        super().__init__(table_class, VIEW)
        self.kind = table_class._kind
        self.key_type = key
        self.value_type = value
        self.name = f"{table_class.__name__}[{key}" + (f", {value}]" if value else "]")

    @property
    def key(self) -> Any:
        return self.kind, self.key_type, self.value_type


def type_of(table: Table) -> TableType:
    return TableType(type(table), table._key, table._value)
