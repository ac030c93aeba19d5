"""Tables that are too large for one device, shared among the ranks of MPI or torch.distributed.

Each key lives on the rank that `keylink.partition` names. Every call is collective: all ranks make
it, in the same order, each with its own keys. An error on one rank is raised on all of them.
"""

from ._tables import ShardedHashMap, ShardedIndex

__all__ = ["ShardedHashMap", "ShardedIndex"]
