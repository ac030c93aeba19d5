# The structs of the C API, field for field.

struct CDevice
    type::Int32
    id::Int32
end

@enum Kind::UInt8 NONE UINT INT FLOAT COMPLEX BOOL BYTES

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
    type::CType
    device::CDevice
end

Base.@kwdef struct COptions
    size::Csize_t = sizeof(COptions)
    device::CDevice = CDevice(0, 0)
    stream::Ptr{Cvoid} = C_NULL
    allocator::NTuple{3,Ptr{Cvoid}} = (C_NULL, C_NULL, C_NULL)
    scratch_bytes::UInt64 = 0
    progress::NTuple{2,Ptr{Cvoid}} = (C_NULL, C_NULL)
    layout::Int32 = 0
    keep_keys::Bool = false
    assume_present::Bool = false
    user_hashed::Bool = false
    reserved::UInt8 = 0
    strides::NTuple{16,UInt8} = ntuple(_ -> 0x00, 16)
    row_mask::Ptr{Cvoid} = C_NULL
    row_functions::NTuple{3,Ptr{Cvoid}} = (C_NULL, C_NULL, C_NULL)
end

struct CInfo
    size::Csize_t
    kind::Int32
    layout::Int32
    count::Int64
    block::Ptr{Cvoid}
    bytes::UInt64
    saved_bytes::UInt64
    device::CDevice
    key_type::CType
    value_type::CType
    reads_per_lookup::Float64
    strides::NTuple{16,UInt8}
    format_version::UInt32
    has_keys::Bool
    assume_present::Bool
    user_hashed::Bool
    precision::UInt8
    capacity::Int64
end

@enum TableKind::Int32 INDEX = 1 FROZEN_MAP HASH_SET HASH_MAP MULTI_MAP DISTINCT_COUNTER

struct CBatch
    size::Csize_t
    arrays::NTuple{5,Ptr{CArray}}  # keys, values, mask, outcomes, results
    stream::Ptr{Cvoid}
end

struct CMatches
    size::Csize_t
    arrays::NTuple{3,Ptr{CArray}}  # positions, values, found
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

"Room for a struct that the library fills, with its leading `size` set."
function sized(::Type{T}) where {T}
    box = Ref{T}()
    GC.@preserve box unsafe_store!(Ptr{Csize_t}(pointer_from_objref(box)), sizeof(T))
    return box
end

"""
    KeyLink.View(table)

The 128 bytes that a C++ kernel takes as a `keylink_view` or a typed view. They own nothing, so keep
the table alive with `GC.@preserve` until that kernel has been launched. Growth invalidates them.
"""
struct View
    words::NTuple{16,UInt64}
end

"The names of the layouts, in the order of their numbers from 0."
const LAYOUTS = (:auto, :hashed, :trie, :sorted)
