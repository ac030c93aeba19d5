# Writes the PTX of the Julia package's test kernels to a folder.
# usage: julia --project=host/julia write_ptx.jl FOLDER
const SUPPORT = joinpath(@__DIR__, "..", "..", "..", "host", "julia", "test", "support")
include(joinpath(SUPPORT, "kernels.jl"))
include(joinpath(SUPPORT, "compiler.jl"))

length(ARGS) == 1 || error("usage: write_ptx.jl FOLDER")
folder = mkpath(only(ARGS))
for (name, kernel, signature) in [Kernels.catalogue(); Kernels.mutable_catalogue()]
    write(joinpath(folder, "$name.ptx"), Compiler.ptx(kernel, signature))
end
