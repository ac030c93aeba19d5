"""What a compiler's type for a table holds."""

import hashlib
from typing import Any, ClassVar

from .._exports import TableSignature


class TypedTable:
    """Depends only on a table's kind and item types, or a specialised table's shape, so that
    other tables reuse compiled code.

    Numba and numba-cuda-mlir each have their own classes of types, which a subclass names.
    """

    types: ClassVar[Any]  # the module
    from_dtype: ClassVar[Any]
    typing_error: ClassVar[type[Exception]]

    def describe(self, table_class: type, signature: TableSignature) -> None:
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
