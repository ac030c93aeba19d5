"A stand-in for a GPU, in the CPU's memory. After `spare` allocations, they throw `failure`."
Base.@kwdef mutable struct Elsewhere <: KeyLink.Place
    name::String = "elsewhere"
    device::KeyLink.CDevice = KeyLink.cdevice(KeyLink.CPU())
    spare::Int = typemax(Int)
    failure::Exception = OutOfMemoryError()
    held::Int = 0
end

"Memory that counts as `held` until it is released."
struct Lent <: DenseVector{UInt8}
    bytes::Vector{UInt8}
    here::Elsewhere
end

Base.pointer(lent::Lent) = pointer(lent.bytes)
KeyLink.release!(lent::Lent) = (lent.here.held -= 1)

KeyLink.array_type(here::Elsewhere, ::Type{UInt8}) = function (_, count)
    here.spare == 0 && throw(here.failure)
    here.spare -= 1
    here.held += 1
    return Lent(Vector{UInt8}(undef, count), here)
end

KeyLink.cdevice(here::Elsewhere) = here.device
KeyLink.with_stream(f, ::Elsewhere) = f(C_NULL)
Base.show(io::IO, here::Elsewhere) = print(io, here.name)
