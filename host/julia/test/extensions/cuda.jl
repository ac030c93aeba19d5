# Needs a GPU, with CUDA.jl, Adapt.jl and KernelAbstractions.jl in the active project.
using Adapt, CUDA, KeyLink, Serialization, Test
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

@testset "CUDA.jl" begin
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

    @testset "more than the GPU's memory" begin
        largest(_) = HashSet{Int}(capacity=8 * 10^9, device=CuArray)
        @test_throws r"needs \d+ bytes, and \d+ are free" map(largest, 1:8)
        GC.gc()
        @test 7 in HashSet(CuArray([7]))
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

        counter = DistinctCounter(device=CuArray)
        launch((table, key) -> (add!(table, key); 0), Int, counter, keys)
        @test KeyLink.bytes(counter) == KeyLink.bytes(add!(DistinctCounter(), keys))
    end

    @testset "a miss throws" begin
        @test_throws CUDA.KernelException Array(launch(getindex, Int, cu(Index(1:10)), [11]))
    end
end
