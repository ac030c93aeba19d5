# Arrays as Julia's packages make them: with `missing`, offset axes, or shared memory.
using KeyLink: bytes

const LOOKUP_KINDS = filter(!=(DistinctCounter), KINDS)

allow_missing(items) = convert(Vector{Union{Missing,eltype(items)}}, items)

@testset "a missing query misses: $(nameof(kind))" for kind in LOOKUP_KINDS
    table = make(kind, UInt64[0, 4, 9])
    @test probe(table, missing) == 0
    @test finds(probe_all, table, [4, missing, 0, 5], [2, 0, 1, 0])
    @test finds(probe_all, table, [missing], [0])
    @test finds(probe_all, table, [big(4), big(2)^64 + 4, big(2)^128 + 4], [2, 0, 0])
end

@testset "missing among wide keys and rows" begin
    @test find(Index(Int128[0, typemax(Int128)]), [missing, 0, typemax(Int128)]) == [0, 1, 2]
    rows = Index([(0, 0), (1, 2)])
    @test find(rows, [missing, (1, 2)]) == find(rows, [(missing, 0), (1, 2)]) == [0, 2]
    @test find(rows, (missing, 0)) == 0
    every_row = Index([(byte,) for byte in 0x00:0xff])
    @test find(every_row, allow_missing([(0x01,)])) == [2]
    @test_throws "position 1 is missing" find(every_row, [missing, (0x01,)])
    @test_throws "floats are refused" find(Index([1]), [missing, 1.0])
end

@testset "a missing key is an error: $(nameof(kind))" for kind in KINDS
    @test_throws r"key at position 2 is missing" make(kind, [1, missing, 3])
    keys = UInt64[9, 4, 1]
    table = make(kind, allow_missing(keys))
    @test typeof(table) == typeof(make(kind, keys)) && bytes(table) == bytes(make(kind, keys))
end

@testset "a missing value is an error: $kind" for kind in (FrozenMap, HashMap, MultiMap)
    @test_throws "the value at position 2 is missing" kind([1, 2], [5, missing])
    @test probe_all(kind([1, 2], allow_missing([5, 6])), [2]) == [6]
end

@testset "missing in writes" begin
    map, keys = HashMap([0, 1], [5, 5]), [1, missing, 2]
    @test_throws "the key is missing" map[missing] = 1
    @test_throws "position 2 is missing" add!(map, keys, 1)
    @test_throws "the mask item at position 2 is missing" add!(map, 1:3, 1; mask=keys .> 1)
    @test_throws "position 2 is missing" KeyLink.extend(MultiMap([1], [1]), keys, 1:3)
    @test map == Dict(0 => 5, 1 => 5)
    @test add!(map, keys, keys; mask=.!ismissing.(keys)) == Dict(0 => 5, 1 => 6, 2 => 2)
    outcomes = fill(true, 3)
    @test erase!(map, keys; outcomes) == Dict(0 => 5) && outcomes == [true, false, true]
end

offset(items) = view([items[1]; items], Base.IdentityUnitRange(2:(length(items) + 1)))

@testset "offset axes are refused: $(nameof(kind))" for kind in filter(!=(chunked), KINDS)
    keys, refusal = UInt64[9, 4, 1], r"^ArgumentError: .* offset axes \(2:4,\)"
    @test_throws refusal make(kind, offset(keys))
    @test_throws refusal probe_all(make(kind, keys), offset(keys))
    @test finds(probe_all, make(kind, keys), view(offset(keys), 2:4), 1:3)
end

@testset "offset axes in other arguments" begin
    index, map = Index(1:3), HashMap([1], [1])
    @test_throws "offset axes" Index((offset([1, 2]),))
    @test_throws "offset axes" Index(Base.IdentityUnitRange(2:3))
    @test_throws "offset axes" FrozenMap([1, 2], offset([1, 2]))
    @test_throws "offset axes" find!(offset([0, 0]), index, [1, 2])
    @test_throws "offset axes" key_at(index, offset([1, 2]))
    @test_throws "offset axes" add!(map, [1, 2], offset([1.0, 2.0]))
    @test_throws "offset axes" add!(map, [1, 2], 1; mask=offset([true, false]))
    @test_throws "offset axes" compact!([0, 0], map, offset([1, 2]))
end

@testset "an output may overlap the queries, $shift items on" for shift in (0, 1)
    count = 100_000
    index, map = Index(count:-1:1), HashMap(1:count, count:-1:1)
    for write! in ((output, queries) -> find!(output, index, queries),
                   (results, queries) -> lookup!(fill(false, count), map, queries; results))
        shared = collect(1:(count + 1))
        output = view(shared, (1:count) .+ shift)
        write!(output, view(shared, 1:count))
        @test output == count:-1:1
    end
end

@testset "floats in rows are compared by their bits" begin
    index, query = Index([(0.0, 1.0)]), (-0.0, 1.0)
    @test find(index, query) == 0 && find(index, query .+ 0.0) == 1
end
