"""The commonest lookup, without a `Call`, which costs several times what the launch does."""

import ctypes
import functools
import struct
from collections.abc import Callable
from typing import Any

from .._devices import Device
from .._item_types import DType, ItemType, to_c
from .._structs import CArray, CDevice
from .frameworks import PooledFramework, framework_of

# A keylink_array is its address and its count, and then fields that a type and a GPU fix. Packing
# those takes half as long as making a CArray from its fields.
_FIXED_AT = CArray.stride.offset
_pack = struct.Struct(f"Pq{ctypes.sizeof(CArray) - _FIXED_AT}s").pack


@functools.cache
def _fixed_fields(query: DType, result: DType, gpu: Device) -> list[bytes]:
    arrays = (
        CArray(0, 0, each.itemsize, to_c(ItemType(each)), CDevice(*gpu)) for each in (query, result)
    )
    return [bytes(array)[_FIXED_AT:] for array in arrays]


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
    of_queries, of_results = _fixed_fields(dtype, result, gpu)
    function(
        table,
        CArray.from_buffer_copy(_pack(address, count, of_queries)),
        CArray.from_buffer_copy(_pack(results_address, count, of_results)),
        framework.current_stream(gpu.id),
    )
    return results
