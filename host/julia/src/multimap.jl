# A MultiMap, on the host and in a kernel.

const HostMultiMap{K,V} = MultiMap{K,V,<:Owner}
const KernelMultiMap{K,V} = MultiMap{K,V,<:KernelView}

"""
    MultiMap(keys, values; device, scratch_bytes)

An immutable table from each key to all its values, in input order. Keys may repeat. Their types,
and those of the values, are as for a [`FrozenMap`](@ref).
"""
MultiMap(keys::AbstractVector, values::AbstractVector; options...) =
    build_multimap(C_NULL, keys, values; options...)

function build_multimap(base, keys, values; options...)
    owner = build(keys, values; options...) do ckeys, cvalues, coptions, handle
        @long_call keylink_multimap_build(base::Ptr{Cvoid}, ckeys::Ref{CArray},
            cvalues::Ptr{CArray}, coptions::Ref{COptions}, handle::Ref{Ptr{Cvoid}})
    end
    return MultiMap{item_type(keys),item_type(values)}(owner)
end

"""
    KeyLink.extend(multimap, keys, values; device, scratch_bytes)

A new multimap with these pairs after those of `multimap`, which stays as it is.
"""
function extend(
    base::HostMultiMap{K,V}, keys::AbstractVector, values::AbstractVector;
    device=place(base), options...,
) where {K,V}
    arrays = strided(K, strided_keys(base, keys)), strided(V, without_missing(values, "value"))
    synchronize(base.storage)
    return GC.@preserve base build_multimap(base.storage.handle, arrays...; device, options...)
end

count_of(table::HostMultiMap, query) = call_for_one(c_multimap_count, Int64, table, query)
@inline count_of(table::KernelMultiMap, query) = query_export(Val(:count), Int64, table, query)

"""
    count(multimap, key)
    count(multimap, queries::AbstractArray)

The number of a key's values. For an array, an array of them on the same device.
"""
@inline Base.count(table::MultiMap, key) = count_values(table, key)
@inline Base.count(table::MultiMap, queries::AbstractArray) = count_values(table, queries)

@inline function count_values(table::MultiMap{K}, key) where {K}
    if is_batch(table, key)
        counts = new_array(place(key), Int, size(key))
        call_with(c_multimap_count, table, strided_queries(table, key), vec(counts))
        return counts
    end
    fits, query = as_query(K, key)
    return fits ? count_of(table, query) : 0
end

@inline Base.haskey(table::MultiMap, key) = count_values(table, key) != 0

Base.isempty(table::HostMultiMap) = length(table) == 0

"The distinct keys, as a `Vector`."
function Base.keys(table::HostMultiMap{K}) where {K}
    keys = Vector{K}(undef, table.storage.info.count)
    call_with(c_key_at, table, collect(0:(length(keys) - 1)), keys)
    return keys
end

"In a kernel, a key's values in place in the table: `count` of them from the address `first`."
struct ValueRange{V} <: AbstractVector{V}
    first::UInt64
    count::Int
end

@inline Base.size(range::ValueRange) = (range.count,)
Base.IndexStyle(::Type{<:ValueRange}) = IndexLinear()

@inline function Base.getindex(range::ValueRange{V}, i::Int) where {V}
    @boundscheck 1 <= i <= range.count || throw(NOT_IN_TABLE)
    return load_or(range.first + (i - 1) % UInt64 * sizeof(V) % UInt64, zeroed(V))
end

@inline Base.iterate(range::ValueRange, i::Int=1) =
    i > range.count ? nothing : (@inbounds(range[i]), i + 1)

"""
    equal_range(multimap, key)

A vector of the key's values in input order, which is empty for a miss. In a kernel it is no copy.
"""
@inline function equal_range(table::KernelMultiMap{K,V}, key) where {K,V}
    fits, query = as_query(K, key)
    first = Ref(UInt64(0))
    count = GC.@preserve first query_export(Val(:range), Int64, table, query, byte_pointer(first))
    return ValueRange{V}(first[], fits ? count : 0)
end

function equal_range(table::HostMultiMap{K,V}, key) where {K,V}
    fits, query = as_query(K, key)
    return fits ? retrieve(table, [query]).values : V[]
end

"""
    retrieve!(positions, values, multimap, queries; outer=false, default, found)

Writes a query's position and a value for every match, by query, and gives how many there are.
With `outer`, a query with no match is written once too, with `default` and a `found` of `false`.
Each output may be `nothing`.
"""
function retrieve!(
    positions, values, table::HostMultiMap{K,V}, queries::AbstractArray;
    outer::Bool=false, default=zeroed(V), found=nothing,
) where {K,V}
    isnothing(positions) || check_positions(positions, length(queries))
    count, fallback = Ref{Int64}(), Ref{V}(default)
    arrays = (strided_queries(table, queries), map(writable, (positions, values, found))...)
    owner = table.storage
    GC.@preserve fallback with_arrays(reading, owner, arrays...) do handle, stream, from, to...
        matches = CMatches(sizeof(CMatches), to..., pointer_from_objref(fallback), outer, 0)
        @long_call keylink_multimap_retrieve(handle::Ptr{Cvoid}, from::Ptr{CArray},
            matches::Ref{CMatches}, count::Ref{Int64}, stream::Ptr{Cvoid})
    end
    isnothing(positions) || add_one!(view(positions, 1:count[]))
    return count[]
end

"""
    retrieve(multimap, queries; outer=false, default)

As [`retrieve!`](@ref), into new arrays `(; positions, values, found)` where the queries are.
`found` is `nothing` unless the retrieval is `outer`.
"""
function retrieve(
    table::HostMultiMap{K,V}, queries::AbstractArray; outer::Bool=false, default=zeroed(V)
) where {K,V}
    here, count = place(queries), retrieve!(nothing, nothing, table, queries; outer)
    positions, values = new_array(here, Int, count), new_array(here, V, count)
    found = outer ? new_array(here, Bool, count) : nothing
    retrieve!(positions, values, table, queries; outer, default, found)
    return (; positions, values, found)
end
