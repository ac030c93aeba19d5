# Kernels that use the package's device methods, and need nothing from CUDA.jl.
module Kernels

using KeyLink
using KeyLink: View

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

signature(O, I, T) = Tuple{Ptr{O},Ptr{I},Int,T}

position(index, key) = find(index, key) % UInt32
checked_position(index, key) = haskey(index, key) ? index[key] % UInt32 : UInt32(0)
value(map, key) = get(map, key, valtype(map)(-1))
checked_value(map, key) = haskey(map, key) ? map[key] : valtype(map)(-1)

const KEY_TYPES = (
    u32=UInt32, i32=Int32, u64=UInt64, i64=Int64, u128=UInt128, i128=Int128,
    row=NTuple{3,UInt32}, padded=Tuple{UInt8,UInt64})
const MAP_KEY_TYPES = KEY_TYPES[(:u32, :u64, :u128, :row)]
const VALUE_TYPES = (f32=Float32, f64=Float64, c128=ComplexF64)

"Every kernel as `(name, function, signature)`. Each serves all the layouts of its key type."
function catalogue()
    kernels = []
    add(name, operation, types...) = push!(kernels, (name, Each{operation}(), signature(types...)))
    for (k, K) in pairs(KEY_TYPES)
        add("index_find_$k", position, UInt32, K, Index{K,View})
        add("index_checked_$k", checked_position, UInt32, K, Index{K,View})
        add("index_key_at_$k", key_at, K, Int, Index{K,View})
    end
    for (k, K) in pairs(MAP_KEY_TYPES), (v, V) in pairs(VALUE_TYPES)
        add("map_get_$(k)_$v", value, V, K, FrozenMap{K,V,View})
        add("map_checked_$(k)_$v", checked_value, V, K, FrozenMap{K,V,View})
    end
    return kernels
end

end
