# Lookups on the host, through the C API.

"Calls `f(handle, input, output, stream)`, which gives a status, with the arrays as `CArray`s."
function call_with(f, table::HostTable, input, output)
    owner = table.storage
    work = work_place(owner.place, place(input), place(output))
    GC.@preserve input output with_handle(reading, owner, work) do handle, stream
        f(handle, carray(input), carray(output), stream)
    end
end

"""
Calls `f(handle, stream, pointers...)`, which gives a status, with a pointer to each array's
`CArray`. An array that is `nothing` gives a null pointer. `access` is as for `with_handle`.
"""
function with_arrays(@nospecialize(f), access, owner::Owner, @nospecialize(arrays...))
    work = work_place(owner.place, (place(array) for array in arrays if !isnothing(array))...)
    described = Vector{CArray}(undef, length(arrays))
    GC.@preserve arrays described with_handle(access, owner, work) do handle, stream
        pointers = fill(Ptr{CArray}(0), length(arrays))
        for (i, array) in enumerate(arrays)
            isnothing(array) && continue
            described[i] = carray(array)
            pointers[i] = pointer(described, i)
        end
        f(handle, stream, pointers...)
    end
end

# Without a stream, these calls are for one item on the CPU, which takes about as long as entering
# and leaving a `@long_call` would.
for name in (:find, :contains, :key_at, :multimap_count)
    call, entry = Symbol(:c_, name), Symbol(:keylink_, name)
    @eval begin
        @inline $call(handle, input, output) = @ccall libkeylink.$entry(
            handle::Ptr{Cvoid}, input::Ref{CArray}, output::Ref{CArray}, C_NULL::Ptr{Cvoid})::Status
        $call(handle, input, output, stream) = @long_call $entry(
            handle::Ptr{Cvoid}, input::Ref{CArray}, output::Ref{CArray}, stream::Ptr{Cvoid})
    end
end

"`keylink_get` with its default, called as the functions above are."
struct GetOr{V}
    default::V
end

@inline (call::GetOr{V})(handle, queries, values) where {V} = @ccall libkeylink.keylink_get(
    handle::Ptr{Cvoid}, queries::Ref{CArray}, call.default::Ref{V}, values::Ref{CArray},
    C_NULL::Ptr{Cvoid})::Status

(call::GetOr{V})(handle, queries, values, stream) where {V} = @long_call keylink_get(
    handle::Ptr{Cvoid}, queries::Ref{CArray}, call.default::Ref{V}, values::Ref{CArray},
    stream::Ptr{Cvoid})

for name in (:size, :was_full, :get_statistics, :counter_estimate)
    @eval $(Symbol(:c_, name))(handle, answer, stream) = @long_call $(Symbol(:keylink_, name))(
        handle::Ptr{Cvoid}, answer::Ptr{Cvoid}, stream::Ptr{Cvoid})
end

"What `f(handle, answer, stream)` tells about a whole table."
function read_property(f, table::HostTable, answer::Ref)
    with_handle((handle, stream) -> f(handle, answer, stream), reading, table.storage)
    return answer[]
end

"The `T` that one of the calls above gives for one item of an immutable table."
@inline function call_for_one(f::F, ::Type{T}, table::HostTable, item) where {F,T}
    input, output = Ref(item), Ref{T}()
    if place(table) isa CPU
        # With no closure, the `Ref`s stay on the stack.
        GC.@preserve table input output check(
            f(table.storage.handle, carray(input), carray(output)))
    else
        call_with(f, table, input, output)
    end
    return output[]
end

function lookup(index::Index{K,<:Owner}, query) where {K}
    position = call_for_one(c_find, Int64, index, query) + 1
    return position != 0, position
end

function lookup(map::FrozenMap{K,V,<:Owner}, query) where {K,V}
    # Only a value of zeros needs a second lookup to tell it from a miss.
    value = value_or(map, query, zeroed(V))
    found = value !== zeroed(V) || map.storage.info.assume_present || contains_key(map, query)
    return found, value
end

value_or(map::FrozenMap{K,V,<:Owner}, query, default) where {K,V} =
    call_for_one(GetOr{V}(default), V, map, query)

contains_key(table::Union{Frozen{K,<:Owner},MultiMap{K,<:Any,<:Owner}}, query) where {K} =
    call_for_one(c_contains, Bool, table, query)

c_lower_bound(offset) = (handle, queries, positions, stream=C_NULL) -> @long_call keylink_lower_bound(
    handle::Ptr{Cvoid}, queries::Ref{CArray}, offset::Int64, positions::Ref{CArray},
    stream::Ptr{Cvoid})

keys_before(index::Index{K,<:Owner}, query) where {K} =
    call_for_one(c_lower_bound(0), Int64, index, query)

stored_key(table::Frozen{K,<:Owner}, position) where {K} =
    call_for_one(c_key_at, K, table, position - 1)

@noinline throw_miss(::HostTable, key) = throw(KeyError(key))
@noinline throw_outside(table::HostTable, position) = throw(BoundsError(table, position))
