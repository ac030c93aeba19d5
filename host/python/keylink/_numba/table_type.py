"""The type of a table in Numba and numba-cuda. Numba's caches name this module and class."""

from numba.core import types
from numba.core.errors import TypingError
from numba.np.numpy_support import from_dtype

from .._exports import TableSignature
from .._structs import VIEW_WORDS
from .typed_table import TypedTable

VIEW = types.UniTuple(types.uint64, VIEW_WORDS)


class TableType(TypedTable, types.EnumMember):  # type: ignore[misc]
    """The launcher of numba-cuda accepts a closed list of types. An enum member is the one that
    lets an object supply its own words, as `value`, and it brings no indexing or length with it.
    """

    types, from_dtype, typing_error = types, staticmethod(from_dtype), TypingError

    def __init__(self, table_class: type, signature: TableSignature) -> None:
        super().__init__(table_class, VIEW)
        self.describe(table_class, signature)
