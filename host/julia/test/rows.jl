@testset "tuples" begin
    rows = [Int32.((i, -i, 7)) for i in 1:100]
    index = Index(rows)
    @test find(index, rows) == 1:100
    @test key_at(index, 42) === rows[42]
    @test index[(5, -5, 7)] == index[5, -5, 7] == 5
    @test find(index, (5, 5, 7)) == 0
    @test find(index, (2^32 + 5, -5, 7)) == 0
    @test !haskey(index, (2^32 + 5, -5, 7))
    @test get(FrozenMap(rows, 1:100), (2^32 + 5, -5, 7), -1) == -1
    @test_throws ArgumentError index[(5, -5)]
    @test_throws ArgumentError index[5]
    @test_throws "floats are refused" index[(5.0, -5, 7)]
    @test_throws "duplicate key (1, 2) at positions 1 and 2" Index([(1, 2), (1, 2)])
end

@testset "padding hides no duplicate, and may be nested" begin
    rows = [Padded(i, -i) for i in 1:100]
    @test_throws "duplicate" Index([with_padding(rows, 0xaa); with_padding(rows[1:1], 0x55)])
    nested = [(0x01, (Padded(i, i), UInt128(i))) for i in 1:9]
    @test find.(Index(nested), nested) == 1:9
end
