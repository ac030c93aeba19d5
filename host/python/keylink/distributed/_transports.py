"""The all-to-all exchange of bytes, which is all that the sharded tables ask of MPI or PyTorch."""

import abc
import ctypes
import functools
import importlib
import itertools
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from .._arrays.call import Call
from .._devices import CPU, synchronize
from . import _arrays

# MPI before version 4 counts a message's bytes in 32 bits.
MOST_MESSAGE_BYTES = 2**30


class Transport(abc.ABC):
    rank: int
    size: int

    @abc.abstractmethod
    def _carrier(self, array: Any) -> Any:
        """`array` itself if the transport can use its memory, and else new memory of its size."""

    @abc.abstractmethod
    def _all_to_all(
        self, sent: Any, sizes: Sequence[int], received: Any, room: Sequence[int]
    ) -> None: ...

    def plan(
        self, sent: Any, sizes: Sequence[int], received: Any, room: Sequence[int]
    ) -> Callable[[], None]:
        """Readies an exchange between flat arrays of bytes, and returns the call that makes it.

        Rank r gets the next `sizes[r]` bytes, and gives `room[r]`. Only that call is collective,
        and it allocates nothing, so a rank that runs out of memory leaves no other waiting.
        """
        source, target = self._carrier(sent), self._carrier(received)
        if source is not sent:
            _arrays.copy(sent, source)

        def exchange() -> None:
            self._all_to_all(source, sizes, target, room)
            if target is not received:
                _arrays.copy(target, received)

        return exchange


def _messages(array: Any, sizes: Sequence[int]) -> Iterator[tuple[Any, int]]:
    """The pieces of `array`, each with its peer."""
    for peer, (size, end) in enumerate(zip(sizes, itertools.accumulate(sizes), strict=True)):
        for first in range(end - size, end, MOST_MESSAGE_BYTES):
            yield array[first : min(first + MOST_MESSAGE_BYTES, end)], peer


@functools.cache
def _mpi_keyval() -> int:
    """Names the attribute under which a communicator keeps our duplicate, and frees it."""
    mpi = importlib.import_module("mpi4py.MPI")
    return int(mpi.Comm.Create_keyval(delete_fn=lambda comm, keyval, own: own.Free()))


class _Mpi(Transport):
    def __init__(self, comm: Any) -> None:
        self._mpi = importlib.import_module("mpi4py.MPI")
        # On a duplicate, no message of ours can match a receive of the user's.
        if comm.Get_attr(_mpi_keyval()) is None:
            comm.Set_attr(_mpi_keyval(), comm.Dup())
        self._comm = comm.Get_attr(_mpi_keyval())
        self.rank, self.size = comm.rank, comm.size
        # Open MPI and MPICH both have this extension.
        query = getattr(ctypes.CDLL(self._mpi.__file__), "MPIX_Query_cuda_support", None)
        self._takes_gpu_memory = bool(query and query())

    def _carrier(self, array: Any) -> Any:
        if _arrays.device_of(array) == CPU or self._takes_gpu_memory:
            return array
        return np.empty(len(array), np.uint8)

    def _all_to_all(
        self, sent: Any, sizes: Sequence[int], received: Any, room: Sequence[int]
    ) -> None:
        for array in (sent, received):  # MPI knows no streams
            if (call := Call(CPU, None, array)).gpu != CPU:
                synchronize(call.gpu, call.stream)
        requests = [self._comm.Irecv(*message) for message in _messages(received, room)]
        requests += [self._comm.Isend(*message) for message in _messages(sent, sizes)]
        self._mpi.Request.Waitall(requests)


class _Torch(Transport):
    def __init__(self, group: Any) -> None:
        self._torch = importlib.import_module("torch")
        # If a table kept a destroyed group alive, gloo's threads could abort the process at exit.
        self._group = weakref.ref(group)
        self.rank, self.size = group.rank(), group.size()
        self._is_nccl = "nccl" in self._torch.distributed.get_backend_config(group)

    def _carrier(self, array: Any) -> Any:
        """NCCL takes only memory on this rank's GPU, and gloo only the host's."""
        torch = self._torch
        wanted = f"cuda:{torch.cuda.current_device()}" if self._is_nccl else "cpu"
        if str(_arrays.device_of(array)) == wanted:
            return array
        return torch.empty(len(array), dtype=torch.uint8, device=wanted)

    def _all_to_all(
        self, sent: Any, sizes: Sequence[int], received: Any, room: Sequence[int]
    ) -> None:
        torch, group = self._torch, self._group()
        if group is None:
            raise RuntimeError("the table's process group has been destroyed")
        # PyTorch orders the exchange on its own stream, which a CuPy array does not follow.
        is_foreign = self._is_nccl and not (torch.is_tensor(sent) and torch.is_tensor(received))
        if is_foreign:
            torch.cuda.synchronize()
        tensors = torch.as_tensor(received), torch.as_tensor(sent)
        torch.distributed.all_to_all_single(*tensors, list(room), list(sizes), group)
        if is_foreign:
            torch.cuda.synchronize()


def transport_for(group: Any) -> Transport:
    packages = {base.__module__.partition(".")[0] for base in type(group).__mro__}
    if "mpi4py" in packages and hasattr(group, "Is_intra") and group and group.Is_intra():
        return _Mpi(group)
    if "torch" in packages and hasattr(group, "rank"):
        return _Torch(group)
    raise TypeError(
        f"the group is {group!r}, but must be an mpi4py intracommunicator such as MPI.COMM_WORLD, "
        "or a process group such as torch.distributed.group.WORLD"
    )
