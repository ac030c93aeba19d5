# The library lets many threads read a table, or one change it. This lock enforces that.

"""
A lock for one writer or many readers. A writer may take it again, to write or to read. A reader
must not, since it would deadlock with a waiting writer.
"""
mutable struct ReadWriteLock <: Base.AbstractLock
    const writer::ReentrantLock
    @atomic write_depth::Int
    @atomic readers::Int
end

ReadWriteLock() = ReadWriteLock(ReentrantLock(), 0, 0)

# Each side announces itself and then looks for the other, so at least one of them sees a conflict.
@inline function Base.lock(guard::ReadWriteLock)
    lock(guard.writer)
    @atomic guard.write_depth += 1
    (@atomic guard.readers) == 0 || wait_for_readers(guard)
    return
end

@noinline function wait_for_readers(guard::ReadWriteLock)
    try
        while (@atomic guard.readers) != 0
            GC.safepoint()
            yield()
        end
    catch
        unlock(guard)
        rethrow()
    end
end

@inline function Base.unlock(guard::ReadWriteLock)
    @atomic :release guard.write_depth = guard.write_depth - 1
    unlock(guard.writer)
end

@inline function lock_for_reading(guard::ReadWriteLock)
    @atomic guard.readers += 1
    (@atomic guard.write_depth) == 0 || wait_for_writer(guard)
    return
end

@noinline function wait_for_writer(guard::ReadWriteLock)
    unlock_for_reading(guard)
    @lock guard.writer @atomic guard.readers += 1
end

@inline unlock_for_reading(guard::ReadWriteLock) = @atomic guard.readers -= 1
