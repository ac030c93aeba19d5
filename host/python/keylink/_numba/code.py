"""The operations from which the tables' methods are written, whichever compiler lowers them."""

import abc
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from .._exports import Export
from .._structs import VIEW_WORDS
from .typed_exports import TYPED_OPERATIONS, TypedModule
from .typed_table import TypedTable

# The bits of an export's result or argument.
VOID, INT, WORD = 0, 32, 64


class Code(abc.ABC):
    """Writes the code of one method call on one table.

    Values are the compiler's own. `given` and `wanted` are its types, and an address is of bytes.
    """

    table: TypedTable

    def call(self, operation: str, export: Export, result: int, *arguments: Any) -> Any:
        """Calls a function of <keylink/exports.h> on the table."""
        kind = self.table.exports
        typed = self.link_typed(export) if operation in TYPED_OPERATIONS else None
        if typed is None:
            self.link(f"{kind}_{export.width}")
        name = f"{kind}_{operation}_{(typed or export).suffix}"
        return self.call_linked(name, result, *arguments)

    def call_linked(self, name: str, result: int, *arguments: Any) -> Any:
        """The view gets its types' bits as constants, so the linker drops other types' code."""
        words = [self.word(index) for index in range(VIEW_WORDS)]
        for index, mask, bits in self.table.constants:
            others = self.compute("and", words[index], self.constant(~mask))
            words[index] = self.compute("or", others, self.constant(bits))
        return self.call_function(f"keylink_{name}", result, [self.spill(*words), *arguments])

    def spill(self, *words: Any) -> Any:
        """The address of a copy of `words`, which inlining puts back in registers."""
        address = self.variable(len(words))
        for index, word in enumerate(words):
            self.store(self.table.types.uint64, word, self.offset(address, 8 * index))
        return address

    def zeros(self, nbytes: int) -> Any:
        """The address of whole words of zeros."""
        return self.spill(*[self.constant(0)] * -(-nbytes // 8))

    def word_at(self, address: Any) -> Any:
        return self.load(self.table.types.uint64, address)

    def require(self, condition: Any, error: type[Exception], message: str) -> None:
        with self.when(self.compare("eq", condition, self.constant(0, 1)), rarely=True):
            self.fail(error, message)

    def link_typed(self, export: Export) -> TypedModule | None:
        """Makes available the functions for this type of table, if the target has such."""
        return None

    def require_of_table(self, test: str, message: str) -> None:  # noqa: B027
        """Fails unless the table passes a test of scalar_lookups.cpp. A GPU's exports trap."""

    @abc.abstractmethod
    def link(self, module: str, /) -> None:
        """Makes a module's functions available."""

    @abc.abstractmethod
    def fail(self, error: type[Exception], message: str) -> None:
        """Raises on the CPU. On a GPU it stops the kernel, as `trap` in platform.hpp does."""

    @abc.abstractmethod
    def when(self, condition: Any, rarely: bool = False) -> AbstractContextManager[Any]:
        """The code that is written inside this runs only if `condition` holds."""

    @abc.abstractmethod
    def call_function(self, name: str, result: int, arguments: Sequence[Any]) -> Any:
        """With no result, it gives the value of None."""

    @abc.abstractmethod
    def word(self, index: int) -> Any:
        """A word of the table's view."""

    @abc.abstractmethod
    def table_at(self, view: Any, memory: Any, given: Any) -> Any:
        """Another table of this type, from its view's address and the array that holds it."""

    @abc.abstractmethod
    def constant(self, number: int, bits: int = WORD) -> Any: ...

    @abc.abstractmethod
    def compute(self, operation: str, a: Any, b: Any) -> Any:
        """LLVM's "and", "or" or "mul"."""

    @abc.abstractmethod
    def compare(self, predicate: str, a: Any, b: Any) -> Any:
        """LLVM's "eq", "ne", "ult", "sgt" or "sge"."""

    @abc.abstractmethod
    def is_set(self, number: Any) -> Any: ...

    @abc.abstractmethod
    def select(self, condition: Any, a: Any, b: Any) -> Any: ...

    @abc.abstractmethod
    def cast(self, scalar: Any, given: Any, wanted: Any) -> Any: ...

    @abc.abstractmethod
    def unpack(self, parts: Any, count: int) -> Sequence[Any]: ...

    @abc.abstractmethod
    def pack(self, wanted: Any, parts: Sequence[Any]) -> Any: ...

    @abc.abstractmethod
    def variable(self, words: int) -> Any:
        """The address of a new local variable."""

    @abc.abstractmethod
    def offset(self, address: Any, nbytes: int) -> Any:
        """`address` may also be a record."""

    @abc.abstractmethod
    def address_of(self, word: Any) -> Any: ...

    @abc.abstractmethod
    def word_of(self, address: Any) -> Any: ...

    @abc.abstractmethod
    def load(self, wanted: Any, address: Any, alignment: int | None = None) -> Any:
        """Reads a scalar."""

    @abc.abstractmethod
    def store(self, given: Any, scalar: Any, address: Any) -> None: ...

    @abc.abstractmethod
    def array_memory(self, array: Any, given: Any) -> tuple[Any, Any, Any]:
        """The address of its first item, the number of its items, and the bytes of each."""

    @abc.abstractmethod
    def array_item(self, array: Any, given: Any, index: int) -> Any: ...

    @abc.abstractmethod
    def array_at(self, wanted: Any, address: Any, length: Any, lanes: int, itemsize: int) -> Any:
        """An array in the table's memory, of `length` items or rows of `lanes` items."""
