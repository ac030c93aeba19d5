"""Walking, placing and clearing the slots of a `HashSet` or `HashMap` in compiled code."""

from typing import Any

from .._structs import COUNT_WORD, VIEW_WORDS
from . import items
from .code import INT, VOID, WORD, Code
from .methods import Typed, attribute, method
from .mutable import KINDS
from .typed_table import TypedTable

_ALIGNMENT = 16  # of a table's slots, as keylink_view_over requires
# keylink_slots_read writes a key of up to 16 bytes, and then a value of up to 8.
_VALUE_OFFSET, _SLOT_BYTES = 16, 24


def _call(code: Code, name: str, result: int, *arguments: Any) -> Any:
    code.link("slots_any")
    return code.call_linked(f"slots_{name}", result, *arguments)


@attribute("capacity", *KINDS)
def capacity(table: TypedTable) -> Typed:
    return table.types.int64, lambda code: code.word(COUNT_WORD)


@attribute("slot_count", *KINDS)
def slot_count(table: TypedTable) -> Typed:
    return table.types.int64, lambda code: _call(code, "count", WORD)


@attribute("slot_bytes", *KINDS)
def slot_bytes(table: TypedTable) -> Typed:
    return table.types.int64, lambda code: _call(code, "bytes", WORD)


@method("read_slot", *KINDS)
def read_slot(table: TypedTable, slot: Any) -> Typed:
    """`(used, key)`, or for a map, `(used, key, value)`."""
    given = slot
    items.require_integer(table, given, "the slot")
    parts = [(table.key_type, 0)]
    if table.value_type:
        parts.append((table.value_type, _VALUE_OFFSET))
    result = table.types.Tuple(
        [table.types.boolean, *(items.compiled_type(table, item) for item, _ in parts)]
    )

    def generate(code: Code, slot: Any) -> Any:
        words = code.zeros(_SLOT_BYTES)
        slot = code.cast(slot, given, table.types.int64)
        used = code.is_set(_call(code, "read", INT, slot, words))
        loaded = [items.load(code, item, code.offset(words, at)) for item, at in parts]
        return code.pack(result, [used, *loaded])

    return result, generate


@method("placed_at", *KINDS)
def placed_at(table: TypedTable, memory: Any) -> Typed:
    given = memory
    if not (isinstance(given, table.types.Array) and given.is_contig and given.mutable):
        raise TypeError(f"the memory is {given}, but must be a contiguous, writable array")

    def generate(code: Code, memory: Any) -> Any:
        address, count, itemsize = code.array_memory(memory, given)
        size = code.compute("mul", count, itemsize)
        fits = code.compare("sge", size, _call(code, "bytes", WORD))
        code.require(fits, ValueError, "the memory is smaller than the table's slot_bytes")
        excess = code.compute("and", code.word_of(address), code.constant(_ALIGNMENT - 1))
        aligned = code.compare("eq", excess, code.constant(0))
        code.require(aligned, ValueError, f"the memory is not aligned to {_ALIGNMENT} bytes")
        placed = code.variable(VIEW_WORDS)
        _call(code, "place", VOID, address, placed)
        return code.table_at(placed, memory, given)

    return table, generate


@method("clear", *KINDS)
def clear(table: TypedTable, thread: Any = None, threads: Any = None) -> Typed:
    """Empties the table. Given `thread` and `threads`, it empties that thread's share of slots."""
    if (thread is None) != (threads is None):
        raise TypeError("clear takes both thread and threads, or neither")
    given = () if thread is None else (thread, threads)
    for each in given:
        items.require_integer(table, each, "an argument of clear")

    def generate(code: Code, *values: Any) -> Any:
        cast = [code.cast(*at, table.types.int64) for at in zip(values, given, strict=False)]
        thread, threads = cast or (code.constant(0), code.constant(1))
        shares = code.compare("sgt", threads, code.constant(0))  # or the export would never end
        code.require(shares, ValueError, "clear needs at least one thread")
        return _call(code, "clear", VOID, thread, threads)

    return table.types.none, generate
