# Base's functions give the same results for a table as for a Dict or a Set of the same contents.

"A result in a form that does not depend on the collection's type or order."
canonical(result) = result
canonical(result::AbstractDict) = Dict(collect(result))
canonical(result::AbstractSet) = Set(collect(result))
canonical(result::Union{AbstractVector,Base.ValueIterator}) = sort(collect(result); by=repr)

"What `call` gives for a collection, or the type of its exception, and the collection afterwards."
function observe(@nospecialize(call), @nospecialize(collection))
    result = try
        canonical(call(collection))
    catch exception
        typeof(exception)
    end
    return result, canonical(collection)
end

"Tests each line of `calls`, an expression in `c`, on `table()` beside `model()`."
function side_by_side(calls::Expr, model, table)
    @testset "$call" for call in Base.remove_linenums!(calls).args
        # `eval` interprets the call, so only the functions that it calls are compiled.
        run(c) = Core.eval(Main, :(let c = $c; $call; end))
        expected = observe(run, model())
        @test !(first(expected) in (MethodError, UndefVarError))
        @test isequal(observe(run, table()), expected)
    end
end

const DICT_READS = quote
    (length(c), isempty(c), isempty(keys(c)), isempty(values(c)), eltype(c), keytype(c), valtype(c))
    collect(c)
    keys(c)
    values(c)
    collect(keys(c))
    collect(values(c))
    pairs(c)
    first(c) in c
    only(c)
    (c[4], c[big(4)], c[0x04], c[true])
    c[5]
    c[missing]
    (haskey(c, big(9)), haskey(c, big(2)^64 + 9), haskey(c, big(2)^200), haskey(c, missing))
    (get(c, 9, nothing), get(c, 5, nothing), get(c, missing, 7), get(c, big(4), 7))
    (get(Returns(7), c, 9), get(Returns(7), c, 5))
    (getkey(c, 0x09, nothing) === 9, getkey(c, big(9), nothing) === 9, getkey(c, 5, nothing))
    ((4 => 2) in c, (4 => 3) in c, (5 => 0) in c, 4 in keys(c), 2 in values(c))
    (c == Dict(9 => 1, 4 => 2, 1 => 3), Dict(9 => 1) == c, isequal(c, Dict(c)), c == c)
    hash(c)
    (Dict(c), convert(Dict{Int,Float64}, c), IdDict(c) == IdDict(Dict(c)))
    copy(c)
    deepcopy(c)
    empty(c)
    merge(c, Dict(4 => 0.5, 5 => 6))
    mergewith(+, c, c)
    filter(pair -> pair.first > 1, c)
    replace(c, (4 => 2) => (5 => 5))
    replace(pair -> -pair.first => pair.second, c)
    (findmax(c), argmin(c), findfirst(==(2), c), sum(values(c)), maximum(keys(c)))
    findall(isodd, c)
    [key + value for (key, value) in c]
    keys(c) .+ 1
    intersect(keys(c), [4, 5])
    setdiff(keys(c), [4])
    (issubset([4], keys(c)), rand(c) in c, allunique(c), Dict(zip(keys(c), values(c))) == c)
end

const DICT_WRITES = quote
    c[big(5)] = 6.0
    push!(c, 5 => 6, 4 => 0)
    (get!(c, 4, 0), get!(c, 5, 6), get!(Returns(8), c, 7), get!(error, c, 9))
    (pop!(c, 4), pop!(c, 4, nothing), pop!(c, big(9)), pop!(c, missing, 0))
    pop!(c, 5)
    [pop!(c) for _ in 1:3]
    (pop!(c); empty!(c); c[7] = 8; (isempty(c), pop!(c), isempty(c)))
    pop!(empty!(c))
    delete!(delete!(delete!(c, big(4)), 5), missing)
    merge!(c, Dict(4 => 0, 5 => 6), Dict(0x07 => 1.0))
    merge!(c, c)
    mergewith!(+, c, Dict(4 => 10, 5 => 6))
    mergewith!(+, c, c)
    filter!(pair -> pair.first > 1, c)
    map!(-, values(c))
    replace!(c, (4 => 2) => (5 => 5))
    copy!(c, Dict(5 => 6))
    sizehint!(c, 1)
end

const SET_CALLS = quote
    (length(c), isempty(c), eltype(c), sum(c), extrema(c), first(c) in c, rand(c) in c, hash(c))
    collect(c)
    (big(4) in c, big(2)^64 + 4 in c, missing in c, true in c, 5 ∉ c)
    (c == Set([1, 4, 9]), Set([1]) == c, issetequal(c, [9, 4, 1]), isequal(c, c), allunique(c))
    (c ⊆ 1:9, [4] ⊆ c, c ⊊ Set(1:9), c ⊇ Set([5]), isdisjoint(c, [5]), Set([1]) < c)
    (Set(c), BitSet(c), convert(Set{Float64}, c))
    copy(c)
    empty(c)
    unique(c)
    union(c, [5], Set([0.5]))
    intersect(c, [4, 5])
    intersect(Set(1:5), c)
    setdiff(c, [4])
    setdiff(c, c)
    setdiff(1:5, c)
    symdiff(c, [4, 5])
    filter(isodd, c)
    replace(c, 4 => 5)
    c .+ 1
    sqrt.(c) .* 2
    c .^ 2
    c .* c
    in.(c, Ref(Set([4])))
    sum((zeros(3) .= c))
    in.([4, 5], Ref(c))
    push!(c, big(5), 0x06)
    (pop!(c, 0x04), pop!(c, 4, nothing))
    pop!(c, 5)
    [pop!(c) for _ in 1:3]
    pop!(empty!(c))
    delete!(delete!(c, big(4)), missing)
    union!(c, [5], 6:7, Set([8]), (0,), Any[2], big.([3]), HashSet(Int8[-1]))
    union!(c, view([5, 6, 7], Base.IdentityUnitRange(2:3)))
    union!(c, c)
    intersect!(c, [4, 5, 9], Set([4]))
    setdiff!(c, Any[4], [missing, 1], [big(2)^64 + 9])
    setdiff!(c, c)
    symdiff!(c, [4, 5])
    filter!(isodd, c)
    replace!(c, 4 => 5)
    copy!(c, Set([5]))
    sizehint!(c, 1)
end

model() = Dict(9 => 1, 4 => 2, 1 => 3)

@testset "Index" side_by_side(DICT_READS, model, () -> Index([9, 4, 1]))

@testset "FrozenMap" begin
    table() = FrozenMap([9, 4, 1], 1:3; layout=:hashed, keep_keys=true)
    side_by_side(DICT_READS, model, table)
end

@testset "HashMap" begin
    side_by_side(DICT_READS, model, () -> HashMap(model()))
    side_by_side(DICT_WRITES, model, () -> HashMap(model()))
end

@testset "HashSet" side_by_side(SET_CALLS, () -> Set([9, 4, 1]), () -> HashSet([9, 4, 1]))

@testset "constructors" begin
    @test HashMap(1 => 2.5, 3 => 4.5) == HashMap(key => key + 1.5 for key in (1, 3))
    @test convert(HashMap{Int8,Float32}, model()) isa HashMap{Int8,Float32}
    @test HashMap{Int8,Float32}(1 => 2, 1 => 3) == Dict(1 => 3)
    @test HashSet(Set([1, 2])) == HashSet(i for i in 1:2) == HashSet{UInt8}(1:2) == Set(1:2)
    @test KeyLink.capacity(HashSet{Int}((1, 2); capacity=100)) == 100
end

@testset "a hashed table without its keys" begin
    index = Index([3, 1, 2])
    @test !isempty(index) && !isempty(keys(index)) && getkey(index, 0x02, nothing) === 2
    @test_throws "keep_keys" first(index)
end

@testset "iteration goes on from one batch to the next" begin
    keys = 3 .* (1:(2 * KeyLink.ITERATION_BATCH + 1))
    @test collect(FrozenMap(keys, -keys)) == (keys .=> -keys)
    @test collect(Index(keys)) == (keys .=> eachindex(keys))
end

@testset "iteration sees the table as it was at the start" begin
    map, visited = HashMap(1:100, 1:100), Int[]
    for (key, _) in map
        push!(visited, key)
        delete!(map, 101 - key)
    end
    @test sort(visited) == 1:100 && isempty(map)
end

@testset "popping finds keys that came later, and skips those that went" begin
    set = HashSet(1:1000)
    popped = [pop!(set)]
    union!(setdiff!(set, 1:500), 1001:1010)
    while !isempty(set)
        push!(popped, pop!(set))
    end
    @test sort(popped[2:end]) == setdiff(501:1010, popped[1])
end

@testset "beside an array, a set is one value" begin
    set = HashSet([9, 4])
    has(set, key) = key in set
    @test in.([4, 5], set) == has.(set, [4, 5]) == has.(set, [3, 4] .+ 1) == [true, false]
    @test in.((4, 5), set) === (true, false) && in.(4, set) === true
end

@testset "a default is converted if the value type holds it" begin
    for (V, default, result) in (
        (Float64, 0, 0.0), (Float32, NaN, NaN32), (Int32, -1, Int32(-1)), (Int, 2.0, 2),
        (ComplexF32, 0, 0.0f0im), (Bool, 0, false), (UInt32, -1, -1), (Int, NaN, NaN),
        (Int, 2.0^63, 2.0^63), (Float32, 0.1, 0.1), (Float64, 2^53 + 1, 2^53 + 1),
        (Int, false, false),
    )
        map = FrozenMap([1], V[1])
        @test get(map, 2, default) === result
        @test get.(map, [1, 2], default)[2] === result
    end
    # A GPU broadcast can use only the type that is inferred.
    for map in (HashMap([1], [0.5]), Ref(FrozenMap([1], [0.5])))
        lazy = Broadcast.broadcasted(get, map, [1, 2], 0)
        @test Broadcast.combine_eltypes(lazy.f, lazy.args) == Float64
    end
    literal(map, key) = get(map, key, 0)
    @test @inferred(literal(FrozenMap([1], [0.5]), 2)) === 0.0
end
