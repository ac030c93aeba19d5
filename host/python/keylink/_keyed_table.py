"""What the immutable tables share."""

from collections.abc import Callable
from typing import Any

from ._arrays import Call, as_array
from ._handle import Handle
from ._item_types import POSITION, ItemType
from ._library import lib
from ._options import Job, Options
from ._searchable import Searchable, unwrap
from ._structs import LAYOUTS
from ._table import ItemTypes, create


def build(
    function: Callable[..., None],
    keys: Any,
    values: Any,
    options: Options,
    check_types: Callable[[ItemType, ItemType | None], None] | None = None,
) -> tuple[Handle, ItemTypes]:
    """Runs a C function of the keys and the values, which may be None."""
    call = Call(options.get("stream"), keys, values)
    key_items = call.read_column(keys, "the keys")
    value_items = None if values is None else call.read_column(values, "the values")
    types = (key_items.type.native, value_items.type.native if value_items else None)
    if check_types:
        check_types(*types)
    job = Job({**options, "stream": call.stream}, key_items.type)
    return create(job, function, key_items.c, value_items and value_items.c), types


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
        keys = self._run(lib.keylink_key_at, array, POSITION, self._key, out, stream)
        return unwrap(keys, out)

    def _summary(self) -> str:
        return f"{len(self):,} {self._item_text()}, {self.layout}"
