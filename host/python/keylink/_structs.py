"""The structs and constants that the package repeats from the C and device headers.

tests/python/test_c_headers.py checks every name here against its header.
"""

from ctypes import (
    POINTER,
    Structure,
    c_char_p,
    c_double,
    c_int32,
    c_int64,
    c_size_t,
    c_uint8,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
)
from enum import IntEnum

MAX_LEVELS = 16
MAX_PARTS = 65536
DEVICE_CPU, DEVICE_CUDA = 1, 2
FOR_SCRATCH = 1
FORMAT = 2
# A name's position in these three is its number.
LAYOUTS = ("auto", "hashed", "trie", "sorted")
TUNES = ("random", "products")
OPERATIONS = ("insert", "insert_or_assign", "add", "min", "max", "number")
OP_ADD_COMPLEX = 6
INSERTED, PRESENT, FULL, UNFIT = range(4)
ENCODINGS = {
    "hashed": 1,
    "trie": 2,
    "sorted": 3,
    "sparse_trie": 4,
    "radix_tree": 5,
    "packed": 6,
    "dense": 7,
}
FORMATS = {"ltoir": 1, "ptx": 2, "bitcode": 3, "header": 4, "source": 5}
# The kinds of keylink_dtype, by NumPy's letter. "V" stands for every other type.
ITEM_KINDS = {"u": 1, "i": 2, "f": 3, "c": 4, "b": 5, "V": 6}
# The kinds of dates and of durations, in the first of their units.
DATE, DURATION = 32, 48
TABLE_KINDS = {
    "index": 1,
    "map": 2,
    "hash_set": 3,
    "hash_map": 4,
    "multimap": 5,
    "counter": 6,
    "builder": 7,
}

# A view is the descriptor that kernels take, an array of 64-bit words.
VIEW_WORDS = 16
# The word of `Common`, in <keylink/device/descriptor.hpp>, that has the count.
COUNT_WORD = 2
KNOWN_TYPES, KNOWN_SHAPE = 1, 3

View = c_uint64 * VIEW_WORDS


class Status(IntEnum):
    INVALID_ARGUMENT = 1
    TYPE_ERROR = 2
    DUPLICATE_KEY = 3
    OUT_OF_ORDER = 4
    UNSUITABLE_LAYOUT = 5
    OUT_OF_RANGE = 6
    OUT_OF_MEMORY = 7
    IO_ERROR = 10
    BAD_TABLE = 11
    FULL = 14


class CError(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("status", c_int32),
        ("os_error", c_int32),
        ("positions", c_int64 * 2),
        ("key", c_char_p),
        ("message_from_one", c_char_p),
    )


class CDevice(Structure):
    _fields_ = (("type", c_int32), ("id", c_int32))


class CType(Structure):
    _fields_ = (
        ("kind", c_uint8),
        ("big_endian", c_uint8),
        ("lanes", c_uint16),
        ("bytes", c_uint32),
    )


class CArray(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("count", c_int64),
        ("stride", c_int64),
        ("dtype", CType),
        ("device", CDevice),
    )


class CAllocator(Structure):
    _fields_ = (("allocate", c_void_p), ("deallocate", c_void_p), ("context", c_void_p))


class COptions(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("device", CDevice),
        ("stream", c_void_p),
        ("allocator", CAllocator),
        ("scratch_bytes", c_uint64),
        ("progress", c_void_p),
        ("progress_context", c_void_p),
        ("layout", c_int32),
        ("keep_keys", c_uint8),
        ("assume_present", c_uint8),
        ("user_hashed", c_uint8),
        ("reserved", c_uint8),
        ("strides", c_uint8 * MAX_LEVELS),
        ("row_mask", c_char_p),
        ("row_functions", c_void_p * 3),
        ("tune", c_int32),
        ("format", c_int32),
    )


class CInfo(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("kind", c_int32),
        ("layout", c_int32),
        ("count", c_int64),
        ("block", c_void_p),
        ("bytes", c_uint64),
        ("saved_bytes", c_uint64),
        ("device", CDevice),
        ("key_type", CType),
        ("value_type", CType),
        ("reads_per_lookup", c_double),
        ("strides", c_uint8 * MAX_LEVELS),
        ("format_version", c_uint32),
        ("has_keys", c_uint8),
        ("assume_present", c_uint8),
        ("user_hashed", c_uint8),
        ("precision", c_uint8),
        ("capacity", c_int64),
        ("encoding", c_int32),
        ("reserved", c_int32),
    )


class CBatch(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("keys", POINTER(CArray)),
        ("values", POINTER(CArray)),
        ("mask", POINTER(CArray)),
        ("outcomes", POINTER(CArray)),
        ("results", POINTER(CArray)),
        ("stream", c_void_p),
    )


class CStatistics(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("keys", c_int64),
        ("erased", c_int64),
        ("slots", c_int64),
        ("mean_probe", c_double),
        ("longest_probe", c_int64),
    )


class CMatches(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("positions", POINTER(CArray)),
        ("values", POINTER(CArray)),
        ("found", POINTER(CArray)),
        ("fallback", c_char_p),
        ("outer", c_int32),
        ("reserved", c_int32),
    )


class CSum(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("charges", POINTER(c_int64)),
        ("rows", c_int64),
        ("columns", c_int64),
        ("least", c_int64),
        ("most", c_int64),
        ("modulus", c_int64),
    )


class CRuleInfo(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("count", c_uint64 * 3),
        ("bits", c_int32),
        ("width", c_int32),
    )


class CEmitOptions(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("nvrtc_path", c_char_p),
        ("arch", c_int32),
        ("reserved", c_int32),
        ("table", c_void_p),
        ("name", c_char_p),
    )
