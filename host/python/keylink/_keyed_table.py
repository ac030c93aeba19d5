"""What the immutable tables share."""

from typing import Any

import numpy as np

from ._arrays import Call, Items, as_array
from ._item_types import ItemType
from ._library import lib
from ._options import Job, Options
from ._searchable import Searchable, unwrap
from ._structs import LAYOUTS

POSITION = ItemType(np.dtype(np.int64))


def native(items: Items) -> ItemType:
    return ItemType(items.type.dtype.newbyteorder("="), items.type.lanes)


def job_for(call: Call, keys: Items, options: Options) -> Job:
    return Job({**options, "stream": call.stream}, keys.type)


class KeyedTable(Searchable):
    def __len__(self) -> int:
        return int(self._info.count)

    @property
    def layout(self) -> str:
        """One of "hashed", "trie" and "sorted"."""
        return LAYOUTS[int(self._info.layout)]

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

    def key_at(self, positions: Any, *, out: Any = None, stream: Any = None) -> Any:
        """The key at each position. A hashed table needs `keep_keys`. This call waits."""
        array = as_array(positions, "the positions")
        keys = self._run(lib.keylink_key_at, array, False, self._key, out, stream)
        return unwrap(keys, out)

    def _summary(self) -> str:
        return f"{len(self):,} {self._item_text()}, {self.layout}"
