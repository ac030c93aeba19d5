# Lookups on the host, through the C API. The arrays are strided vectors or `Ref`s of one item.

"Calls `f(handle, input, output, stream)`, which gives a status, with the arrays as `CArray`s."
@inline function call_with(f::F, table::HostTable, input, output) where {F}
    owner = table.storage
    work = input isa Ref ? owner.place : worker(owner.place, place(input), place(output))
    GC.@preserve owner input output begin
        # A lookup of one item on the CPU skips the closure, which would allocate its `Ref`s.
        input isa Ref && owner.place isa CPU &&
            return check(f(owner.handle, carray(input), carray(output), C_NULL))
        with_handle(owner, work) do handle, stream
            f(handle, carray(input), carray(output), stream)
        end
    end
end

"""
Calls `f(handle, stream, pointers...)`, which gives a status, with a pointer to each array's
`CArray`. An array that is `nothing` gives a null pointer.
"""
function with_arrays(@nospecialize(f), owner::Owner, @nospecialize(arrays...))
    work = worker(owner.place, (place(array) for array in arrays if !isnothing(array))...)
    described = Vector{CArray}(undef, length(arrays))
    GC.@preserve arrays described with_handle(owner, work) do handle, stream
        pointers = fill(Ptr{CArray}(0), length(arrays))
        for (i, array) in enumerate(arrays)
            isnothing(array) && continue
            described[i] = carray(array)
            pointers[i] = pointer(described, i)
        end
        f(handle, stream, pointers...)
    end
end

for name in (:find, :contains, :key_at, :multimap_count)
    @eval @inline $(Symbol(:c_, name))(handle, input, output, stream) =
        @ccall libkeylink.$(Symbol(:keylink_, name))(
            handle::Ptr{Cvoid}, input::Ref{CArray}, output::Ref{CArray}, stream::Ptr{Cvoid})::Status
end

for name in (:size, :was_full, :get_statistics, :counter_estimate)
    @eval $(Symbol(:c_, name))(handle, answer, stream) =
        @ccall libkeylink.$(Symbol(:keylink_, name))(
            handle::Ptr{Cvoid}, answer::Ptr{Cvoid}, stream::Ptr{Cvoid})::Status
end

"What `f(handle, answer, stream)` tells about a whole table."
function measure(f, table::HostTable, answer::Ref)
    with_handle((handle, stream) -> f(handle, answer, stream), table.storage)
    return answer[]
end

@inline c_get(default::V) where {V} =
    (handle, queries, values, stream) -> @ccall libkeylink.keylink_get(
        handle::Ptr{Cvoid}, queries::Ref{CArray}, default::Ref{V}, values::Ref{CArray},
        stream::Ptr{Cvoid})::Status

"A key as the library takes it for an insert."
@inline function storable(table::HostTable{K}, key) where {K}
    fits, query = as_query(K, key)
    fits || throw(ArgumentError("key $key does not fit the table's $K keys"))
    return query
end

@inline function ask(f::F, ::Type{T}, table::HostTable, item) where {F,T}
    answer = Ref{T}()
    call_with(f, table, Ref(item), answer)
    return answer[]
end

function lookup(index::Index{K,<:Owner}, query) where {K}
    position = ask(c_find, Int64, index, query) + 1
    return position != 0, position
end

function lookup(map::Map{K,V,<:Owner}, query) where {K,V}
    found = map.storage.info.assume_present || holds(map, query)
    return found, value_or(map, query, zeroed(V))
end

value_or(map::Map{K,V,<:Owner}, query, default) where {K,V} =
    ask(c_get(default), V, map, query)

holds(table::HostTable, query) = ask(c_contains, Bool, table, query)

stored_key(table::Frozen{K,<:Owner}, position) where {K} = ask(c_key_at, K, table, position - 1)

@noinline throw_miss(::HostTable, key) = throw(KeyError(key))
@noinline throw_outside(table::HostTable, position) = throw(BoundsError(table, position))
