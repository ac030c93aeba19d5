using LinearAlgebra

foreach(file -> include(joinpath(EXAMPLES, file)), ("heisenberg.jl", "hall_sphere.jl", "cpu.jl"))

"The lowest eigenvalue of a Hermitian map, by Lanczos iteration."
function lanczos(apply, start; steps=120)
    previous, current = zero(start), normalize(start)
    diagonal, beside = Float64[], [0.0]
    for _ in 1:steps
        next = apply(current) - beside[end] * previous
        push!(diagonal, real(dot(current, next)))
        next -= diagonal[end] * current
        push!(beside, norm(next))
        previous, current = current, next / beside[end]
    end
    return eigmin(SymTridiagonal(diagonal, beside[2:steps]))
end

@testset "the ring of 16 sites" begin
    index = ring_basis(16)
    energy = lanczos(x -> product(ring_row, x, index, 16), randn(Xoshiro(4), length(index)))
    @test energy ≈ -7.1422963606 atol = 1e-10
end

@testset "the bonds of $sites sites in a $State" for (sites, State) in (
    (31, UInt32), (32, UInt32), (33, UInt64), (63, UInt64)
)
    bonds = [State(1) << site | State(1) << mod(site + 1, sites) for site in 0:(sites - 1)]
    for state in rand(Xoshiro(7), State, 20) .>> (8 * sizeof(State) - sites)
        expected = [state ⊻ bond for bond in bonds if count_ones(state & bond) == 1]
        @test sort(fold_exchanges(push!, State[], state, sites)) == sort(expected)
    end
end

@testset "its momentum sector" begin
    index = momentum_basis(16, 1)
    @test length(index) == 800
    start = randn(Xoshiro(5), ComplexF64, 800)
    energy = lanczos(x -> product(momentum_row, x, index, 16, 1), start)
    @test energy ≈ -6.5234070574 atol = 1e-10
end

@testset "the kernels" begin
    scope = Module()
    for file in ("kernel.jl", "gpu.jl")
        StandIns.run_code(scope, read(joinpath(EXAMPLES, file), String))
    end
    index, x = ring_basis(8), randn(Xoshiro(6), 70)
    in_kernel = invokelatest(getglobal, scope, :product)
    @test invokelatest(in_kernel, ring_row, x, index, 8) ≈ product(ring_row, x, index, 8)
end

@testset "the Laughlin state of 6 particles" begin
    index, weights = hall_basis(6), pair_weights(6)
    units = eachcol(Matrix(1.0I, length(index), length(index)))
    matrix = stack(x -> product(hall_row, collect(x), index, weights), units)
    @test matrix ≈ matrix'
    @test eigvals(Symmetric(matrix))[1:3] ≈ [0, 0.5857799673, 0.5867147601] atol = 1e-8
end
