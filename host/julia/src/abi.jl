# Every struct and constant that Julia repeats from KeyLink's C and C++ headers, under the headers'
# field names. test/abi.jl compares each definition in this file with its header, so new ones
# belong here.

# ---- The C API: host/include/keylink ----

@enum Status::Cint begin
    OK
    INVALID_ARGUMENT
    TYPE_ERROR
    DUPLICATE_KEY
    OUT_OF_ORDER
    UNSUITABLE_LAYOUT
    OUT_OF_RANGE
    OUT_OF_MEMORY
    CUDA_ERROR
    JIT_ERROR
    IO_ERROR
    BAD_TABLE
    CANCELLED
    INTERNAL_ERROR
    FULL
end

@enum DeviceType::Int32 DEVICE_AUTO DEVICE_CPU DEVICE_CUDA

# The numbers after `BYTES` are of dates and durations, which are plain bytes to Julia.
@enum Kind::UInt8 NONE UINT INT FLOAT COMPLEX BOOL BYTES

@enum TableKind::Int32 begin
    INDEX = 1
    FROZEN_MAP
    HASH_SET
    HASH_MAP
    MULTI_MAP
    DISTINCT_COUNTER
    MULTI_MAP_BUILDER
end

@enum Op::Int32 OP_INSERT OP_ASSIGN OP_ADD OP_MIN OP_MAX OP_NUMBER OP_ADD_COMPLEX

@enum Known::Int32 KNOWN_TYPES = 1 KNOWN_LAYOUT KNOWN_SHAPE

"What a write did with its key. Only a kernel gets `UNFIT`: the key type cannot hold the key."
@enum Outcome::UInt8 INSERTED PRESENT NO_ROOM UNFIT

"The names of the layouts, in the order of their numbers from 0."
const LAYOUTS = (:auto, :hashed, :trie, :sorted)
const TUNES = (:random, :products)

"The names of the encodings, in the order of their numbers from 1."
const ENCODINGS = (:hashed, :trie, :sorted, :sparse_trie, :radix_tree, :packed, :dense)

const FORMAT = 2
const MAX_PARTS = 65536
const MAX_LEVELS = 16
const FORMAT_BITCODE = 3

struct CError
    size::Csize_t
    status::Status
    os_error::Int32
    positions::NTuple{2,Int64}
    key::Cstring
    message_from_one::Cstring
end

struct CDevice
    type::Int32
    id::Int32
end

struct CType
    kind::Kind
    big_endian::Bool
    lanes::UInt16
    bytes::UInt32
end

struct CArray
    data::Ptr{Cvoid}
    count::Int64
    stride::Int64
    dtype::CType
    device::CDevice
end

Base.@kwdef struct CAllocator
    allocate::Ptr{Cvoid} = C_NULL
    deallocate::Ptr{Cvoid} = C_NULL
    context::Ptr{Cvoid} = C_NULL
end

Base.@kwdef struct COptions
    size::Csize_t = sizeof(COptions)
    device::CDevice = CDevice(Int32(DEVICE_AUTO), 0)
    stream::Ptr{Cvoid} = C_NULL
    allocator::CAllocator = CAllocator()
    scratch_bytes::UInt64 = 0
    progress::Ptr{Cvoid} = C_NULL
    progress_context::Ptr{Cvoid} = C_NULL
    layout::Int32 = 0
    keep_keys::Bool = false
    assume_present::Bool = false
    user_hashed::Bool = false
    reserved::UInt8 = 0
    strides::NTuple{MAX_LEVELS,UInt8} = ntuple(_ -> 0x00, MAX_LEVELS)
    row_mask::Ptr{Cvoid} = C_NULL
    row_functions::NTuple{3,Ptr{Cvoid}} = (C_NULL, C_NULL, C_NULL)
    tune::Int32 = 0
    format::Int32 = FORMAT
end

struct CInfo
    size::Csize_t
    kind::TableKind
    layout::Int32
    count::Int64
    block::Ptr{Cvoid}
    bytes::UInt64
    saved_bytes::UInt64
    device::CDevice
    key_type::CType
    value_type::CType
    reads_per_lookup::Float64
    strides::NTuple{MAX_LEVELS,UInt8}
    format_version::UInt32
    has_keys::Bool
    assume_present::Bool
    user_hashed::Bool
    precision::UInt8
    capacity::Int64
    encoding::Int32
    reserved::Int32
end

struct CSum
    size::Csize_t
    charges::Ptr{Int64}
    rows::Int64
    columns::Int64
    least::Int64
    most::Int64
    modulus::Int64
end

struct CRuleInfo
    size::Csize_t
    count::NTuple{3,UInt64}
    bits::Int32
    width::Int32
end

struct CBatch
    size::Csize_t
    keys::Ptr{CArray}
    values::Ptr{CArray}
    mask::Ptr{CArray}
    outcomes::Ptr{CArray}
    results::Ptr{CArray}
    stream::Ptr{Cvoid}
end

struct CMatches
    size::Csize_t
    positions::Ptr{CArray}
    values::Ptr{CArray}
    found::Ptr{CArray}
    fallback::Ptr{Cvoid}
    outer::Int32
    reserved::Int32
end

struct CStatistics
    size::Csize_t
    keys::Int64
    erased::Int64
    slots::Int64
    mean_probe::Float64
    longest_probe::Int64
end

# ---- The descriptor that kernels take: device/ ----

"""
    KeyLink.View(table)

The 128 bytes that a C++ kernel takes as a `keylink_view` or a typed view. They own nothing, so keep
the table alive with `GC.@preserve` until that kernel has been launched. Growth invalidates them.
"""
struct View
    words::NTuple{16,UInt64}
end

# The words of a view that kernels read themselves, counted from 1.
const WORD_COUNT = 3  # of a mutable table, its capacity
const WORD_STORED_KEYS = 5  # their offset in the table, or 0 if it stores none
