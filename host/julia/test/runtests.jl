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

@testset "KeyLink" begin
    @testset "$file" for file in
                         ("index", "frozen_map", "rows", "chunks", "bulk", "files", "memory",
                          "library", "examples", "kernels")
        include("$file.jl")
    end
end
