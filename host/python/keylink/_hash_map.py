import ctypes
from typing import Any, Literal, Unpack

import numpy as np
from numpy.typing import DTypeLike

from ._arrays.batch import BatchOptions
from ._arrays.call import Call
from ._arrays.conversion import as_keys, typed_values
from ._arrays.frameworks import pool_of
from ._arrays.integers import checked_size
from ._eager import eager
from ._frozen_map import FrozenMap
from ._item_types import parse_type
from ._library import TableFullError, lib
from ._mutable_table import MutableTable
from ._options import Options
from ._searchable import unwrap
from ._structs import FULL, OPERATIONS
from ._values import Map

# The operation that applies each rule of `merge`.
_RULES = {"keep": "insert", "replace": "insert_or_assign", "add": "add", "min": "min", "max": "max"}
_NO_DEFAULT = object()


class HashMap(MutableTable, Map, kind="hash_map", exports="hash"):
    """A map from keys, as in `HashSet`, to values of 4 or 8 bytes, that the host and kernels fill.

    An update inserts each absent key with its value; a single value serves every key. `out` gets
    what each key then holds, and the outcomes are `INSERTED`, `PRESENT` or `FULL`.
    """

    def __init__(
        self,
        key_dtype: DTypeLike,
        value_dtype: DTypeLike,
        capacity: int = 0,
        *,
        device: Any = "cpu",
        stream: Any = None,
    ) -> None:
        types = parse_type(key_dtype, "the keys"), parse_type(value_dtype, "the values")
        self._create(*types, capacity, {"device": device, "stream": stream})

    def insert(
        self, keys: Any, values: Any, *, out: Any = None, **options: Unpack[BatchOptions]
    ) -> None:
        """A key that is present keeps its value."""
        self._apply("insert", keys, values, out, options)

    def insert_or_assign(
        self, keys: Any, values: Any, *, out: Any = None, **options: Unpack[BatchOptions]
    ) -> None:
        """A key that is present gets the new value."""
        self._apply("insert_or_assign", keys, values, out, options)

    def add(
        self, keys: Any, values: Any, *, out: Any = None, **options: Unpack[BatchOptions]
    ) -> None:
        """A key that is present gets the sum."""
        self._apply("add", keys, values, out, options)

    def min(
        self, keys: Any, values: Any, *, out: Any = None, **options: Unpack[BatchOptions]
    ) -> None:
        """A key that is present keeps the lesser value."""
        self._apply("min", keys, values, out, options)

    def max(
        self, keys: Any, values: Any, *, out: Any = None, **options: Unpack[BatchOptions]
    ) -> None:
        """A key that is present keeps the greater value."""
        self._apply("max", keys, values, out, options)

    @eager
    def _apply(
        self, operation: str, keys: Any, values: Any, out: Any, options: BatchOptions
    ) -> None:
        self._update(operation, keys, options, typed_values(values, self._value), out)

    def number(self, keys: Any, *, out: Any = None, **options: Unpack[BatchOptions]) -> None:
        """Gives new keys the values 0, 1, 2 and so on, in no order."""
        self._update("number", keys, options, None, out)

    @eager
    def encode(
        self, keys: Any, *, limit: int | None = None, out: Any = None, stream: Any = None
    ) -> Any:
        """Each key's value, where new keys get the next numbers in order of first appearance.

        No number reaches `limit`: further keys are left out, and give -1. This call waits.
        """
        most = -1 if limit is None else checked_size(limit, "the limit")
        keys = as_keys(keys, self._key, "the keys")
        call = Call(self._device, stream, keys, out)
        items = call.read_complete(keys, self._key, "the keys")
        numbers, outputs = call.results(keys, items.shape, self._value, out)
        pool = None if self._history is None else pool_of(keys)
        arguments = lib.keylink_encode, items.c, most, outputs.c, call.stream
        try:
            self._change(call, self._run_in_pool, pool, *arguments)
        except IndexError as error:  # a type cannot hold a key or a number
            raise OverflowError(error) from None
        return unwrap(numbers, out)

    @property
    def next_number(self) -> int:
        """What `number` or `encode` gives to the next new key. It is saved with the table."""
        return int(self._query(lib.keylink_get_next_number, ctypes.c_int64(), None).value)

    @next_number.setter
    def next_number(self, number: int) -> None:
        call, number = Call(self._device, None), checked_size(number, "the next number")
        try:
            self._change(call, lib.keylink_set_next_number, number, call.stream)
        except IndexError as error:
            raise OverflowError(error) from None

    def __setitem__(self, key: Any, value: Any) -> None:
        self._assign_all(self._single(key), value, ())

    def _assign_all(self, keys: Any, values: Any, shape: tuple[int, ...]) -> None:
        outcomes = np.zeros(shape, np.uint8)
        self.insert_or_assign(keys, values, outcomes=outcomes)
        if (outcomes == FULL).any():
            raise TableFullError(f"the table is full at its capacity of {self.capacity:,}")

    def pop(self, key: Any, default: Any = _NO_DEFAULT) -> Any:
        """Removes the key and returns its value, as a `dict` does."""
        try:
            value = self[key]
            del self[key]
        except KeyError:
            if default is _NO_DEFAULT:
                raise
            return default
        return value

    def update(self, other: Any) -> None:
        """As a `dict` does, with a `HashMap`, a mapping or pairs."""
        if isinstance(other, HashMap):
            self.merge(other, "replace")
        else:
            pairs = dict(other)
            self._assign_all(list(pairs), list(pairs.values()), (len(pairs),))

    def values(self, *, like: Any = None, stream: Any = None) -> Any:
        """Every value, in the form that `keys` gives. For pairs that match, ask for `items`."""
        return self.items(like=like, stream=stream)[1]

    @eager
    def find(self, queries: Any, out: Any, **options: Unpack[BatchOptions]) -> None:
        """Writes the values of the hits, which the outcomes mark, and leaves the rest of `out`."""
        batch = self._batch(queries, options, out)
        batch.attach_results(out, self._value)
        self._search(self._read, lib.keylink_lookup, batch)

    def items(self, *, like: Any = None, out: Any = None, stream: Any = None) -> tuple[Any, ...]:
        """`(keys, values)`, in the form that `keys` gives. `out` is a pair of arrays."""
        return self._contents([self._key, self._value], like, out, stream)

    def merge(
        self,
        other: "HashMap",
        rule: Literal["keep", "replace", "add", "min", "max"] = "keep",
        *,
        stream: Any = None,
    ) -> None:
        """Adds the contents of a map on any device. `rule` is for keys that both have."""
        if rule not in _RULES:
            raise ValueError(f"the rule is {rule!r}, but must be one of {', '.join(_RULES)}")
        self._merge(other, OPERATIONS.index(_RULES[rule]), stream)

    def freeze(self, **options: Unpack[Options]) -> FrozenMap:
        frozen: FrozenMap = self._freeze(options)
        return frozen
