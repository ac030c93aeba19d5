# The library takes its memory from Julia, so that Julia's pool and garbage collector own all of it.

const ALIGNMENT = 64

"The buffers that the library holds, by the address that it was given."
mutable struct Allocator
    const place::Place
    const buffers::Dict{Ptr{Cvoid},Any}
    const lock::ReentrantLock  # many tasks may read one table, and each takes scratch
    failure::Any
end

Allocator(here::Place) = Allocator(here, Dict(), ReentrantLock(), nothing)

# An exception must not unwind through the library, so these two keep it for `with_allocator`.
function allocate(context, bytes, _purpose, _device, _stream)::Ptr{Cvoid}
    allocator = unsafe_pointer_to_objref(context)::Allocator
    try
        buffer = new_array(allocator.place, UInt8, Int(bytes) + ALIGNMENT - 1)
        start = Ptr{Cvoid}(cld(UInt(address(buffer)), ALIGNMENT) * ALIGNMENT)
        @lock allocator.lock allocator.buffers[start] = buffer
        return start
    catch failure
        allocator.failure = failure
        return C_NULL
    end
end

function deallocate(context, start, _bytes, _purpose, _device, _stream)::Cvoid
    allocator = unsafe_pointer_to_objref(context)::Allocator
    try
        release!(@lock allocator.lock pop!(allocator.buffers, start))
    catch failure
        allocator.failure = failure
    end
    return
end

is_out_of_memory(failure) = failure isa OutOfMemoryError

"Calls `f` with the `keylink_allocator` of `allocator`."
function with_allocator(f, allocator::Allocator)
    callbacks = (
        @cfunction(allocate, Ptr{Cvoid}, (Ptr{Cvoid}, Csize_t, Int32, CDevice, Ptr{Cvoid})),
        @cfunction(
            deallocate, Cvoid, (Ptr{Cvoid}, Ptr{Cvoid}, Csize_t, Int32, CDevice, Ptr{Cvoid})),
        pointer_from_objref(allocator),
    )
    # An allocation may yield, and the library's frames must resume on the thread that they left.
    task = current_task()
    sticky = task.sticky
    task.sticky = true
    try
        return GC.@preserve allocator f(callbacks)
    catch
        # The library's own message for a lack of memory says how much was needed.
        failure, allocator.failure = allocator.failure, nothing
        isnothing(failure) || is_out_of_memory(failure) ? rethrow() : throw(failure)
    finally
        task.sticky = sticky
    end
end
