"""A saved sharded table: a folder with a file for each shard, and a manifest that names the set.

Each save writes files with new names, and then replaces the manifest in one step. So a save that is
cut short leaves the previous set whole.
"""

import contextlib
import json
import os
import re
import uuid
from pathlib import Path
from typing import Any

from .._table import Table, load
from ._ranks import Ranks

MANIFEST, VERSION = "manifest.json", 1
_SET = "[0-9a-f]{32}"


def _shard(folder: Path, name: str, rank: int) -> Path:
    return folder / f"shard-{rank}-{name}.keylink"


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _publish(folder: Path, name: str, kind: str, ranks: int) -> None:
    absent = [rank for rank in range(ranks) if not _shard(folder, name, rank).exists()]
    if absent:
        raise OSError(
            f"the shard of rank {absent[0]} is not in {folder}, which all ranks must share"
        )
    draft = folder / f"manifest-{name}.tmp"
    draft.write_text(json.dumps({"version": VERSION, "kind": kind, "ranks": ranks, "set": name}))
    _flush(draft)
    draft.replace(folder / MANIFEST)
    _flush(folder)
    for path in folder.iterdir():
        is_ours = re.fullmatch(rf"shard-\d+-{_SET}\.keylink|manifest-{_SET}\.tmp", path.name)
        if is_ours and name not in path.name:
            with contextlib.suppress(OSError):  # the next save tries again
                path.unlink()


def save_shards(ranks: Ranks, shard: Table, kind: str, path: str | os.PathLike[str]) -> None:
    name = ranks.share(uuid.uuid4().hex)[0]

    def write() -> Path:
        Path(path).mkdir(parents=True, exist_ok=True)
        shard.save(_shard(Path(path), name, ranks.rank))
        return Path(path)

    folder = ranks.together(write)
    ranks.together(lambda: _publish(folder, name, kind, ranks.size) if ranks.rank == 0 else None)


def _read_set(path: Path, kind: str, ranks: int) -> str:
    try:
        manifest = json.loads(path.read_bytes())
        version = manifest["version"]
        if version == VERSION:
            saved_kind, saved_ranks = manifest["kind"], manifest["ranks"]
            name = re.fullmatch(_SET, manifest["set"])[0]  # type: ignore[index]
    except (ValueError, LookupError, TypeError):
        raise ValueError(f"{path} is damaged, or is not the manifest of a sharded table") from None
    if version != VERSION:
        raise ValueError(
            f"{path} has version {version!r}, and this KeyLink reads version {VERSION}"
        )
    if saved_kind != kind:
        raise TypeError(f"{path.parent} holds a {saved_kind}, not a {kind}")
    if saved_ranks != ranks:
        raise ValueError(
            f"{path.parent} was saved by {saved_ranks} ranks, and cannot be loaded by {ranks}: "
            "each key's owner depends on their number"
        )
    return str(name)


def load_shard(ranks: Ranks, kind: str, path: str | os.PathLike[str], device: Any) -> Any:
    def read() -> Any:
        name = _read_set(Path(path) / MANIFEST, kind, ranks.size)
        return load(_shard(Path(path), name, ranks.rank), device=device)

    return ranks.together(read)
