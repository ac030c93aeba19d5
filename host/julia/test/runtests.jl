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

include("support/kernels.jl")
include("support/compiler.jl")

"The answers of a kernel's code, run on the CPU one item at a time."
function run_kernel(@nospecialize(thread), O, input, table)
    output = Vector{O}(undef, length(input))
    GC.@preserve output input table for i in eachindex(input)
        invokelatest(thread, pointer(output, i), pointer(input, i), KeyLink.View(table).words)
    end
    return output
end

const FILES = ("index", "frozen_map", "rows", "chunks", "bulk", "files", "memory", "library",
               "examples", "mutable", "multimap", "counter", "kernels", "mutable_kernels")

@testset verbose = true "KeyLink" begin
    @testset "$file" for file in (isempty(ARGS) ? FILES : ARGS)
        include("$file.jl")
    end
end
