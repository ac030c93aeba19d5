# Who owns a table on the host: Julia owns its memory, and the library only its handle.

"""
The library's handle of a table, and the Julia array that holds its block. A table that can grow
keeps its `allocator`, and `refresh!` follows its block.
"""
mutable struct Owner{P<:Place}
    const handle::Ptr{Cvoid}
    const place::P
    allocator::Union{Allocator,Nothing}
    buffer::DenseVector{UInt8}
    info::CInfo
    view::View

    "Takes over a new table whose block came from `allocator`."
    function Owner(handle::Ptr{Cvoid}, here::P, allocator::Allocator) where {P<:Place}
        owner = finalizer(destroy, new{P}(handle, here, allocator))
        refresh!(owner)
        TableKind(owner.info.kind) in (HASH_SET, HASH_MAP) || disown!(owner)
        return owner
    end
end

function refresh!(owner::Owner)
    handle, info, view = owner.handle, sized(CInfo), Ref{View}()
    check(@ccall libkeylink.keylink_get_info(handle::Ptr{Cvoid}, info::Ref{CInfo})::Status)
    check(@ccall libkeylink.keylink_get_view(handle::Ptr{Cvoid}, view::Ref{View})::Status)
    owner.buffer, owner.info, owner.view = owner.allocator.buffers[info[].block], info[], view[]
    return
end

function disown!(owner::Owner)
    check(@ccall libkeylink.keylink_disown(owner.handle::Ptr{Cvoid})::Status)
    owner.allocator = nothing
    return
end

# Once disowned, the library neither calls Julia nor waits for the GPU. A finalizer may do neither.
function destroy(owner::Owner)
    isnothing(owner.allocator) || disown!(owner)
    @ccall libkeylink.keylink_destroy(owner.handle::Ptr{Cvoid})::Cvoid
end

"""
Makes a table at `here` by calling `make(options, handle)`, on the stream of `work`.
The keywords are further fields of the options.
"""
function new_owner(make, here::Place, work::Place=here; fields...)
    allocator = Allocator(here)
    handle = Ref{Ptr{Cvoid}}()
    return with_stream(work) do stream
        with_allocator(allocator) do callbacks
            make(COptions(; device=cdevice(here), stream, allocator=callbacks, fields...), handle)
            Owner(handle[], here, allocator)
        end
    end
end

"Calls `f(handle, stream)`, which gives a status, after the table's earlier work."
function with_handle(f, owner::Owner, work::Place=owner.place)
    GC.@preserve owner with_stream(work) do stream
        address(owner.buffer)
        isnothing(owner.allocator) && return check(f(owner.handle, stream))
        with_allocator(_ -> check(f(owner.handle, stream)), owner.allocator)
    end
end

"Runs `f`, which may move the table to another block, even if it then fails."
function may_grow(f, owner::Owner)
    try
        f()
    finally
        refresh!(owner)
    end
    return
end

"Makes a table at `here` from another by `derive(source, options, handle)`, which gives a status."
function derived_owner(derive, source::Owner, here::Place; fields...)
    settle(source)
    return new_owner(here; fields...) do options, handle
        with_handle((from, _) -> derive(from, options, handle), source)
    end
end

"Waits for the work on a table, ahead of a call that may run on another stream."
settle(owner::Owner{CPU}) = nothing
settle(owner::Owner) = with_handle(owner) do _, stream
    @ccall libkeylink.keylink_synchronize(cdevice(owner.place)::CDevice, stream::Ptr{Cvoid})::Status
end

copy_to(owner::Owner, here::Place) = derived_owner(owner, here) do source, options, handle
    @ccall libkeylink.keylink_copy(
        source::Ptr{Cvoid}, options::Ref{COptions}, handle::Ref{Ptr{Cvoid}})::Status
end

changes(owner::Owner) = TableKind(owner.info.kind) in (HASH_SET, HASH_MAP, DISTINCT_COUNTER)

Base.copy(owner::Owner) = changes(owner) ? copy_to(owner, owner.place) : owner

# Two owners of one handle would free it twice.
Base.deepcopy_internal(owner::Owner, seen::IdDict) = get!(() -> copy(owner), seen, owner)
