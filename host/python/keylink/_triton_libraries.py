"""The LLVM libraries that Triton links.

Triton passes only scalars to a function. So each export gets an adapter that takes a view's words,
which the kernel has as parameters. Reading them from the table's block would cost 16 registers.
"""

import functools
import itertools
import tempfile
from pathlib import Path

from ._emit import emit
from ._structs import VIEW_WORDS

_WIDTHS = (32, 64)
# How the exports' names begin: for any table, and for one whose shape the kernel has as constants.
ANY_SHAPE, ONE_SHAPE = "keylink", "keylink_shaped"

# The types of the result and the further arguments, with Q for the query's.
_OPERATIONS = {
    "index": {"find": "i64 Q", "lower_bound": "i64 Q", "contains": "i32 Q", "key_at": "Q i64"},
    "map": {"get": "i64 Q i64", "contains": "i32 Q", "key_at": "Q i64"},
}


def adapter_name(prefix: str, kind: str, operation: str, suffix: str) -> str:
    return f"{prefix}_triton_{kind}_{operation}_{suffix}"


def _adapter(prefix: str, kind: str, operation: str, suffix: str) -> str:
    result, *further = _OPERATIONS[kind][operation].replace("Q", f"i{suffix[1:]}").split()
    export = f"@{prefix}_{kind}_{operation}_{suffix}"
    name = adapter_name(prefix, kind, operation, suffix)
    words = ", ".join(f"i64 %word{i}" for i in range(VIEW_WORDS))
    arguments = ", ".join(f"{name} %argument{i}" for i, name in enumerate(further))
    stores = "".join(
        f"%at{i} = getelementptr i64, ptr %view, i64 {i}\nstore i64 %word{i}, ptr %at{i}\n"
        for i in range(VIEW_WORDS)
    )
    return f"""
declare {result} {export}(ptr, {", ".join(further)})
define {result} @{name}({words}, {arguments}) alwaysinline {{
%view = alloca [{VIEW_WORDS} x i64]
{stores}%result = call {result} {export}(ptr %view, {arguments})
ret {result} %result
}}"""


@functools.cache
def libraries() -> tuple[dict[str, str], object]:
    """Their paths in the order to link them, and the folder that lasts as long as the process."""
    adapters = (
        _adapter(prefix, kind, operation, f"{sign}{width}")
        for prefix in (ANY_SHAPE, ONE_SHAPE)
        for kind, sign, width in itertools.product(_OPERATIONS, "ui", _WIDTHS)
        for operation in _OPERATIONS[kind]
    )
    files = {"keylink_adapters.ll": "".join(adapters).encode()}
    for prefix, kind, width in itertools.product(("", "shaped_"), _OPERATIONS, _WIDTHS):
        module = f"{prefix}{kind}_{width}"
        files[f"keylink_{module}.bc"] = emit(module, "bitcode")
    folder = tempfile.TemporaryDirectory(prefix="keylink")
    for name, contents in files.items():
        Path(folder.name, name).write_bytes(contents)
    return {name: str(Path(folder.name, name)) for name in files}, folder
