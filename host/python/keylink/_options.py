"""The options of calls that make tables, and the way that Ctrl-C reaches those calls."""

import ctypes
import operator
import signal
import threading
from collections.abc import Callable, Mapping, Sequence
from types import FrameType
from typing import Any, Literal, TypedDict

from ._devices import parse_device, stream_handle
from ._integers import amount
from ._item_types import ItemType, padding_mask
from ._structs import LAYOUTS, MAX_LEVELS, COptions, Progress


class Options(TypedDict, total=False):
    """The keyword arguments of the calls that build an immutable table."""

    layout: Literal["auto", "hashed", "trie", "sorted"]
    device: Any
    assume_present: bool
    keep_keys: bool
    stream: Any
    strides: Sequence[int]
    scratch_bytes: int
    progress: Callable[[int, int], object] | None


def require_known(options: Mapping[str, object], declared: type) -> None:
    for name in options.keys() - declared.__annotations__.keys():
        raise TypeError(f"there is no option {name!r}; try {', '.join(declared.__annotations__)}")


class Job:
    """Holds the C options, and runs calls that an exception in Python can cancel."""

    def __init__(self, options: Options, key_type: ItemType | None = None) -> None:
        require_known(options, Options)
        self.c = c = COptions(ctypes.sizeof(COptions))
        layout = options.get("layout", "auto")
        if layout not in LAYOUTS:
            raise ValueError(f"the layout is {layout!r}, but must be one of {', '.join(LAYOUTS)}")
        c.layout = LAYOUTS.index(layout)
        if options.get("device") is not None:
            c.device = parse_device(options["device"])
        if options.get("stream") is not None:
            c.stream = stream_handle(options["stream"])
        c.keep_keys = bool(options.get("keep_keys"))
        c.assume_present = bool(options.get("assume_present"))
        c.scratch_bytes = amount(options.get("scratch_bytes", 0), "scratch_bytes")
        strides = tuple(map(operator.index, options.get("strides", ())))
        if len(strides) > MAX_LEVELS or not all(0 < stride < 256 for stride in strides):
            raise ValueError(f"the strides {strides} are not up to {MAX_LEVELS} numbers of bits")
        c.strides = strides
        c.row_mask = padding_mask(key_type) if key_type is not None else None

        raised: list[BaseException] = []
        progress = options.get("progress")

        def report(_: int, done: int, total: int) -> int:
            try:
                if progress is not None and not raised:
                    progress(done, total)
            except BaseException as error:
                raised.append(error)
            return len(raised)

        self._raised = raised
        c.progress = Progress(report)

    def run(self, function: Callable[..., None], *arguments: Any) -> None:
        # ctypes discards an exception that leaves a callback, and a signal handler can raise one
        # before `report` has entered its try block. So the handler's exception is kept here.
        handler = signal.getsignal(signal.SIGINT)

        def defer(number: int, frame: FrameType | None) -> None:
            try:
                assert callable(handler)
                handler(number, frame)
            except BaseException as error:
                self._raised.append(error)

        defers = callable(handler) and threading.current_thread() is threading.main_thread()
        if defers:
            signal.signal(signal.SIGINT, defer)
        try:
            function(*arguments)
        finally:
            if defers:
                signal.signal(signal.SIGINT, handler)
            if self._raised:
                error = self._raised[0]
                self._raised.clear()
                raise error from None
