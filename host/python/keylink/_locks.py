"""The lock of a table that changes. The C library has none, and its calls release the GIL."""

import os
import weakref
from _thread import RLock, get_ident
from collections import defaultdict
from collections.abc import Callable
from typing import Any

_NESTED = "a table cannot be changed from inside another call on it"
_locks: "weakref.WeakValueDictionary[int, ReadWriteLock]" = weakref.WeakValueDictionary()


class ReadWriteLock:
    """Admits many readers or one writer.

    Each thread reads under a lock of its own, so a read costs one uncontended lock. A writer takes
    the gate, raises a flag and waits for each of those locks. A reader that sees the flag queues at
    the gate, so neither side starves. Locks are taken by `with`, which Ctrl-C cannot leave held.

    A progress callback or a signal handler runs inside a call. It may read, but not write.
    """

    __slots__ = ("__weakref__", "_gate", "_readers", "_writing")

    def __init__(self) -> None:
        self._gate = RLock()
        self._readers: dict[int, Any] = defaultdict(RLock)  # by thread
        self._writing = False
        _locks[id(self)] = self

    def read(self, function: Callable[..., Any], *arguments: Any) -> Any:
        own = self._readers[get_ident()]
        with own:
            if not self._writing:
                return function(*arguments)
        if own._is_owned():  # inside another read, for which the writer is waiting
            return function(*arguments)
        with self._gate, own:
            return function(*arguments)

    def begin_read(self) -> Any:
        """For compiled code, which ends the read by calling `release` on the result."""
        own = self._readers[get_ident()]
        if own._is_owned():
            own.acquire()
            return own
        try:
            own.acquire()
            if self._writing:
                own.release()
                with self._gate:
                    own.acquire()
        except BaseException:
            if own._is_owned():
                own.release()
            raise
        return own

    def write(self, function: Callable[..., Any], *arguments: Any) -> Any:
        readers = self._readers
        if readers[get_ident()]._is_owned():
            raise RuntimeError(_NESTED)
        with self._gate:
            if self._writing:
                raise RuntimeError(_NESTED)
            try:
                self._writing = True
                if len(readers) > 1:  # one is this thread's
                    for reader in tuple(readers.values()):
                        with reader:
                            pass
                return function(*arguments)
            finally:
                self._writing = False


# A fork waits for the changes in progress, so that the child gets whole tables.
_closed_for_fork: list[ReadWriteLock] = []
_forking = RLock()


def _before_fork() -> None:
    _forking.acquire()
    alive = filter(None, (reference() for reference in _locks.valuerefs()))
    for lock in sorted(alive, key=id):  # as every taker of several locks orders them
        lock._gate.acquire()
        _closed_for_fork.append(lock)


def _after_fork() -> None:
    while _closed_for_fork:
        _closed_for_fork.pop()._gate.release()
    _forking.release()


def _after_fork_in_child() -> None:
    for lock in _closed_for_fork:  # the child has none of the other threads
        for thread in lock._readers.keys() - {get_ident()}:
            del lock._readers[thread]
    _after_fork()


os.register_at_fork(
    before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork_in_child
)
