"""The structs of <keylink/keylink.h> and the C headers beside it."""

from ctypes import (
    CFUNCTYPE,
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

MAX_LEVELS = 16
VIEW_WORDS = 16
# Of a view, as `Common` in <keylink/device/descriptor.hpp> has them.
FLAGS_WORD, COUNT_WORD, SIZES_WORD = 1, 2, 3
LAYOUTS = ("auto", "hashed", "trie", "sorted")
OPERATIONS = ("insert", "insert_or_assign", "add", "min", "max", "number")
INSERTED, PRESENT, FULL, UNFIT = range(4)

View = c_uint64 * VIEW_WORDS
Progress = CFUNCTYPE(c_int32, c_void_p, c_int64, c_int64)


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


class COptions(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("device", CDevice),
        ("stream", c_void_p),
        ("allocator", c_void_p * 3),
        ("scratch_bytes", c_uint64),
        ("progress", Progress),
        ("progress_context", c_void_p),
        ("layout", c_int32),
        ("keep_keys", c_uint8),
        ("assume_present", c_uint8),
        ("user_hashed", c_uint8),
        ("reserved", c_uint8),
        ("strides", c_uint8 * MAX_LEVELS),
        ("row_mask", c_char_p),
        ("row_functions", c_void_p * 3),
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


class CEmitOptions(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("nvrtc_path", c_char_p),
        ("arch", c_int32),
        ("reserved", c_int32),
    )
