"""The commonest lookup, without a `Call`, which costs several times what the launch does."""

import functools
from collections.abc import Callable
from typing import Any

from .._devices import Device
from .._item_types import DType, ItemType, to_c
from .._structs import CArray, CDevice, CType
from .frameworks import PooledFramework, framework_of


@functools.cache
def _c_terms(query: DType, result: DType, gpu: Device) -> tuple[CType, CType, CDevice]:
    return to_c(ItemType(query)), to_c(ItemType(result)), CDevice(*gpu)


def look_up_directly(
    function: Callable[..., None], table: Any, gpu: Device, queries: Any, result: DType
) -> Any:
    """The results, if the queries are contiguous integers of CuPy or PyTorch on `gpu`; else None.

    The queries and the results then belong to the current stream, which the call runs on too, so
    nothing needs to be ordered or kept alive.
    """
    framework = framework_of(queries.__class__)
    if not isinstance(framework, PooledFramework):
        return None
    plain = framework.plain(queries, gpu.id)
    if plain is None or plain[2].kind not in "iu":
        return None
    address, count, dtype = plain
    results, results_address = framework.plain_like(queries, result)
    query_type, result_type, device = _c_terms(dtype, result, gpu)
    function(
        table,
        CArray(address, count, dtype.itemsize, query_type, device),
        CArray(results_address, count, result.itemsize, result_type, device),
        framework.current_stream(gpu.id),
    )
    return results
