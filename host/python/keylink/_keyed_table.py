"""What the immutable tables share."""

from collections.abc import Callable
from typing import Any, Self

from ._arrays.call import Call
from ._arrays.conversion import as_array
from ._arrays.items import Items
from ._eager import eager
from ._item_types import POSITION
from ._library import lib
from ._options import Job, Options
from ._searchable import Searchable, unwrap
from ._structs import ENCODINGS, LAYOUTS


def read_pairs(job: Job, keys: Any, values: Any) -> tuple[Items, Items | None]:
    """Reads the keys of a build, and its values unless they are None."""
    key_items = job.read_complete(keys, None, "the keys")
    job.ignore_padding(key_items.type)
    return key_items, None if values is None else job.read_complete(values, None, "the values")


class KeyedTable(Searchable):
    def _build(
        self, function: Callable[..., None], keys: Any, values: Any, options: Options
    ) -> None:
        """Becomes the table that a C function builds from the keys and the values."""
        job = Job(options, keys, values)
        key_items, value_items = read_pairs(job, keys, values)
        job.choose_pool(key_items.memory.device, keys, values)
        handle = job.create(function, key_items.c, value_items and value_items.c)
        types = key_items.type.native, value_items.type.native if value_items else None
        self._adopt(handle, job.pool, types)

    def __len__(self) -> int:
        return int(self._info.count)

    @property
    def layout(self) -> str:
        """One of "hashed", "trie" and "sorted"."""
        return LAYOUTS[int(self._info.layout)]

    @property
    def encoding(self) -> str:
        """The layout's name, or one of "packed", "dense", "sparse_trie" and "radix_tree"."""
        return next(name for name, number in ENCODINGS.items() if number == self._info.encoding)

    @property
    def strides(self) -> tuple[int, ...]:
        """The bits that each level of a trie takes, top first."""
        return tuple(stride for stride in self._info.strides if stride)

    @property
    def has_keys(self) -> bool:
        """Whether `key_at` works."""
        return bool(self._info.has_keys)

    @property
    def assume_present(self) -> bool:
        return bool(self._info.assume_present)

    @eager
    def key_at(self, positions: Any, *, out: Any = None, stream: Any = None) -> Any:
        """The key at each position. A hashed table needs `keep_keys`. This call waits."""
        positions = as_array(positions, "the positions")
        call = Call(self._device, stream, positions, out)
        inputs = call.read_complete(positions, POSITION, "the positions")
        keys, outputs = call.results(positions, inputs.shape, self._key, out)
        self._read(call, lib.keylink_key_at, inputs.c, outputs.c, call.stream)
        return unwrap(keys, out)

    def _summary(self) -> str:
        return f"{len(self):,} {self._item_text()}, {self.layout}"


class Specializable(KeyedTable):
    def specialize(self) -> Self:
        """The same table, for which Numba and Triton compile a faster kernel of its own.

        Such a kernel is reused only by tables of the same shape, as with equal strides.
        """
        same = object.__new__(type(self))
        same._specialized = True
        same._adopt(self._handle, self._pool, (self._key, self._value))
        return same

    def _copy(self, job: Job) -> Self:
        copy = super()._copy(job)
        return copy.specialize() if self._specialized else copy
