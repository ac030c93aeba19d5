# Shares keys among parts, such as the ranks of a job, by a hash that never changes.

"""
    KeyLink.partition(keys, parts; device)

Each key's owner, from 1 to `parts`, where the keys are. It is one more than in C and Python, so
owner 1 is MPI's rank 0. Integers go by value, and other keys by their bytes.
"""
function partition(keys::AbstractVector, parts::Integer; device=place(keys))
    owners = new_array(place(keys), Int32, length(keys))
    call_on_keys(keys, (owners,); device) do given, options, out
        @long_call keylink_partition(
            given::Ref{CArray}, parts::Int64, out::Ptr{CArray}, options::Ref{COptions})
    end
    return add_one!(owners)
end

"""
    KeyLink.group_by_owner(keys, parts; device)

Gives `(; grouped, places, counts)`: the keys by their owners in [`partition`](@ref) and then in
order, with `grouped[places] == keys`, and a `Vector` of each part's number of keys.
"""
function group_by_owner(keys::AbstractVector, parts::Integer; device=place(keys))
    grouped, places = (new_array(place(keys), T, length(keys)) for T in (item_type(keys), Int))
    1 <= parts <= MAX_PARTS ||
        throw(ArgumentError("there are $parts parts; the range is 1 to $MAX_PARTS"))
    counts = Vector{Int}(undef, parts)
    call_on_keys(keys, (grouped, places, counts); device) do given, options, a, b, c
        @long_call keylink_group_by_owner(given::Ref{CArray}, a::Ptr{CArray}, b::Ptr{CArray},
            c::Ptr{CArray}, options::Ref{COptions})
    end
    return (; grouped, places=add_one!(places), counts)
end
