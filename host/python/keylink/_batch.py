"""The arrays of one bulk call on a `HashSet` or `HashMap`."""

import ctypes
from typing import Any, TypedDict

from ._arrays import Call, Items, as_array
from ._item_types import FLAG, ItemType
from ._options import require_known
from ._structs import CBatch


class BatchOptions(TypedDict, total=False):
    """The keyword arguments of a bulk call. The arrays have the shape of the keys."""

    mask: Any  # where it is false, nothing is done or written
    outcomes: Any  # gets a byte for each key
    stream: Any


class Batch(Call):
    """`others` are the call's further arrays, which may decide its stream."""

    def __init__(self, keys: Any, key: ItemType, options: BatchOptions, *others: Any) -> None:
        require_known(options, BatchOptions)
        mask, outcomes = options.get("mask"), options.get("outcomes")
        mask = None if mask is None else as_array(mask, "the mask's items")
        super().__init__(options.get("stream"), keys, mask, outcomes, *others)
        self.c = CBatch(ctypes.sizeof(CBatch), stream=self.stream)
        self._held: list[Items] = []
        self.shape = self.attach("keys", self.read(keys, key, "the keys")).shape
        if mask is not None:
            self._attach_beside("mask", self.read(mask, FLAG, "the mask's items"))
        if outcomes is not None:
            self.attach("outcomes", self.output(outcomes, FLAG, "outcomes", self.shape))

    def attach(self, field: str, items: Items) -> Items:
        self._held.append(items)
        setattr(self.c, field, ctypes.pointer(items.c))
        return items

    def _attach_beside(self, field: str, items: Items) -> None:
        if items.shape != self.shape:
            raise ValueError(f"the keys have shape {self.shape}, but the {field} {items.shape}")
        self.attach(field, items)

    def attach_values(self, values: Any, value: ItemType) -> None:
        """A single value serves every key."""
        items = self.read(values, value, "the values")
        if items.shape == ():
            items.c.count, items.c.stride = self.c.keys.contents.count, 0
            items = items._replace(shape=self.shape)
        self._attach_beside("values", items)

    def attach_results(self, out: Any, value: ItemType) -> None:
        self.attach("results", self.output(out, value, "out", self.shape))
