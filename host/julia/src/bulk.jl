# Lookups of whole arrays, from the host. Results are where the queries are.

"Checks that an output can hold the positions from 1 to `count`."
function check_positions(::AbstractArray{T}, count) where {T}
    T in (Int32, Int64) || throw(ArgumentError("the positions are $T, but must be Int32 or Int64"))
    count <= typemax(T) || throw(ArgumentError("$T cannot hold positions up to $count; use Int64"))
    return
end

"""
    find!(positions, index, queries)

Writes each query's position, or 0, to an array of `Int64` or `Int32`.
"""
function find!(positions::AbstractArray, index::Index{K,<:Owner}, queries::AbstractArray) where {K}
    length(positions) == length(queries) || throw(DimensionMismatch(
        "there are $(length(queries)) queries but room for $(length(positions)) positions"))
    check_positions(positions, length(index))
    call_with(c_find_from_one, index, strided_queries(index, queries), writable(positions))
    return positions
end

c_find_from_one(handle, queries, positions, stream) = @long_call keylink_find_offset(
    handle::Ptr{Cvoid}, queries::Ref{CArray}, 1::Int64, positions::Ref{CArray}, stream::Ptr{Cvoid})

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
    call_with(GetOr{V}(default), map, strided_queries(map, queries), vec(values))
    return values
end

function lower_bound(index::Index{<:BitInteger,<:Owner}, queries::AbstractArray{<:BitInteger})
    positions = new_array(place(queries), Int, size(queries))
    call_with(c_lower_bound(1), index, strided(queries), vec(positions))
    return positions
end

function key_at(table::Frozen{K,<:Owner}, positions::AbstractArray{<:BitInteger}) where {K}
    here = place(positions)
    offsets = new_array(here, Int, size(check_axes(positions)))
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
