using KeyLink: INSERTED, NO_ROOM, PRESENT, capacity, set_growth!, statistics, was_full
using Serialization

@testset "random batches agree with a Dict: $K => $V" for (K, V) in (
    (UInt32, Int32), (Int128, Float64)
)
    random, map, model = Xoshiro(7), HashMap{K,V}(), Dict{K,V}()
    pool = K[typemax(K), typemax(K) - 1, 0, rand(random, K, 3000)...]
    rules = (insert! => (a, _) -> a, assign! => (_, b) -> b, add! => +, min! => min, max! => max)
    for round in 1:60
        keys = unique(rand(random, pool, 300))
        values, mask = V.(rand(random, -99:99, length(keys))), rand(random, Bool, length(keys))
        present = haskey.(Ref(model), keys)
        if round % 4 == 0
            outcomes = fill(false, length(keys))
            erase!(map, keys; mask, outcomes)
            foreach(key -> delete!(model, key), keys[mask])
            @test outcomes == mask .& present
        else
            write!, combine = rand(random, rules)
            outcomes, results = fill(NO_ROOM, length(keys)), fill(V(7), length(keys))
            write!(map, keys, values; mask, outcomes, results)
            mergewith!(combine, model, Dict(keys[mask] .=> values[mask]))
            @test outcomes == ifelse.(mask, ifelse.(present, PRESENT, INSERTED), NO_ROOM)
            @test results == ifelse.(mask, get.(Ref(model), keys, 0), 7)
        end
        round % 20 == 0 && GC.gc(false)
        @test length(map) == length(model)
    end
    @test Dict(map) == model
    @test get(map, pool, -1) == get.(Ref(model), pool, -1)
    @test length(map.storage.allocator.buffers) == 1
end

@testset "as a Dict and a Set" begin
    map = HashMap{Int,Int}()
    map[3] = 30
    map[3] += 1
    @test (get!(map, 3, 0), get!(map, 4, 40)) == (31, 40)
    @test add!(map, 4, 2) == (outcome=PRESENT, value=42)
    @test map == Dict(3 => 31, 4 => 42) && sort(collect(keys(map))) == [3, 4]
    @test (pop!(map, 3), pop!(map, 3, nothing), haskey(map, 3)) == (31, nothing, false)
    @test_throws KeyError map[3]
    @test isempty(delete!(copy(map), 4)) && isempty(empty!(deepcopy(map))) && length(map) == 1
    @test add!(map, [5, 5, 4], 1) == Dict(4 => 43, 5 => 2)
    @test startswith(repr(map), "HashMap{Int64, Int64} with 2 keys (capacity ")

    set = push!(HashSet(UInt32[5]), 6, 7)
    @test set == Set(5:7) && 5 in set && !(2^32 + 5 in set) && !(-1 in set)
    @test (insert!(set, 8), insert!(set, 8)) == (INSERTED, PRESENT)
    @test (erase!(set, 8), erase!(set, 8)) == (true, false)
    @test setdiff!(union!(set, 1:3), [2, 6]) == Set([1, 3, 5, 7])
    @test union!(set, HashSet(UInt32[9])) == Set(1:2:9)
    @test find(freeze(set), [9, 1, 2]) == [5, 1, 0]
    @test filter!(>(4), set) === set == Set([5, 7, 9])
end

@testset "calls for one key on another device" begin
    map, set = HashMap{Int,Int}(device=Elsewhere()), HashSet{Int}(device=Elsewhere())
    foreach(key -> (add!(map, key % 100, 1); push!(set, key)), 1:200)
    @test (map[7], get(map, 100, -1), erase!(map, 7), erase!(map, 7)) == (2, -1, true, false)
    @test length(map) == 99 && set == Set(1:200) && !(0 in set)
    @test estimate(add!(DistinctCounter(device=Elsewhere()), 7)) ≈ 1 rtol = 0.01
end

@testset "IDs count from 1, through growth and after empty!" begin
    map = HashMap{Int,Int}()
    @test sort(collect(values(number!(map, [1:5000; 1:5000])))) == 1:5000
    @test number!(empty!(map), 77) == (outcome=INSERTED, value=1)
    @test map[77] == 1
end

@testset "lookups in place, and compacted" begin
    map = HashMap([2, 4, 6], [20, 40, 60])
    results = fill(-1, 4)
    found = lookup!(fill(false, 4), map, 1:4; mask=(1:4) .!= 2, results)
    @test found == [0, 0, 0, 1] && results == [-1, -1, -1, 40]
    positions = zeros(Int, 4)
    @test compact!(positions, map, 1:7; results) == 3
    @test sort(positions) == [0, 2, 4, 6] && results[1:3] == 10positions[1:3]
    @test compact!(zeros(Int, 1), map, 1:7) == 3
end

@testset "growth" begin
    set = insert!(set_growth!(HashSet{Int}(capacity=10), 0), 1:200; outcomes=fill(PRESENT, 200))
    @test was_full(set)
    @test capacity(sizehint!(set, 200)) == 200 && !was_full(set)
    @test length(insert!(set, 1:200)) == 200
    @test statistics(erase!(set, 1:10)).keys == 190
    @test statistics(KeyLink.rehash!(set)).erased == 0
    @test capacity(KeyLink.rehash!(set, 0)) == 190

    set_growth!(set, 2; limit=400)
    @test_throws "capacity limit of 400" insert!(set, 1:5000)
    @test capacity(set) == 400 && KeyLink.View(set).words[3] == 400 && 11 in set
end

@testset "merging, freezing and saving" begin
    for (rule, value) in (insert! => 5, assign! => 3, add! => 8, min! => 3, max! => 5)
        @test merge!(HashMap([1], [5]), HashMap([1, 2], [3, 4]); rule) == Dict(1 => value, 2 => 4)
    end
    map = HashMap([1, 2], [3, 4])
    @test freeze(map) isa FrozenMap{Int,Int} && freeze(map) == map
    loaded = KeyLink.load(KeyLink.bytes(map))
    @test length(add!(loaded, 1:1000, 1)) == 1000 && loaded[2] == 5 && map[2] == 4
    stream = IOBuffer()
    serialize(stream, (map, HashSet([1])))
    copies = deserialize(seekstart(stream))
    @test copies == (map, Set([1])) && copies isa Tuple{HashMap,HashSet}
end

@testset "bad input" begin
    map = HashMap{UInt32,Int32}()
    @test_throws "at most 16 bytes" HashSet{NTuple{3,Int}}()
    @test_throws "4 or 8 bytes" HashMap{Int,ComplexF64}()
    @test_throws "the capacity is -1" HashSet{Int}(capacity=-1)
    @test_throws "growth factor" set_growth!(map, 0.5)
    @test_throws "key -1 at position 2 does not fit" add!(map, [1, -1], 1)
    @test_throws "the query is Float64" map[1.5] = 1
    @test_throws InexactError map[1] = 1.5
    @test_throws "strided array" lookup!(falses(1), map, [1])
    @test_throws "IDs need integers" number!(HashMap{Int128,Float64}(), 1)
    @test_throws "the rule is" merge!(map, map; rule=*)
    @test_throws ArgumentError merge!(map, HashMap{Int,Int}())
    @test isempty(map)
end
