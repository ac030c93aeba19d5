@testset "estimates" begin
    counter = DistinctCounter()
    @test estimate(counter) == 0 && precision(counter) == 14
    @test estimate(add!(counter, 1:100_000)) ≈ 100_000 rtol = 0.03
    before = copy(counter)
    @test estimate(add!(add!(counter, UInt32.(1:1000)), 5)) == estimate(before)
    merge!(counter, add!(DistinctCounter{UInt8}(), 50_001:200_000))
    @test KeyLink.bytes(counter) == KeyLink.bytes(add!(DistinctCounter(), 1:200_000))
    loaded = KeyLink.load(DistinctCounter{UInt8}, KeyLink.bytes(counter))
    @test estimate(loaded) == estimate(counter)
    @test estimate(empty!(counter)) == 0 < estimate(before)
    @test occursin("with about 2 keys", repr(add!(counter, [7, 3, 7])))
end

@testset "bad input" begin
    @test_throws "precision" DistinctCounter(precision=3)
    @test_throws "precision" merge!(DistinctCounter(), DistinctCounter(precision=10))
end
