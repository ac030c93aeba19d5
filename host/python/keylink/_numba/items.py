"""Keys and values in compiled code: their types, and how they reach the exports."""

from collections.abc import Callable, Sequence
from typing import Any

from .._exports import ROW, Export, integer_export, may_have_wrapped
from .._item_types import ItemType, int128, uint128
from .code import INT, Code
from .typed_table import TypedTable

Pack = Callable[[Code, Any], list[Any]]


def compiled_type(table: TypedTable, item: ItemType) -> Any:
    """A number; a tuple for a row; or (low, high) for a 128-bit integer."""
    if item.is_integer and item.nbytes == 16:
        return table.types.Tuple([table.types.uint64, table.from_dtype(item.dtype["high"])])
    if item.dtype.kind not in "iufcb":
        raise TypeError(f"compiled code cannot return {item}; use an Index and an array of them")
    scalar = table.from_dtype(item.dtype)
    return table.types.UniTuple(scalar, item.lanes) if item.lanes else scalar


def require_integer(table: TypedTable, given: Any, what: str) -> None:
    if not isinstance(given, table.types.Integer):
        refusal = ": floats are refused" if isinstance(given, table.types.Float) else ""
        raise TypeError(f"{what} is {given}, but must be an integer{refusal}")


def query(table: TypedTable, given: Any) -> tuple[Export, Pack]:
    """The exports for a query of type `given`, and a function that makes their arguments."""
    key = table.key_type
    if not key.is_integer:
        return ROW, _row(table, given) if key.lanes else _record(table, given)
    if key.nbytes == 16 and isinstance(given, table.types.BaseTuple) and len(given) == 2:
        return _pair(table, given)
    for wide in (uint128, int128):
        if given == table.from_dtype(wide):
            return _wide(table, wide == int128)
    require_integer(table, given, f"the query of {table}")
    if may_have_wrapped(given.name, str(key)):
        pair = ", or pass (low, high)" if key.nbytes == 16 else ""
        raise TypeError(
            f"the query of {table} is int64, which would miss keys from 2**63. Numba makes int64 "
            f"of a mix of signed and unsigned integers; cast it with numba.uint64(query){pair}"
        )
    export = integer_export(given.bitwidth, given.signed)
    passed = table.types.Integer.from_bitwidth(int(export.width), given.signed)
    return export, lambda code, value: [code.cast(value, given, passed)]


def _cast_each(code: Code, value: Any, given: Any, wanted: Any) -> list[Any]:
    parts = code.unpack(value, len(given))
    return [code.cast(*at, wanted) for at in zip(parts, given, strict=True)]


def _pair(table: TypedTable, given: Any) -> tuple[Export, Pack]:
    for word in given:
        require_integer(table, word, "a word of the query")
    export = integer_export(128, table.key_type.kind == "i")
    return export, lambda code, value: _cast_each(code, value, given, table.types.uint64)


def _wide(table: TypedTable, signed: bool) -> tuple[Export, Pack]:
    def pack(code: Code, value: Any) -> list[Any]:
        return [code.load(table.types.uint64, code.offset(value, at), 1) for at in (0, 8)]

    return integer_export(128, signed), pack


def _record(table: TypedTable, given: Any) -> Pack:
    key = table.key_type
    named = key.dtype.names is not None
    matches = isinstance(given, table.types.Record) and given.size == key.nbytes
    if not matches or (named and given != table.from_dtype(key.dtype)):
        raise TypeError(f"the query is {given}, but the table's keys are records of {key}")
    return lambda code, value: [code.offset(value, 0), code.constant(key.nbytes, INT)]


def _row(table: TypedTable, given: Any) -> Pack:
    key = table.key_type
    scalar = table.from_dtype(key.dtype)
    is_tuple = isinstance(given, table.types.BaseTuple) and len(given) == key.lanes
    is_array = isinstance(given, table.types.Array) and given.ndim == 1
    parts = list(given) if is_tuple else [given.dtype] if is_array else [None]
    if not all(_is_lane(table, part, scalar) for part in parts):
        raise TypeError(
            f"the query is {given}, but the table's keys are {key}: pass a tuple of {key.lanes} "
            f"or a 1-D array, and cast each item with numba.{scalar}(item)"
        )

    def pack(code: Code, value: Any) -> list[Any]:
        if is_tuple:
            lanes = _cast_each(code, value, given, scalar)
        else:
            lanes = _load_lanes(code, value, given, key.lanes)
        return [
            _spill_lanes(code, key, lanes, [scalar] * key.lanes),
            code.constant(key.nbytes, INT),
        ]

    return pack


def _is_lane(table: TypedTable, given: Any, scalar: Any) -> bool:
    """Rows compare bit by bit, so a cast that could change a value is left to the user."""
    if isinstance(given, table.types.IntegerLiteral) and isinstance(scalar, table.types.Integer):
        return bool(scalar.minval <= given.literal_value <= scalar.maxval)
    return bool(given == scalar)


def _load_lanes(code: Code, value: Any, given: Any, count: int) -> list[Any]:
    fits = code.compare("eq", code.array_memory(value, given)[1], code.constant(count))
    code.require(fits, ValueError, f"the query must have {count} items")
    return [code.array_item(value, given, i) for i in range(count)]


def _lanes(code: Code, item: ItemType) -> tuple[Any, list[Any]]:
    """The item's type, and those of its scalars, which are equally wide."""
    wanted = compiled_type(code.table, item)
    return wanted, list(wanted) if isinstance(wanted, code.table.types.BaseTuple) else [wanted]


def _spill_lanes(code: Code, item: ItemType, scalars: Sequence[Any], lanes: list[Any]) -> Any:
    address, step = code.zeros(item.nbytes), item.nbytes // len(lanes)
    for i, (lane, scalar) in enumerate(zip(lanes, scalars, strict=True)):
        code.store(lane, scalar, code.offset(address, i * step))
    return address


def load(code: Code, item: ItemType, address: Any) -> Any:
    wanted, lanes = _lanes(code, item)
    step = item.nbytes // len(lanes)
    scalars = [code.load(lane, code.offset(address, i * step)) for i, lane in enumerate(lanes)]
    return scalars[0] if lanes == [wanted] else code.pack(wanted, scalars)


def copy(code: Code, item: ItemType, source: Any, target: Any) -> None:
    lanes = _lanes(code, item)[1]
    for i, lane in enumerate(lanes):
        at = i * item.nbytes // len(lanes)
        code.store(lane, code.load(lane, code.offset(source, at)), code.offset(target, at))


def store(code: Code, item: ItemType, value: Any, given: Any) -> Any:
    """The address of `value` converted to `item`, followed by zeros up to a whole word.

    Where `given` is None, it is all zeros.
    """
    if given is None:
        return code.zeros(item.nbytes)
    wanted, lanes = _lanes(code, item)
    parts = ([value], [given]) if lanes == [wanted] else (code.unpack(value, len(lanes)), given)
    scalars = [code.cast(*each) for each in zip(*parts, lanes, strict=True)]
    return _spill_lanes(code, item, scalars, lanes)


def require_value(table: TypedTable, item: ItemType, given: Any, what: str) -> None:
    """Refuses a value that is of another shape than `item`, or that would lose its fraction."""
    types, wanted = table.types, compiled_type(table, item)
    if isinstance(wanted, types.BaseTuple):
        fits = isinstance(given, types.BaseTuple) and len(given) == len(wanted)
        parts = list(given) if fits else [None]
    else:
        parts = [given]
    allowed: tuple[Any, ...] = (types.Integer, types.Boolean)
    allowed += {"f": (types.Float,), "c": (types.Float, types.Complex)}.get(item.kind, ())
    if not all(isinstance(part, allowed) for part in parts):
        raise TypeError(f"{what} is {given}, but the table's values are {wanted}")
