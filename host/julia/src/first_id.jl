# IDs count from 1 in Julia. They are stored values, so they cannot be shifted on the way out as
# positions are. Instead a map that has just been emptied is told that it has given out ID 0.

"From a view's address. See `last_id_address` in device/mutable.hpp."
const LAST_ID_OFFSET = 256 + 3 * 32

"Of the 16-byte pieces that `clear` deals out to threads in turn, the one with the last ID."
const LAST_ID_PIECE = 6

@inline has_ids(table) = table isa HashMap && valtype(table) <: BitInteger

function number_from_one!(table::HostMutable)
    has_ids(table) && with_stream(place(table)) do _
        owner = table.storage
        start = Int(owner.info.block - address(owner.buffer)) + LAST_ID_OFFSET
        fill!(view(owner.buffer, (start + 1):(start + 8)), 0x00)
    end
    return table
end

# Only the thread that cleared the word can write it again without a barrier.
@inline function number_from_one!(table::KernelMutable, thread, threads)
    if has_ids(table) && thread == Base.srem_int(LAST_ID_PIECE, threads)
        last_id = Ptr{UInt64}(table.storage.words[1] + LAST_ID_OFFSET)
        Core.Intrinsics.pointerset(last_id, UInt64(0), 1, 8)
    end
    return table
end
