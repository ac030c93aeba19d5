# A HashSet or a HashMap in a kernel.

const KernelMutable{K} = Mutable{K,<:KernelView}

@inline value_from(::HashSet, _) = nothing
@inline value_from(::HashMap{K,V}, bits) where {K,V} = leading(V, bits)

@inline function update!(table::KernelMutable{K}, op::Op, key, value) where {K}
    if op == OP_ADD && valtype(table) == ComplexF32
        op = OP_ADD_COMPLEX
    elseif OP_ADD <= op <= OP_MAX && !(valtype(table) <: Union{BitInteger,BitFloat})
        throw(ArgumentError("add!, min! and max! need integer or floating-point values"))
    end
    fits, query = as_query(K, key)
    bits = isnothing(value) ? UInt64(0) : as_word(convert(valtype(table), value))
    held = Ref(UInt64(0))
    status = !fits ? Int32(UNFIT) : GC.@preserve held query_export(
        Val(:update), Int32, table, query, bits, Int32(op), byte_pointer(held))
    return (; outcome=reinterpret(Outcome, status % UInt8), value=value_from(table, held[]))
end

"Thrown in a kernel by `push!`, `setindex!` and `get!` if the key cannot be stored."
struct NotStored <: Exception end
const NOT_STORED = NotStored()

@inline throw_refused(::KernelMutable, _) = throw(NOT_STORED)

@inline function erase!(table::KernelMutable{K}, key) where {K}
    fits, query = as_query(K, key)
    return fits && query_export(Val(:erase), Int32, table, query) != 0
end

"""
    KeyLink.concurrent(table)

The same table, whose lookups see what the running kernel writes. They are slower.
"""
@inline concurrent(table::KernelMutable) =
    with_storage(table, KernelView{known(typeof(table.storage)),true}(table.storage.words))

is_concurrent(::KernelView{facts,concurrent}) where {facts,concurrent} = concurrent

@inline function lookup(table::KernelMutable, query)
    held = Ref(UInt64(0))
    found = GC.@preserve held query_export(
        Val(:find), Int32, table, query, Int32(is_concurrent(table.storage)), byte_pointer(held))
    return found != 0, value_from(table, held[])
end

@inline capacity(table::KernelMutable) = table.storage.words[WORD_COUNT] % Int

"In a kernel, the last slot that [`read_slot`](@ref) takes."
@inline slot_count(table::KernelMutable) = call_export(Val(:count), Nothing, Int64, table)

"In a kernel, `(; used, key, value)` for a slot from 1. Ignore the rest unless it is `used`."
@inline function read_slot(table::KernelMutable{K}, slot::Integer) where {K}
    words = Ref{NTuple{3,UInt64}}()
    used = GC.@preserve words call_export(
        Val(:read), Nothing, Int32, table, slot % Int - 1, byte_pointer(words))
    return (; used=used != 0, key=leading(K, words[]), value=value_from(table, words[][3]))
end

"The memory that [`placed_at`](@ref) needs."
@inline slot_bytes(table::KernelMutable) = call_export(Val(:bytes), Nothing, Int64, table)

@inline generic_pointer(at::Ptr) = reinterpret(BytePointer, at)

@generated function generic_pointer(at::Core.LLVMPtr{T,space}) where {T,space}
    space == 0 && return :(@inline; reinterpret(BytePointer, at))
    cast = "%generic = addrspacecast i8 addrspace($space)* %0 to i8*\nret i8* %generic"
    return :(@inline; Base.llvmcall($cast, BytePointer, Tuple{$at}, at))
end

"Thrown in a kernel by `placed_at`. The slots are read 16 bytes at a time."
struct Misaligned <: Exception end
const MISALIGNED = Misaligned()

"""
    KeyLink.placed_at(table, pointer)

In a kernel, a table of the same types and capacity in [`slot_bytes`](@ref) of shared or global
memory, aligned to 16 bytes. Empty it before use.
"""
@inline function placed_at(table::KernelMutable, at::Union{Ptr,Core.LLVMPtr})
    reinterpret(UInt, generic_pointer(at)) % 16 == 0 || throw(MISALIGNED)
    placed = Ref{View}()
    GC.@preserve placed call_export(
        Val(:place), Nothing, Cvoid, table, generic_pointer(at), byte_pointer(placed))
    return with_storage(table, typeof(table.storage)(placed[].words))
end

"Thrown in a kernel by `empty!` unless `1 <= thread <= threads`."
struct NoSuchThread <: Exception end
const NO_SUCH_THREAD = NoSuchThread()

"""
    empty!(table, thread=1, threads=1)

In a kernel, empties the share of one of `threads` threads, counted from 1. A barrier must follow.
"""
@inline function Base.empty!(table::KernelMutable, thread::Integer=1, threads::Integer=1)
    1 <= thread <= threads || throw(NO_SUCH_THREAD)
    call_export(Val(:clear), Nothing, Cvoid, table, thread % Int - 1, threads % Int)
    return table
end
