"""Has the compiler check what the package repeats from the C and device headers.

The structs, constants and functions are found by inspection, so a new one cannot be forgotten.
"""

import ctypes
import re
import subprocess

import pytest

from keylink import _library, _structs
from samples import ROOT

PREAMBLE = """
#include <cstddef>
#include <type_traits>
#include <keylink/counter.h>
#include <keylink/jit.h>
#include <keylink/multimap.h>
#include <keylink/rule.h>
#include <keylink/device/mutable.hpp>
using namespace keylink::device;

// A number for how a value is stored and passed, which `encoding` in Python repeats.
template <class T> constexpr size_t encoding() {
  if constexpr (std::is_void_v<T>) return 0;
  else return sizeof(T) * 10 + (std::is_floating_point_v<T> ? 1 : std::is_signed_v<T> ? 2
                                : std::is_pointer_v<T> ? 3 : 0);
}
template <size_t... Encodings> struct List;
template <class Result, class... Parameters>
List<encoding<Result>(), encoding<Parameters>()...>* signature(Result (*)(Parameters...));
"""

RENAMED = {"CType": "keylink_dtype"}
ITEM_KINDS = {"u": "UINT", "i": "INT", "f": "FLOAT", "c": "COMPLEX", "b": "BOOL", "V": "BYTES"}
TABLE_KINDS = {
    "map": "FROZEN_MAP",
    "multimap": "MULTI_MAP",
    "counter": "DISTINCT_COUNTER",
    "builder": "MULTI_MAP_BUILDER",
}
OPERATIONS = {"insert_or_assign": "ASSIGN"}
EXPRESSIONS = {
    **{name: f"KEYLINK_KEY_{name}" for name in ("INSERTED", "PRESENT", "FULL", "UNFIT")},
    "VIEW_WORDS": "sizeof(keylink_view) / 8",
    "COUNT_WORD": "offsetof(Common, count) / 8",
}
# By collection: the prefix of its members' names in C, and the names that are not the same there.
COLLECTIONS = {
    "LAYOUTS": ("KEYLINK_LAYOUT_", {}),
    "ENCODINGS": ("KEYLINK_ENCODING_", {}),
    "TUNES": ("KEYLINK_TUNE_", {}),
    "OPERATIONS": ("KEYLINK_OP_", OPERATIONS),
    "FORMATS": ("KEYLINK_FORMAT_", {}),
    "ITEM_KINDS": ("KEYLINK_", ITEM_KINDS),
    "TABLE_KINDS": ("KEYLINK_", TABLE_KINDS),
    "Status": ("KEYLINK_", {}),
}


def encoding(c_type):
    if c_type is None:
        return 0
    code = getattr(c_type, "_type_", None)
    if issubclass(c_type, ctypes._Pointer) or code in ("P", "z"):
        kind = 3
    else:
        kind = 1 if code in ("f", "d") else 2 if code in ("b", "h", "i", "l", "q") else 0
    return ctypes.sizeof(c_type) * 10 + kind


def struct_facts(struct):
    words = re.findall("[A-Z][a-z]+", struct.__name__)
    name = RENAMED.get(struct.__name__, "_".join(["keylink", *words]).lower())
    yield f"sizeof({name}) == {ctypes.sizeof(struct)}"
    for field, c_type in struct._fields_:
        yield f"offsetof({name}, {field}) == {getattr(struct, field).offset}"
        yield f"encoding<decltype({name}::{field})>() == {encoding(c_type)}"


def constant_facts(name, value):
    if name in COLLECTIONS:
        prefix, renamed = COLLECTIONS[name]
        if isinstance(value, tuple):
            value = {member: number for number, member in enumerate(value)}
        for member, number in getattr(value, "__members__", value).items():
            yield f"{prefix}{renamed.get(member, member.upper())} == {int(number)}"
    elif name == "View":
        yield f"sizeof(keylink_view) == {ctypes.sizeof(value)}"
    else:
        yield f"({EXPRESSIONS.get(name, f'KEYLINK_{name}')}) == {value}ull"


def function_facts(function):
    if function.argtypes is not None:
        result = ctypes.c_uint32 if function.restype is _library._check else function.restype
        encodings = ", ".join(str(encoding(each)) for each in (result, *function.argtypes))
        yield f"std::is_same_v<decltype(signature({function.__name__})), List<{encodings}>*>"


def all_facts():
    structs = [
        struct
        for struct in ctypes.Structure.__subclasses__()
        if struct.__module__.startswith("keylink") and struct.__module__ != "keylink._arrays.arrow"
    ]
    facts = [fact for struct in structs for fact in struct_facts(struct)]
    for name, value in vars(_structs).items():
        imported = getattr(ctypes, name, None) is value or name == "IntEnum"
        if not name.startswith("_") and not imported and value not in structs:
            facts += constant_facts(name, value)
    for name, function in vars(_library.lib).items():
        if name.startswith("keylink_"):
            facts += function_facts(function)
    return facts


def compiler_errors(facts, folder):
    (folder / "keylink").mkdir()
    (folder / "keylink/device").symlink_to(ROOT / "device")
    source = PREAMBLE + "".join(f'static_assert({fact}, "{fact}");\n' for fact in facts)
    command = ["c++", "-std=c++17", "-fsyntax-only", "-I", ROOT / "host/include", "-I", folder]
    ended = subprocess.run([*command, "-xc++", "-"], input=source, text=True, capture_output=True)
    return ended.stderr if ended.returncode else ""


def test_structs_constants_and_functions_agree_with_the_headers(tmp_path):
    facts = all_facts()
    for expected in ("sizeof(keylink_options)", "KEYLINK_IO_ERROR", "signature(keylink_find)"):
        assert any(expected in fact for fact in facts)
    assert compiler_errors(facts, tmp_path) == ""


@pytest.mark.parametrize(
    "fields",
    [
        (("id", ctypes.c_int32), ("type", ctypes.c_int32)),
        (("type", ctypes.c_int32), ("id", ctypes.c_float)),
        (("type", ctypes.c_int32),),
    ],
)
def test_a_wrong_struct_is_noticed(fields, tmp_path):
    wrong = type("CDevice", (ctypes.Structure,), {"_fields_": fields, "__module__": __name__})
    assert "keylink_device" in compiler_errors(struct_facts(wrong), tmp_path)
