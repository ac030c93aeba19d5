# The distinct keys of a vector in which keys may repeat.

"""
    KeyLink.factorize(keys; ...)

Gives `(; codes, index)`: an [`Index`](@ref) of the distinct `keys` in order of first appearance,
and each key's position in it. The options are those of an `Index`, and `key_at` always works.
"""
function factorize(keys::AbstractVector; options...)
    codes = new_array(place(keys), Int, length(keys))
    owner = build(keys, codes; options...) do ckeys, ccodes, coptions, handle
        @long_call keylink_factorize(ckeys::Ref{CArray}, ccodes::Ptr{CArray},
            coptions::Ref{COptions}, handle::Ref{Ptr{Cvoid}})
    end
    return (; codes=add_one!(codes), index=Index{item_type(keys)}(owner))
end

"""
    KeyLink.unique(keys; return_inverse=false, return_counts=false, sorted=false, device,
                   scratch_bytes)

The distinct `keys`, on their device: in order of first appearance, as from `Base.unique`, or with
`sorted`, ascending. If more is asked for, it gives `(; keys, inverse, counts)` with those parts:
each key's position among the distinct ones, and how often each of those appears.
"""
function unique(
    keys::AbstractVector; return_inverse=false, return_counts=false, sorted=false,
    device=place(keys), scratch_bytes=0,
)
    K = item_type(keys)
    check_key_type(K)
    output(T, is_wanted) = is_wanted ? new_array(place(keys), T, length(keys)) : nothing
    outputs = (output(K, true), output(Int, return_inverse), output(Int, return_counts))
    count = Ref{Int64}()
    call_on_keys(keys, outputs; device, scratch_bytes) do given, options, a, b, c
        @long_call keylink_unique(given::Ref{CArray}, sorted::Int32, a::Ptr{CArray},
            b::Ptr{CArray}, c::Ptr{CArray}, options::Ref{COptions}, count::Ref{Int64})
    end
    shortened(array) = with_stream(_ -> array[1:count[]], place(array))
    return_inverse || return_counts || return shortened(outputs[1])
    inverse = return_inverse ? (; inverse=add_one!(outputs[2])) : (;)
    counts = return_counts ? (; counts=shortened(outputs[3])) : (;)
    return (; keys=shortened(outputs[1]), inverse..., counts...)
end
