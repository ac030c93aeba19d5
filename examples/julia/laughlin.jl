# The Laughlin state on the sphere, by KrylovKit. It is H's only state of zero energy.
# usage: julia laughlin.jl [PARTICLES] [--gpu]
include("hall_sphere.jl")
include("solve.jl")

const particles = size_argument(8)
const index, weights = hall_basis(particles; device=DEVICE), DEVICE(pair_weights(particles))
println(index)
krylovdim = particles <= 12 ? 30 : 6
energy = lowest_energy(x -> product(hall_row, x, index, weights), Float64, length(index); krylovdim)
println("energy ", round(energy; digits=10))
