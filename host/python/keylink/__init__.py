"""GPU lookup tables that any kernel can call.

Pass a table to a Numba kernel as it is. For CuPy and cuda.core see `keylink.cuda`, and for Triton,
PyTorch and JAX import `keylink.triton`, `keylink.torch` and `keylink.jax`. Tables over several
ranks are in `keylink.distributed`.
"""

from . import cuda
from ._arrays.frames import columns
from ._counter import DistinctCounter
from ._devices import gpu_count
from ._distinct import factorize, unique
from ._emit import emit, modules
from ._frozen_map import FrozenMap
from ._hash_map import HashMap
from ._hash_set import HashSet
from ._index import Index, IndexBuilder
from ._item_types import int128, uint128
from ._library import TableFullError
from ._library import lib as _lib
from ._multimap import MultiMap
from ._multimap_builder import MultiMapBuilder
from ._mutable_table import Statistics
from ._options import Options
from ._partition import group_by_owner, partition
from ._rule import Rule
from ._structs import FULL, INSERTED, PRESENT, UNFIT
from ._table import Table, from_buffer, load

__version__: str = _lib.keylink_version().decode()

__all__ = [
    "FULL",
    "INSERTED",
    "PRESENT",
    "UNFIT",
    "DistinctCounter",
    "FrozenMap",
    "HashMap",
    "HashSet",
    "Index",
    "IndexBuilder",
    "MultiMap",
    "MultiMapBuilder",
    "Options",
    "Rule",
    "Statistics",
    "Table",
    "TableFullError",
    "columns",
    "cuda",
    "emit",
    "factorize",
    "from_buffer",
    "gpu_count",
    "group_by_owner",
    "int128",
    "load",
    "modules",
    "partition",
    "uint128",
    "unique",
]
