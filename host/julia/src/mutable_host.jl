# Making and keeping a HashSet or a HashMap, on the host.

const HostMutable{K} = Mutable{K,<:Owner}

function create(K, value_type::CType; capacity=0, device=Array)
    return new_keyed_owner(K, place(device)) do options, handle
        check(@ccall libkeylink.keylink_create(
            ctype(K)::CType, value_type::CType, capacity::Int64, options::Ref{COptions},
            handle::Ref{Ptr{Cvoid}})::Status)
    end
end

"""
    HashSet{K}(; capacity=0, device=Array)
    HashSet(keys; capacity, device)

A set that the host and kernels write to. Keys are integers, or rows of up to 16 bytes. Host calls
grow it, but kernels cannot, so give it the `capacity` that they need.
"""
HashSet{K}(; options...) where {K} = HashSet{K}(create(K, CType(NONE, false, 0, 0); options...))

HashSet(keys::AbstractVector; device=place(keys), options...) =
    insert!(HashSet{eltype(keys)}(; device, options...), keys)

"""
    HashMap{K,V}(; capacity=0, device=Array)
    HashMap(keys, values; capacity, device)

A map from keys, as in a [`HashSet`](@ref), to isbits values of 4 or 8 bytes.
"""
function HashMap{K,V}(; options...) where {K,V}
    check_bits(V, "values")
    return HashMap{K,V}(create(K, ctype(V); options...))
end

HashMap(keys::AbstractVector, values::AbstractVector; device=place(keys), options...) =
    assign!(HashMap{eltype(keys),eltype(values)}(; device, options...), keys, values)

"The keys that the table holds at full speed. It is full at about twice as many."
capacity(table::HostMutable) = table.storage.info.capacity

"""
    KeyLink.set_growth!(table, factor; limit=0)

Lets host calls grow the capacity by a `factor` above 1, up to `limit` unless that is 0.
A factor of 0 turns growth off. At first the factor is 2.
"""
function set_growth!(table::HostMutable, factor::Real; limit::Integer=0)
    with_handle(table.storage) do handle, _
        @ccall libkeylink.keylink_set_growth(
            handle::Ptr{Cvoid}, factor::Float64, limit::Int64)::Status
    end
    return table
end

"Calls `f(handle, stream)`, which may grow the table, and gives the table."
function change!(f, table::HostMutable)
    may_grow(() -> with_handle(f, table.storage), table.storage)
    return table
end

Base.sizehint!(table::HostMutable, capacity::Integer; shrink=false) =
    change!(table) do handle, stream
        @ccall libkeylink.keylink_reserve(
            handle::Ptr{Cvoid}, capacity::Int64, stream::Ptr{Cvoid})::Status
    end

"""
    KeyLink.rehash!(table, capacity=KeyLink.capacity(table))

Rebuilds the table without its erased slots, at that capacity or its length if that is more.
"""
function rehash!(table::HostMutable, wanted::Integer=capacity(table))
    wanted < 0 && throw(ArgumentError("the capacity is $wanted, which is negative"))
    return change!(table) do handle, stream
        @ccall libkeylink.keylink_rehash(
            handle::Ptr{Cvoid}, wanted::Int64, stream::Ptr{Cvoid})::Status
    end
end

c_clear(handle, stream) =
    @ccall libkeylink.keylink_clear(handle::Ptr{Cvoid}, stream::Ptr{Cvoid})::Status

Base.empty!(table::HostMutable) = change!(c_clear, table)

"Whether an insert has found the table full since it was made, emptied, grown or rehashed."
was_full(table::HostMutable) = measure(c_was_full, table, Ref{Int32}()) != 0

"`(; keys, erased, slots, mean_probe, longest_probe)`. Probes are measured in buckets."
function statistics(table::HostMutable)
    (; keys, erased, slots, mean_probe, longest_probe) =
        measure(c_get_statistics, table, sized(CStatistics))
    return (; keys, erased, slots, mean_probe, longest_probe)
end

"Readies `from`, and gives the call `(handle, stream)` that merges it into a table."
function merger(from::HostTable, op::Op)
    settle(from.storage)
    return (handle, stream) -> GC.@preserve from @ccall libkeylink.keylink_merge(
        handle::Ptr{Cvoid}, from.storage.handle::Ptr{Cvoid}, op::Op, stream::Ptr{Cvoid})::Status
end

"""
    merge!(map, other; rule=assign!)

Adds the pairs of a `HashMap` of the same types, on any device. The `rule` for equal keys is
`insert!`, `assign!`, `add!`, `min!` or `max!`.
"""
Base.merge!(map::HashMap, other::HashMap; rule=assign!) = change!(merger(other, op_of(rule)), map)

Base.union!(set::HashSet, other::HashSet) = change!(merger(other, OP_INSERT), set)

"""
    freeze(table; device, ...)

An [`Index`](@ref) of a set's keys, in which integers ascend, or a [`FrozenMap`](@ref) of a map.
"""
function freeze(table::HostMutable{K}; device=place(table), options...) where {K}
    fields = option_fields(; options...)
    owner = derived_owner(table.storage, place(device); fields...) do source, coptions, handle
        @ccall libkeylink.keylink_freeze(
            source::Ptr{Cvoid}, coptions::Ref{COptions}, handle::Ref{Ptr{Cvoid}})::Status
    end
    return table isa HashSet ? Index{K}(owner) : FrozenMap{K,valtype(table)}(owner)
end

"""
    KeyLink.items(table; device)

`(; keys, values)` as arrays in no order, by default on the table's device. A set's values are
`nothing`.
"""
function items(table::HostMutable{K}; device=place(table)) where {K}
    here, count = place(device), length(table)
    keys = new_array(here, K, count)
    values = table isa HashMap ? new_array(here, valtype(table), count) : nothing
    with_arrays(table.storage, keys, values) do handle, stream, ckeys, cvalues
        @ccall libkeylink.keylink_items(handle::Ptr{Cvoid}, ckeys::Ptr{CArray},
            cvalues::Ptr{CArray}, Ref{Int64}()::Ref{Int64}, stream::Ptr{Cvoid})::Status
    end
    return (; keys, values)
end

# Iteration is over a copy, so the loop may change the table.
function Base.iterate(table::HostMutable, (held, i)=(items(table; device=CPU()), 1))
    i > length(held.keys) && return nothing
    return (table isa HashSet ? held.keys[i] : held.keys[i] => held.values[i]), (held, i + 1)
end

function Base.pop!(table::HostMutable{K}, key, default...) where {K}
    has_key(table, key) || return isempty(default) ? throw_miss(table, key) : only(default)
    held = table isa HashSet ? convert(K, key) : table[key]
    erase!(table, key)
    return held
end

concurrent(table::HostMutable) = table

function slot_bytes(table::HostMutable)
    info, bytes = table.storage.info, Ref{Csize_t}()
    check(@ccall libkeylink.keylink_view_over(
        C_NULL::Ptr{Cvoid}, info.key_type::CType, info.value_type::CType, info.capacity::Int64,
        C_NULL::Ptr{COptions}, C_NULL::Ptr{View}, bytes::Ref{Csize_t})::Status)
    return Int(bytes[])
end
