# Where memory is. The CUDA.jl extension adds a `Place` for a GPU by extending these functions.

abstract type Place end
struct CPU <: Place end

"The place of an array, or the place that an array type names."
place(::Union{AbstractArray,Base.RefValue}) = CPU()
place(::Type{<:Union{Array,Base.Experimental.Const}}) = CPU()  # KernelAbstractions' @Const
place(here::Place) = here
place(other) = throw(ArgumentError("a device is Array, CuArray or a CuDevice, not $other"))

cdevice(::CPU) = CDevice(1, 0)

array_type(::CPU, ::Type{T}) where {T} = Array{T}

"Calls `f(stream)` with the place's device current, and the task's stream on it."
@inline with_stream(f, ::CPU) = f(C_NULL)

"Returns an array's memory to its pool ahead of the garbage collector, where that is possible."
release!(::Array) = nothing

Base.show(io::IO, ::CPU) = print(io, "the CPU")

"The place whose stream orders a call that touches all of these."
worker(here::Place) = here
function worker(a::Place, b::Place, others::Place...)
    a isa CPU || b isa CPU || a == b ||
        throw(ArgumentError("one call cannot use memory on both $a and $b"))
    return worker(a isa CPU ? b : a, others...)
end

new_array(here::Place, ::Type{T}, dims) where {T} =
    with_stream(_ -> array_type(here, T)(undef, dims), here)

"The items of an array as a vector with a stride, copied only if they have none."
strided(items::StridedVector) = items
strided(items::DenseArray) = vec(items)
strided(items::DenseVector) = items
strided(items::AbstractArray) = vec(new_array(place(items), eltype(items), size(items)) .= items)

"As `strided`, with the items converted to `T`."
strided(::Type{T}, items::AbstractArray) where {T} = eltype(items) == T ? strided(items) :
    vec(new_array(place(items), T, size(items)) .= items)

"An array that the library writes to, as a vector with a stride."
writable(items::Union{StridedVector,DenseArray}) = strided(items)
writable(::Nothing) = nothing
writable(items) = throw(ArgumentError("an output must be a strided array, not $(typeof(items))"))

"Turns the library's positions into Julia's."
add_one!(positions) = with_stream(_ -> positions .+= one(eltype(positions)), place(positions))

"Taking a `CuArray`'s pointer also orders its earlier work, and its release, on the task's stream."
address(items) = Ptr{Cvoid}(UInt(pointer(items)))

carray(items::StridedVector{T}) where {T} = CArray(
    address(items), length(items), stride(items, 1) * Base.elsize(Vector{T}), ctype(T),
    cdevice(place(items)))

"One item in host memory. The caller preserves `item`."
@inline carray(item::Base.RefValue{T}) where {T} =
    CArray(pointer_from_objref(item), 1, sizeof(T), ctype(T), cdevice(CPU()))

"One item that stands for an array of `count` equal ones."
struct Repeated{T}
    item::Base.RefValue{T}
    count::Int
end

place(::Repeated) = CPU()

carray(items::Repeated{T}) where {T} =
    CArray(pointer_from_objref(items.item), items.count, 0, ctype(T), cdevice(CPU()))
