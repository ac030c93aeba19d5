"""Lookups on a block of keys in a Triton kernel.

Launch with `kernel[grid](argument(table), ..., extern_libs=extern_libs())`.
"""

import struct
from typing import Any

import triton.language as tl
from triton.language import core

from ._exports import integer_export, may_have_wrapped
from ._structs import VIEW_WORDS
from ._table import Table
from ._triton_libraries import ANY_SHAPE, ONE_SHAPE, adapter_name, libraries

__all__ = ["argument", "contains", "extern_libs", "find", "get", "key_at", "lower_bound"]

_FLOATS = {"float16": "fp16", "float32": "fp32", "float64": "fp64"}


def extern_libs() -> dict[str, str]:
    """The launch option that links the lookups."""
    return dict(libraries()[0])


class _Block:
    """A table's memory in the form of a tensor. Triton asks for its address at every launch."""

    dtype = tl.uint8

    def __init__(self, table: Table) -> None:
        self._table = table

    def data_ptr(self) -> int:
        return int(self._table._gpu_view()[0])


def _unspecialized(half: int) -> int:
    """Carries 32 bits of a view in the top half of an int64.

    Triton compiles a kernel again for an integer argument that is 1, is a multiple of 16 or fits
    32 bits. The low half makes sure that this one is none of those, so all tables share a kernel.
    """
    return half << 32 | (1 if half else 2**31 + 1)


def argument(table: Table) -> tuple[Any, ...]:
    """The kernel argument for a table of integer keys. It keeps the table alive."""
    if table._kind not in ("index", "map"):
        raise TypeError(f"Triton takes an Index or a FrozenMap, not a {type(table).__name__}")
    if not table._key.is_integer:
        raise TypeError(f"Triton takes tables of integers, but these keys are {table._key}")
    constants = ",".join(f"{word}:{mask}:{bits}" for word, mask, bits in table._constants)
    prefix = ONE_SHAPE if table._specialized else ANY_SHAPE
    description = f"{constants} {prefix} {table._kind} {table._key} {table._value}"
    halves = (_unspecialized(half) for (half,) in struct.iter_unpack("i", bytes(table._view)[8:]))
    return _Block(table), tl.constexpr(description), *halves


class _Table:
    """An `argument`, as the compiler sees it."""

    def __init__(self, table: Any, semantic: Any) -> None:
        if not isinstance(table, core.tuple) or len(table) != 2 * VIEW_WORDS:
            raise TypeError("pass keylink.triton.argument(table) to the kernel")
        block, description, *parameters = table.values
        constants, self._prefix, self.kind, self.key, self.value = description.value.split(" ", 4)
        shift = semantic.scalar_constant(32, tl.uint64)
        halves = [semantic.lshr(semantic.cast(each, tl.uint64), shift) for each in parameters]
        self._words = [semantic.cast(block, tl.uint64)]
        for low, high in zip(halves[::2], halves[1::2], strict=True):
            self._words.append(semantic.or_(low, semantic.shl(high, shift)))
        # The constants let the linker drop the code for other types, or for other shapes.
        for known in constants.split(","):
            word, mask, bits = map(int, known.split(":"))
            others = semantic.and_(
                self._words[word], semantic.scalar_constant(~mask % 2**64, tl.uint64)
            )
            self._words[word] = semantic.or_(others, semantic.scalar_constant(bits, tl.uint64))
        self._semantic = semantic

    def call(self, operation: str, suffix: str, result: Any, *arguments: Any) -> Any:
        operands = [*self._words, *arguments]
        symbol = adapter_name(self._prefix, self.kind, operation, suffix)
        choices = {tuple(operand.dtype for operand in operands): (symbol, result)}
        return core.extern_elementwise("", "", operands, choices, True, _semantic=self._semantic)

    def integers(self, block: Any, what: str) -> Any:
        block = self._semantic.to_tensor(block)
        if not block.dtype.is_int() or block.dtype.is_bool():
            raise TypeError(f"the {what} are {block.dtype}, but must be integers")
        return block

    def look_up(self, operation: str, keys: Any, result: Any, *arguments: Any) -> Any:
        keys = self.integers(keys, "queries")
        if may_have_wrapped(str(keys.dtype), self.key):
            raise TypeError("int64 queries would miss uint64 keys from 2**63; use .to(tl.uint64)")
        export = integer_export(keys.dtype.int_bitwidth, keys.dtype.is_int_signed())
        keys = self._semantic.cast(keys, _integer_type(export.suffix))
        return self.call(operation, export.suffix, result, keys, *arguments)


def _integer_type(suffix: str) -> Any:
    return tl.dtype(("int" if suffix[0] == "i" else "uint") + suffix[1:])


@core.builtin
def find(index: Any, keys: Any, _semantic: Any = None) -> Any:
    """Each key's position as int64, or -1."""
    table = _Table(index, _semantic)
    if table.kind != "index":
        raise TypeError("find needs an Index; use get for a FrozenMap")
    return table.look_up("find", keys, tl.int64)


@core.builtin
def lower_bound(index: Any, keys: Any, _semantic: Any = None) -> Any:
    """How many of the index's keys come before each key, as int64. It traps on a hashed index."""
    table = _Table(index, _semantic)
    if table.kind != "index":
        raise TypeError("lower_bound needs an Index")
    return table.look_up("lower_bound", keys, tl.int64)


@core.builtin
def contains(table: Any, keys: Any, _semantic: Any = None) -> Any:
    """Whether each key is in the table."""
    return _semantic.cast(_Table(table, _semantic).look_up("contains", keys, tl.int32), tl.int1)


@core.builtin
def get(frozen_map: Any, keys: Any, default: Any = 0, _semantic: Any = None) -> Any:
    """Each key's value, or `default`. The values are integers or floats of up to 64 bits."""
    table = _Table(frozen_map, _semantic)
    if table.kind != "map":
        raise TypeError("get needs a FrozenMap; use find for an Index")
    name = _FLOATS.get(table.value, table.value)
    if not tl.dtype.is_dtype(name) or name.startswith("void"):
        raise TypeError(f"Triton gets integers and floats, but the values are {table.value}")
    value = tl.dtype(name)
    raw = tl.dtype(f"uint{value.primitive_bitwidth}")
    if isinstance(default, core.tensor):
        default = _semantic.cast(default, value)
    else:
        default = _semantic.scalar_constant(getattr(default, "value", default), value)
    fallback = _semantic.cast(_semantic.bitcast(default, raw), tl.uint64)
    bits = table.look_up("get", keys, tl.uint64, fallback)
    return _semantic.bitcast(_semantic.cast(bits, raw), value)


@core.builtin
def key_at(table: Any, positions: Any, _semantic: Any = None) -> Any:
    """The key at each position. It traps on any that is out of range, masked lanes included."""
    source = _Table(table, _semantic)
    if not tl.dtype.is_dtype(source.key):
        raise TypeError(f"Triton has no type for {source.key} keys")
    key = tl.dtype(source.key)
    suffix = integer_export(key.int_bitwidth, key.is_int_signed()).suffix
    positions = _semantic.cast(source.integers(positions, "positions"), tl.int64)
    return _semantic.cast(source.call("key_at", suffix, _integer_type(suffix), positions), key)
