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
export_kind(::Type{<:DistinctCounter}) = "counter"

"The module and the name of an export. Those that take no query work on a mutable table's slots."
function export_code(T, operation, Q)
    Q == Nothing && return bitcode("slots_any"), "keylink_slots_$operation"
    kind = export_kind(T)
    width, suffix = export_names(Q)
    return bitcode("$(kind)_$width"), "keylink_$(kind)_$(operation)_$suffix"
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
        view = Ref(typed_view(table))
        GC.@preserve view Base.llvmcall(
            $code, $R, $(Tuple{BytePointer,arguments...}), byte_pointer(view), $(passed...))
    end
end

"""
The view, with the layout, sign and sizes in the table's type written over it as constants.
The compiler then drops the code for all others. See `Common` in device/descriptor.hpp.
"""
@inline function typed_view(table::KernelTable{K}) where {K}
    words = table.storage.words
    flags = words[WORD_LAYOUT_AND_FLAGS] >> 32
    flags = K <: BitInteger && K <: Signed ? flags | FLAG_SIGNED_KEYS : flags & ~FLAG_SIGNED_KEYS
    words = with_halves(words, Val(WORD_LAYOUT_AND_FLAGS), layout_number(table.storage), flags)
    if table isa HashMap
        lines, kind = words[WORD_LINES_AND_VALUE_KIND], UInt32(value_kind(valtype(table)))
        words = with_halves(words, Val(WORD_LINES_AND_VALUE_KIND), lines, kind)
    end
    # A multimap maps each key to one word that locates its values.
    value_bytes = table isa Map ? sizeof(valtype(table)) : table isa MultiMap ? sizeof(UInt64) : 0
    return View(with_halves(words, Val(WORD_KEY_AND_VALUE_BYTES), sizeof(K), value_bytes))
end

# Julia's inliner would count `Base.setindex` as 16 operations, and a user's helper as too large.
@generated function with_halves(words::NTuple{N,UInt64}, ::Val{i}, low, high) where {N,i}
    joined = :((high % UInt64) << 32 | low % UInt32)
    return :(@inline; ($((j == i ? joined : :(words[$j]) for j in 1:N)...),))
end

value_kind(::Type) = OPAQUE_VALUES
value_kind(::Type{V}) where {V<:BitInteger} = V <: Signed ? SIGNED_VALUES : UNSIGNED_VALUES
value_kind(::Type{<:BitFloat}) = FLOAT_VALUES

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

@generated is_hashed(::Type{<:KernelView{layout}}) where {layout} = layout in HASHED_LAYOUTS

@inline function stored_key(table::Frozen{K,<:KernelView}, position) where {K}
    if is_hashed(typeof(table.storage))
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

@inline throw_miss(::KernelTable, _) = throw(NOT_IN_TABLE)
@inline throw_outside(::KernelTable, _) = throw(NOT_IN_TABLE)
