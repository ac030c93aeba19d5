# Where memory is. The CUDA.jl extension adds a `Place` for a GPU by extending these functions.

abstract type Place end
struct CPU <: Place end

"The place of an array, or the place that an array type names."
place(::Union{AbstractArray,Base.RefValue}) = CPU()
place(::Type{<:Union{Array,Base.Experimental.Const}}) = CPU()  # KernelAbstractions' @Const
place(here::Place) = here
place(other) = throw(ArgumentError("a device is Array, CuArray or a CuDevice, not $other"))

cdevice(::CPU) = CDevice(Int32(DEVICE_CPU), 0)

array_type(::CPU, ::Type{T}) where {T} = Array{T}

"Calls `f(stream)` with the place's device current, and the task's stream on it."
@inline with_stream(f, ::CPU) = f(C_NULL)

"Returns an array's memory to its pool ahead of the garbage collector, where that is possible."
release!(::Array) = nothing

Base.show(io::IO, ::CPU) = print(io, "the CPU")

"The place whose stream orders a call that touches all of these."
work_place(here::Place) = here
function work_place(a::Place, b::Place, others::Place...)
    a isa CPU || b isa CPU || a == b ||
        throw(ArgumentError("one call cannot use memory on both $a and $b"))
    return work_place(a isa CPU ? b : a, others...)
end

new_array(here::Place, ::Type{T}, dims) where {T} =
    with_stream(_ -> array_type(here, T)(undef, dims), here)

"Taking a `CuArray`'s pointer also orders its earlier work, and its release, on the task's stream."
address(items) = Ptr{Cvoid}(UInt(pointer(items)))
