# Lookups of whole arrays, from the host. Results are where the queries are.

function strided_queries(::Table{K}, queries::AbstractArray{Q}) where {K,Q}
    (K <: BitInteger ? Q <: BitInteger && isbitstype(Q) : Q == K) || refuse_query(K, Q)
    return strided(queries)
end

"A key as the library takes it for an insert."
@inline function storable(table::HostTable{K}, key) where {K}
    fits, query = as_query(K, key)
    fits || throw(ArgumentError("key $key does not fit the table's $K keys"))
    return query
end

"""
    find!(positions, index, queries)

Writes each query's position, or 0, to a dense array of `Int64` or `Int32`.
"""
function find!(
    positions::DenseArray{T}, index::Index{K,<:Owner}, queries::AbstractArray
) where {T<:Union{Int32,Int64},K}
    length(positions) == length(queries) || throw(DimensionMismatch(
        "there are $(length(queries)) queries but room for $(length(positions)) positions"))
    length(index) <= typemax(T) || throw(ArgumentError("$T cannot number $(length(index)) keys"))
    call_with(c_find, index, strided_queries(index, queries), vec(positions))
    return add_one!(positions)
end

function get_each(index::Index, queries, default)
    positions = find!(new_array(place(queries), Int, size(queries)), index, queries)
    absent = convert(Int, default)
    absent == 0 && return positions
    return with_stream(place(queries)) do _
        positions .= ifelse.(positions .== 0, absent, positions)
    end
end

function get_each(map::Map{K,V}, queries, default) where {K,V}
    values = new_array(place(queries), V, size(queries))
    call_with(c_get(convert(V, default)), map, strided_queries(map, queries), vec(values))
    return values
end

function key_at(table::Frozen{K,<:Owner}, positions::AbstractArray{<:BitInteger}) where {K}
    here = place(positions)
    offsets = new_array(here, Int, size(positions))
    with_stream(here) do _
        isempty(positions) || foreach(extrema(positions)) do position
            1 <= position <= length(table) || throw_outside(table, position)
        end
        offsets .= positions .% Int .- 1
    end
    keys = new_array(here, K, size(positions))
    call_with(c_key_at, table, vec(offsets), vec(keys))
    return keys
end

Base.collect(keys::Base.KeySet{K,<:Frozen{K,<:Owner}}) where {K} =
    key_at(keys.dict, 1:length(keys))
