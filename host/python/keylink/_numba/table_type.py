"""The Numba type of a table."""

import hashlib
from typing import Any

from numba.core import types

from .._exports import TableSignature
from .._structs import VIEW_WORDS

VIEW = types.UniTuple(types.uint64, VIEW_WORDS)


class TableType(types.EnumMember):  # type: ignore[misc]
    """Depends only on a table's kind and item types, or a specialised table's shape, so that
    other tables reuse compiled code.

    The launcher of numba-cuda accepts a closed list of types. An enum member is the one that lets
    an object supply its own words, as `value`, and it brings no indexing or length with it.
    """

    def __init__(self, table_class: type, signature: TableSignature) -> None:
        super().__init__(table_class, VIEW)
        self.kind, self.exports = signature.kind, signature.exports
        self.key_type, self.value_type = signature.key, signature.value
        self.constants, self.has_lock = signature.constants, signature.has_lock
        # Compiled functions are named after their types, so each shape needs a name.
        digest = hashlib.sha256(repr(self.constants).encode()).hexdigest()[:16]
        self.shape_name = f"shape_{digest}" if signature.is_specialized else ""
        held = ", ".join(
            str(item) for item in (signature.key, signature.value, self.shape_name) if item
        )
        self.name = f"{table_class.__name__}[{held}]"

    @property
    def key(self) -> Any:
        return self.kind, self.key_type, self.value_type, self.constants
