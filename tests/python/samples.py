"""Keys for every layout and width, and a way to run scripts."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import keylink

LAYOUTS = ["hashed", "trie", "sorted"]
WIDTHS = ["uint8", "int16", "uint32", "int32", "uint64", "int64"]
ROOT = Path(__file__).parents[2]


def keys_and_absent(dtype):
    """Ascending keys, the type's extremes among them, and some values that are not keys."""
    limits = np.iinfo(dtype)
    keys = [limits.min, *range(3, 120, 3), limits.max]
    return np.array(keys, dtype), np.array([1, 4, 121, limits.max - 1], dtype)


def wide(numbers, dtype=keylink.uint128):
    return np.array([(number % 2**64, number >> 64) for number in numbers], dtype)


def run_python(*arguments):
    paths = [str(Path(keylink.__file__).parents[1]), str(ROOT / "examples/python")]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


def as_dict(table):
    keys, values = table.items()
    return dict(zip(keys.tolist(), values.tolist(), strict=True))
