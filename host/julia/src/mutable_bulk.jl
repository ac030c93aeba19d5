# Host calls on a HashSet or a HashMap that take an array of keys.

"""
Calls `f(handle, batch, pointers...)`, with a pointer to each of the `extra` arrays. `keys` and
`values` are already strided, and `access` is as for `with_handle`.
"""
function with_batch(
    f, access, table::HostMutable, keys, values=nothing, extra...;
    mask=nothing, outcomes=nothing, results=nothing,
)
    values isa Repeated || check_length(keys, values, "values")
    check_length(keys, outcomes, "outcomes")
    isempty(extra) && check_length(keys, results, "results")
    arrays = (keys, values, strided_mask(keys, mask), writable(outcomes), writable(results))
    with_arrays(access, table.storage, arrays..., extra...) do handle, stream, pointers...
        f(handle, CBatch(sizeof(CBatch), pointers[1:5]..., stream), pointers[6:end]...)
    end
end

strided_mask(_, ::Nothing) = nothing
function strided_mask(keys, mask)
    check_length(keys, mask, "mask items")
    return strided(without_missing(mask, "mask item"))
end

strided_values(::HashSet, _, _, _) = nothing
function strided_values(::HashMap{K,V}, keys, values, mask) where {K,V}
    values isa AbstractArray && !(values isa V) || return Repeated(Ref{V}(values), length(keys))
    check_length(keys, values, "values")
    return strided(V, without_missing(values, "value", mask))
end

@inline function update!(table::HostMutable, op::Op, keys, values; options...)
    is_batch(table, keys) || return update_one!(table, op, keys, values; options...)
    return update_all!(table, op, keys, values; options...)
end

function update_all!(table, op, keys, values; mask=nothing, outputs...)
    mask = strided_mask(keys, mask)
    inputs = strided_keys(table, keys, mask), strided_values(table, keys, values, mask)
    with_batch(c_update(op), growing, table, inputs...; mask, outputs...)
    return table
end

c_update(op::Op) =
    (handle, batch) -> @long_call keylink_update(handle::Ptr{Cvoid}, op::Op, batch::Ref{CBatch})
c_erase(handle, batch) = @long_call keylink_erase(handle::Ptr{Cvoid}, batch::Ref{CBatch})
c_lookup(handle, batch) = @long_call keylink_lookup(handle::Ptr{Cvoid}, batch::Ref{CBatch})

@noinline throw_refused(table::HostMutable, _) = throw(KeyLinkError(
    FULL, "the table is full at its capacity of $(capacity(table)), and its growth is off"))

"""
    erase!(table, key)
    erase!(table, keys; mask, outcomes)

Removes a key and tells whether this call did so, or removes an array of keys and gives the table.
"""
@inline function erase!(table::HostMutable, keys; mask=nothing, outcomes=nothing)
    is_batch(table, keys) || return erase_one!(table, keys)
    with_batch(c_erase, writing, table, strided_queries(table, keys); mask, outcomes)
    return table
end

"""
    lookup!(found, table, keys; mask, results)

Writes whether each key is present to `found`, and the values of the hits to `results`.
"""
function lookup!(found, table::HostMutable, keys::AbstractArray; mask=nothing, results=nothing)
    queries = strided_queries(table, keys)
    with_batch(c_lookup, reading, table, queries; mask, outcomes=found, results)
    return found
end

"""
    compact!(positions, table, keys; mask, outcomes, results)

Packs the hits, in no order: their `positions` in `keys`, and their values in `results`.
Gives the number of hits, even of those that did not fit.
"""
function compact!(positions::AbstractVector, table::HostMutable, keys::AbstractArray; options...)
    check_positions(positions, length(keys))
    hits = Ref{Int64}()
    arrays = strided_queries(table, keys), nothing, writable(positions), hits
    with_batch(reading, table, arrays...; options...) do handle, batch, packed, count
        @long_call keylink_compact(
            handle::Ptr{Cvoid}, batch::Ref{CBatch}, packed::Ptr{CArray}, count::Ptr{CArray})
    end
    add_one!(view(positions, 1:min(hits[], length(positions))))
    return hits[]
end
