from collections.abc import Callable
from typing import Any, Unpack

from numpy.typing import DTypeLike

from ._arrays.call import Call
from ._arrays.conversion import as_array, as_queries
from ._builder import ChunkBuilder
from ._eager import eager
from ._filter import filter_index
from ._item_types import POSITION, parse_type, to_c, uint128
from ._keyed_table import Specializable
from ._library import lib
from ._options import Job, Options
from ._rule import Rule
from ._searchable import unwrap


class Index(Specializable, kind="index"):
    """An immutable table from each of the distinct `keys` to its position among them.

    The keys are integers, records, or the rows of a 2-D array. Rows and records match bit by bit,
    so -0.0 is not 0.0: add `+ 0.0` to float keys and queries.

    A `Rule` stands for its keys in ascending order. They are uint64, or uint128 if they need it,
    unless `key_dtype` says otherwise.
    """

    def __init__(
        self, keys: Any, *, key_dtype: DTypeLike | None = None, **options: Unpack[Options]
    ) -> None:
        if isinstance(keys, Rule):
            widest = uint128 if keys.bits > 64 else "uint64"
            key = parse_type(widest if key_dtype is None else key_dtype, "the keys")
            job = Job(options)
            handle = job.create(lib.keylink_rule_build, keys._handle.pointer, to_c(key))
            self._adopt(handle, job.pool, None)
        elif key_dtype is not None:
            raise TypeError("key_dtype is for a Rule; an array of keys has its own type")
        else:
            self._build(lib.keylink_build, as_array(keys, "the keys"), None, options)

    def find(self, queries: Any, *, out: Any = None, stream: Any = None) -> Any:
        """Each query's position, or -1. They are int64, unless `out` has 32-bit integers."""
        return self._look_up(lib.keylink_find, queries, POSITION, -1, out, stream)

    @eager
    def lower_bound(self, queries: Any, *, out: Any = None, stream: Any = None) -> Any:
        """How many keys come before each query, in an index of ascending or descending keys."""
        if type(queries) is int and not -(2**127) <= queries < 2**128:
            raise OverflowError(f"the query {queries} has more than 128 bits")
        queries = as_queries(queries, self._key)
        call = Call(self._device, stream, queries, out)
        inputs = call.read_complete(queries, self._key, "the queries")
        results, outputs = call.results(queries, inputs.shape, POSITION, out)
        self._read(call, lib.keylink_lower_bound, inputs.c, 0, outputs.c, call.stream)
        return unwrap(results, out)

    def filter(
        self,
        keep: Callable[[Any], Any],
        *,
        like: Any = None,
        chunk_size: int | None = None,
        **options: Unpack[Options],
    ) -> "Index":
        """A new index of some of these ordered keys, which never exist as one array.

        `keep(chunk)` gives a mask for an array of keys on this index's device: in NumPy or CuPy,
        or in the library of the array `like`.
        """
        kept: Index = filter_index(self, keep, like, chunk_size, options)
        return kept

    def __getitem__(self, key: Any) -> int:
        position = int(self.find(self._single(key)))
        if position < 0:
            raise KeyError(key)
        return position


class IndexBuilder(ChunkBuilder):
    """Builds an `Index` from chunks of keys that ascend, or descend, throughout.

    The keys never need to exist all at once. They are integers, or with a `key_dtype` such as
    `(np.int32, 2)`, rows of them.
    """

    def finish(self) -> Index:
        index: Index = super().finish()
        return index
