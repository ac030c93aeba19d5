@testset "codes count from 1, in order of first appearance" begin
    keys = rand(Xoshiro(11), UInt64(1):UInt64(300), 2000)
    (; codes, index) = KeyLink.factorize(keys)
    @test codes == indexin(keys, unique(keys))
    @test key_at(index, codes) == keys
    @test isempty(KeyLink.factorize(UInt64[]).codes)
end

@testset "unique agrees with Base" for keys in (
    rand(Xoshiro(12), -300:300, 2000), [(rand(Xoshiro(i), 1:5), i % 3) for i in 1:99], Int8[]
)
    @test KeyLink.unique(keys) == unique(keys)
    found = KeyLink.unique(keys; return_inverse=true, return_counts=true, sorted=true)
    @test found.keys == sort(unique(keys))
    @test found.keys[found.inverse] == keys
    @test found.counts == [count(==(key), keys) for key in found.keys]
    @test propertynames(KeyLink.unique(keys; return_counts=true)) == (:keys, :counts)
end
