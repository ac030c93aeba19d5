# Making and keeping a HashSet or a HashMap, on the host.

const HostMutable{K} = Mutable{K,<:Owner}

function create(K, value_type::CType; capacity=0, device=Array)
    return new_keyed_owner(K, place(device)) do options, handle
        check(@long_call keylink_create(
            ctype(K)::CType, value_type::CType, capacity::Int64, options::Ref{COptions},
            handle::Ref{Ptr{Cvoid}}))
    end
end

"""
    HashSet{K}(; capacity=0, device=Array)
    HashSet(keys; capacity, device)
    HashSet{K}(keys; capacity, device)

A set that the host and kernels write to. Keys are integers, or rows of up to 16 bytes, which are
compared bit by bit as in an [`Index`](@ref). Host calls grow it, but kernels cannot, so give it the
`capacity` that they need. Any number of tasks may make host calls on it at once.
"""
HashSet{K}(; options...) where {K} = HashSet{K}(create(K, CType(NONE, false, 0, 0); options...))

HashSet(keys::AbstractVector; device=place(keys), options...) =
    insert!(HashSet{item_type(keys)}(; device, options...), keys)

"""
    HashMap{K,V}(; capacity=0, device=Array)
    HashMap(keys, values; capacity, device)
    HashMap(pairs; capacity, device)
    HashMap{K,V}(pairs; capacity, device)

A map from keys, as in a [`HashSet`](@ref), to isbits values of 4 or 8 bytes.
"""
function HashMap{K,V}(; options...) where {K,V}
    check_bits(V, "values")
    return HashMap{K,V}(create(K, ctype(V); options...))
end

HashMap(keys::AbstractVector, values::AbstractVector; device=place(keys), options...) =
    assign!(HashMap{item_type(keys),item_type(values)}(; device, options...), keys, values)

"The keys that the table holds at full speed. It is full at about twice as many."
capacity(table::HostMutable) = table.storage.info.capacity

"""
    KeyLink.set_growth!(table, factor; limit=0)

Lets host calls grow the capacity by a `factor` above 1, up to `limit` unless that is 0.
A factor of 0 turns growth off. At first the factor is 2.
"""
function set_growth!(table::HostMutable, factor::Real; limit::Integer=0)
    with_handle(writing, table.storage) do handle, _
        @ccall libkeylink.keylink_set_growth(
            handle::Ptr{Cvoid}, factor::Float64, limit::Int64)::Status
    end
    return table
end

"Calls `f(handle, stream)`, which may grow the table, and gives the table."
function change!(f, table::HostMutable)
    with_handle(f, growing, table.storage)
    return table
end

Base.sizehint!(table::HostMutable, capacity::Integer; shrink=false) =
    change!(table) do handle, stream
        @long_call keylink_reserve(handle::Ptr{Cvoid}, capacity::Int64, stream::Ptr{Cvoid})
    end

"""
    KeyLink.rehash!(table, capacity=KeyLink.capacity(table))

Rebuilds the table without its erased slots, at that capacity or its length if that is more.
"""
function rehash!(table::HostMutable, wanted::Integer=capacity(table))
    wanted < 0 && throw(ArgumentError("the capacity is $wanted, which is negative"))
    table.storage.is_known_full = false
    return change!(table) do handle, stream
        @long_call keylink_rehash(handle::Ptr{Cvoid}, wanted::Int64, stream::Ptr{Cvoid})
    end
end

c_clear(handle, stream) = @long_call keylink_clear(handle::Ptr{Cvoid}, stream::Ptr{Cvoid})

function Base.empty!(table::HostMutable)
    table.storage.is_known_full = false
    return change!(c_clear, table)
end

"Whether an insert has found the table full since it was made, emptied, grown or rehashed."
was_full(table::HostMutable) =
    table.storage.is_known_full = read_property(c_was_full, table, Ref{Int32}()) != 0

# A kernel cannot grow a table, and may ignore the outcome `NO_ROOM`.
warn_of_refusals(::Table) = nothing
function warn_of_refusals(table::HostMutable)
    (table.storage.was_launched && !table.storage.is_known_full && was_full(table)) || return
    @warn "This $(family(typeof(table))) was full and refused inserts, so it lacks keys. " *
          "A kernel cannot raise its capacity of $(capacity(table)): call sizehint! first, or " *
          "ask KeyLink.was_full afterwards."
end

"`(; keys, erased, slots, mean_probe, longest_probe)`. Probes are measured in buckets."
function statistics(table::HostMutable)
    (; keys, erased, slots, mean_probe, longest_probe) =
        read_property(c_get_statistics, table, sized(CStatistics))
    return (; keys, erased, slots, mean_probe, longest_probe)
end

"Merges `other` into `table`, with `access` as for `with_handle`."
function merge_table!(table::HostTable, other::HostTable, op::Op, access)
    into, from = table.storage, other.storage
    # Locks are taken in the order of the handles, so that opposite merges cannot deadlock.
    first, second = into.handle < from.handle ? (into, from) : (from, into)
    writing(first) do
        writing(second) do
            synchronize(from)
            GC.@preserve from with_handle(access, into) do handle, stream
                @long_call keylink_merge(
                    handle::Ptr{Cvoid}, from.handle::Ptr{Cvoid}, op::Op, stream::Ptr{Cvoid})
            end
        end
    end
    return table
end

"""
    merge!(map, other; rule=assign!)

Adds the pairs of a `HashMap` of the same types, on any device. The `rule` for equal keys is
`insert!`, `assign!`, `add!`, `min!` or `max!`.
"""
Base.merge!(map::HashMap, other::HashMap; rule=assign!) =
    merge_table!(map, other, op_of(rule), growing)

"""
    freeze(table; device, ...)

An [`Index`](@ref) of a set's keys, in which integers ascend, or a [`FrozenMap`](@ref) of a map.
"""
function freeze(table::HostMutable{K}; device=place(table), options...) where {K}
    warn_of_refusals(table)
    fields = option_fields(; options...)
    owner = derived_owner(table.storage, place(device); fields...) do source, coptions, handle
        @long_call keylink_freeze(
            source::Ptr{Cvoid}, coptions::Ref{COptions}, handle::Ref{Ptr{Cvoid}})
    end
    return table isa HashSet ? Index{K}(owner) : FrozenMap{K,valtype(table)}(owner)
end

"""
    KeyLink.items(table; device)

`(; keys, values)` as arrays in no order, by default on the table's device. A set's values are
`nothing`.
"""
items(table::HostMutable; device=place(table)) = writing(table.storage) do
    here, count = place(device), length(table)
    keys = new_array(here, keytype(table), count)
    values = table isa HashMap ? new_array(here, valtype(table), count) : nothing
    with_arrays(reading, table.storage, keys, values) do handle, stream, ckeys, cvalues
        @long_call keylink_items(handle::Ptr{Cvoid}, ckeys::Ptr{CArray}, cvalues::Ptr{CArray},
            Ref{Int64}()::Ref{Int64}, stream::Ptr{Cvoid})
    end
    (; keys, values)
end

concurrent(table::HostMutable) = table

function slot_bytes(table::HostMutable)
    info, bytes = table.storage.info, Ref{Csize_t}()
    check(@ccall libkeylink.keylink_view_over(
        C_NULL::Ptr{Cvoid}, info.key_type::CType, info.value_type::CType, info.capacity::Int64,
        C_NULL::Ptr{COptions}, C_NULL::Ptr{View}, bytes::Ref{Csize_t})::Status)
    return Int(bytes[])
end
