# Lookups in a kernel: calls to the functions of <keylink/exports.h>, inlined from their bitcode.
# That code is for a GPU. Only a kernel launch makes a table whose storage is a `KernelView`.

const BytePointer = Core.LLVMPtr{UInt8,0}

@inline byte_pointer(box::Base.RefValue) = reinterpret(BytePointer, pointer_from_objref(box))

"The width and the suffix in the names of the exports for a query type."
function export_names(Q)
    Q <: BitInteger || return "row", "row"
    width = max(32, 8 * sizeof(Q))
    return width, (Q <: Signed ? "i" : "u") * string(width)
end

export_kind(::Type{<:Index}) = "index"
export_kind(::Type{<:FrozenMap}) = "map"
export_kind(::Type{<:Mutable}) = "hash"
export_kind(::Type{<:MultiMap}) = "multimap"
export_kind(::Type{<:MultiMapBuilder}) = "builder"
export_kind(::Type{<:DistinctCounter}) = "counter"

known(::Type{<:KernelView{facts}}) where {facts} = facts

"The module and the name of an export. Those that take no query work on a mutable table's slots."
function export_code(T, operation, Q)
    Q == Nothing && return bitcode("slots_any"), "keylink_slots_$operation"
    kind = export_kind(T)
    width, suffix = export_names(Q)
    shaped = known(fieldtype(T, :storage)).is_specialized ? "shaped_" : ""
    return bitcode("$shaped$(kind)_$width"), "keylink_$shaped$(kind)_$(operation)_$suffix"
end

"""
Calls `keylink_<kind>_<operation>_<Q>(view, arguments...)`, which returns an `R`. The bitcode is
read when a kernel is compiled, so the precompiled package holds none that could go stale.
"""
@generated function call_export(
    ::Val{operation}, ::Type{Q}, ::Type{R}, table::KernelTable, arguments...
) where {operation,Q,R}
    code = export_code(table, operation, Q)
    passed = [:(arguments[$i]) for i in eachindex(arguments)]
    return quote
        @inline
        view = Ref(with_constants(table.storage))
        GC.@preserve view Base.llvmcall(
            $code, $R, $(Tuple{BytePointer,arguments...}), byte_pointer(view), $(passed...))
    end
end

"""
The view, with the constants in its type written over it. The compiler then drops the code for all
other tables. Julia's inliner would count each `Base.setindex` as 16 operations, so this has none.
"""
@generated function with_constants(view::KernelView)
    words = Any[:(view.words[$word]) for word in 1:16]
    for (word, mask, bits) in known(view).constants
        words[word] = ~mask == 0 ? bits : :($(words[word]) & $(~mask) | $bits)
    end
    return :(@inline; View(($(words...),)))
end

@inline Base.length(table::Frozen{K,<:KernelView}) where {K} = table.storage.words[WORD_COUNT] % Int

"The narrowest integer that the exports take and that holds every `T`."
widened(::Type{T}) where {T} = sizeof(T) >= 4 ? T : T <: Signed ? Int32 : UInt32

@inline function query_export(operation, ::Type{R}, table, query::Q, extra...) where {R,Q}
    if !(Q <: BitInteger)
        row = Ref(query)
        return GC.@preserve row call_export(
            operation, Q, R, table, byte_pointer(row), UInt32(sizeof(Q)), extra...)
    elseif sizeof(Q) == 16
        return call_export(operation, Q, R, table, query % UInt64, (query >> 64) % UInt64, extra...)
    else
        return call_export(operation, Q, R, table, query % widened(Q), extra...)
    end
end

@inline contains_key(table::Frozen{K,<:KernelView}, query) where {K} =
    query_export(Val(:contains), Int32, table, query) != 0

@inline function lookup(index::Index{K,<:KernelView}, query) where {K}
    position = query_export(Val(:find), Int64, index, query) + 1
    return position != 0, position
end

"""
Random bits, given to the `get` export as its default so that one lookup tells a hit from a miss.
No value of under 8 bytes equals them. For a wider one that does, a second lookup decides.
"""
const UNLIKELY = 0xfff6_b1a7_93c5_2d49

@inline function lookup(map::FrozenMap{K,V,<:KernelView}, query) where {K,V}
    if sizeof(V) <= 8
        bits = query_export(Val(:get), UInt64, map, query, UNLIKELY)
        found = bits != UNLIKELY || (sizeof(V) == 8 && contains_key(map, query))
        return found, leading(V, bits)
    end
    at = query_export(Val(:address), UInt64, map, query)
    return at != 0, load_or(at, zeroed(V))
end

@inline function value_or(map::FrozenMap{K,V,<:KernelView}, query, default) where {K,V}
    sizeof(V) <= 8 &&
        return leading(V, query_export(Val(:get), UInt64, map, query, as_word(default)))
    return load_or(query_export(Val(:address), UInt64, map, query), default)
end

"""
The item at an address in an aligned array, or `default` at address 0. It is read in whole words,
because `unsafe_load` of a struct reads byte by byte on a GPU, through local memory.
"""
@generated function load_or(at::UInt64, default::T) where {T}
    width = gcd(sizeof(T), 8)
    Word = (UInt8, UInt16, UInt32, UInt64)[trailing_zeros(width) + 1]
    words = map(1:(sizeof(T) ÷ width)) do i
        :(at == 0 ? fallback[$i] : Core.Intrinsics.pointerref(Ptr{$Word}(at), $i, $width))
    end
    return quote
        @inline
        fallback = leading(NTuple{$(length(words)),$Word}, default)
        leading(T, ($(words...),))
    end
end

@generated is_hashed(view::KernelView) = known(view).is_hashed
@generated needs_stored_keys(view::KernelView) = known(view).needs_stored_keys

@inline function keys_before(index::Index{K,<:KernelView}, query) where {K}
    is_hashed(index.storage) && throw(NOT_ORDERED)
    return query_export(Val(:lower_bound), Int64, index, query)
end

@inline function stored_key(table::Frozen{K,<:KernelView}, position) where {K}
    if needs_stored_keys(table.storage)
        table.storage.words[WORD_STORED_KEYS] == 0 && throw(KEYS_NOT_KEPT)
    end
    K <: BitInteger && sizeof(K) <= 8 &&
        return call_export(Val(:key_at), K, widened(K), table, position - 1) % K
    key = Ref{K}()
    size = K <: BitInteger ? () : (UInt32(sizeof(K)),)
    GC.@preserve key call_export(
        Val(:key_at), K, Cvoid, table, position - 1, byte_pointer(key), size...)
    return key[]
end

@inline function Base.iterate(table::Frozen{K,<:KernelView}, position=1) where {K}
    position > length(table) && return nothing
    key = key_at(table, position)
    return key => (table isa Index ? position : table[key]), position + 1
end

# The device code traps on a mistake, and a trap kills the CUDA context for the whole process. So
# Julia checks first, and throws. Its exceptions have no fields, which would need a heap on the GPU.
# They are made ahead, because Julia 1.10 does not optimise a constructor's call under `throw`.

"Thrown in a kernel for a missing key or position."
struct NotInTable <: Exception end
const NOT_IN_TABLE = NotInTable()

"Thrown in a kernel that asks for a key of a hashed table that was built without `keep_keys`."
struct KeysNotKept <: Exception end
const KEYS_NOT_KEPT = KeysNotKept()

"Thrown in a kernel by `lower_bound` on a hashed index."
struct NotOrdered <: Exception end
const NOT_ORDERED = NotOrdered()

@inline throw_miss(::KernelTable, _) = throw(NOT_IN_TABLE)
@inline throw_outside(::KernelTable, _) = throw(NOT_IN_TABLE)
