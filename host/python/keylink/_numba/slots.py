"""Walking, placing and clearing the slots of a `HashSet` or `HashMap` in compiled code."""

from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.errors import TypingError

from .._structs import COUNT_WORD
from . import items
from .code import INT, WORD, Code
from .methods import Typed, attribute, method
from .mutable import KINDS
from .table_type import TableType

_ALIGNMENT = 16  # of a table's slots, as keylink_view_over requires
# keylink_slots_read writes a key of up to 16 bytes, and then a value of up to 8.
_VALUE_OFFSET, _SLOT_WORDS = 16, 3


def _call(code: Code, name: str, result: Any, *arguments: Any) -> Any:
    code.target.link(code, "slots_any")
    return code.call_linked(f"slots_{name}", result, *arguments)


@attribute("capacity", *KINDS)
def capacity(table: TableType) -> Typed:
    return types.int64, lambda code: code.builder.extract_value(code.view, COUNT_WORD)


@attribute("slot_count", *KINDS)
def slot_count(table: TableType) -> Typed:
    return types.int64, lambda code: _call(code, "count", WORD)


@attribute("slot_bytes", *KINDS)
def slot_bytes(table: TableType) -> Typed:
    return types.int64, lambda code: _call(code, "bytes", WORD)


@method("read_slot", *KINDS)
def read_slot(table: TableType, slot: Any) -> Typed:
    """`(used, key)`, or for a map, `(used, key, value)`."""
    given = slot
    items.require_integer(given, "the slot")
    parts = [(table.key_type, 0)]
    if table.value_type:
        parts.append((table.value_type, _VALUE_OFFSET))
    result = types.Tuple([types.boolean, *(items.numba_type(item) for item, _ in parts)])

    def generate(code: Code, slot: Any) -> Any:
        builder = code.builder
        words = code.spill(ir.Constant(ir.ArrayType(WORD, _SLOT_WORDS), None))
        slot = code.context.cast(builder, slot, given, types.int64)
        used = code.is_set(_call(code, "read", INT, slot, words))
        loaded = [items.load(code, item, builder.gep(words, [INT(at)])) for item, at in parts]
        return code.context.make_tuple(builder, result, [used, *loaded])

    return result, generate


@method("placed_at", *KINDS)
def placed_at(table: TableType, memory: Any) -> Typed:
    given = memory
    if not (isinstance(given, types.Array) and given.is_contig and given.mutable):
        raise TypingError(f"the memory is {given}, but must be a contiguous, writable array")

    def generate(code: Code, memory: Any) -> Any:
        builder = code.builder
        array = code.context.make_array(given)(code.context, builder, memory)
        size = builder.mul(array.nitems, array.itemsize)
        fits = builder.icmp_signed(">=", size, _call(code, "bytes", WORD))
        code.require(fits, ValueError, "the memory is smaller than the table's slot_bytes")
        excess = builder.urem(builder.ptrtoint(array.data, WORD), WORD(_ALIGNMENT))
        aligned = builder.not_(code.is_set(excess))
        code.require(aligned, ValueError, f"the memory is not aligned to {_ALIGNMENT} bytes")
        placed = code.variable(code.view.type)
        _call(code, "place", ir.VoidType(), code.address(array.data), code.address(placed))
        return code.table_of(builder.load(placed), array.meminfo)

    return table, generate


@method("clear", *KINDS)
def clear(table: TableType, thread: Any = None, threads: Any = None) -> Typed:
    """Empties the table. Given `thread` and `threads`, it empties that thread's share of slots."""
    if (thread is None) != (threads is None):
        raise TypingError("clear takes both thread and threads, or neither")
    given = () if thread is None else (thread, threads)
    for each in given:
        items.require_integer(each, "an argument of clear")

    def generate(code: Code, *values: Any) -> Any:
        builder = code.builder
        cast = [
            code.context.cast(builder, *at, types.int64) for at in zip(values, given, strict=False)
        ]
        thread, threads = cast or (WORD(0), WORD(1))
        shares = builder.icmp_signed(">", threads, WORD(0))  # or the export would never end
        code.require(shares, ValueError, "clear needs at least one thread")
        _call(code, "clear", ir.VoidType(), thread, threads)
        return code.context.get_dummy_value()

    return types.none, generate
