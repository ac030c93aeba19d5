# The ground state of the Heisenberg ring, by KrylovKit. 16 sites give -7.1422963606.
# usage: julia ring.jl [SITES] [--gpu]
include("heisenberg.jl")
include("solve.jl")

const SITES = size_argument(16)
const index = ring_basis(SITES; device=DEVICE)
println(index)
energy = lowest_energy(x -> product(ring_row, x, index, SITES), Float64, length(index))
println("energy ", round(energy; digits=10))
