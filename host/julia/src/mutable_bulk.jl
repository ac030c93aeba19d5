# Writing to a HashSet or a HashMap from the host, and its lookups with a mask.

"Calls `f(handle, batch, pointers...)`, with a pointer to each of the `extra` arrays."
function with_batch(
    f, table::HostMutable, keys, values=nothing, extra...;
    mask=nothing, outcomes=nothing, results=nothing,
)
    values isa Repeated || check_length(keys, values, "values")
    check_length(keys, mask, "mask items")
    check_length(keys, outcomes, "outcomes")
    isempty(extra) && check_length(keys, results, "results")
    arrays = (strided_queries(table, keys), values, isnothing(mask) ? mask : strided(mask),
              writable(outcomes), writable(results), extra...)
    with_arrays(table.storage, arrays...) do handle, stream, pointers...
        f(handle, CBatch(sizeof(CBatch), pointers[1:5], stream), pointers[6:end]...)
    end
end

function batch_values(map::HashMap{K,V}, keys, values) where {K,V}
    values isa AbstractArray && !(values isa V) && return strided(V, values)
    return Repeated(Ref{V}(values), length(keys))
end

function update!(table::HostMutable, op::Op, keys, values; options...)
    is_batch(table, keys) || return update_one!(table, op, keys, values; options...)
    given = isnothing(values) ? nothing : batch_values(table, keys, values)
    may_grow(table.storage) do
        with_batch(table, keys, given; options...) do handle, batch
            @ccall libkeylink.keylink_update(handle::Ptr{Cvoid}, op::Op, batch::Ref{CBatch})::Status
        end
    end
    return table
end

function update_one!(table, op, key, value)
    outcomes = [NO_ROOM]
    results = table isa HashMap ? [zeroed(valtype(table))] : nothing
    update!(table, op, [storable(table, key)], value; outcomes, results)
    return (; outcome=only(outcomes), value=isnothing(results) ? nothing : only(results))
end

@noinline throw_refused(table::HostMutable, _) = throw(KeyLinkError(
    FULL, "the table is full at its capacity of $(capacity(table)), and its growth is off"))

"""
    erase!(table, key)
    erase!(table, keys; mask, outcomes)

Removes a key and tells whether this call did so, or removes an array of keys and gives the table.
"""
function erase!(table::HostMutable{K}, keys; mask=nothing, outcomes=nothing) where {K}
    if !is_batch(table, keys)
        fits, query = as_query(K, keys)
        erased = [false]
        fits && erase!(table, [query]; outcomes=erased)
        return only(erased)
    end
    with_batch(table, keys; mask, outcomes) do handle, batch
        @ccall libkeylink.keylink_erase(handle::Ptr{Cvoid}, batch::Ref{CBatch})::Status
    end
    return table
end

Base.union!(set::HashSet, keys::AbstractArray) = insert!(set, keys)
Base.setdiff!(set::HashSet, keys::AbstractArray) = erase!(set, keys)
Base.filter!(keep, set::HashSet) = erase!(set, filter(!keep, collect(set)))

"""
    lookup!(found, table, keys; mask, results)

Writes whether each key is present to `found`, and the values of the hits to `results`.
"""
function lookup!(found, table::HostMutable, keys::AbstractArray; mask=nothing, results=nothing)
    with_batch(table, keys; mask, outcomes=found, results) do handle, batch
        @ccall libkeylink.keylink_lookup(handle::Ptr{Cvoid}, batch::Ref{CBatch})::Status
    end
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
    with_batch(table, keys, nothing, writable(positions), hits; options...) do handle, batch, to, n
        @ccall libkeylink.keylink_compact(
            handle::Ptr{Cvoid}, batch::Ref{CBatch}, to::Ptr{CArray}, n::Ptr{CArray})::Status
    end
    add_one!(view(positions, 1:min(hits[], length(positions))))
    return hits[]
end
