# Kernels that use the package's device methods, and need nothing from CUDA.jl.
module Kernels

using KeyLink

@inline function thread_number()
    block = ccall("llvm.nvvm.read.ptx.sreg.ctaid.x", llvmcall, UInt32, ())
    threads = ccall("llvm.nvvm.read.ptx.sreg.ntid.x", llvmcall, UInt32, ())
    thread = ccall("llvm.nvvm.read.ptx.sreg.tid.x", llvmcall, UInt32, ())
    return Int(block) * Int(threads) + Int(thread)
end

@generated load_aligned(at::Ptr{T}) where {T} =
    :(@inline; Core.Intrinsics.pointerref(at, 1, $(Base.datatype_alignment(T))))

@generated store_aligned!(at::Ptr{T}, item) where {T} =
    :(@inline; Core.Intrinsics.pointerset(at, item, 1, $(Base.datatype_alignment(T))))

"A kernel that sets `output[i] = operation(table, input[i])`."
struct Each{operation} <: Function end

function (::Each{operation})(output::Ptr{O}, input::Ptr{I}, count, table) where {operation,O,I}
    i = thread_number()
    if i < count
        answer = @inline operation(table, load_aligned(input + i * sizeof(I)))
        store_aligned!(output + i * sizeof(O), answer::O)
    end
    return
end

signature(O, I, table) = Tuple{Ptr{O},Ptr{I},Int,typeof(KeyLink.for_kernel(table))}

position(index, key) = find(index, key) % UInt32
checked_position(index, key) = haskey(index, key) ? index[key] % UInt32 : UInt32(0)
value(map, key) = get(map, key, valtype(map)(-1))
checked_value(map, key) = haskey(map, key) ? map[key] : valtype(map)(-1)

const KEY_TYPES = (
    u32=UInt32, i32=Int32, u64=UInt64, i64=Int64, u128=UInt128, i128=Int128,
    row=NTuple{3,UInt32}, padded=Tuple{UInt8,UInt64})
const VALUE_TYPES = (f32=Float32, f64=Float64, c128=ComplexF64)
const MAP_TYPES = (u32=(:f32,), u64=(:f64, :c128), u128=(:f64,), row=(:f32, :c128))

"Keys that ascend with `i`, which is at most 2000."
sample(::Type{K}, i) where {K<:Integer} = (K <: Signed ? K(-900) : typemax(K) - K(2000)) + K(i)
sample(::Type{K}, i) where {K<:Tuple} = map(F -> (F == UInt8 ? 1 : i) % F, fieldtypes(K))

sample_values(V) = V.(1:500)
sample_values(::Type{Float64}) = [reinterpret(Float64, KeyLink.UNLIKELY); 2:500]

"Every kernel as `(name, function, signature, a table that it takes)`."
function catalogue()
    kernels = []
    for (k, K) in pairs(KEY_TYPES), layout in (K <: Tuple ? (:hashed,) : (:hashed, :trie, :sorted))
        add(name, operation, O, I, table) =
            push!(kernels, ("$(name)_$layout", Each{operation}(), signature(O, I, table), table))
        keys = sample.(K, 3:3:1500)
        index = Index(keys; layout, keep_keys=true)
        add("index_find_$k", position, UInt32, K, index)
        add("index_checked_$k", checked_position, UInt32, K, index)
        add("index_key_at_$k", key_at, K, Int, index)
        for v in get(MAP_TYPES, k, ())
            V = VALUE_TYPES[v]
            map = FrozenMap(keys, sample_values(V); layout)
            add("map_get_$(k)_$v", value, V, K, map)
            add("map_checked_$(k)_$v", checked_value, V, K, map)
        end
    end
    return kernels
end

include("mutable_kernels.jl")

end
