"""
Lookup tables that GPU kernels can index. Build an [`Index`](@ref) or a [`FrozenMap`](@ref), pass it
to a kernel, and write `table[key]` there. Kernels also write to a [`HashSet`](@ref), a
[`HashMap`](@ref), a [`MultiMapBuilder`](@ref) or a [`DistinctCounter`](@ref), and join with a
[`MultiMap`](@ref).

In a kernel, mark the helpers that take a table `@inline`. One that is not inlined gets the table
through local memory, which makes it several times slower.
"""
module KeyLink

using Serialization: Serialization, AbstractSerializer

export Index, FrozenMap, HashSet, HashMap, MultiMap, MultiMapBuilder, DistinctCounter
export find, find!, key_at, equal_range, retrieve, retrieve!, estimate
export assign!, add!, min!, max!, number!, erase!, lookup!, compact!, freeze

include("location.jl")
include("abi.jl")
include("library.jl")
include("item_types.jl")
include("places.jl")
include("arrays.jl")
include("allocator.jl")
include("lock.jl")
include("owner.jl")
include("tables.jl")
include("queries.jl")
include("build.jl")
include("distinct.jl")
include("partition.jl")
include("rule.jl")
include("lookup.jl")
include("host.jl")
include("device.jl")
include("bulk.jl")
include("mutable.jl")
include("mutable_host.jl")
include("mutable_bulk.jl")
include("mutable_single.jl")
include("mutable_device.jl")
include("multimap.jl")
include("multimap_builder.jl")
include("counter.jl")
include("collections.jl")
include("broadcast.jl")
include("files.jl")

end
