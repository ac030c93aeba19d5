@testset "chunks give the same table as one vector" begin
    keys = filter(state -> count_ones(state) == 6, UInt32(0):UInt32(2^14))
    for ordered in (keys, reverse(keys))
        index = Index(Iterators.partition(ordered, 100))
        @test KeyLink.bytes(index) == KeyLink.bytes(Index(ordered))
        @test collect(Base.keys(index)) == ordered
    end
    @test find(Index([1:3, 4:3, 10:12]), 10) == 4
    @test find(Index([[1, 2], Int[], [5]]), 5) == 3
    @test isempty(Index(Vector{UInt64}[]))
end

@testset "bad input" begin
    @test_throws "until position 3, where 2 follows 5" Index([[1, 5], [2]])
    @test_throws "no chunks" Index(())
    @test_throws "collect the keys" Index(Set([1, 2]))
    @test_throws ArgumentError Index(([1], UInt8[2]))
    @test_throws "floats are refused" Index(([1], [2.0]))
    @test_throws DomainError Index(i < 3 ? [i] : sqrt(-i) for i in 1:3)
end
