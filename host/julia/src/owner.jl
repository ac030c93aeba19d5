# Who owns a table on the host, and who may use it when. Julia owns its memory, and the library only
# its handle.

"""
The library's handle of a table, and the Julia array that holds its block of memory. A table that
can grow keeps its `allocator`, and `refresh!` follows it to each new block.

Serialised tables name this type, so its name and its parameter must stay.
"""
mutable struct Owner{P<:Place}
    const handle::Ptr{Cvoid}
    const place::P
    const lock::ReadWriteLock  # unused if the table is immutable
    allocator::Union{Allocator,Nothing}
    keys_to_pop::Union{Vector,Nothing}  # see `pop!(table)`
    buffer::DenseVector{UInt8}
    info::CInfo
    view::View
    known::Type  # the `KernelView` that kernels take
    original::Union{Owner,Nothing}  # of a specialised table: the owner of its handle
    was_launched::Bool
    is_known_full::Bool  # the user has been told, by `was_full` or by a warning

    "Takes over a new table whose block came from `allocator`."
    function Owner(handle::Ptr{Cvoid}, here::P, allocator::Allocator) where {P<:Place}
        owner = finalizer(destroy, new{P}(handle, here, ReadWriteLock(), allocator, nothing))
        owner.original, owner.was_launched, owner.is_known_full = nothing, false, false
        refresh!(owner)
        owner.known = kernel_view_type(owner, KNOWN_LAYOUT)
        owner.info.kind in (HASH_SET, HASH_MAP) || disown!(owner)
        return owner
    end

    "The same immutable table, for kernels that are compiled for its shape."
    Owner(from::Owner{P}) where {P} = new{P}(
        from.handle, from.place, from.lock, nothing, nothing, from.buffer, from.info, from.view,
        kernel_view_type(from, KNOWN_SHAPE), from, false, false)
end

"""
A view, with what a kernel may take for granted in its type. `known.constants` has a
`(word, mask, bits)` for each word that has constant bits. With `concurrent`, lookups see what the
running kernel writes.
"""
struct KernelView{known,concurrent}
    words::NTuple{16,UInt64}
end

function kernel_view_type(owner::Owner, level::Known)
    masks = Ref{View}()
    check(@ccall libkeylink.keylink_constant_bits(
        owner.handle::Ptr{Cvoid}, level::Known, masks::Ref{View})::Status)
    constants = Tuple((word, mask, owner.view.words[word] & mask)
                      for (word, mask) in enumerate(masks[].words) if mask != 0)
    is_hashed = LAYOUTS[owner.info.layout + 1] == :hashed
    # Some tables have their keys in another form than the array that this word names.
    needs_stored_keys = owner.info.has_keys == 0 || owner.view.words[WORD_STORED_KEYS] != 0
    is_specialized = level == KNOWN_SHAPE
    return KernelView{(; constants, is_hashed, needs_stored_keys, is_specialized),false}
end

# Ctrl-C waits, since a stale view would send kernels to freed memory.
refresh!(owner::Owner) = disable_sigint() do
    handle, info, view = owner.handle, sized(CInfo), Ref{View}()
    check(@ccall libkeylink.keylink_get_info(handle::Ptr{Cvoid}, info::Ref{CInfo})::Status)
    check(@ccall libkeylink.keylink_get_view(handle::Ptr{Cvoid}, view::Ref{View})::Status)
    owner.is_known_full &= owner.info.block == info[].block
    owner.buffer, owner.info, owner.view = owner.allocator.buffers[info[].block], info[], view[]
    return
end

"Leaves the table's block to the garbage collector. The library never calls the allocator again."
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

is_mutable(owner::Owner) = !(owner.info.kind in (INDEX, FROZEN_MAP, MULTI_MAP))

"Calls `f` while no other task uses the table."
function writing(f, owner::Owner)
    is_mutable(owner) || return f()
    @lock owner.lock begin
        # Holding a lock turns finalizers off, but CUDA.jl needs them to find memory for a growth.
        GC.enable_finalizers(true)
        try
            f()
        finally
            GC.enable_finalizers(false)
        end
    end
end

"Calls `f` while no other task changes the table. `f` must not lock the table again."
function reading(f, owner::Owner{CPU})
    is_mutable(owner) || return f()
    lock_for_reading(owner.lock)
    try
        return f()
    finally
        unlock_for_reading(owner.lock)
    end
end

# CUDA.jl remembers one stream for each buffer, so a writer could wait for only one of two readers.
reading(f, owner::Owner) = writing(f, owner)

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

"""
Calls `f(handle, stream)`, which gives a status, after the table's earlier work. `access` is
`reading`, `writing` or `growing`.
"""
function with_handle(f, access, owner::Owner, work::Place=owner.place)
    GC.@preserve owner access(owner) do
        with_stream(work) do stream
            address(owner.buffer)  # orders the stream after the buffer's last use
            isnothing(owner.allocator) && return check(f(owner.handle, stream))
            with_allocator(_ -> check(f(owner.handle, stream)), owner.allocator)
        end
    end
end

"As `writing`, for an `f` that may move the table to another block, even if it then fails."
growing(f, owner::Owner) = writing(owner) do
    try
        f()
    finally
        refresh!(owner)
    end
end

"Makes a table at `here` from another by `derive(source, options, handle)`, which gives a status."
derived_owner(derive, source::Owner, here::Place; fields...) = writing(source) do
    synchronize(source)
    new_owner(here; fields...) do options, handle
        with_handle((from, _) -> derive(from, options, handle), reading, source)
    end
end

"Waits for the work on a table, ahead of a call that may run on another stream."
synchronize(owner::Owner{CPU}) = nothing
synchronize(owner::Owner) = with_handle(reading, owner) do _, stream
    @long_call keylink_synchronize(cdevice(owner.place)::CDevice, stream::Ptr{Cvoid})
end

function copy_to(owner::Owner, here::Place)
    copied = derived_owner(owner, here) do source, options, handle
        @long_call keylink_copy(source::Ptr{Cvoid}, options::Ref{COptions}, handle::Ref{Ptr{Cvoid}})
    end
    return isnothing(owner.original) ? copied : Owner(copied)
end

# Copies can share an immutable table's memory only on the CPU, where `unsafe_free!` frees nothing.
Base.copy(owner::Owner) =
    owner.place isa CPU && !is_mutable(owner) ? owner : copy_to(owner, owner.place)

# Two owners of one handle would free it twice.
Base.deepcopy_internal(owner::Owner, seen::IdDict) = get!(() -> copy(owner), seen, owner)
