@testset "agrees with a search" begin
    keys, queries = rand(Xoshiro(8), 1:300, 2000), collect(-5:320)
    table = KeyLink.extend(MultiMap(keys[1:900], collect(1:900)), keys[901:end], 901:2000)
    matches = [findall(==(query), keys) for query in queries]
    @test length(table) == 2000 && sort(Base.keys(table)) == sort(unique(keys))
    @test count(table, queries) == count.(table, queries) == length.(matches)
    @test equal_range.(table, queries) == matches
    (; positions, values) = retrieve(table, queries)
    @test values == reduce(vcat, matches) && queries[positions] == keys[values]
    @test equal_range(KeyLink.load(KeyLink.bytes(table)), 7) == findall(==(7), keys)
end

@testset "outer retrieval and bad input" begin
    table = MultiMap([7, 3, 7], [1, 2, 3])
    @test retrieve(table, [7, 5]; outer=true, default=-1) ==
          (positions=[1, 1, 2], values=[1, 3, -1], found=[true, true, false])
    @test haskey(table, 3) && !haskey(table, 5)
    @test startswith(repr(table), "MultiMap{Int64, Int64} with 3 pairs")
    positions = [0]
    @test_throws ArgumentError retrieve!(positions, nothing, table, [7])
    @test positions == [0]
    @test_throws "floats are refused" count(table, 1.5)
end
