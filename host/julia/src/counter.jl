# A DistinctCounter, on the host and in a kernel.

const HostCounter{K} = DistinctCounter{K,<:Owner}

"""
    DistinctCounter{K}(; precision=14, device=Array)

Estimates how many distinct keys were added, in `2^precision` bytes, with a relative error of about
`1.04 / sqrt(2^precision)`. `K` is `Int` by default. A counter of integers takes those of any type.
"""
function DistinctCounter{K}(; precision::Integer=14, device=Array) where {K}
    owner = new_keyed_owner(K, place(device)) do options, handle
        check(@long_call keylink_counter_create(
            ctype(K)::CType, precision::Int32, options::Ref{COptions}, handle::Ref{Ptr{Cvoid}}))
    end
    return DistinctCounter{K}(owner)
end

DistinctCounter(; options...) = DistinctCounter{Int}(; options...)

"""
    add!(counter, key)
    add!(counter, keys)

Adds a key, or on the host an array of them, and gives the counter.
"""
function add!(counter::HostCounter, keys)
    if is_batch(counter, keys)
        add_array!(counter, strided_keys(counter, keys))
    elseif place(counter) isa CPU
        write_briefly(c_counter_add_one, counter.storage, storable(counter, keys))
    else
        add_array!(counter, Ref(storable(counter, keys)))
    end
    return counter
end

add_array!(counter, keys) = with_arrays(writing, counter.storage, keys) do handle, stream, ckeys
    @long_call keylink_counter_add(handle::Ptr{Cvoid}, ckeys::Ptr{CArray}, stream::Ptr{Cvoid})
end

@inline function c_counter_add_one(handle, key)
    box = Ref(key)
    status = GC.@preserve box @ccall libkeylink.keylink_counter_add(
        handle::Ptr{Cvoid}, carray(box)::Ref{CArray}, C_NULL::Ptr{Cvoid})::Status
    return (; status)
end

@inline function add!(counter::DistinctCounter{K,<:KernelView}, key) where {K}
    fits, query = as_query(K, key)
    fits || throw(NOT_STORED)
    query_export(Val(:add), Cvoid, counter, query)
    return counter
end

"The number of distinct keys that were added, approximately."
estimate(counter::HostCounter) = read_property(c_counter_estimate, counter, Ref{Float64}())

Base.merge!(counter::HostCounter, other::HostCounter) =
    merge_table!(counter, other, OP_MAX, writing)

Base.empty!(counter::HostCounter) = (with_handle(c_clear, writing, counter.storage); counter)

Base.precision(counter::HostCounter) = Int(counter.storage.info.precision)

# A saturated counter's estimate can exceed the range of `Int`.
contents(counter::HostCounter) =
    "about " * counted(round(Int, min(estimate(counter), 2.0^62)), "key")
