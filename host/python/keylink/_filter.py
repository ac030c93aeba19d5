"""Streams an ordered index's keys through the user's mask, into a new index."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ._arrays.call import Call
from ._builder import ChunkBuilder
from ._devices import CPU, Device
from ._keyed_table import KeyedTable
from ._library import lib
from ._options import Options

# Enough keys that a chunk's calls and waits cost little beside its work.
_CPU_CHUNK, _GPU_CHUNK = 2**20, 2**27


def _empty_array_on(device: Device) -> Any:
    if device == CPU:
        return np.empty(0)
    try:
        import cupy
    except ImportError:
        raise TypeError("without CuPy, give like= an array of your library on the GPU") from None
    with cupy.cuda.Device(device.id):
        return cupy.empty(0)


def filter_index(
    index: KeyedTable,
    keep: Callable[[Any], Any],
    like: Any,
    chunk_size: int | None,
    options: Options,
) -> Any:
    if index.layout == "hashed":
        raise ValueError("filter needs ascending or descending keys, but this index is hashed")
    if chunk_size is None:
        chunk_size = _CPU_CHUNK if index._device == CPU else _GPU_CHUNK
    if chunk_size < 1:
        raise ValueError(f"chunk_size is {chunk_size}, but must be at least 1")
    like = _empty_array_on(index._device) if like is None else like
    progress = options.pop("progress", None)
    options.setdefault("device", index.device)
    builder = ChunkBuilder(np.dtype((index._key.dtype, index._key.shape)), **options)
    for first in range(0, len(index), chunk_size):
        length = min(chunk_size, len(index) - first)
        call = Call(index._device, options.get("stream"), like)
        chunk, keys = call.results(like, (length,), index._key, None)
        lib.keylink_keys_from(index._handle.pointer, first, keys.c, call.stream)
        mask = keep(chunk)
        if mask is None:
            raise TypeError("keep must return a mask, with a flag for each key")
        builder.add(chunk, mask)
        if progress is not None:
            progress(first + length, len(index))
    return builder.finish()
