"""Lookups that JAX can trace, under `jit`, `vmap` and `scan`.

The table is a constant of the traced function, which keeps it alive. It may be on either device,
and is quickest on that of the queries.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.buffer_callback import buffer_callback

from ._arrays.memory import CudaArray, dlpack_device
from ._devices import CPU
from ._index import Index
from ._searchable import Searchable
from ._values import Map

__all__ = ["contains", "find", "get"]


def find(index: Index, queries: Any) -> Any:
    """Each query's position, or -1. They are int32 without JAX's 64-bit mode."""
    return _traced(index, index.find, queries, jax.dtypes.canonicalize_dtype(np.int64))


def contains(table: Searchable, queries: Any) -> Any:
    """Whether each query is a key."""
    return _traced(table, table.contains, queries, np.dtype(bool))


def get(table: Map, queries: Any, default: Any = 0) -> Any:
    """Each query's value, or `default`, which is not traced."""
    dtype = table.value_dtype
    if jax.dtypes.canonicalize_dtype(dtype) != dtype:
        raise TypeError(f"the values are {dtype}, which JAX has only with jax_enable_x64")

    def look_up(keys: Any, **options: Any) -> Any:
        return table.get(keys, default, **options)

    return _traced(table, look_up, queries, dtype, table.value_shape)


def _traced(
    table: Searchable,
    look_up: Callable[..., Any],
    queries: Any,
    dtype: Any,
    item_shape: tuple[int, ...] = (),
) -> Any:
    if not isinstance(queries, jax.Array):
        given = np.asarray(queries)
        queries = jnp.asarray(given)
        if not np.array_equal(queries, given):
            raise OverflowError(f"the queries need {given.dtype}; set jax_enable_x64")
    # An empty call shows a wrong type now, and not as a failure inside the compiled code.
    row = queries.shape[-1:] if table.key_shape else ()
    look_up(np.empty((0, *row), queries.dtype), out=np.empty((0, *item_shape), dtype))
    shape = queries.shape[: queries.ndim - len(row)] + item_shape
    if 0 in shape:
        return jnp.zeros(shape, dtype)

    def run(context: Any, results: Any, keys: Any) -> None:
        if dlpack_device(keys) == CPU:
            look_up(np.asarray(keys), out=np.asarray(results))
        else:
            # XLA's buffers are ready on its stream, so they need none of DLPack's waits.
            inputs, outputs = (
                CudaArray(each.__cuda_array_interface__, each) for each in (keys, results)
            )
            look_up(inputs, out=outputs, stream=context.stream)

    # A lookup takes queries of any shape, so a batch is just one more axis.
    return buffer_callback(run, jax.ShapeDtypeStruct(shape, dtype), vmap_method="expand_dims")(
        queries
    )
