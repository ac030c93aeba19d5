"""The distinct keys of an array in which keys may repeat."""

import ctypes
from typing import Any, Unpack

from ._arrays.conversion import as_array
from ._arrays.items import Items
from ._index import Index
from ._item_types import POSITION
from ._keyed_table import read_pairs
from ._library import lib
from ._options import Job, Options
from ._table import wrap


def factorize(keys: Any, *, out: Any = None, **options: Unpack[Options]) -> tuple[Any, Index]:
    """Numbers the distinct keys in order of first appearance.

    Returns each key's number, and the index of the distinct keys, whose `key_at` lists them.
    Float rows match bit by bit, as in `Index`.
    """
    keys = as_array(keys, "the keys")
    job = Job(options, keys, out)
    items, _ = read_pairs(job, keys, None)
    out, codes = job.results(keys, items.shape, POSITION, out)
    job.choose_pool(items.memory.device, keys)
    handle = job.create(lib.keylink_factorize, items.c, codes.c)
    return out, wrap(handle, job.pool, (items.type.native, None))


def unique(
    keys: Any,
    return_inverse: bool = False,
    return_counts: bool = False,
    sorted: bool = True,
    *,
    device: Any = None,
    stream: Any = None,
    scratch_bytes: int = 0,
) -> Any:
    """The distinct keys, or the distinct rows of a 2-D array, in the library of `keys`.

    They ascend, or with `sorted=False` are in order of first appearance, which is quicker and
    serves keys of any type. As with `torch.unique`, a tuple adds each key's position among them and
    how often each appears, if asked. `device` does the work; by default it is that of the keys.
    """
    keys = as_array(keys, "the keys")
    job = Job({"device": device, "stream": stream, "scratch_bytes": scratch_bytes}, keys)
    items, _ = read_pairs(job, keys, None)
    distinct = job.results(keys, items.shape, items.type.native, None)
    inverse = job.results(keys, items.shape, POSITION, None) if return_inverse else None
    counts = job.results(keys, items.shape, POSITION, None) if return_counts else None
    count = ctypes.c_int64()
    outputs = distinct[1].c, inverse and inverse[1].c, counts and counts[1].c
    job.choose_pool(items.memory.device, keys)
    job.run(lambda: lib.keylink_unique(items.c, bool(sorted), *outputs, job.c, count))

    def shortened(array: Any, full: Items) -> Any:
        """A copy, since a slice would keep the room for every key alive."""
        if count.value == full.c.count:
            return array
        short, short_items = job.results(keys, (count.value,), full.type, None)
        full.c.count = count.value
        lib.keylink_copy_array(full.c, short_items.c, job.stream)
        return short

    results = [shortened(*distinct)]
    results += [inverse[0]] if inverse else []
    results += [shortened(*counts)] if counts else []
    return tuple(results) if len(results) > 1 else results[0]
