from typing import Any, Unpack

from ._arrays.conversion import as_array
from ._item_types import POSITION
from ._keyed_table import Specializable, read_pairs
from ._library import lib
from ._options import Job, Options
from ._table import wrap


class Index(Specializable, kind="index"):
    """An immutable table from each of the distinct `keys` to its position among them.

    The keys are integers, records, or the rows of a 2-D array. Rows and records match bit by bit,
    so -0.0 is not 0.0: add `+ 0.0` to float keys and queries.
    """

    def __init__(self, keys: Any, **options: Unpack[Options]) -> None:
        self._build(lib.keylink_build, as_array(keys, "the keys"), None, options)

    def find(self, queries: Any, *, out: Any = None, stream: Any = None) -> Any:
        """Each query's position, or -1. They are int64, unless `out` has 32-bit integers."""
        return self._look_up(lib.keylink_find, queries, POSITION, -1, out, stream)

    def __getitem__(self, key: Any) -> int:
        position = int(self.find(self._single(key)))
        if position < 0:
            raise KeyError(key)
        return position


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
