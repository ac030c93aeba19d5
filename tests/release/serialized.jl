# The tables that release 0.1.0 serialised open, and hold what tests/data/release-0.1.0 says.
# usage: julia --project=host/julia tests/release/serialized.jl
using KeyLink, Serialization, Test

# The stream names this type as `Main.Particle`.
struct Particle
    charge::Int8
    id::Int64
end

const FROZEN = joinpath(@__DIR__, "..", "data", "release-0.1.0")
const IDS = (0:99) .* 7919 .% 1009 .- 500
const ABSENT = 1023

@testset "release 0.1.0" begin
    tables = deserialize(joinpath(FROZEN, "tables.jls"))

    @test tables.shuffled isa Index{Int64}
    @test find(tables.shuffled, [IDS; ABSENT]) == [1:100; 0]
    states = filter(n -> count_ones(n) == 6, UInt64(0):UInt64(4095))
    @test KeyLink.layout(tables.trie) == :trie
    @test find(tables.trie, [states; ABSENT]) == [eachindex(states); 0]
    @test [tables.rows[(Int32(id), Int32(i))] for (i, id) in enumerate(IDS)] == 1:100

    @test tables.frozen_map isa FrozenMap{Int64,Particle}
    @test [tables.frozen_map[id] for id in IDS] == Particle.((0:99) .% 3, IDS)
    @test Set(tables.hash_set) == Set(Int128.(IDS) .<< 70)

    expected = Dict(IDS[1:90] .=> (0:89) ./ 2)  # the last ten were erased
    @test Dict(tables.hash_map) == expected
    add!(tables.hash_map, collect(ABSENT:5000), 1.0)  # which grows it
    @test Dict(tables.hash_map) == merge(expected, Dict((ABSENT:5000) .=> 1.0))

    @test length(tables.multimap) == 100
    @test [equal_range(tables.multimap, id) for id in IDS[1:10]] == [i:10:99 for i in 0:9]

    before = estimate(tables.counter)
    @test before ≈ 100 rtol = 0.1
    @test estimate(add!(tables.counter, IDS)) == before

    amplitudes = KeyLink.load(joinpath(FROZEN, "hash_map_complex64.keylink"))
    @test amplitudes isa HashMap{Int64,ComplexF32}
    @test Dict(amplitudes) == Dict(IDS .=> (0:99) .* (1 - 0.5im))
end
