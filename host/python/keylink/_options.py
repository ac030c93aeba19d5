"""The options of the calls that make, copy and save tables."""

import ctypes
import operator
import threading
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypedDict

from ._arrays.batch import require_known
from ._arrays.call import Call
from ._arrays.frameworks import pool_of, try_pools
from ._arrays.integers import checked_size
from ._devices import CPU, Device, parse_device
from ._handle import Handle
from ._item_types import ItemType, padding_mask
from ._library import address_of, callbacks, lib
from ._pools import Pool
from ._structs import FORMAT, LAYOUTS, MAX_LEVELS, TUNES, CAllocator, COptions

_PROGRESS = address_of(callbacks.keylink_python_progress)


class Options(TypedDict, total=False):
    """The keyword arguments of the calls that build an immutable table."""

    layout: Literal["auto", "hashed", "trie", "sorted"]
    tune: Literal["random", "products"]
    format: int
    device: Any
    assume_present: bool
    keep_keys: bool
    stream: Any
    strides: Sequence[int]
    scratch_bytes: int
    progress: Callable[[int, int], object] | None


def _number_of(name: str, names: tuple[str, ...], what: str) -> int:
    if name not in names:
        raise ValueError(f"{what} is {name!r}, but must be one of {', '.join(names)}")
    return names.index(name)


class Job(Call):
    """A call that takes keylink_options, and has finished when it returns.

    `source` is the device of the table that it reads, if it reads one.
    """

    pool: Pool | None = None

    def __init__(self, options: Options, *arrays: Any, source: Device = CPU) -> None:
        require_known(options, Options)
        self.c = c = COptions(ctypes.sizeof(COptions))
        self.device = None if options.get("device") is None else parse_device(options["device"])
        if self.device is not None:
            c.device = self.device
        working = source if self.device in (None, CPU) else self.device
        super().__init__(working, options.get("stream"), *arrays)
        c.stream = self.stream

        c.layout = _number_of(options.get("layout", "auto"), LAYOUTS, "the layout")
        c.tune = _number_of(options.get("tune", "random"), TUNES, "tune")
        newest = operator.index(options.get("format", FORMAT))
        if not 1 <= newest <= FORMAT:
            raise ValueError(f"the format is {newest}, but must be from 1 to {FORMAT}")
        c.format = newest
        c.keep_keys = bool(options.get("keep_keys"))
        c.assume_present = bool(options.get("assume_present"))
        c.scratch_bytes = checked_size(options.get("scratch_bytes", 0), "scratch_bytes")
        strides = tuple(map(operator.index, options.get("strides", ())))
        if len(strides) > MAX_LEVELS or not all(0 < stride < 256 for stride in strides):
            raise ValueError(f"the strides {strides} are not up to {MAX_LEVELS} numbers of bits")
        c.strides = strides

        # The callback also runs the handlers of signals, which only the main thread has.
        self._progress = options.get("progress")
        if self._progress is not None or threading.current_thread() is threading.main_thread():
            c.progress = _PROGRESS
            c.progress_context = None if self._progress is None else id(self._progress)

    def ignore_padding(self, key: ItemType) -> None:
        self.c.row_mask = padding_mask(key)

    def choose_pool(self, default: Device, *arrays: Any, inherited: Pool | None = None) -> None:
        """For a table that is on `default` unless the options name a device."""
        on_gpu = (self.device or default) != CPU
        self._use((pool_of(*arrays) or inherited) if on_gpu else None)

    def _use(self, pool: Pool | None) -> None:
        self.pool = pool
        self.c.allocator = CAllocator() if pool is None else pool.c

    def run(self, call: Callable[[], None]) -> None:
        """Makes a call that allocates through these options, in another pool if it must."""

        def run_in(pool: Pool | None) -> None:
            self._use(pool)
            call()

        try_pools(self.device or CPU, self.pool, run_in)

    def create(self, function: Callable[..., None], *arguments: Any) -> Handle:
        """Runs a C function whose last arguments are the options and the new table."""
        handle = Handle(lib.keylink_destroy)
        self.run(lambda: function(*arguments, self.c, handle.pointer))
        return handle
