# Saving and loading. Files and bytes have one format, which every KeyLink language reads.

"""
    KeyLink.save(path, table)

Writes the table to a file. An older file there is replaced atomically.
"""
function save(path::AbstractString, table::HostTable)
    warn_of_refusals(table)
    reading(table.storage) do
        synchronize(table.storage)
        GC.@preserve table check(@long_call keylink_save(
            table.storage.handle::Ptr{Cvoid}, path::Cstring, C_NULL::Ptr{COptions}))
    end
end

"""
    KeyLink.bytes(table)

What [`save`](@ref) writes, as a `Vector{UInt8}`.
"""
bytes(table::HostTable) = reading(table.storage) do
    saved = Vector{UInt8}(undef, table.storage.info.saved_bytes)
    synchronize(table.storage)
    GC.@preserve table check(@long_call keylink_save_buffer(
        table.storage.handle::Ptr{Cvoid}, saved::Ptr{UInt8}, length(saved)::Csize_t,
        C_NULL::Ptr{COptions}))
    saved
end

c_load(path::AbstractString, options, handle) = @long_call keylink_load(
    path::Cstring, options::Ref{COptions}, handle::Ref{Ptr{Cvoid}})

c_load(saved::Vector{UInt8}, options, handle) = @long_call keylink_load_buffer(
    saved::Ptr{UInt8}, length(saved)::Csize_t, options::Ref{COptions}, handle::Ref{Ptr{Cvoid}})

const Source = Union{AbstractString,Vector{UInt8}}

function load_owner(source; device=Array, format=FORMAT)
    owner = new_owner(place(device); format=checked_format(format)) do options, handle
        check(c_load(source, options, handle))
    end
    owner.info.user_hashed &&
        throw(ArgumentError("the table was built with a user's hash, so only C++ can search it"))
    return owner
end

function stored_family(info::CInfo)
    kinds = (Index, FrozenMap, HashSet, HashMap, MultiMap, DistinctCounter, MultiMapBuilder)
    T = kinds[Int(info.kind)]
    K = julia_type(info.key_type)
    return info.value_type.kind == NONE ? T{K} : T{K,julia_type(info.value_type)}
end

"""
    KeyLink.load([type], source; device=Array, format)

Checks and loads a table from a path, or from the result of [`bytes`](@ref). Structs and mixed
tuples come back as tuples of `UInt8` unless `type` names them, as in `FrozenMap{UInt64,Particle}`.
A table that is newer than `format` is refused.
"""
function load(source::Source; options...)
    owner = load_owner(source; options...)
    return stored_family(owner.info)(owner)
end

function load(::Type{T}, source::Source; options...) where {T<:Table}
    hasmethod(family, Tuple{Type{T}}) || throw(ArgumentError(
        "$T does not name all its types; write Index{UInt64}, for example, or give no type"))
    K, has_values = keytype(T), T <: Union{Map,MultiMap,MultiMapBuilder}
    check_key_type(K)
    has_values && check_bits(valtype(T), "values")
    owner = load_owner(source; options...)
    stored = stored_family(owner.info)
    any_integers = T <: DistinctCounter && K <: BitInteger && keytype(stored) <: BitInteger
    matches = nameof(stored) == nameof(T) &&
              (any_integers || can_read_as(K, owner.info.key_type)) &&
              (!has_values || can_read_as(valtype(T), owner.info.value_type))
    matches || throw(ArgumentError("the table is $stored, not $(family(T))"))
    return family(T)(owner)
end

# A serializer writes an array once, however often it meets it. So each table keeps one array of
# bytes in the serializer's record of objects, and two references to a table come back as one table.
function Serialization.serialize(s::AbstractSerializer, table::HostTable)
    Serialization.serialize_type(s, typeof(table))
    Serialization.serialize(s, get!(() -> bytes(table), s.table, (KeyLink, table.storage)))
end

# A table from a GPU arrives on the current one.
function Serialization.deserialize(s::AbstractSerializer, ::Type{T}) where {T<:HostTable}
    saved, device = Serialization.deserialize(s), fieldtype(fieldtype(T, :storage), :place)()
    return get!(() -> load(T, saved; device), s.table, (KeyLink, saved))
end
