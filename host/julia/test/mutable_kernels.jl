using .Kernels: Message, key_in, message, value_in
using .Kernels: INSERT, ASSIGN, ADD, MIN, MAX, NUMBER, GET, GET_CONCURRENT, ERASE, READ_SLOT

const COMBINE = Dict(INSERT => (a, _) -> a, ASSIGN => (_, b) -> b, ADD => +, MIN => min, MAX => max)

"What `Kernels.obey` should answer, from a `Dict`."
function obey!(model, command, key, value)
    present = haskey(model, key)
    command in (GET, GET_CONCURRENT) && return message(present, key, get(model, key, value))
    command == ERASE && return (delete!(model, key); message(present, key, value))
    model[key] = present ? COMBINE[command](model[key], value) : value
    return message(present, key, model[key])
end

"Distinct keys. Among them are all ones and all zeros."
sample_keys(K, count) = map(UInt128(0):UInt128(count - 1)) do i
    KeyLink.leading(K, i < 4 ? -i : 0x9e3779b97f4a7c15f39cc0605cedc835 * i)
end

function check_kernel(run, map::HashMap{K,V}, ::Val{:hash}) where {K,V}
    random, model, keys = Xoshiro(9), Dict{K,V}(), sample_keys(K, 60)
    commands = [Base.keys(COMBINE)..., GET, GET_CONCURRENT, ERASE]
    steps = [(rand(random, commands), rand(random, keys), V(rand(random, -99:99))) for _ in 1:1000]
    @test run(splat(message).(steps), map) == [obey!(model, step...) for step in steps]
    @test Dict(map) == model

    slots = run([message(READ_SLOT, slot, 0) for slot in 1:2000], map)
    held = [key_in(map, slot) => value_in(map, slot) for slot in slots if slot[1] == 1]
    @test length(held) == length(model) && Dict(held) == model

    if V <: Integer
        numbered = run(message.(NUMBER, [keys; keys], 0), empty!(map))
        @test value_in.(map, numbered) == [1:60; 1:60]
    end

    keys = sample_keys(K, 1000)
    stored = first.(run(message.(INSERT, keys, V(1)), empty!(map))) .== UInt8(KeyLink.INSERTED)
    @test KeyLink.was_full(map) && 200 <= length(map) == sum(stored) < 1000
    @test first.(run(message.(GET, keys, V(0)), map)) == stored
end

function check_kernel(run, ::MultiMap{K}, ::Val{:multimap}) where {K}
    queries = sample_keys(K, 50)
    keys = rand(Xoshiro(10), queries[1:40], 300)
    expected = map(queries) do key
        values = findall(==(key), keys)
        message(length(values), key, foldl((a, b) -> 31a + b, values; init=0))
    end
    @test run(message.(0, queries, 0), MultiMap(keys, collect(1:300))) == expected
end

function check_kernel(run, counter::DistinctCounter{K}, ::Val{:counter}) where {K}
    keys = sample_keys(K, 2000)
    expected = add!(copy(counter), keys)
    run(message.(0, keys, 0), counter)
    @test KeyLink.bytes(counter) == KeyLink.bytes(expected)
end

function check_kernel(run, builder::MultiMapBuilder{K,V}, ::Val{:builder}) where {K,V}
    keys, values = rand(Xoshiro(11), sample_keys(K, 40), 200), V.(1:200)
    @test all(iszero ∘ first, run(message.(0, keys, values), builder))
    @test KeyLink.bytes(MultiMap(builder)) == KeyLink.bytes(MultiMap(keys, values))
    @test length(MultiMap(MultiMap(builder), KeyLink.load(KeyLink.bytes(builder)))) == 400
    @test first.(run([message(0, keys[1], V(0))], builder)) == [UInt8(KeyLink.NO_ROOM)]
    @test occursin("with 201 pairs (capacity 200", repr(builder))
    @test_throws "given 201 pairs" MultiMap(builder)
    @test isempty(MultiMap(empty!(builder)))
end

function check_kernel(run, map, ::Val{:shared})
    run(message.(0, UInt64[7, 9, 7], [1, 2, 4]), map)
    @test map == Dict(7 => 5, 9 => 2)
end

function check_kernel(run, set, ::Val{:set})
    @test run([-1, 5, 5, 6], set) == [true, true, false, true]
    @test set == Set([-1, 6])
end

check_kernel(run, map, ::Val{:dict}) = @test run([4, -1, 4, 4], map) == [1, 1, 2, 3]

function check_kernel(run, map, ::Val{:placed})
    bytes = KeyLink.slot_bytes(map)
    memory = fill(0x11, bytes + 32)
    start = cld(UInt(pointer(memory)), 16) * 16
    @test GC.@preserve memory run([start, start], map) == [1, 1]
    skipped = start - UInt(pointer(memory))
    @test findlast(!=(0x11), memory) == skipped + bytes && isempty(map)
end

@testset "$name" for (name, kernel, signature, table) in Kernels.mutable_catalogue()
    ptx = Compiler.ptx(kernel, signature)
    @test occursin(table isa MultiMap ? "ld.global.nc" :
                   table isa MultiMapBuilder ? "atom.add" : "atom.cas", ptx)
    @test !occursin(r"\bcall\b|\.local\b", ptx)

    O = eltype(fieldtype(signature, 1))
    check_kernel(table, Val(Symbol(first(split(name, '_'))))) do input, table
        run_kernel(kernel, O, input, table)
    end
end
