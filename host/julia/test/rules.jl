using KeyLink: Rule, filter_keys, forbid, lower_bound

@testset "a rule gives the index of its keys" begin
    rule = sum(sum(Rule(18), 1; equals=6), 0:17; equals=3, mod=18)
    listed = filter(key -> count_ones(key) == 6 && sum(digits(key; base=2, pad=18) .* (0:17)) % 18 == 3,
                    UInt64(0):UInt64(2^18 - 1))
    @test count(rule) == 1038
    @test KeyLink.bytes(Index(rule)) == KeyLink.bytes(Index(listed))
    @test keytype(Index{Int32}(rule)) == Int32
    @test isempty(Index(sum(rule, 1; equals=7)))
    @test count(Rule(128)) == big(2)^128
    @test repr(rule) == "KeyLink.Rule with 1038 keys"
end

@testset "sites count from 1" begin
    @test collect(keys(Index(forbid(Rule(2), 1 => 1, 2 => 0)))) == [0, 2, 3]
    spins = sum(Rule(2; values=3, bits=[2, 70]), [0 1 -1; 0 2 -2]; between=(2, 3))
    @test collect(keys(Index(spins | forbid(spins, Dict(1 => 0))))) == UInt128[4, 5]
    @test_throws "no site 3 among 2" forbid(Rule(2), 3 => 1)
    @test_throws "no site 0" forbid(Rule(2), 0 => 1)
    @test_throws "site 2 has 0 values" Rule(2; values=[2, 0])
    @test_throws "3 charges for 2 sites" sum(Rule(2), 1:3; equals=0)
    @test_throws "must be integers" sum(Rule(2), 0.5; equals=0)
    @test_throws "not 200" Rule(200)
end

@testset "a filter streams chunks" begin
    whole, reports = Index(sum(Rule(12), 1; equals=6)), []
    kept = filter_keys(chunk -> chunk .% 3 .== 0, whole; chunk_size=400,
                       progress=(done, _) -> push!(reports, done))
    @test collect(keys(kept)) == filter(key -> key % 3 == 0, collect(keys(whole)))
    @test reports == [400, 800, 924]
    @test isempty(filter_keys(chunk -> chunk .> 0, Index(Int[])))
    @test_throws "hashed" filter_keys(identity, Index([3, 1, 2]))
    @test_throws "not a vector of Bool" filter_keys(identity, whole)
end

@testset "lower_bound is searchsortedfirst" for listed in ((1:2000) .^ 4, (2000:-1:1) .^ 2)
    index, queries = Index(listed), [listed[1:97:end]; listed[1:89:end] .+ 1; -5; 2^62]
    expected = searchsortedfirst.((listed,), queries; rev=listed[1] > listed[2])
    @test lower_bound(index, queries) == lower_bound.(index, queries) == expected
    @test run_kernel(Kernels.Each{lower_bound}(), Int, queries, index) == expected
    @test_throws "hashed" lower_bound(Index([3, 1, 2]), 2)
end

add_amplitude!(map, key) = add!(map, key, 1 - 2im).value

@testset "complex sums, and a warning of refused inserts" begin
    map = add!(HashMap{Int,ComplexF32}(), [7, 7], 0.5im)
    @test run_kernel(Kernels.Each{add_amplitude!}(), ComplexF32, [7, 7], map) == [1 - im, 2 - 3im]
    @test_logs length(map)
    for call in (length, KeyLink.items, freeze, table -> KeyLink.save(tempname(), table))
        run_kernel(Kernels.Each{add_amplitude!}(), ComplexF32, collect(1:200), empty!(map))
        @test_logs (:warn, r"refused inserts") call(map)
        @test_logs call(map)
    end
    run_kernel(Kernels.Each{add_amplitude!}(), ComplexF32, collect(1:200), empty!(map))
    @test KeyLink.was_full(map)
    @test_logs length(map)
end
