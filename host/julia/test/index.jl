@testset "$K keys, $chosen" for K in INTEGERS, chosen in LAYOUTS
    keys = K[typemax(K) - 90, typemax(K) - 7, typemax(K)]
    index = Index(keys; layout=chosen, keep_keys=true)
    @test layout(index) == chosen
    @test [index[key] for key in keys] == 1:3
    @test [key_at(index, i) for i in 1:3] == keys
    @test !haskey(index, typemax(K) - 1)
end

@testset "as a collection" begin
    index = Index([9, 4, 1])
    @test index isa AbstractDict{Int,Int}
    @test length(index) == 3
    @test collect(index) == [9 => 1, 4 => 2, 1 => 3]
    @test collect(keys(index)) == [9, 4, 1]
    @test isempty(collect(keys(Index(Int[]))))
    @test 4 in keys(index) && !(5 in keys(index))
    @test (get(index, 4, :absent), get(index, 5, :absent)) == (2, :absent)
    @test (get(() -> :absent, index, 4), get(() -> :absent, index, 5)) == (2, :absent)
    @test (find(index, 1), find(index, 2)) == (3, 0)
    @test getindex.(index, [1, 9]) == [3, 1]
    @test_throws KeyError(5) index[5]
    @test_throws BoundsError key_at(index, 0)
    @test_throws BoundsError key_at(index, 4)
    @test occursin(r"^Index\{Int64\} with 3 keys \(\w+, \d+ bytes on the CPU\)$", repr(index))
    @test repr(MIME"text/plain"(), index) == repr(index)
end

@testset "keys are compared by value" begin
    index = Index(UInt32[5])
    @test find.(index, (5, 0x05, Int128(5), 2^32 + 5, -1, UInt128(2)^64 + 5)) == (1, 1, 1, 0, 0, 0)
end

@testset "ranges as keys" for source in (3:7:500, 90:-1:1, Base.OneTo(5))
    @test KeyLink.bytes(Index(source)) == KeyLink.bytes(Index(collect(source)))
    @test find(Index(source), source) == eachindex(source)
end

@testset "assume_present" begin
    keys = unique(rand(Xoshiro(2), UInt64, 10_000))
    index = Index(keys; assume_present=true)
    @test KeyLink.nbytes(index) < KeyLink.nbytes(Index(keys))
    @test [index[key] for key in keys] == eachindex(keys)
    @test_throws "assume_present" haskey(index, keys[1])
end

@testset "bad input" begin
    @test_throws "the keys are Bool" Index([true])
    @test_throws "isbits" Index(["a"])
    @test_throws "isbits" Index(Any[1])
    @test_throws "2 dimensions" Index([1 2; 3 4])
    @test_throws "layout is :tree" Index([1]; layout=:tree)
    @test_throws "a device is" Index([1]; device=:gpu)
    @test_throws "negative" Index([1]; scratch_bytes=-1)
    @test_throws "needs at least" Index([1]; scratch_bytes=100)
    @test_throws ArgumentError Index([3, 1, 2]; layout=:trie)
    @test_throws "keep_keys" key_at(Index([3, 1, 2]), 1)
end

@testset "tuning for products" begin
    basis = filter(state -> count_ones(state) == 10, 0:(2^20 - 1))
    tuned = Index(basis; tune=:products)
    @test tuned.storage.info.reads_per_lookup < Index(basis).storage.info.reads_per_lookup
    @test KeyLink.find(tuned, basis) == eachindex(basis)
    @test_throws "tune is :fast" Index(basis; tune=:fast)
end
