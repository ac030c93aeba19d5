@testset "answers agree with a Dict, $chosen" for chosen in LAYOUTS
    random = Xoshiro(3)
    keys = sort!(unique(rand(random, UInt32(0):UInt32(10^5), 20_000)))
    values = rand(random, ComplexF64, length(keys))
    queries = rand(random, -10:(10^5 + 10), 100, 50)
    index = Index(keys; layout=chosen, keep_keys=true)
    positions = Dict(zip(keys, eachindex(keys)))
    @test find(index, queries) == get.(Ref(positions), queries, 0)
    @test get(index, queries', -1) == get.(Ref(positions), queries', -1)
    @test find!(zeros(Int32, 100, 50), index, queries) == find(index, queries)
    @test find!(view(zeros(Int, 2, 5000), 1, :), index, queries) == vec(find(index, queries))
    @test key_at(index, [7 1; 2 2]) == keys[[7 1; 2 2]]
    @test get(FrozenMap(keys, values; layout=chosen), queries, -1) ==
          get.(Ref(Dict(zip(keys, values))), queries, -1)
end

@testset "bad input" begin
    index = Index(1:3)
    @test key_at(index, Int[]) == Int[]
    @test_throws ArgumentError find(index, Any[1])
    @test_throws ArgumentError find(Index([(1, 2)]), [(0x1, 0x2)])
    @test_throws DimensionMismatch find!(zeros(Int, 2), index, [1])
    @test_throws "must be Int32 or Int64" find!([0.0], index, [1])
    @test_throws "use Int64" compact!(Int32[0], HashSet([7]), 1:(2^31))
    @test_throws "use Int64" retrieve!(Int32[0], nothing, MultiMap([7], [1]), 1:(2^31))
    @test_throws BoundsError key_at(index, [1, 4])
    @test_throws BoundsError key_at(index, [0])
end
