# Needs a GPU with nothing else on it, and CUDA.jl, Adapt.jl and KernelAbstractions.jl in the active
# project. One test needs two threads.
# usage: julia --threads=2 cuda.jl
using Adapt, CUDA, KeyLink, Serialization, Test
using KeyLink: place
using KernelAbstractions: KernelAbstractions, @Const, @index, @kernel

include("../support/kinds.jl")

function each!(output, operation, table, input)
    i = (blockIdx().x - 1) * blockDim().x + threadIdx().x
    i <= length(output) && (output[i] = operation(table, input[i]))
    return
end

function launch(operation, T, table, input)
    output = CuArray{T}(undef, length(input))
    @cuda threads=256 blocks=cld(length(input), 256) each!(output, operation, table, CuArray(input))
    return output
end

in_kernel(table, queries) = launch(probe, Int, table, queries)

@kernel function find_each!(output, @Const(index), input)
    i = @index(Global)
    output[i] = find(index, input[i])
end

# CUDA.jl 6 has some names only in CUDACore, which is the module of `CuArray` there.
const CORE = parentmodule(CuArray)

pool_bytes() = CORE.used_memory()

"Whether `f` launches a kernel that throws, and leaves the GPU working."
function throws_in_kernel(f)
    thrown = try
        CUDA.@sync f()
    catch exception
        exception
    end
    return thrown isa CORE.KernelException && cu(Index(1:10))[7] == 7
end

function spin(cycles)
    before = clock(UInt64)
    while cycles > 0
        now = clock(UInt64)
        cycles -= min(now - before, 10^5) % Int  # after preemption, another SM's clock is read
        before = now
    end
    return
end

"Whether another thread can collect garbage while `f` waits for a kernel that takes seconds."
function lets_others_collect(f)
    launched, returned, in_time = Base.Event(), Threads.Atomic{Bool}(false), Ref(false)
    @cuda spin(1)  # so that nothing is compiled during the wait
    f()
    GC.gc()
    Threads.@threads :static for thread in 1:2
        if thread == 1
            @cuda spin(6 * 10^9)
            notify(launched)
            f()
            returned[] = true
        else
            wait(launched)
            Libc.systemsleep(0.3)  # for `f` to start waiting
            GC.enable_finalizers(false)  # some of CUDA.jl's wait for the GPU themselves
            GC.gc(false)
            Libc.systemsleep(0.3)  # for `f` to return, if the collection had to wait for it
            in_time[] = !returned[]
            GC.enable_finalizers(true)
        end
    end
    return in_time[]
end

tally!(map, key) = add!(map, key, 1).value

@testset verbose = true "CUDA.jl" begin
    @testset "$K keys, $layout" for K in (UInt32, Int64, UInt128),
                                    layout in (:hashed, :trie, :sorted)
        keys, queries = K.(3:3:3000), K.(1:3001)
        positions = something.(indexin(queries, keys), 0)
        index = Index(CuArray(keys); layout, keep_keys=true)
        @test KeyLink.bytes(index) == KeyLink.bytes(Index(keys; layout, keep_keys=true))
        @test Array(launch(find, Int, index, queries)) == positions
        @test Array(launch(getindex, Int, index, keys)) == 1:1000
        @test Array(launch(key_at, K, index, collect(1:1000))) == keys
        @test Array(get.(index, CuArray(queries), 0)) == positions
        @test Array(find(index, CuArray(queries))) == find(index, queries) == positions
        @test index[keys[7]] == 7
        map = cu(FrozenMap(keys, ComplexF64.(keys); layout))
        @test Array(launch(getindex, ComplexF64, map, keys)) == keys
    end

    @testset "KernelAbstractions" begin
        output = CUDA.zeros(Int, 2)
        index = adapt(CUDABackend(), Index([9, 2]))
        find_each!(CUDABackend())(output, index, cu([2, 3]); ndrange=2)
        @test Array(output) == [2, 0]
    end

    @testset "rows, views and chunks" begin
        rows = [(UInt8(i), i) for i in 1:100]
        @test Array(launch(find, Int, Index(CuArray(rows)), rows)) == 1:100
        @test find(Index(view(CuArray(1:10), 2:2:10)), 6) == 3
        @test find(Index(CuArray(i:(i + 9)) for i in (1, 21)), 21) == 11
        @test find(Index((1:10, 21:30); device=CuArray), 21) == 11
    end

    @testset "moving" begin
        index = Index(1:10)
        @test typeof(adapt(Array, cu(index))) == typeof(index)
        stream = IOBuffer()
        serialize(stream, cu(index))
        @test Array(launch(find, Int, deserialize(seekstart(stream)), [4])) == [4]
        if length(devices()) > 1
            other = Index(1:10; device=first(Iterators.filter(!=(device()), devices())))
            @test_throws r"on GPU \d, but the kernel runs on GPU \d" launch(find, Int, other, [1])
            @test Array(launch(find, Int, cu(other), [4])) == [4]
        end
    end

    @testset "$(nameof(kind))" for kind in KINDS
        keys, queries = UInt64[9, 4, 1], UInt64[4, 5]
        @test finds(in_kernel, make(kind, CuArray(keys)), queries, [2, 0])
        @test_throws r"on the CPU, but the kernel runs on GPU \d" in_kernel(make(kind, keys), keys)
    end

    @testset "order on streams: $kind" for kind in (Index, FrozenMap, HashSet, HashMap, MultiMap)
        keys = fetch(@async 3 .* CuArray(1:10^7))
        output = in_kernel(make(kind, keys), collect(3:3:(3 * 10^7)))
        GC.gc()
        CUDA.fill(0xff, 10^8)
        @test Array(output) == (kind == HashSet ? ones(10^7) : 1:10^7)
    end

    @testset "a thousand threads insert one key: $kind" for kind in (HashSet, HashMap)
        table = make(kind, UInt64[]; capacity=1, device=CuArray)
        outcomes = Array(launch(store, KeyLink.Outcome, table, fill(UInt64(7), 1000)))
        @test count(==(KeyLink.INSERTED), outcomes) == length(table) == 1
    end

    @testset "writing, with $K keys" for K in (UInt32, Int64, UInt128)
        keys = K.(repeat(1:1000, 3))
        map = HashMap{K,Int}(capacity=1000, device=CuArray)
        launch((table, key) -> add!(table, key, 2).value, Int, map, keys)
        @test Dict(map) == Dict(1:1000 .=> 6)
        add!(map, CuArray(K.(1:10^5)), 1)
        @test Array(launch(getindex, Int, map, K[1, 10^5])) == [7, 1]
        @test adapt(Array, map) == freeze(map; device=Array)
        ids = launch((table, key) -> number!(table, key).value, Int, empty!(map), keys)
        @test sort(unique(Array(ids))) == 1:1000

        multimap = MultiMap(CuArray(keys), CuArray(1:3000))
        @test Array(launch(count, Int, multimap, K[1, 1001])) == [3, 0]
        @test Array(retrieve(multimap, CuArray(K[2])).values) == [2, 1002, 2002]

        builder = MultiMapBuilder{K,Int}(capacity=length(keys), device=CuArray)
        launch((table, key) -> Int(insert!(table, key & 7, key)), Int, builder, keys)
        @test sort(equal_range(MultiMap(builder), 3)) == sort(filter(key -> key & 7 == 3, keys))
        @test Array(KeyLink.partition(CuArray(keys), 5)) == KeyLink.partition(keys, 5)
        @test Array(KeyLink.group_by_owner(CuArray(keys), 5).grouped) ==
              KeyLink.group_by_owner(keys, 5).grouped

        counter = DistinctCounter(device=CuArray)
        launch((table, key) -> (add!(table, key); 0), Int, counter, keys)
        @test KeyLink.bytes(counter) == KeyLink.bytes(add!(DistinctCounter(), keys))
    end

    @testset "a mistake in a kernel throws, and the GPU goes on working" begin
        sorted, hashed = cu(Index(1:10)), cu(Index([3, 1, 2]))
        set = HashSet{Int}(capacity=10, device=CuArray)
        unchecked_key_at(index, position) = @inbounds key_at(index, position)
        empty_share!(set, thread) = (empty!(set, thread, 4); 0)
        place_at(set, address) = (empty!(KeyLink.placed_at(set, Ptr{UInt8}(address))); 0)
        memory = CUDA.zeros(UInt8, KeyLink.slot_bytes(set) + 8)
        @test throws_in_kernel(() -> launch(getindex, Int, sorted, [11]))
        @test throws_in_kernel(() -> launch(key_at, Int, hashed, [1]))
        @test throws_in_kernel(() -> key_at.(hashed, CuArray([1])))
        @test throws_in_kernel(() -> launch(unchecked_key_at, Int, hashed, [1]))
        @test throws_in_kernel(() -> key_at.(sorted, CuArray([0])))
        @test throws_in_kernel(() -> launch((index, _) -> first(index).first, Int, hashed, [1]))
        @test throws_in_kernel(() -> launch(empty_share!, Int, set, [5]))
        @test throws_in_kernel(() -> launch(place_at, Int, set, [UInt(pointer(memory)) + 8]))
        @test throws_in_kernel(() -> launch((set, key) -> (push!(set, key); 0), Int, set, 1:1000))

        rows = cu(Index([(1, 2)]; assume_present=true))
        @test throws_in_kernel(() -> launch(key_at, NTuple{2,Int}, rows, [1]))
    end

    @testset "a helper around one call is inlined" begin
        counts = HashMap{UInt64,Int}(capacity=10, device=CuArray)
        output, keys = CUDA.zeros(Int, 3), CuArray(UInt64[7, 7, 7])
        ptx = sprint() do io
            CUDA.@device_code_ptx io=io @cuda threads=3 each!(output, tally!, counts, keys)
        end
        @test !occursin(r"\.func .*julia_tally", ptx) && occursin("atom.cas", ptx)
        @test sort(Array(output)) == 1:3
    end

    @testset "bulk lookups count from 1" for T in (Int32, Int64)
        index, positions = cu(Index([9, 4, 1])), CUDA.fill(T(-7), 2, 3)
        find!(view(positions, 1, :), index, CuArray([1, 5, 9]))
        @test Array(positions) == [3 0 1; -7 -7 -7]
    end

    @testset "a call that waits lets other threads collect garbage" begin
        index, map = cu(Index(1:10)), cu(HashMap([1], [2]))
        for call in (() -> index[3], () -> length(map), () -> add!(map, 1, 1))
            @test lets_others_collect(call) skip = Threads.nthreads() < 2
        end
    end

    @testset "tasks add to one growing map" begin
        map, keys = HashMap{Int,Int}(device=CuArray), collect(1:(10^6))
        @sync for _ in 1:4
            Threads.@spawn for part in Iterators.partition(keys, 10^5)
                add!(map, CuArray(part), 1)
                get(map, CuArray(part), 0)
            end
        end
        @test length(map) == 10^6 && all(==(4), get(map, keys, 0))
    end

    @testset "Base's functions" begin
        map, set = cu(HashMap(9 => 1.5, 4 => 2.5)), cu(HashSet([9, 4]))
        @test !isempty(cu(Index([3, 1, 2]))) && getkey(map, big(4), nothing) === 4
        @test Dict(cu(FrozenMap(1:5000, 2:5001))) == Dict((1:5000) .=> (2:5001))
        @test sort([pop!(map), pop!(map)]) == [4 => 2.5, 9 => 1.5] && isempty(map)
        @test (get!(map, 1, 2), get!(map, 1, 3), erase!(map, 1), erase!(map, 1)) == (2, 2, 1, 0)
        @test sort(set .+ 1) == [5, 10] && Array(in.(CuArray([4, 5]), set)) == [true, false]
        @test place(HashSet{Int8}(set)) == place(set) && setdiff(set, [4]) == Set([9])
    end

    @testset "rules, filters and lower_bound" begin
        whole = Index(sum(KeyLink.Rule(16), 1; equals=8); device=CuArray)
        kept = KeyLink.filter_keys(chunk -> chunk .% 3 .== 0, whole; chunk_size=5000)
        listed = filter(key -> count_ones(key) == 8 && key % 3 == 0, UInt64(0):UInt64(2^16))
        @test place(kept) == place(whole)
        @test KeyLink.bytes(kept) == KeyLink.bytes(Index(listed))
        queries = UInt64.(0:77:70_000)
        expected = searchsortedfirst.((listed,), queries)
        @test Array(KeyLink.lower_bound(kept, CuArray(queries))) == expected
        @test Array(launch(KeyLink.lower_bound, Int, kept, queries)) == expected
        @test throws_in_kernel(() -> launch(KeyLink.lower_bound, Int, cu(Index([3, 1, 2])), [2]))
    end

    @testset "specialised: $name" for (name, listed, options) in (
        (:trie, filter(key -> count_ones(key) == 9, 0:(2^18)), (; tune=:products)),
        (:sparse_trie, 3 .* (1:5000), (; tune=:products, layout=:sorted)),
        (:radix_tree, (1:5000) .^ 5, (;)),
    )
        index, queries = Index(listed; options...), [listed[1:97:end]; listed[1:89:end] .+ 1]
        @test KeyLink.encoding(index) == name
        for table in (cu(index), cu(KeyLink.specialize(index)))
            @test Array(launch(find, Int, table, queries)) == find(index, queries)
        end
    end

    @testset "complex sums, and a warning of refused inserts" begin
        amplitudes = HashMap{Int,ComplexF32}(device=CuArray)
        accumulate!(keys) = launch((map, key) -> add!(map, key, 1 - 2im).value, ComplexF32,
                                   amplitudes, keys)
        accumulate!(fill(7, 1000))
        @test amplitudes[7] == 1000 - 2000im
        accumulate!(collect(1:1000))
        @test_logs (:warn, r"refused inserts") length(amplitudes)
    end

    @testset "missing" begin
        index, queries = cu(Index([0, 4])), CuArray([4, missing, 0])
        @test Array(find(index, queries)) == Array(find.(index, queries)) == [2, 0, 1]
        @test_throws "the key at position 2 is missing" Index(queries)
        @test Set(HashSet(queries[1:1])) == Set([4])
    end

    @testset "a default is converted to the value type" begin
        queries = CuArray([1, 2])
        for V in (Float32, Int32), table in (FrozenMap([1], V[5]), HashMap([1], V[5]))
            @test Array(get.(cu(table), queries, 0))::Vector{V} == [5, 0]
        end
        floats = cu(FrozenMap([1], [0.5]))
        @test Array(map(query -> get(floats, query, 0), queries)) == [0.5, 0.0]
    end

    @testset "unsafe_free!: $(nameof(kind))" for kind in (Index, HashMap)
        table = make(kind, CuArray(UInt64.(1:(10^6))) .^ 2)
        copied, queries = copy(table), UInt64[4, 5]
        output = in_kernel(table, queries)
        GC.gc()
        synchronize()
        used = pool_bytes()
        CUDA.unsafe_free!(table)
        CUDA.unsafe_free!(table)
        synchronize()
        @test used - pool_bytes() >= KeyLink.nbytes(table)
        @test Array(output) == Array(in_kernel(copied, queries)) == [2, 0]
        @test_throws "freed" table[4]
        @test_throws "freed" in_kernel(table, queries)
        @test_throws "freed" KeyLink.bytes(table)
    end

    @testset "more than the GPU's memory" begin
        largest(_) = HashSet{Int}(capacity=8 * 10^9, device=CuArray)
        @test_throws r"needs \d+ bytes, and \d+ are free" map(largest, 1:8)
        GC.gc()
        @test 7 in HashSet(CuArray([7]))
    end
end
