# What both CUDA.jl extensions do: a GPU as a `Place`, and a table as a kernel argument.

using Adapt: Adapt, adapt
using KeyLink: KeyLink, HostTable

struct GPU <: KeyLink.Place
    device::CUDA.CuDevice
end

GPU() = GPU(CUDA.device())

storage(array::CUDA.CuArray) = array
storage(wrapper) = storage(parent(wrapper))

KeyLink.place(array::CUDA.AnyCuArray) = GPU(CUDA.device(storage(array)))
KeyLink.place(::Type{<:CUDA.CuArray}) = GPU()
KeyLink.place(device::CUDA.CuDevice) = GPU(device)

KeyLink.cdevice(gpu::GPU) = KeyLink.CDevice(Int32(KeyLink.DEVICE_CUDA), CUDA.deviceid(gpu.device))

KeyLink.array_type(::GPU, ::Type{T}) where {T} = CUDA.CuArray{T}

KeyLink.with_stream(f, gpu::GPU) =
    CUDA.device!(() -> f(Ptr{Cvoid}(CUDA.stream().handle)), gpu.device)

KeyLink.release!(array::CUDA.CuArray) = CUDA.unsafe_free!(array)

KeyLink.is_out_of_memory(::CUDA.OutOfGPUMemoryError) = true

Base.show(io::IO, gpu::GPU) = print(io, "GPU ", CUDA.deviceid(gpu.device))

# Every later use of the table takes the buffer's pointer first, and CUDA.jl then throws.
CUDA.unsafe_free!(table::HostTable) =
    KeyLink.writing(() -> KeyLink.release!(table.storage.buffer), table.storage)

Adapt.adapt_structure(to::CUDA.KernelAdaptor, table::HostTable) = KeyLink.reading(table.storage) do
    argument = KeyLink.for_kernel(table, GPU())
    # Adapting the buffer at every launch orders its use, and its release, on the kernel's stream.
    adapt(to, table.storage.buffer)
    argument
end
