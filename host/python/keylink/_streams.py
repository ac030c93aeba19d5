"""Order and lifetimes across CUDA streams. `Call`, in _arrays/call.py, states the rule."""

import threading
import time
from typing import NamedTuple

from ._driver import Event, ignore_captures, is_capturing, run_on

# A loop can queue calls far faster than the GPU runs them, so the arrays held for it are bounded.
_MAX_HELD_BYTES = 2**30
_POLL_SECONDS = 0.01


def order(gpu: int, earlier: int, later: int) -> None:
    """Makes the stream `later` wait for the work that `earlier` has now."""
    # A graph cannot depend on work outside it. Whoever launches the graph orders that.
    if not is_capturing(later) or is_capturing(earlier):
        run_on(gpu, lambda: Event().record(earlier).precede(later))


class History:
    """The calls on a changing GPU table that may still be running, on whatever streams.

    A read follows the last change, and a change follows every call. These are kept as events,
    because a stream may be destroyed before the table's next call. The caller holds the table's
    lock, and leaves out calls that are being captured.
    """

    def __init__(self, gpu: int) -> None:
        self._gpu = gpu
        self._change: Event | None = None
        self._reads: dict[tuple[int, int], Event] = {}  # the last, by stream and thread

    def wait(self, stream: int, changes: bool) -> None:
        if changes:
            earlier = [self._change, *self._reads.values()]
        else:  # `record` will replace this read, whose stream may have passed its handle on
            earlier = [self._change, self._reads.get((stream, threading.get_ident()))]
        for event in filter(None, earlier):
            run_on(self._gpu, event.precede, stream)

    def record(self, stream: int, changes: bool) -> None:
        run_on(self._gpu, self._record, stream, changes)

    def _record(self, stream: int, changes: bool) -> None:
        if changes:
            self._change = (self._change or Event()).record(stream)
            self._reads.clear()
        else:
            reader = stream, threading.get_ident()
            self._reads[reader] = (self._reads.get(reader) or Event()).record(stream)


class _Held(NamedTuple):
    gpu: int
    done: Event
    arrays: list[object]
    nbytes: int


class _Keeper:
    """Holds arrays until a stream has used them. A thread polls for as long as it has any."""

    def __init__(self) -> None:
        self._mutex = threading.RLock()
        self._held: list[_Held] = []
        self._bytes = 0
        self._poller: threading.Thread | None = None

    def hold(self, gpu: int, stream: int, arrays: list[object], nbytes: int) -> bool:
        """Returns false, and holds nothing, at the limit, under capture and during exit."""
        exiting = not threading.main_thread().is_alive()
        if self._bytes > _MAX_HELD_BYTES or exiting or is_capturing(stream):
            return False
        done = run_on(gpu, lambda: Event().record(stream))
        with self._mutex:
            self._held.append(_Held(gpu, done, arrays, nbytes))
            self._bytes += nbytes
            if self._poller is None or not self._poller.is_alive():
                self._poller = threading.Thread(target=self._poll, name="keylink", daemon=False)
                self._poller.start()
        return True

    def _poll(self) -> None:
        ignore_captures()
        while threading.main_thread().is_alive():
            time.sleep(_POLL_SECONDS)
            for held in self._held.copy():
                if not held.done.is_pending():
                    run_on(held.gpu, held.arrays.clear)
            with self._mutex:
                self._held = [held for held in self._held if held.arrays]
                self._bytes = sum(held.nbytes for held in self._held)
                if not self._held:
                    self._poller = None
                    return


hold = _Keeper().hold
