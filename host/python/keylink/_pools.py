"""GPU memory from the pools of CuPy and PyTorch, which keep what they free from other users."""

from collections.abc import Callable
from typing import Any

from ._library import address_of, callbacks
from ._structs import FOR_SCRATCH, CAllocator

# Takes the bytes, the GPU and the stream. Gives the address, the framework's object for the stream
# and the owner of the memory, or raises MemoryError.
Allocate = Callable[[int, int, int], tuple[int, object, object]]


class Pool(dict[int, tuple[Any, ...]]):
    """A keylink_allocator over one framework, and the allocations that the library holds from it.

    The functions in host/python/callbacks.cpp call the pool to allocate and keep the result in it
    by address. They free by deleting that entry. The framework then reuses the memory only in the
    order of the stream that it was allocated for, which is what scratch needs.
    """

    def __init__(self, allocate: Allocate) -> None:
        self._allocate = allocate
        functions = callbacks.keylink_python_allocate, callbacks.keylink_python_deallocate
        self.c = CAllocator(*map(address_of, functions), id(self))

    def __bool__(self) -> bool:
        return True  # even with no allocations

    def __call__(self, nbytes: int, purpose: int, gpu: int, stream: int) -> tuple[Any, ...]:
        try:
            address, stream_object, owner = self._allocate(nbytes, gpu, stream)
        except MemoryError:
            return (0,)  # the library then tries with less, or says how much it needed
        # CuPy's asynchronous pool frees on the stream only while its object lives. A table's block
        # may outlive the stream itself, so it must not keep that object.
        return address, stream_object if purpose == FOR_SCRATCH else None, owner
