"""Keys and values in compiled code: their Numba types, and how they reach the exports."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.errors import TypingError
from numba.np.numpy_support import from_dtype

from .._exports import ROW, Export, integer_export, may_have_wrapped
from .._item_types import ItemType, int128, uint128
from .code import INT, WORD, Code
from .table_type import TableType

Pack = Callable[[Code, Any], list[Any]]

# Whether an item of an array of 128-bit integers is signed, by its type.
_WIDE = {from_dtype(uint128): False, from_dtype(int128): True}


def numba_type(item: ItemType) -> Any:
    """A number; a tuple for a row; or (low, high) for a 128-bit integer."""
    if item.is_integer and item.nbytes == 16:
        return types.Tuple([types.uint64, from_dtype(item.dtype["high"])])
    if item.dtype.kind not in "iufcb":
        raise TypingError(f"compiled code cannot return {item}; use an Index and an array of them")
    scalar = from_dtype(item.dtype)
    return types.UniTuple(scalar, item.lanes) if item.lanes else scalar


def require_integer(given: Any, what: str) -> None:
    if not isinstance(given, types.Integer):
        refusal = ": floats are refused" if isinstance(given, types.Float) else ""
        raise TypingError(f"{what} is {given}, but must be an integer{refusal}")


def query(table: TableType, given: Any) -> tuple[Export, Pack]:
    """The exports for a query of type `given`, and a function that makes their arguments."""
    key = table.key_type
    if not key.is_integer:
        return ROW, _row(key, given) if key.lanes else _record(key, given)
    if key.nbytes == 16 and isinstance(given, types.BaseTuple) and len(given) == 2:
        return _pair(key, given)
    if given in _WIDE:
        return _wide(_WIDE[given])
    require_integer(given, f"the query of {table}")
    if may_have_wrapped(given.name, str(key)):
        pair = ", or pass (low, high)" if key.nbytes == 16 else ""
        raise TypingError(
            f"the query of {table} is int64, which would miss keys from 2**63. Numba makes int64 "
            f"of a mix of signed and unsigned integers; cast it with numba.uint64(query){pair}"
        )
    export = integer_export(given.bitwidth, given.signed)
    passed = types.Integer.from_bitwidth(int(export.width), given.signed)
    return export, lambda code, value: [code.context.cast(code.builder, value, given, passed)]


def _cast_each(code: Code, value: Any, given: Any, wanted: Any) -> list[Any]:
    parts = cgutils.unpack_tuple(code.builder, value, len(given))
    return [code.context.cast(code.builder, *at, wanted) for at in zip(parts, given, strict=True)]


def _pair(key: ItemType, given: Any) -> tuple[Export, Pack]:
    for word in given:
        require_integer(word, "a word of the query")
    export = integer_export(128, key.kind == "i")
    return export, lambda code, value: _cast_each(code, value, given, types.uint64)


def _wide(signed: bool) -> tuple[Export, Pack]:
    def pack(code: Code, value: Any) -> list[Any]:
        words = code.builder.bitcast(value, WORD.as_pointer())
        return [code.builder.load(code.builder.gep(words, [INT(i)]), align=1) for i in (0, 1)]

    return integer_export(128, signed), pack


def _record(key: ItemType, given: Any) -> Pack:
    named = key.dtype.names is not None
    matches = isinstance(given, types.Record) and given.size == key.nbytes
    if not matches or (named and given != from_dtype(key.dtype)):
        raise TypingError(f"the query is {given}, but the table's keys are records of {key}")
    return lambda code, value: [code.address(value), INT(key.nbytes)]


def _row(key: ItemType, given: Any) -> Pack:
    scalar = from_dtype(key.dtype)
    is_tuple = isinstance(given, types.BaseTuple) and len(given) == key.lanes
    is_array = isinstance(given, types.Array) and given.ndim == 1
    parts = list(given) if is_tuple else [given.dtype] if is_array else [None]
    if not all(_is_lane(part, scalar) for part in parts):
        raise TypingError(
            f"the query is {given}, but the table's keys are {key}: pass a tuple of {key.lanes} "
            f"or a 1-D array, and cast each item with numba.{scalar}(item)"
        )

    def pack(code: Code, value: Any) -> list[Any]:
        if is_tuple:
            lanes = _cast_each(code, value, given, scalar)
        else:
            lanes = _load_lanes(code, value, given, key.lanes)
        stored = [code.context.get_value_as_data(code.builder, scalar, lane) for lane in lanes]
        return [code.spill(cgutils.pack_array(code.builder, stored)), INT(key.nbytes)]

    return pack


def _is_lane(given: Any, scalar: Any) -> bool:
    """Rows compare bit by bit, so a cast that could change a value is left to the user."""
    if isinstance(given, types.IntegerLiteral) and isinstance(scalar, types.Integer):
        return bool(scalar.minval <= given.literal_value <= scalar.maxval)
    return bool(given == scalar)


def _load_lanes(code: Code, value: Any, given: Any, count: int) -> list[Any]:
    context, builder = code.context, code.builder
    array = context.make_array(given)(context, builder, value)
    fits = builder.icmp_signed("==", array.nitems, WORD(count))
    code.require(fits, ValueError, f"the query must have {count} items")
    pointers = (
        cgutils.get_item_pointer(context, builder, given, array, [WORD(i)]) for i in range(count)
    )
    return [context.unpack_value(builder, given.dtype, pointer) for pointer in pointers]


def load(code: Code, item: ItemType, address: Any) -> Any:
    wanted = numba_type(item)
    pointer = code.builder.bitcast(address, code.context.get_data_type(wanted).as_pointer())
    return code.context.unpack_value(code.builder, wanted, pointer)


def words_for(code: Code, item: ItemType) -> Any:
    """The address of zeroed room for one item."""
    room = ir.ArrayType(WORD, (item.nbytes + 7) // 8)
    return code.spill(ir.Constant(room, None))


def store(code: Code, item: ItemType, value: Any, given: Any) -> Any:
    """The address of `value` converted to `item`, followed by zeros up to a whole word.

    Where `given` is None, it is all zeros.
    """
    wanted, address = numba_type(item), words_for(code, item)
    if given is None:
        return address
    pointer = code.builder.bitcast(address, code.context.get_data_type(wanted).as_pointer())
    converted = code.context.cast(code.builder, value, given, wanted)
    code.context.pack_value(code.builder, wanted, converted, pointer)
    return address


def require_value(item: ItemType, given: Any, what: str) -> None:
    """Refuses a value that is of another shape than `item`, or that would lose its fraction."""
    wanted = numba_type(item)
    if isinstance(wanted, types.BaseTuple):
        fits = isinstance(given, types.BaseTuple) and len(given) == len(wanted)
        parts = list(given) if fits else [None]
    else:
        parts = [given]
    allowed: tuple[Any, ...] = (types.Integer, types.Boolean)
    allowed += {"f": (types.Float,), "c": (types.Float, types.Complex)}.get(item.kind, ())
    if not all(isinstance(part, allowed) for part in parts):
        raise TypingError(f"{what} is {given}, but the table's values are {wanted}")
