# usage: julia --project=host/julia runtests.jl [FILE...], where a file is "index", for example
using KeyLink, Random, Test
using KeyLink: KeyLinkError, layout

const LAYOUTS = (:hashed, :trie, :sorted)
const INTEGERS = (Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64, Int128, UInt128)

struct Padded
    flag::UInt8
    number::Int64
end

"`Padded` items whose padding is filled with `byte`."
function with_padding(items::Vector{Padded}, byte)
    dirty = copy(items)
    GC.@preserve dirty for i in eachindex(dirty), offset in 1:7
        unsafe_store!(Ptr{UInt8}(pointer(dirty, i)) + offset, byte)
    end
    return dirty
end

include("support/checkout.jl")
include("support/compiler.jl")
include("support/elsewhere.jl")
include("support/kernels.jl")
include("support/kinds.jl")

"The answers of a kernel's code, run on the CPU one item at a time."
function run_kernel(kernel, O, input, table; debug=false)
    @nospecialize
    thread = Compiler.on_cpu(kernel, Kernels.signature(O, eltype(input), table); debug)
    output, words = Vector{O}(undef, length(input)), KeyLink.View(table).words
    GC.@preserve output input table for i in eachindex(input)
        invokelatest(thread, UInt(pointer(output, i)), UInt(pointer(input, i)), words)
    end
    return output
end

include("support/stand_ins.jl")

const FILES = ["index", "frozen_map", "rows", "chunks", "factorize", "bulk", "files", "memory",
               "library", "mutable", "multimap", "counter", "kernels", "mutable_kernels",
               "every_kind", "base", "inputs", "threads", "rules", "shapes", "partition"]

# An installed package has no repository around it.
isfile(MANUAL) && push!(FILES, "abi", "examples", "manual")

@testset verbose = true "KeyLink" begin
    @testset "$file" for file in (isempty(ARGS) ? FILES : ARGS)
        include("$file.jl")
    end
end
