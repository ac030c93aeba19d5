"""The arrays of one bulk call on a `HashSet` or `HashMap`."""

import ctypes
from collections.abc import Mapping
from typing import Any, TypedDict

import numpy as np

from .._devices import Device
from .._item_types import FLAG, ItemType
from .._structs import CBatch
from .call import Call
from .conversion import as_array
from .items import Items
from .memory import to_numpy

_MASK = "the mask's items"


class BatchOptions(TypedDict, total=False):
    """The keyword arguments of a bulk call. The arrays have the shape of the keys."""

    mask: Any  # where it is false, nothing is done or written
    outcomes: Any  # gets a byte for each key
    stream: Any


def require_known(options: Mapping[str, object], declared: type) -> None:
    for name in options:
        if name not in declared.__annotations__:
            known = ", ".join(declared.__annotations__)
            raise TypeError(f"there is no option {name!r}; try {known}")


class Batch(Call):
    """`others` are the call's further arrays, which may decide its stream."""

    _misses: Any = None  # true at the missing queries that the caller's mask selects

    def __init__(
        self, device: Device, keys: Any, key: ItemType, options: BatchOptions, *others: Any
    ) -> None:
        require_known(options, BatchOptions)
        mask, outcomes = options.get("mask"), options.get("outcomes")
        mask = None if mask is None else as_array(mask, _MASK)
        super().__init__(device, options.get("stream"), keys, mask, outcomes, *others)
        self.c = CBatch(ctypes.sizeof(CBatch), stream=self.stream)
        self._fields: dict[str, Items] = {}
        self.shape = self.attach("keys", self.read(keys, key, "the keys")).shape
        if mask is not None:
            self._attach_per_key("mask", self.read_complete(mask, FLAG, _MASK))
        if outcomes is not None:
            self.attach("outcomes", self.output(outcomes, FLAG, "outcomes", self.shape))

    def attach(self, field: str, items: Items) -> Items:
        self._fields[field] = items
        setattr(self.c, field, ctypes.pointer(items.c))
        return items

    def _attach_per_key(self, field: str, items: Items) -> None:
        if items.shape != self.shape:
            raise ValueError(f"the keys have shape {self.shape}, but the {field} {items.shape}")
        self.attach(field, items)

    def attach_values(self, values: Any, value: ItemType) -> None:
        """A single value serves every key."""
        items = self.read(values, value, "the values")
        if items.shape == ():
            items.c.count, items.c.stride = self._fields["keys"].c.count, 0
            items.shape = self.shape
        self._attach_per_key("values", items)

    def attach_results(self, out: Any, value: ItemType) -> None:
        self.attach("results", self.output(out, value, "out", self.shape))

    def _selected(self) -> Any:
        mask = self._fields.get("mask")
        if mask is None:
            return True
        if mask.type.nbytes != 1:
            raise TypeError(f"{_MASK} are {mask.type}, but must have one byte each")
        return to_numpy(mask.memory, self.stream).view(np.uint8) != 0

    def refuse_missing(self) -> None:
        """For an update, where a key or value may be missing only if the mask leaves it out."""
        for field, items in self._fields.items():
            if items.missing is not None:
                items.require_present(f"the {field}", self._selected())

    def skip_missing(self) -> None:
        """For a search, where a missing query misses. `report_misses` must follow the call."""
        missing = self._fields["keys"].missing
        if missing is not None:
            selected = self._selected()
            self._misses = missing & selected
            self.attach("mask", self.read(np.asarray(~missing & selected), FLAG, _MASK))

    def report_misses(self) -> None:
        if self._misses is not None and "outcomes" in self._fields:
            self._fields["outcomes"].overwrite(self._misses, 0, self.stream)
