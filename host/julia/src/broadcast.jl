# Tables in broadcasts. A table is one value, as in `get.(map, queries, 0)`, so that the function
# that is broadcast over an array can look things up in it.

Base.broadcastable(table::Union{Mapping,MultiMap,MultiMapBuilder,DistinctCounter}) = Ref(table)

# A broadcast needs one result type, which Julia infers before it knows the default's value. So the
# default is converted here, where it is known.
for T in (:Mapping, :(Base.RefValue{<:Mapping}))
    @eval function Broadcast.broadcasted(::typeof(get), table::$T, queries, default::Number)
        boxed = Broadcast.broadcastable(table)
        return Broadcast.broadcasted(get, boxed, queries, Ref(as_value(valtype(boxed[]), default)))
    end
end

# A set is one value beside an array, as in `in.(queries, set)`. With no array, as in `set .+ 1`, it
# stands for its keys, as a `Set` does. Its style wins over all others, to make that choice.
struct SetStyle <: Broadcast.BroadcastStyle end

Base.broadcastable(set::HashSet) = set isa HostTable ? set : Ref(set)

Broadcast.BroadcastStyle(::Type{<:HashSet}) = SetStyle()
Broadcast.BroadcastStyle(::SetStyle, ::Broadcast.BroadcastStyle) = SetStyle()
Broadcast.BroadcastStyle(::SetStyle, ::Broadcast.Unknown) = SetStyle()

const SetOperation = Union{map(typeof, (in, ∉, insert!, push!, erase!, delete!, pop!))...}

function Broadcast.broadcasted(::SetStyle, f, arguments...)
    # In `in.(set, Ref(other))`, the set that is searched is the `Ref`.
    searches_set = f isa SetOperation && !any(x -> x isa Base.RefValue, arguments)
    is_one_value = searches_set || any(x -> !(x isa HashSet) && !isempty(axes(x)), arguments)
    resolve(x) = !(x isa HashSet) ? x : is_one_value ? Ref(x) : collect(x)
    return Broadcast.broadcasted(f, map(resolve, arguments)...)
end
