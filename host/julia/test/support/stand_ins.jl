# What the manual uses of CUDA.jl and MPI.jl, for one CPU. `@cuda` compiles its kernel to PTX, and
# then runs that code on the CPU, one thread after another.
module StandIns

using KeyLink, Test
using ..Main: Compiler, Kernels, run_kernel

export CUDA, MPI, CuArray, CuPtr, CuVector, CuDynamicSharedArray, @cuda
export cu, devices, device!, stream, threadIdx, blockIdx, blockDim, sync_threads

const CUDA = (; zeros)
const MPI = (Init=Returns(nothing), COMM_WORLD=nothing, Comm_rank=Returns(0), bcast=(x, _) -> x,
             Bcast! = (x, _) -> x)
const CuArray, CuPtr, CuVector = Array, Ptr, Vector

cu(table) = table
devices() = (0,)
device!(f, _) = f()
stream() = (handle=C_NULL,)

struct DeviceVector{T} <: AbstractVector{T}
    at::Ptr{T}
    length::Int
end

@inline Base.size(vector::DeviceVector) = (vector.length,)
@inline Base.pointer(vector::DeviceVector) = vector.at
@inline Base.getindex(vector::DeviceVector, i::Int) = unsafe_load(vector.at, i)
@inline Base.setindex!(vector::DeviceVector{T}, item, i::Int) where {T} =
    unsafe_store!(vector.at, convert(T, item), i)

const POSITION = Ptr{NTuple{3,Int}}(Libc.malloc(24))
const SHARED = Ptr{UInt8}(Libc.malloc(48 * 1024))

@inline threadIdx() = (x=unsafe_load(POSITION)[1],)
@inline blockIdx() = (x=unsafe_load(POSITION)[2],)
@inline blockDim() = (x=unsafe_load(POSITION)[3],)
@inline CuDynamicSharedArray(::Type{UInt8}, count) = DeviceVector(SHARED, count)
@inline sync_threads() = nothing

argument(vector::Vector) = DeviceVector(pointer(vector), length(vector))
argument(table::KeyLink.Table) = KeyLink.for_kernel(table)
argument(other) = other

@inline call(_, (f, arguments)) = (@inline(f(arguments...))::Nothing; true)

function launch(f, arguments...; threads=1, blocks=1, shmem=0)
    # Only in a block of one thread can a barrier be skipped.
    shmem > 0 && ((threads, blocks) = (1, threads * blocks))
    kernel, input, unused = Kernels.Each{call}(), [(f, map(argument, arguments))], HashSet{Int}()
    ptx = Compiler.ptx(kernel, Kernels.signature(Bool, eltype(input), unused))
    @test !occursin(r"\bcall\b", ptx)
    GC.@preserve arguments for block in 1:blocks, thread in 1:threads
        unsafe_store!(POSITION, (thread, block, threads))
        run_kernel(kernel, Bool, input, unused)
    end
end

macro cuda(words...)
    options = [Expr(:kw, word.args...) for word in words[1:(end - 1)]]
    return esc(:($launch($(words[end].args...); $(options...))))
end

"Runs `code` with the stand-ins, in a new folder. A line that ends in `# gives VALUE` is a test."
function run_code(scope, code)
    code = replace(code, r"^using (CUDA|MPI)\b"m => "using Main.StandIns",
                   r"^(.*\S) +# gives (.*)$"m => s"Main.@test (\1) == \2")
    mktempdir(folder -> cd(() -> include_string(scope, code), folder))
end

end
