# How Julia's types are described to the library, and which of them can be keys and queries.

const BitInteger = Union{Int8,Int16,Int32,Int64,Int128,UInt8,UInt16,UInt32,UInt64,UInt128}
const BitFloat = Union{Float16,Float32,Float64}
const BitReal = Union{BitInteger,BitFloat}
const BitComplex = Union{ComplexF16,ComplexF32,ComplexF64}
const Scalar = Union{BitInteger,BitFloat,BitComplex,Bool}

kind(::Type{T}) where {T<:BitInteger} = T <: Signed ? INT : UINT
kind(::Type{<:BitFloat}) = FLOAT
kind(::Type{<:BitComplex}) = COMPLEX
kind(::Type{Bool}) = BOOL

ctype(::Type{T}) where {T} = CType(BYTES, false, 0, sizeof(T))
ctype(::Type{T}) where {T<:Scalar} = CType(kind(T), false, 0, sizeof(T))
ctype(::Type{Outcome}) = ctype(UInt8)
ctype(::Type{Tuple{T,Vararg{T,N}}}) where {T<:Scalar,N} = CType(kind(T), false, N + 1, sizeof(T))

"The type that `ctype` describes as `type`. Plain bytes become a tuple of `UInt8`."
function julia_type(type::CType)
    for T in Base.uniontypes(Scalar)
        (kind(T), sizeof(T)) == (type.kind, type.bytes) &&
            return type.lanes == 0 ? T : NTuple{Int(type.lanes),T}
    end
    return NTuple{Int(type.bytes) * max(type.lanes, 1),UInt8}
end

"Whether `T` can stand for items of `type`. A file does not record the fields of a struct."
function can_read_as(::Type{T}, type::CType) where {T}
    stored = julia_type(type)
    opaque = max(type.kind, ctype(T).kind) >= BYTES && !(T <: BitInteger || stored <: BitInteger)
    return T == stored || (opaque && sizeof(T) == sizeof(stored))
end

function check_bits(::Type{T}, what) where {T}
    isbitstype(T) || throw(ArgumentError("the $what are $T, but must be of an isbits type"))
    return
end

function check_key_type(::Type{K}) where {K}
    check_bits(K, "keys")
    K <: Number && !(K <: BitInteger) && throw(ArgumentError(
        "the keys are $K, but must be integers, tuples or structs" * float_hint(K)))
    return
end

float_hint(T) = T <: AbstractFloat ? ": floats are refused, as rounding would decide a match" : ""

@noinline refuse_query(K, Q) =
    throw(ArgumentError("the query is $Q, but the table's keys are $K" * float_hint(Q)))

"""
Gives `(fits, query)` with the query in a form that the library takes for keys of type `K`.
Other integers, and those in a tuple, are converted by value. `fits` is false if one is out of range
or `missing`, so that no key can equal the query.
"""
@inline as_query(::Type{K}, query::BitInteger) where {K<:BitInteger} = (true, query)
@inline as_query(::Type{K}, query) where {K} = as_field(K, query)

@inline function as_field(::Type{T}, field) where {T}
    field isa T && return (true, field)
    field isa Missing && return (false, zeroed(T))
    T <: BitInteger && field isa Integer && return (field % T == field, field % T)
    T <: Tuple && field isa Tuple && fieldcount(T) == length(field) && return as_row(T, field)
    refuse_query(T, typeof(field))
end

@generated function as_row(::Type{T}, row) where {T}
    fields = [:(as_field($F, row[$i])) for (i, F) in enumerate(fieldtypes(T))]
    return quote
        @inline
        fields = ($(fields...),)
        ((&)(true, map(first, fields)...), map(last, fields))
    end
end

"""
The number as a `V` if that type holds it exactly, and otherwise `default` as it is. So `0` serves
as a default for any numbers, and `-1` or `NaN` can still mark a miss among unsigned integers.
"""
@inline as_value(::Type, default) = default
@inline as_value(::Type{V}, default::BitInteger) where {V<:BitInteger} =
    default % V == default ? default % V : default
@inline as_value(::Type{V}, default::BitFloat) where {V<:BitInteger} =
    isinteger(default) && typemin(V) <= default <= typemax(V) ? unsafe_trunc(V, default) : default
@inline as_value(::Type{Bool}, default::BitInteger) = 0 <= default <= 1 ? default == 1 : default
@inline as_value(::Type{V}, default::Union{BitReal,Complex{<:BitReal}}) where {V<:BitComplex} =
    isequal(V(default), default) ? V(default) : default
@inline as_value(::Type{V}, default::BitReal) where {V<:BitFloat} =
    isequal(V(default), default) ? V(default) : default

"One `T` as bytes that are 0xff in its fields and 0 in its padding."
function field_mask(::Type{T}) where {T}
    isprimitivetype(T) && return fill(0xff, sizeof(T))
    mask = zeros(UInt8, sizeof(T))
    for (i, F) in enumerate(fieldtypes(T))
        mask[fieldoffset(T, i) .+ (1:sizeof(F))] = field_mask(F)
    end
    return mask
end

"The `T` whose bytes begin those of `value`, which is at least as large."
@inline function leading(::Type{T}, value) where {T}
    box = Ref(value)
    return GC.@preserve box unsafe_load(Ptr{T}(pointer_from_objref(box)))
end

# Numbers convert without a `Ref`, whose pointer Julia's inliner counts as a call. A user's helper
# around a table operation then stays cheap enough to be inlined.
@inline leading(::Type{T}, word::UInt64) where {T<:BitReal} = reinterpret(T, word % bits_type(T))

"The unsigned integer of a number's size."
@inline bits_type(::Type{T}) where {T<:BitInteger} = unsigned(T)
@inline bits_type(::Type{T}) where {T<:BitFloat} = Base.uinttype(T)

@inline zeroed(::Type{T}) where {T} = leading(T, ntuple(_ -> UInt64(0), Val(cld(sizeof(T), 8))))

"The bytes of a value of up to 8 bytes, at the low end of a word."
@inline function as_word(value::T) where {T}
    box = Ref(UInt64(0))
    GC.@preserve box unsafe_store!(Ptr{T}(pointer_from_objref(box)), value)
    return box[]
end

@inline as_word(value::T) where {T<:BitReal} = reinterpret(bits_type(T), value) % UInt64
