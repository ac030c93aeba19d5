# Inputs that often break lookup tables, given to every kind.
using KeyLink: INSERTED, NO_ROOM, Outcome, PRESENT, bytes

singly(table, queries) = map(query -> probe(table, query), queries)
in_kernel(table, queries) = run_kernel(Kernels.Each{probe}(), Int, queries, table)
store_in_kernel(table, keys) = run_kernel(Kernels.Each{store}(), Outcome, keys, table)

function store_all(table, keys)
    outcomes = similar(keys, Outcome)
    insert!(table, keys, (table isa HashMap ? (keys,) : ())...; outcomes)
    return outcomes
end

function check_answers(@nospecialize(table), @nospecialize(queries), positions)
    @testset "$way" for way in (singly, probe_all, in_kernel)
        @test finds(way, table, queries, positions)
    end
end

"Calls `check` with each kind in a test set of its own."
function each_kind(check, name, kinds=KINDS)
    @testset "$name" begin
        @testset "$(nameof(kind))" for kind in kinds
            invokelatest(check, kind)
        end
    end
end

const ONES = typemax(UInt64)

each_kind("no key is reserved") do kind
    keys = kind == chunked ? UInt64[0, 1, ONES] : UInt64[0, ONES, 1]
    check_answers(make(kind, keys), [keys; 2; ONES - 1], [1, 2, 3, 0, 0])
end

each_kind("no value is reserved", (FrozenMap, HashMap, MultiMap)) do kind
    # As keys and as values, these are all zeros and all ones.
    table = kind(UInt64[0, ONES, 1, 2], [0, -1, -1, 0])
    @test all(key -> haskey(table, key), UInt64[0, ONES, 1, 2])
    check_answers(table, UInt64[0, ONES, 1, 2], [0, -1, -1, 0])
end

each_kind("no keys, one key and no queries") do kind
    check_answers(make(kind, UInt64[]), UInt64[0, 5, ONES], [0, 0, 0])
    kind == DistinctCounter || @test isempty(make(kind, UInt64[])) && !isempty(make(kind, [ONES]))
    table = make(kind, UInt64[5])
    check_answers(table, UInt64[0, 5, ONES], [0, 1, 0])
    before = bytes(table)
    @test probe_all(table, UInt64[]) == (table isa DistinctCounter ? 0 : [])
    @test bytes(table) == before
end

"Whether an error names one of the repeated `keys`, and its first two positions."
names_a_duplicate(keys) = function (message)
    found = match(r"^ArgumentError: duplicate key (\d+) at positions (\d+) and (\d+)", message)
    key, positions... = parse.(Int, found.captures)
    return findall(==(key), keys)[1:2] == positions
end

each_kind("repeated keys") do kind
    padded, twice = UInt64[9:-1:1; zeros(Int, 10^6)], UInt64[1:(10^5); 1:(10^5)]
    for keys in (UInt64[7, 3, 7], padded, twice)
        if kind == chunked && keys !== padded
            @test_throws "out of order" make(kind, keys)
        elseif kind in (Index, chunked, FrozenMap)
            @test_throws names_a_duplicate(keys) make(kind, keys)
        elseif kind == MultiMap
            @test equal_range(make(kind, keys), keys[end]) == findall(==(keys[end]), keys)
        elseif kind == DistinctCounter
            @test bytes(make(kind, keys)) == bytes(make(kind, unique(keys)))
        else
            @test length(make(kind, keys)) == length(unique(keys))
        end
    end
end

each_kind("integers are compared by value") do kind
    check_answers(make(kind, UInt32[5, 2^32 - 1]), [5, 2^32 + 5, -1, 2^32 - 1], [1, 0, 0, 2])
    check_answers(make(kind, UInt64[5, ONES]), [5, -1], [1, 0])
end

each_kind("signed keys and descending keys") do kind
    check_answers(make(kind, [-3, 0, 9]), [-3, 0, 9, 3], [1, 2, 3, 0])
    check_answers(make(kind, [9, 4, 1]), [9, 4, 1, 0], [1, 2, 3, 0])
end

each_kind("floats") do kind
    table, refusal = make(kind, UInt64[1]), "floats are refused"
    @test_throws refusal make(kind, [1.0])
    @test_throws refusal probe(table, 1.0)
    @test_throws refusal probe_all(table, [1.0])
    @test_throws refusal probe(KeyLink.for_kernel(table), 1.0)
end

each_kind("any vector is as good as its packed copy") do kind
    keys = collect(UInt64, 1:60)
    matrix = reshape(keys, 6, 10)
    unaligned = reinterpret(UInt64, view([0x00; reinterpret(UInt8, keys)], 2:481))
    for source in (view(keys, 2:60), view(keys, 1:2:60), view(keys, 60:-3:1), view(matrix, 3, :),
                   view(keys, [1, 5, 9]), unaligned)
        packed = make(kind, collect(source))
        @test finds(probe_all, packed, source, eachindex(source))
        @test finds(probe_all, make(kind, source), keys, something.(indexin(keys, source), 0))
    end
end

each_kind("values of another length or layout", (FrozenMap, HashMap, MultiMap)) do kind
    @test_throws DimensionMismatch("there are 2 keys but 1 values") kind(UInt64[1, 2], [1])
    @test probe_all(kind(UInt64[1, 2], view([5, 6, 7], 3:-2:1)), UInt64[1, 2]) == [7, 5]
end

each_kind("wide keys") do kind
    wide = UInt128[5, UInt128(2)^64 + 5, typemax(UInt128)]
    check_answers(make(kind, wide), [wide; UInt128(2)^64], [1, 2, 3, 0])

    rows = [Int32.((1, 2, i)) for i in 1:3]
    check_answers(make(kind, rows[1:2]), rows, [1, 2, 0])

    padded = [Padded(1, 2), Padded(2, 2), Padded(1, 3)]
    kind == chunked && return @test_throws "rows have no order" make(kind, padded)
    table = make(kind, with_padding(padded[1:2], 0xaa))
    check_answers(table, with_padding(padded, 0x55), [1, 2, 0])
    @test bytes(table) == bytes(make(kind, with_padding(padded[1:2], 0x00)))
end

each_kind("a thousand inserts of one key", (HashSet, HashMap)) do kind
    @testset "$way" for way in (store_all, store_in_kernel)
        outcomes = way(make(kind, UInt64[]; capacity=1), fill(UInt64(7), 1000))
        @test sort(outcomes) == [INSERTED; fill(PRESENT, 999)]
    end
end

each_kind("a full table", (HashSet, HashMap)) do kind
    @testset "$way, capacity $capacity" for way in (store_all, store_in_kernel), capacity in (0, 10)
        table = KeyLink.set_growth!(make(kind, UInt64[]; capacity), 0)
        keys = collect(UInt64, 1:200)
        outcomes = way(table, keys)
        stored = outcomes .== INSERTED
        @test capacity <= length(table) == count(stored) == 200 - count(==(NO_ROOM), outcomes)
        @test KeyLink.was_full(table)
        @test_throws "the table is full" push!(table, kind == HashMap ? 201 => 1 : 201)
        check_answers(table, UInt64[keys; 201], [(1:200) .* stored; 0])
    end
end

"Calls `attempt(n)` for n from 0 until it has the memory, and `check` after each failure."
function until_enough_memory(attempt, check)
    for spare in Iterators.countfrom(0)
        failure = try
            attempt(spare)
            return @test spare > 0
        catch caught
            sprint(showerror, caught)
        end
        occursin(r"needs \d+ bytes, and \d+ are free", failure) || error(failure)
        check()
    end
end

each_kind("each allocation fails in turn") do kind
    keys = collect(UInt64, 3:3:300)
    table = make(kind, keys)
    # A table that is made and then filled keeps its first block until it is collected.
    for (create, kept) in (
        (device -> make(kind, keys; device), kind in (HashSet, HashMap)),
        (device -> KeyLink.load(bytes(table); device), 0),
        (device -> KeyLink.move(table, device), 0),
    )
        here = Elsewhere()
        attempt(spare) = (here = Elsewhere(; spare); create(here))
        until_enough_memory(attempt, () -> @test here.held <= kept)
        @test here.held == 1
        @test_throws DivideError create(Elsewhere(spare=0, failure=DivideError()))
    end
end

each_kind("each allocation of a growth fails in turn", (HashSet, HashMap)) do kind
    here, keys = Elsewhere(), collect(UInt64, 1:5000)
    table = make(kind, keys[1:100]; device=here)
    until_enough_memory(spare -> (here.spare = spare; store_all(table, keys)), function ()
        here.spare = typemax(Int)
        @test here.held == 1 && finds(probe_all, table, keys[1:100], 1:100)
    end)
    here.spare = typemax(Int)
    @test here.held == 1 && finds(probe_all, table, keys, 1:5000)
end

each_kind("a kernel outlives the owner") do kind
    here = Elsewhere()
    table = make(kind, UInt64[9, 4, 1]; device=here)
    # CUDA.jl keeps the array for a kernel in flight, but does not keep the owner.
    finalize(table.storage)
    @test here.held == 1
    @test in_kernel(table, UInt64[4, 5]) == [probe(make(kind, UInt64[9, 4, 1]), 4), 0]
end

@testset "tables that are alive at exit" begin
    code = """
        using KeyLink
        include($(repr(joinpath(@__DIR__, "support", "kinds.jl"))))
        const TABLES = [make(kind, UInt64[9, 4, 1]) for kind in KINDS]"""
    output = IOBuffer()
    command = `$(Base.julia_cmd()) --compile=min --project=$(Base.active_project()) -e $code`
    @test success(pipeline(command; stdout=output, stderr=output))
    @test String(take!(output)) == ""
end

@inline probe_each(table, (key, others...)) =
    (probe(table, key), ntuple(i -> (@inline; probe(others[i], key)), Val(length(others)))...)

@testset "every kind in one kernel, $(debug ? "with" : "without") debug information" for debug in (
    false, true
)
    keys = UInt64[9, 4, 1]
    index, tables = Index(keys), [make(kind, keys) for kind in KINDS]
    input = [(key, KeyLink.for_kernel.(tables)...) for key in UInt64[4, 5]]
    kernel, O = Kernels.Each{probe_each}(), NTuple{length(KINDS) + 1,Int}
    ir = Compiler.kernel_ir(kernel, Kernels.signature(O, eltype(input), index); debug)
    @test occursin("FullDebug", ir) == debug && !occursin(r"call .*@keylink_", ir)
    answers = GC.@preserve tables run_kernel(kernel, O, input, index; debug)
    @test answers == [(2, 2, 2, 2, 2, 1, 2, 2, 0), ntuple(Returns(0), 9)]
    @test bytes(last(tables)) == bytes(make(DistinctCounter, UInt64[keys; 5]))
end

each_kind("a table on another device") do kind
    first, second = Elsewhere(name="GPU 0"), Elsewhere(name="GPU 1")
    table = make(kind, UInt64[9, 4, 1])
    moved = KeyLink.move(table, first)
    @test_throws "on the CPU, but the kernel runs on GPU 0" KeyLink.for_kernel(table, first)
    @test_throws "on GPU 0, but the kernel runs on GPU 1" KeyLink.for_kernel(moved, second)
    @test typeof(KeyLink.for_kernel(moved, first)) == typeof(KeyLink.for_kernel(table))
    @test bytes(moved) == bytes(table)
end

each_kind("a GPU that CUDA cannot use is no CPU") do kind
    absent = Elsewhere(device=KeyLink.CDevice(2, 999))
    @test_throws r"cuda:999, but|driver supports CUDA" make(kind, UInt64[9, 4, 1]; device=absent)
end

each_kind("saved tables") do kind
    saved = bytes(make(kind, UInt64[9, 4, 1]))
    @test finds(probe_all, KeyLink.load(saved), UInt64[4, 5], [2, 0])
    changed(at, bits) = setindex!(copy(saved), saved[at] ⊻ bits, at)
    @test_throws KeyLinkError KeyLink.load(saved[1:(end - 9)])
    @test_throws "truncated" KeyLink.load(saved[1:(end - 9)])
    @test_throws "damaged: its checksum" KeyLink.load(changed(length(saved) - 20, 0x04))
    @test_throws "newer format" KeyLink.load(changed(129, 0x40))
end

each_kind("many tasks build and query at once") do kind
    keys = collect(UInt64, 3:3:300)
    shared = make(kind, keys)
    works(table) = finds(probe_all, table, keys, 1:100)
    @test all(fetch, [Threads.@spawn works(shared) && works(make(kind, keys)) for _ in 1:8])
end
