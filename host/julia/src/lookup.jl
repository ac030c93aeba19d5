# The lookups that read the same on the host and in a kernel. host.jl and device.jl each supply
#
#   lookup(table, query)               (found, the position or value)
#   value_or(map, query, default)      the value, or a default of the same type
#   contains_key(table, query)         found
#   keys_before(index, integer)        their number
#   stored_key(table, position)        the key
#   throw_miss(table, key), throw_outside(table, position)

@inline function lookup_key(table::Table{K}, key) where {K}
    fits, query = as_query(K, key)
    found, value = lookup(table, query)
    return fits & found, value
end

@inline function Base.getindex(table::Mapping, key)
    found, value = lookup_key(table, key)
    @boundscheck found || throw_miss(table, key)
    return value
end

Base.@propagate_inbounds Base.getindex(table::Mapping, first, second, others...) =
    table[(first, second, others...)]

@inline function Base.get(table::Mapping{K,V}, key, default) where {K,V}
    is_batch(table, key) && return get_each(table, key, default)
    if table isa Map && default isa V
        fits, query = as_query(K, key)
        return fits ? value_or(table, query, default) : default
    end
    found, value = lookup_key(table, key)
    return found ? value : as_value(V, default)
end

@inline function Base.get(default::Base.Callable, table::Mapping, key)
    found, value = lookup_key(table, key)
    return found ? value : default()
end

@inline Base.haskey(table::Mapping, key) = has_key(table, key)

@inline function has_key(table::Table{K}, key) where {K}
    fits, query = as_query(K, key)
    return fits && contains_key(table, query)
end

"""
    find(index, key)
    find(index, queries::AbstractArray)

The position of `key`, or 0 for a miss. For an array, an array of positions on the same device.
"""
@inline find(index::Index, key) = get(index, key, 0)

"""
    KeyLink.lower_bound(index, key)
    KeyLink.lower_bound(index, queries::AbstractArray)

As `searchsortedfirst`: the position of the first key that does not come before an integer, in an
index of ascending or descending keys.
"""
@inline lower_bound(index::Index{<:BitInteger}, key::BitInteger) = keys_before(index, key) + 1

"""
    key_at(table, position)
    key_at(table, positions::AbstractArray)

The key at a position in the array that the table was built from. A hashed table needs `keep_keys`.
"""
@inline function key_at(table::Frozen, position::Integer)
    @boundscheck 1 <= position <= length(table) || throw_outside(table, position)
    return stored_key(table, position % Int)
end
