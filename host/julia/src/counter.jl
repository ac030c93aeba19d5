# A DistinctCounter, on the host and in a kernel.

const HostCounter{K} = DistinctCounter{K,<:Owner}

"""
    DistinctCounter{K}(; precision=14, device=Array)

Estimates how many distinct keys were added, in `2^precision` bytes, with a relative error of about
`1.04 / sqrt(2^precision)`. `K` is `Int` by default. A counter of integers takes those of any type.
"""
function DistinctCounter{K}(; precision::Integer=14, device=Array) where {K}
    owner = new_keyed_owner(K, place(device)) do options, handle
        check(@ccall libkeylink.keylink_counter_create(
            ctype(K)::CType, precision::Int32, options::Ref{COptions},
            handle::Ref{Ptr{Cvoid}})::Status)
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
    given = is_batch(counter, keys) ? strided_queries(counter, keys) : Ref(storable(counter, keys))
    with_arrays(counter.storage, given) do handle, stream, ckeys
        @ccall libkeylink.keylink_counter_add(
            handle::Ptr{Cvoid}, ckeys::Ptr{CArray}, stream::Ptr{Cvoid})::Status
    end
    return counter
end

@inline function add!(counter::DistinctCounter{K,<:KernelView}, key) where {K}
    fits, query = as_query(K, key)
    fits || throw(NotStored())
    query_export(Val(:add), Cvoid, counter, query)
    return counter
end

"The number of distinct keys that were added, approximately."
estimate(counter::HostCounter) = measure(c_counter_estimate, counter, Ref{Float64}())

function Base.merge!(counter::HostCounter, other::HostCounter)
    with_handle(merger(other, OP_MAX), counter.storage)
    return counter
end

Base.empty!(counter::HostCounter) = (with_handle(c_clear, counter.storage); counter)

Base.precision(counter::HostCounter) = Int(counter.storage.info.precision)

contents(counter::HostCounter) =
    "about " * counted(round(Int, min(estimate(counter), 2.0^62)), "key")
