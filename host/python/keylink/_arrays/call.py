"""The arrays of one call of the C library, and the stream that it runs on."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from .. import _driver, _streams
from .._devices import CPU, Device, stream_handle, synchronize
from .._item_types import ItemType
from .._structs import DEVICE_CUDA
from .frameworks import NUMPY, Framework, current_streams, framework_of, may_pin_memory
from .items import Items, describe
from .memory import Memory


def _framework(array: Any) -> Framework:
    framework = framework_of(array.__class__)
    if framework is None:
        raise TypeError(f"an output must be an array, not {type(array).__name__}")
    return framework


class Call:
    """Applies the rule for streams and lifetimes, which the manual states too.

    1. A call runs on `stream`. Without one it runs on the stream of its first GPU array: the
       current one for CuPy and PyTorch, the array's own for Numba. Without such an array it runs on
       whichever stream CuPy or PyTorch has made current, or else on the default stream.
    2. That stream first waits for the stream of every array. The host waits for pinned arrays,
       which it may read itself. (`ChangingTable` adds the table's earlier calls.)
    3. New results belong to that stream. Arrays that belong to another stay alive until the call
       has run, or else their pool would reuse them under the kernel.
    """

    # Most calls have none of these, and keep the class's values.
    _wait_on: Device | None = None
    _foreign: tuple[tuple[Memory, int], ...] = ()  # arrays of other streams, with those streams
    is_ambient = False  # the stream is a framework's current one, which no argument chose

    def __init__(self, device: Device, stream: Any, *arrays: Any) -> None:
        """`device` is the table's. The stream belongs to that GPU, or else to the first array's."""
        self.gpu = device
        self._is_explicit = stream is not None
        for array in arrays:
            if array is None or (framework := _framework(array)) is NUMPY:
                continue
            found = framework.stream(array)
            if found is not None and self.gpu in (CPU, found[0]):
                self.gpu = found[0]
                stream = found[1] if stream is None else stream
                break
        self.stream = 0 if stream is None else stream_handle(stream)
        if stream is None and device != CPU and (current := current_streams(device)):
            self.stream, self.is_ambient = current[0], True
            for other in current[1:]:
                _streams.order(device.id, other, self.stream)

    def _memory(self, array: Any, framework: Framework) -> Memory:
        """Describes the caller's array, and orders the call after the work on it."""
        memory = framework.memory(array, self.stream)
        if memory.device == CPU:
            is_number = not memory.shape and framework is NUMPY and array.base is None
            if not is_number and (self._is_explicit or may_pin_memory()):
                self._wait_if_pinned(memory)
        elif (found := framework.stream(array)) is None:
            self._wait_on = memory.device  # its library might reuse or read it at any moment
        elif memory.device != self.gpu:
            synchronize(memory.device, found[1])  # a stream serves only its own GPU
        elif found[1] != self.stream:
            _streams.order(self.gpu.id, found[1], self.stream)
            self._foreign += ((memory, found[1]),)
        return memory

    def _wait_if_pinned(self, memory: Memory) -> None:
        ordinal = _driver.pinned_for(memory.address)
        if ordinal is not None:
            gpu = Device(DEVICE_CUDA, ordinal) if self.gpu == CPU else self.gpu
            for stream in {self.stream, *(current_streams(gpu) or [0])}:
                synchronize(gpu, stream)

    def read(self, array: Any, item: ItemType | None, what: str) -> Items:
        """Reads an input, whose missing items are left to the caller.

        The C library decides whether its numbers suit `item`. With no `item`, the input is a list
        of scalars, or of rows, of its own type.
        """
        framework = _framework(array)
        array = framework.by_value(array)
        memory = self._memory(array, framework)
        if item is None:
            if len(memory.shape) not in (1, 2):
                raise ValueError(
                    f"{what} have shape {memory.shape}, but must have one axis, or two for rows"
                )
            item = ItemType(memory.dtype, len(memory.shape) - 1)
        items = describe(memory, item, what)
        if items is None:
            items = describe(self._memory(framework.packed(array), framework), item, what)
        assert items is not None
        return items

    def read_complete(self, array: Any, item: ItemType | None, what: str) -> Items:
        """Reads an input in which no item may be missing."""
        items = self.read(array, item, what)
        items.require_present(what)
        return items

    def output(
        self, out: Any, item: ItemType, what: str, shape: tuple[int, ...] | None = None
    ) -> Items:
        """Describes the caller's array for results. With no `shape`, it is a list of any length."""
        framework = _framework(out)
        if framework.by_value(out) is not out:
            raise ValueError(f"{what} is a negated or conjugated view; pass a plain tensor")
        memory = self._memory(out, framework)
        if not memory.writable:
            raise ValueError(f"{what} is read-only")
        wanted = ((memory.shape[:1] or (1,)) if shape is None else shape) + item.shape
        if memory.shape != wanted:
            raise ValueError(
                f"{what} has shape {memory.shape}, but the results have shape {wanted}"
            )
        items = describe(memory, item, what)
        if items is None:
            raise ValueError(f"{what} is not evenly spaced; pass a contiguous array")
        items.missing = None  # an output's own mask is the caller's business
        return items

    def results(
        self, like: Any, shape: tuple[int, ...], item: ItemType, out: Any
    ) -> tuple[Any, Items]:
        """`out`, or a new array in the library and on the device of `like`, with its items."""
        if out is not None:
            return out, self.output(out, item, "out", shape)
        framework = _framework(like)
        found = framework.stream(like)
        stream = self.stream if found is None or found[0] == self.gpu else found[1]
        out = framework.empty(like, shape + item.shape, item.dtype, stream)
        memory = _framework(out).memory(out, self.stream)
        if found is None and memory.device != CPU:
            self._wait_on = memory.device
        elif found is not None and found[1] != stream:
            self._foreign += ((memory, found[1]),)  # Numba's results keep the queries' stream
        items = describe(memory, item, "out")
        assert items is not None
        return out, items

    def lists(
        self,
        like: Any,
        types: Sequence[ItemType],
        count: Callable[[], int],
        out: Sequence[Any] | None,
    ) -> tuple[Sequence[Any], Sequence[Items]]:
        """Arrays for results of unknown number: `out`, or new ones with room for `count()`."""
        if out is None:
            shape = (count(),)
            made = [self.results(like, shape, item, None) for item in types]
            return [array for array, _ in made], [items for _, items in made]
        if not isinstance(out, tuple | list) or len(out) != len(types):
            raise TypeError(f"out must be a tuple of {len(types)} arrays")
        pairs = zip(out, types, strict=True)
        return out, [self.output(array, item, "out") for array, item in pairs]

    def finish(self) -> None:
        """Follows a call that may have left work queued, even if it failed."""
        if self._wait_on is not None:
            synchronize(self._wait_on, self.stream)
        elif self._foreign:
            arrays = [memory for memory, _ in self._foreign]
            nbytes = sum(math.prod(memory.shape) * memory.dtype.itemsize for memory in arrays)
            if not _streams.hold(self.gpu.id, self.stream, [*arrays], nbytes):
                self._order_owners_after()

    def _order_owners_after(self) -> None:
        """As safe as holding the arrays, but their streams no longer overlap with this one."""
        for stream in {stream for _, stream in self._foreign}:
            if not _driver.is_capturing(self.stream) or _driver.is_capturing(stream):
                _streams.order(self.gpu.id, self.stream, stream)
