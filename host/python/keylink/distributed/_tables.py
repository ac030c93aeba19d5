"""The sharded tables: an ordinary table on each rank, and the routes to it."""

import ctypes
import math
import os
from collections.abc import Callable
from typing import Any, ClassVar, Self, Unpack

import numpy as np
from numpy.typing import DTypeLike

from .._arrays.call import Call
from .._arrays.conversion import as_array, as_keys, as_typed_queries, one_value, typed_values
from .._devices import CPU
from .._frozen_map import FrozenMap
from .._hash_map import HashMap
from .._item_types import FLAG, POSITION, ItemType
from .._keyed_table import read_pairs
from .._library import lib
from .._options import Job, Options
from .._structs import CError, Status
from . import _arrays
from ._files import load_shard, save_shards
from ._ranks import Ranks
from ._routing import Outgoing, Route, group_keys, with_values


def _one_of(things: dict[int, Any], what: str) -> Any:
    """What all the ranks in `things` have."""
    (first, expected), *others = things.items()
    for rank, thing in others:
        if thing != expected:
            raise TypeError(f"{what} are {expected} on rank {first}, but {thing} on rank {rank}")
    return expected


class _Sharded:
    _kind: ClassVar[str]
    _ranks: Ranks
    shard: Any

    def __len__(self) -> int:
        """The keys of all ranks."""
        return int(self._ranks.together_telling(lambda: (None, len(self.shard)), 1)[1].sum())

    def __repr__(self) -> str:
        return (
            f"<keylink.{self._kind}: rank {self._ranks.rank} of {self._ranks.size}, {self.shard}>"
        )

    def __reduce__(self) -> Any:
        raise TypeError(f"a {self._kind} cannot be pickled or copied; call save() on all ranks")

    def contains(self, queries: Any) -> Any:
        """Whether each of this rank's queries is a key."""
        return self._ask(queries, self.shard.contains, FLAG, False)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes a file for each shard, in place of an older set, to a folder of all ranks."""
        save_shards(self._ranks, self.shard, self._kind, folder)

    @classmethod
    def load(cls, folder: str | os.PathLike[str], group: Any, *, device: Any = "cpu") -> Self:
        """The saved table, on as many ranks as saved it."""
        table = object.__new__(cls)
        table._ranks = Ranks(group)
        table.shard = load_shard(table._ranks, cls._kind, folder, device)
        return table

    def _ask(self, queries: Any, look_up: Callable[[Any], Any], item: ItemType, miss: Any) -> Any:
        key, parts = self.shard._key, self._ranks.size

        def prepare() -> Outgoing:
            return group_keys(as_typed_queries(queries, key), key, parts, "the queries")

        return Route(self._ranks, prepare, key, None).answer(look_up, item, miss)


class ShardedIndex(_Sharded):
    """An immutable table from each key to its position among all the ranks' keys, laid end to end.

    `group` is an mpi4py communicator or a process group of torch.distributed. Keys and options are
    as for an `Index`. By default a rank's shard is where its keys are.
    """

    _kind = "ShardedIndex"
    shard: FrozenMap
    """This rank's keys by `keylink.partition`, with their positions as int64 values."""

    def __init__(self, keys: Any, group: Any, **options: Unpack[Options]) -> None:
        ranks = self._ranks = Ranks(group)

        def describe() -> tuple[Any, ItemType, int]:
            array = as_array(keys, "the keys")
            items = read_pairs(Job({}, array), array, None)[0]
            return array, items.type.native, items.c.count

        array, own_type, count = ranks.together(describe)
        types, counts = zip(*ranks.share((own_type, count)), strict=True)
        used = {rank: types[rank] for rank in range(ranks.size) if counts[rank]}
        key = _one_of(used or {0: types[0]}, "the keys")
        first = sum(counts[: ranks.rank])

        def prepare() -> Outgoing:
            like = _arrays.library_for(array)
            given = array if count else _arrays.empty(like, 0, key)
            outgoing = group_keys(given, key, ranks.size, "the keys")
            return with_values(outgoing, _arrays.count_from(like, first, count), POSITION)

        route = Route(ranks, prepare, key, POSITION)
        self.shard = ranks.together(lambda: _build(route.keys, route.values, counts, options))

    def find(self, queries: Any) -> Any:
        """The position of each of this rank's queries, or -1."""
        return self._ask(queries, lambda keys: self.shard.get(keys, -1), POSITION, -1)


def _build(keys: Any, positions: Any, counts: tuple[int, ...], options: Options) -> FrozenMap:
    """Names a duplicate by where the user has it, and not by where it arrived."""
    try:
        return FrozenMap(keys, positions, **options)
    except ValueError as refusal:
        error = CError(ctypes.sizeof(CError))
        lib.keylink_get_last_error(error)
        if (
            error.status != Status.DUPLICATE_KEY
            or str(refusal) != lib.keylink_last_error().decode()
        ):
            raise
        ends = np.cumsum(counts)
        places = []
        for position in (int(positions[at]) for at in error.positions):
            rank = int(np.searchsorted(ends, position, "right"))
            places.append(f"at position {position - ends[rank] + counts[rank]} of rank {rank}")
        raise ValueError(f"duplicate key {error.key.decode()} {' and '.join(places)}") from None


class ShardedHashMap(_Sharded):
    """A `HashMap` over the ranks of `group`, an mpi4py communicator or a torch.distributed group.

    `capacity` is this rank's, and grows as needed. Where several ranks give one key in one call,
    `add` takes all their values, and `insert` any one of them.
    """

    _kind = "ShardedHashMap"
    shard: HashMap
    """This rank's keys by `keylink.partition`, with their values."""

    def __init__(
        self,
        key_dtype: DTypeLike,
        value_dtype: DTypeLike,
        group: Any,
        capacity: int = 0,
        *,
        device: Any = "cpu",
    ) -> None:
        ranks = self._ranks = Ranks(group)
        shard = ranks.together(lambda: HashMap(key_dtype, value_dtype, capacity, device=device))
        _one_of(dict(enumerate(ranks.share(shard._item_text()))), "the types")
        self.shard = shard

    def get(self, queries: Any, default: Any = 0) -> Any:
        """The value of each of this rank's queries, or `default`, which all ranks must agree on."""
        item = self.shard._value

        def announce() -> tuple[Any, int]:
            miss = one_value(default, item)
            return miss, int.from_bytes(miss.tobytes(), "little", signed=True)

        miss, told = self._ranks.together_telling(announce, 1)
        if (told != told[0]).any():
            raise ValueError(f"the ranks must give one default, but {default!r} is not on all")
        return self._ask(queries, lambda keys: self.shard.get(keys, miss), item, miss)

    def insert(self, keys: Any, values: Any) -> None:
        """A key that is present keeps its value. A single value serves every key."""
        self._update(self.shard.insert, keys, values)

    def add(self, keys: Any, values: Any) -> None:
        """A key that is present gets the sum. A single value serves every key."""
        self._update(self.shard.add, keys, values)

    def _update(self, apply: Callable[[Any, Any], None], keys: Any, values: Any) -> None:
        key, value = self.shard._key, self.shard._value

        def prepare() -> Outgoing:
            outgoing = group_keys(as_keys(keys, key, "the keys"), key, self._ranks.size, "the keys")
            outgoing.given.require_present("the keys")
            return with_values(outgoing, _one_for_each(outgoing, values, value), value)

        route = Route(self._ranks, prepare, key, value)
        self._ranks.together(lambda: apply(route.keys, route.values))


def _one_for_each(outgoing: Outgoing, values: Any, item: ItemType) -> Any:
    """A packed copy of the values, beside the keys."""
    values, shape = typed_values(values, item), outgoing.given.shape
    call = Call(CPU, None, outgoing.like, values)
    packed, target = call.results(outgoing.like, (math.prod(shape),), item, None)
    if target.c.count == 0:
        return packed
    given = call.read_complete(values, item, "the values")
    if given.shape not in (shape, ()):
        raise ValueError(f"the values have shape {given.shape}, but the keys have shape {shape}")
    if given.type.native != item and item.dtype.kind != "V":
        raise TypeError(f"the values are {given.type}, but the table's values are {item}")
    if not given.shape:
        given.c.count, given.c.stride = target.c.count, 0
    lib.keylink_copy_array(given.c, target.c, call.stream)
    return packed
