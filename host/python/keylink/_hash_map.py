from typing import Any, Literal, Unpack

from numpy.typing import DTypeLike

from ._arrays.batch import BatchOptions
from ._arrays.conversion import typed_values
from ._frozen_map import FrozenMap
from ._item_types import parse_type
from ._library import lib
from ._mutable_table import MutableTable
from ._options import Options
from ._structs import OPERATIONS
from ._values import Map

# The operation that applies each rule of `merge`.
_RULES = {"keep": "insert", "replace": "insert_or_assign", "add": "add", "min": "min", "max": "max"}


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
        self._update("insert", keys, options, typed_values(values, self._value), out)

    def insert_or_assign(
        self, keys: Any, values: Any, *, out: Any = None, **options: Unpack[BatchOptions]
    ) -> None:
        """A key that is present gets the new value."""
        self._update("insert_or_assign", keys, options, typed_values(values, self._value), out)

    def add(
        self, keys: Any, values: Any, *, out: Any = None, **options: Unpack[BatchOptions]
    ) -> None:
        """A key that is present gets the sum."""
        self._update("add", keys, options, typed_values(values, self._value), out)

    def min(
        self, keys: Any, values: Any, *, out: Any = None, **options: Unpack[BatchOptions]
    ) -> None:
        """A key that is present keeps the lesser value."""
        self._update("min", keys, options, typed_values(values, self._value), out)

    def max(
        self, keys: Any, values: Any, *, out: Any = None, **options: Unpack[BatchOptions]
    ) -> None:
        """A key that is present keeps the greater value."""
        self._update("max", keys, options, typed_values(values, self._value), out)

    def number(self, keys: Any, *, out: Any = None, **options: Unpack[BatchOptions]) -> None:
        """Gives new keys the values 0, 1, 2 and so on, in no order."""
        self._update("number", keys, options, None, out)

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
