"""Takes keys to their owners, and brings the answers back."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._arrays.call import Call
from .._arrays.items import Items
from .._devices import CPU
from .._item_types import ItemType, from_c, to_c
from .._options import Job
from .._partition import group_items
from .._searchable import unwrap
from .._structs import CType
from . import _arrays
from ._ranks import Ranks


class Outgoing(NamedTuple):
    """One rank's keys and values, grouped by their owners."""

    like: Any  # an array of the library that holds the others
    given: Items
    keys: Any
    places: Any  # of each given key among `keys`
    counts: NDArray[np.int64]
    values: Any = None


def group_keys(keys: Any, key: ItemType, parts: int, what: str) -> Outgoing:
    like = _arrays.library_for(keys)
    job = Job({}, keys)
    given = job.read(keys, key, what)
    job.ignore_padding(given.type)
    return Outgoing(like, given, *group_items(job, given, parts, like))


def with_values(outgoing: Outgoing, values: Any, item: ItemType) -> Outgoing:
    """`values` is a flat array like the others, with an item of 4 or 8 bytes for each key."""
    grouped = _arrays.empty(outgoing.like, len(outgoing.places), item)
    _arrays.as_words(grouped, item.nbytes)[outgoing.places] = _arrays.as_words(values, item.nbytes)
    return outgoing._replace(values=grouped)


def _type_word(item: ItemType) -> int:
    return int.from_bytes(bytes(to_c(item.native)), "little", signed=True)


def _type_of(word: int) -> ItemType:
    return from_c(CType.from_buffer_copy(int(word).to_bytes(8, "little", signed=True)))


class Route:
    """One collective call's trip. Once it is made, `keys` and `values` are those of this owner."""

    def __init__(
        self, ranks: Ranks, prepare: Callable[[], Outgoing], key: ItemType, value: ItemType | None
    ) -> None:
        def announce() -> tuple[Outgoing, Any]:
            outgoing = prepare()
            word = _type_word(outgoing.given.type) if outgoing.given.c.count else 0
            return outgoing, [(count, word) for count in outgoing.counts]

        self._ranks = ranks
        self._sent, told = ranks.together_telling(announce, 2)
        self.arrivals = told[:, 0]
        # Integers travel in their own type, which a rank with no keys learns here.
        types = {_type_of(word): rank for rank, word in enumerate(told[:, 1]) if word}
        if len(types) > 1:
            listed = " and ".join(f"{item} on rank {rank}" for item, rank in types.items())
            raise TypeError(f"the ranks must give keys of one type, but they are {listed}")
        if self._sent.given.c.count:
            key = self._sent.given.type.native
        elif key.is_integer:
            key = next(iter(types), key)

        def plan() -> list[Callable[[], None]]:
            self.keys, move_keys = self._plan_arrival(self._sent.keys, key)
            if value is None:
                return [move_keys]
            self.values, move_values = self._plan_arrival(self._sent.values, value)
            return [move_keys, move_values]

        for move in ranks.together(plan):
            move()

    def _plan_arrival(self, sent: Any, item: ItemType) -> tuple[Any, Callable[[], None]]:
        received = _arrays.empty(self._sent.like, int(self.arrivals.sum()), item)
        counts = self._sent.counts
        return received, self._ranks.plan(sent, counts, received, self.arrivals, item.nbytes)

    def answer(self, look_up: Callable[[Any], Any], item: ItemType, miss: Any) -> Any:
        """Gives each rank the results of `look_up(keys)` for its own queries, in their shape."""
        like, given, _, places, counts, _ = self._sent

        def plan() -> tuple[Any, Any, Items, Callable[[], None]]:
            answers = look_up(self.keys)
            returned = _arrays.empty(like, math.prod(given.shape), item)
            move = self._ranks.plan(answers, self.arrivals, returned, counts, item.nbytes)
            return returned, *Call(CPU, None, like).results(like, given.shape, item, None), move

        returned, results, outputs, move = self._ranks.together(plan)
        move()
        words = (_arrays.as_words(array, item.nbytes) for array in (returned, results))
        _arrays.take(next(words), places, next(words))
        if given.missing is not None:
            outputs.overwrite(given.missing, miss, 0)
        return unwrap(results, None)
