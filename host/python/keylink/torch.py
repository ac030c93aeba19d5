"""Tables in PyTorch models: lookups as custom ops, and a module that holds a table.

The ops take the table's block as a tensor, so to PyTorch a table is a buffer like any other.
"""

import weakref
from typing import Any, NamedTuple

import torch

from ._arrays.frameworks import to_torch_type
from ._buffers import borrow
from ._searchable import Searchable
from ._structs import FORMAT
from ._table import from_buffer, wrap

__all__ = ["Table"]

# The checked tables over each tensor's memory, with the tensor's version at that time. An entry
# goes when the memory does, and so must not keep it alive.
_tables: weakref.WeakKeyDictionary[Any, dict[int, tuple[int, Any]]] = weakref.WeakKeyDictionary()


def _table_in(block: torch.Tensor) -> Any:
    known = _tables.setdefault(block.untyped_storage(), {})
    version = 0 if block.is_inference() else block._version
    checked_at, table = known.get(block.data_ptr(), (None, None))
    # A mutable table changes with every insert, but keeps its form.
    if table is None or (checked_at != version and table._lock is None):
        table = wrap(borrow(block, None, FORMAT, keeps_array=False)[0], None)
        known[block.data_ptr()] = version, table
    return table


def _results(queries: torch.Tensor, are_rows: bool, dtype: torch.dtype, lanes: int = 0) -> Any:
    shape = queries.shape[:-1] if are_rows else queries.shape
    return queries.new_empty((*shape, lanes) if lanes else shape, dtype=dtype)


@torch.library.custom_op("keylink::find", mutates_args=())
def _find(block: torch.Tensor, queries: torch.Tensor, are_rows: bool) -> torch.Tensor:
    return _table_in(block).find(queries, out=_results(queries, are_rows, torch.int64))


@torch.library.custom_op("keylink::contains", mutates_args=())
def _contains(block: torch.Tensor, queries: torch.Tensor, are_rows: bool) -> torch.Tensor:
    return _table_in(block).contains(queries, out=_results(queries, are_rows, torch.bool))


@torch.library.custom_op("keylink::get", mutates_args=())
def _get(
    block: torch.Tensor,
    queries: torch.Tensor,
    are_rows: bool,
    dtype: torch.dtype,
    lanes: int,
    default: torch.types.Number,
) -> torch.Tensor:
    return _table_in(block).get(queries, default, out=_results(queries, are_rows, dtype, lanes))


# A CUDA graph cannot capture the waits of this one.
@torch.library.custom_op(
    "keylink::encode", mutates_args=["block"], tags=[torch.Tag.cudagraph_unsafe]
)
def _encode(
    block: torch.Tensor, keys: torch.Tensor, are_rows: bool, dtype: torch.dtype, limit: int
) -> torch.Tensor:
    return _table_in(block).encode(keys, limit=limit, out=_results(keys, are_rows, dtype))


_find.register_fake(lambda _, queries, are_rows: _results(queries, are_rows, torch.int64))
_contains.register_fake(lambda _, queries, are_rows: _results(queries, are_rows, torch.bool))
_get.register_fake(lambda _, *arguments: _results(*arguments[:-1]))
_encode.register_fake(lambda _, *arguments: _results(*arguments[:-1]))


def _register_vmap(op: Any) -> None:
    """A lookup takes queries of any shape, so a batch is just one more axis."""

    def batched(_: Any, axes: Any, block: Any, queries: Any, *others: Any) -> tuple[Any, int]:
        if axes[0] is not None:
            raise ValueError("vmap takes a batch of queries, but not one of tables")
        return op(block, queries.movedim(axes[1], 0), *others), 0

    op.register_vmap(batched)


for _op in (_find, _contains, _get):
    _register_vmap(_op)


class _Form(NamedTuple):
    """What traced code knows of a table without reading it."""

    kind: str
    are_rows: bool
    value_type: torch.dtype | None
    value_lanes: int

    @staticmethod
    def of(table: Searchable) -> "_Form":
        value = table._value
        value_type = to_torch_type(value.dtype) if value else None
        return _Form(
            type(table).__name__, bool(table.key_shape), value_type, value.lanes if value else 0
        )


class Table(torch.nn.Module):  # type: ignore[misc]
    """Holds an `Index`, a `FrozenMap`, a `HashSet` or a `HashMap`, whose memory it shares.

    Calling it is `find` for an index, `contains` for a set and `get` for a map.
    """

    block: torch.Tensor

    def __init__(self, table: Searchable) -> None:
        super().__init__()
        if type(table).__name__ not in ("Index", "FrozenMap", "HashSet", "HashMap"):
            raise TypeError(f"keylink.torch.Table cannot hold a {type(table).__name__}")
        self._form = _Form.of(table)
        self.register_buffer("block", torch.as_tensor(table.buffer(), device=table.device))

    @property
    def table(self) -> Any:
        """The table in the module's present memory, for other calls and for kernels."""
        return from_buffer(self.block)

    def forward(self, queries: torch.Tensor) -> torch.Tensor:
        if self._form.value_type is not None:
            return self.get(queries)
        return self.find(queries) if self._form.kind == "Index" else self.contains(queries)

    def find(self, queries: torch.Tensor) -> torch.Tensor:
        """Each query's position in an index, or -1."""
        self._require("find", "Index")
        return _find(self.block, queries, self._form.are_rows)

    def contains(self, queries: torch.Tensor) -> torch.Tensor:
        return _contains(self.block, queries, self._form.are_rows)

    def get(self, queries: torch.Tensor, default: float = 0) -> torch.Tensor:
        """Each query's value in a map, or `default`. Gradients do not flow into a table."""
        self._require("get", "FrozenMap", "HashMap")
        form = self._form
        return _get(self.block, queries, form.are_rows, form.value_type, form.value_lanes, default)

    def encode(self, keys: torch.Tensor, limit: int) -> torch.Tensor:
        """As `HashMap.encode`. The table cannot grow, so `limit` is at most its capacity."""
        self._require("encode", "HashMap")
        return _encode(self.block, keys, self._form.are_rows, self._form.value_type, limit)

    def _require(self, call: str, *kinds: str) -> None:
        if self._form.kind not in kinds:
            raise TypeError(f"{call} needs {' or '.join(kinds)}, but this holds {self._form.kind}")

    def extra_repr(self) -> str:
        return f"{self._form.kind}, {self.block.numel():,} bytes"

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *others: Any) -> None:
        """The saved table may have another size, so it gets memory of its own."""
        saved = state.get(prefix + "block")
        if saved is not None:
            block = saved.to(saved.device if self.block.is_meta else self.block.device, copy=True)
            table = from_buffer(block)
            if _Form.of(table) != self._form:
                raise TypeError(f"{prefix}block is {table}, which is unlike this module's table")
            self.block = state[prefix + "block"] = block
        super()._load_from_state_dict(state, prefix, *others)
