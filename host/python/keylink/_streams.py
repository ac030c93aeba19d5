"""Order and lifetimes across CUDA streams. `Call`, in _arrays/call.py, states the rule."""

import threading
import time
from typing import NamedTuple

from ._driver import Event, ignore_captures, is_capturing, run_on

# A loop can queue calls far faster than the GPU runs them, so the arrays held for it are bounded.
_MAX_HELD_BYTES = 2**30
_POLL_SECONDS = 0.01
_CHANGE = (-1, 0)


def _reader(stream: int) -> tuple[int, int]:
    """CUDA's per-thread stream has the same handle in every thread."""
    return stream, threading.get_ident()


def order(gpu: int, earlier: int, later: int) -> None:
    """Makes the stream `later` wait for the work that `earlier` has now."""
    # A graph cannot depend on work outside it. Whoever launches the graph orders that.
    if not is_capturing(later) or is_capturing(earlier):
        run_on(gpu, lambda: Event().record(earlier).precede(later))


class History:
    """The calls on a changing GPU table that may still be running, on whatever streams.

    A read follows the last change, and a change follows every call. Calls are kept as events,
    because a stream may be destroyed before the table's next call. The default stream never is, so
    its events are recorded only once another stream needs them, and a program that uses no other
    pays nothing. The caller holds the table's lock, and leaves out calls that are being captured.
    """

    def __init__(self, gpu: int) -> None:
        self._gpu = gpu
        # By _CHANGE for the last change, and by stream and thread for the last reads since.
        # None stands for the default stream's event.
        self._events: dict[tuple[int, int], Event | None] = {}
        self._only_default = True

    def wait(self, stream: int, changes: bool) -> None:
        if stream != 0 or not self._only_default:
            run_on(self._gpu, self._wait, stream, changes)

    def _wait(self, stream: int, changes: bool) -> None:
        # A read also follows the one that it will replace, in case a new stream has its handle.
        for call in list(self._events) if changes else (_CHANGE, _reader(stream)):
            event = self._events.get(call)
            if event is None and stream != 0 and call in self._events:
                event = self._events[call] = Event().record(0)
            if event is not None:
                event.precede(stream)

    def record(self, stream: int, changes: bool) -> None:
        call, event = _CHANGE if changes else _reader(stream), None
        if stream != 0:
            event = run_on(self._gpu, lambda: (self._events.get(call) or Event()).record(stream))
        if changes:
            self._events, self._only_default = {call: event}, stream == 0
        else:
            self._events[call] = event
            if stream != 0:
                self._only_default = False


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
