# What ring.jl, momentum.jl and laughlin.jl share: the command line, and the call to KrylovKit.
using KrylovKit, Random

const ON_GPU = "--gpu" in ARGS
include(ON_GPU ? "gpu.jl" : "cpu.jl")
const DEVICE = ON_GPU ? CuArray : Array

size_argument(default) = parse(Int, get(filter(!=("--gpu"), ARGS), 1, "$default"))

"""
The lowest eigenvalue of the Hermitian map `apply` on `count` numbers of type `T`. KrylovKit's
default `krylovdim` of 30 would keep 144 GB of vectors for 32 sites.
"""
function lowest_energy(apply, T, count; krylovdim=6)
    # A restart holds the old basis and most of a new one, beside a few working vectors.
    vectors = 2 * krylovdim + 2
    println("Lanczos needs about ", Base.format_bytes(vectors * count * sizeof(T)),
            " for $vectors vectors (krylovdim = $krylovdim)")
    start = randn!(DEVICE{T}(undef, count))
    energies, _, info = eigsolve(apply, start, 1, :SR;
                                 ishermitian=true, krylovdim, tol=1e-8, maxiter=1000)
    info.converged >= 1 || error("no convergence after $(info.numops) products")
    return energies[1]
end
