# Counts that 32 bits cannot hold, in little memory. They take minutes, so they run only by name.
using Mmap

@testset "2^31 + 1 keys" begin
    last_key = UInt32(2^31)
    index = Index(Iterators.partition(UInt32(0):last_key, 2^20))
    @test length(index) == index[last_key] == 2^31 + 1
    @test find(index, [2^31 - 1, 2^31, 2^31 + 1]) == [2^31, 2^31 + 1, 0]
    @test key_at(index, [2^31 + 1]) == [last_key]
    @test_throws "use Int64" find!(Int32[0], index, [1])
end

@testset "2^32 + 1 queries in one call" begin
    # Pages that are never written take no memory.
    queries = Mmap.mmap(Vector{UInt8}, 2^32 + 1; shared=false)
    queries[end] = 7
    positions = [0, 0]
    @test compact!(positions, HashSet(UInt8[7]), queries) == 1
    @test positions == [2^32 + 1, 0]
end
