@testset "codes count from 1, in order of first appearance" begin
    keys = rand(Xoshiro(11), UInt64(1):UInt64(300), 2000)
    (; codes, index) = KeyLink.factorize(keys)
    @test codes == indexin(keys, unique(keys))
    @test key_at(index, codes) == keys
    @test isempty(KeyLink.factorize(UInt64[]).codes)
end
