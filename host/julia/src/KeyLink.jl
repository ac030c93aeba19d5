"""
Lookup tables that GPU kernels can index. Build an [`Index`](@ref) or a [`FrozenMap`](@ref), pass it
to a kernel, and write `table[key]` there.
"""
module KeyLink

using Serialization: Serialization, AbstractSerializer

export Index, FrozenMap, find, find!, key_at

include("library.jl")
include("structs.jl")
include("item_types.jl")
include("places.jl")
include("allocator.jl")
include("tables.jl")
include("build.jl")
include("lookup.jl")
include("host.jl")
include("device.jl")
include("bulk.jl")
include("files.jl")

end
