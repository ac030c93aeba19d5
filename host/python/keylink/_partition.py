"""Shares keys among parts, such as the ranks of a job, by a hash that never changes."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays.conversion import as_array
from ._arrays.items import Items
from ._eager import eager
from ._item_types import POSITION, ItemType
from ._keyed_table import read_pairs
from ._library import lib
from ._options import Job
from ._structs import MAX_PARTS

_OWNER = ItemType(np.dtype(np.int32))


def _checked_parts(parts: int) -> int:
    if not 1 <= operator.index(parts) <= MAX_PARTS:
        raise ValueError(f"there are {parts} parts; the range is 1 to {MAX_PARTS}")
    return operator.index(parts)


@eager
def partition(
    keys: Any, parts: int, *, out: Any = None, device: Any = None, stream: Any = None
) -> Any:
    """Each key's owner, from 0 and below `parts`, as int32 in the library of `keys`.

    Integers go by value, and the rows of a 2-D array by their bytes. `device` does the work; by
    default it is that of the keys.
    """
    keys, parts = as_array(keys, "the keys"), _checked_parts(parts)
    job = Job({"device": device, "stream": stream}, keys, out)
    items, _ = read_pairs(job, keys, None)
    out, owners = job.results(keys, items.shape, _OWNER, out)
    job.choose_pool(items.memory.device, keys)
    job.run(lambda: lib.keylink_partition(items.c, parts, owners.c, job.c))
    return out


@eager
def group_by_owner(
    keys: Any, parts: int, *, device: Any = None, stream: Any = None
) -> tuple[Any, Any, NDArray[np.int64]]:
    """`(grouped, places, counts)`: the keys by their owners in `partition`, and then in order.

    `grouped[places]` equals `keys`. `counts` is a NumPy array of each part's number of keys.
    """
    keys = as_array(keys, "the keys")
    job = Job({"device": device, "stream": stream}, keys)
    return group_items(job, read_pairs(job, keys, None)[0], _checked_parts(parts), keys)


def group_items(job: Job, keys: Items, parts: int, like: Any) -> tuple[Any, Any, NDArray[np.int64]]:
    """As `group_by_owner`, for keys of any shape, into lists in the library of `like`."""
    shape = (keys.c.count,)
    grouped, grouped_items = job.results(like, shape, keys.type.native, None)
    places, place_items = job.results(like, shape, POSITION, None)
    counts = np.empty(parts, np.int64)
    outputs = grouped_items.c, place_items.c, job.output(counts, POSITION, "the counts").c
    job.choose_pool(keys.memory.device, like)
    job.run(lambda: lib.keylink_group_by_owner(keys.c, *outputs, job.c))
    return grouped, places, counts
