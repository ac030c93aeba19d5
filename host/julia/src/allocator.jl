# The library takes its memory from Julia, so that Julia's pool and garbage collector own all of it.

"What `keylink_allocator` promises the library: a cache line."
const ALIGNMENT = 64

"The buffers that the library holds, by the address that it was given."
mutable struct Allocator
    const place::Place
    const buffers::Dict{Ptr{Cvoid},Any}
    const lock::ReentrantLock  # many tasks may read one table, and each takes scratch
    allocations::Int  # so far; a call that adds none has not moved the table
    failure::Any
end

Allocator(here::Place) = Allocator(here, Dict(), ReentrantLock(), 0, nothing)

# An exception must not unwind through the library, so these two callbacks keep it for `root_cause`.
function allocate(context, bytes, _purpose, _device, _stream)::Ptr{Cvoid}
    allocator = unsafe_pointer_to_objref(context)::Allocator
    try
        buffer = new_array(allocator.place, UInt8, Int(bytes) + ALIGNMENT - 1)
        start = Ptr{Cvoid}(cld(UInt(address(buffer)), ALIGNMENT) * ALIGNMENT)
        @lock allocator.lock begin
            allocator.buffers[start] = buffer
            allocator.allocations += 1
        end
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

"""
What to throw for the library's `exception`: the one that a callback caught, if any. For a lack of
memory the library's own is better, because it says how much was needed.
"""
function root_cause(allocator::Allocator, exception)
    failure, allocator.failure = allocator.failure, nothing
    return isnothing(failure) || is_out_of_memory(failure) ? exception : failure
end

"Calls `f` with the `CAllocator` of `allocator`."
function with_allocator(f, allocator::Allocator)
    callbacks = CAllocator(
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
    catch exception
        rethrow(root_cause(allocator, exception))
    finally
        task.sticky = sticky
    end
end
