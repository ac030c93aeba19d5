"""Collective steps, in which an error on one rank is raised on all of them."""

import builtins
import pickle
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._library import TableFullError
from . import _arrays
from ._transports import transport_for

_Result = TypeVar("_Result")
Counts = Sequence[int] | NDArray[np.int64]


def _portable(error: Exception) -> type[Exception]:
    """The nearest class that every rank has, and that a message alone can make."""
    if "OutOfMemory" in type(error).__name__:  # PyTorch's is no MemoryError
        return MemoryError
    for kind in type(error).__mro__:
        is_plain = getattr(builtins, kind.__name__, None) is kind and "Unicode" not in kind.__name__
        if is_plain or kind is TableFullError:
            return kind
    return Exception


class Ranks:
    def __init__(self, group: Any) -> None:
        self._transport = transport_for(group)
        self.rank, self.size = self._transport.rank, self._transport.size

    def plan(
        self, sent: Any, counts: Counts, received: Any, arrivals: Counts, item_bytes: int
    ) -> Callable[[], None]:
        """As `Transport.plan`, for packed arrays of any type, counted in items."""
        sizes, room = ([int(count) * item_bytes for count in each] for each in (counts, arrivals))
        return self._transport.plan(_arrays.as_words(sent), sizes, _arrays.as_words(received), room)

    def swap(self, rows: NDArray[np.int64]) -> NDArray[np.int64]:
        """Sends row r to rank r, and returns the row from each."""
        received, ones = np.empty_like(rows), [1] * self.size
        self.plan(rows, ones, received, ones, rows[0].nbytes)()
        return received

    def share(self, thing: Any) -> list[Any]:
        """Each rank's small object."""
        data = pickle.dumps(thing)
        sizes = np.full(self.size, len(data), np.int64)
        arrivals = self.swap(sizes[:, None])[:, 0]
        received = np.empty(arrivals.sum(), np.uint8)
        self.plan(
            np.frombuffer(bytearray(data * self.size), np.uint8), sizes, received, arrivals, 1
        )()
        return [pickle.loads(part.data) for part in np.split(received, arrivals.cumsum()[:-1])]

    def together(self, step: Callable[[], _Result]) -> _Result:
        """Runs a step that involves no other rank, and returns once it has succeeded on all."""
        return self.together_telling(lambda: (step(), 0), 0)[0]

    def together_telling(
        self, step: Callable[[], tuple[_Result, Any]], words: int
    ) -> tuple[_Result, NDArray[np.int64]]:
        """The same for a step that also gives a row of `words` for each rank, as `swap` takes."""
        rows, failure = np.zeros((self.size, 1 + words), np.int64), None
        try:
            result, rows[:, 1:] = step()
        except Exception as error:
            rows[:, 0], failure = 1, error
        told = self.swap(rows)
        if not told[:, 0].any():
            return result, told[:, 1:]
        # All ranks raise the first one's error, so that they take the same path afterwards.
        reports = self.share(failure and (_portable(failure), str(failure)))
        rank = int(told[:, 0].argmax())
        kind, message = reports[rank]
        try:
            raise kind(f"on rank {rank} of {self.size}: {message}") from failure
        finally:
            del failure  # whose traceback has this frame: a cycle would keep the call's arrays
