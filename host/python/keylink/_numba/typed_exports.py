"""The lookups of <keylink/exports.h> for one type of table, as calls to its C++ view.

An export serves every key width, and the linker optimises all of it before it can drop the widths
that a kernel does not use. Without those, linking takes about half as long.
"""

from typing import NamedTuple

from .._emit import header
from .._exports import Export
from .typed_table import TypedTable

_INTEGERS = {1: "char", 2: "short", 4: "int", 8: "long long"}

# The result, the further parameters and the call on the view, with Q for the query's type.
_SHARED = {
    "contains": ("int", "{Q} key", "contains(key)"),
    "key_at": ("{Q}", "long long position", "key_at(position)"),
}
_FUNCTIONS = {
    "index": {**_SHARED, "find": ("long long", "{Q} key", "find(key)")},
    "map": {**_SHARED, "get": ("{W}", "{Q} key, {W} fallback", "get(key, fallback)")},
}
# The others are rare, and would make every module slower to compile.
TYPED_OPERATIONS = {operation for functions in _FUNCTIONS.values() for operation in functions}

# The table's Numba type already guarantees its shape, so the kernel need not check it.
_UNCHECKED_SHAPE = """
struct {name} : keylink::device::Shape<{known}> {{
  KEYLINK_FN static keylink_view apply(const keylink_view& view) {{ return assume(view); }}
}};
"""


def _integer(nbytes: int, signed: bool = False) -> str:
    return f"{'signed' if signed else 'unsigned'} {_INTEGERS[nbytes]}"


class TypedModule(NamedTuple):
    kind: str
    view: str
    query: str
    suffix: str  # of its functions' names
    definitions: str  # that the view needs

    def source(self) -> str:
        functions = (
            f'extern "C" __device__ {result} keylink_{self.kind}_{operation}_{self.suffix}'
            f"(const keylink::{self.view}* view, {parameters}) {{{{ return view->{call}; }}}}\n"
            for operation, (result, parameters, call) in _FUNCTIONS[self.kind].items()
        )
        return header() + self.definitions + "".join(functions).format(Q=self.query, W=_integer(8))


def typed_module(table: TypedTable, export: Export) -> TypedModule | None:
    """None unless the table is an index or a frozen map whose items fit C++ integers."""
    key, value = table.key_type, table.value_type
    if table.kind not in _FUNCTIONS or export.width not in ("32", "64"):
        return None
    if key.nbytes not in _INTEGERS or (value and value.nbytes not in _INTEGERS):
        return None
    arguments = [
        _integer(key.nbytes, key.kind == "i"),
        *([_integer(value.nbytes)] if value else []),
    ]
    template = "FrozenMapView" if value else "IndexView"
    definitions = ""
    if table.shape_name:
        template = "SpecializedMapView" if value else "SpecializedIndexView"
        known = (
            f"keylink::device::KnownBits<{word}, {mask}ULL, {bits}ULL>"
            for word, mask, bits in table.constants
        )
        definitions = _UNCHECKED_SHAPE.format(name=table.shape_name, known=", ".join(known))
        arguments.append(table.shape_name)
    view = f"{template}<{', '.join(arguments)}>"
    query = _integer(int(export.width) // 8, export.suffix[0] == "i")
    suffix = f"{export.suffix}_in_{key}_{value.nbytes if value else 0}{table.shape_name}"
    return TypedModule(table.kind, view, query, suffix, definitions)
