# The ring's lowest energy at momentum 2π / SITES: complex vectors, and lookups that miss.
# 16 sites give -6.5234070574.
# usage: julia momentum.jl [SITES] [--gpu]
include("heisenberg.jl")
include("solve.jl")

const SITES = size_argument(16)
const index = momentum_basis(SITES, 1; device=DEVICE)
println(index)
energy = lowest_energy(x -> product(momentum_row, x, index, SITES, 1), ComplexF64, length(index))
println("energy ", round(energy; digits=10))
