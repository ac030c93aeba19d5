allocated(f::F, arguments::Vararg{Any,N}) where {F,N} =
    (f(arguments...); @allocated f(arguments...))

@testset "lookups are inferred and do not allocate: $K" for (K, keys) in (
    UInt64 => UInt64[1, 5], UInt128 => UInt128[1, 5], Padded => [Padded(1, 2), Padded(3, 4)],
)
    index, map, key = Index(keys), FrozenMap(keys, ComplexF64[1, 2]), keys[2]
    for (f, arguments...) in ((getindex, index, key), (get, index, key, 0), (haskey, index, key),
                              (key_at, index, 2), (getindex, map, key), (get, map, key, 0.0im))
        @test isconcretetype(only(Base.return_types(f, typeof.(arguments))))
        @test allocated(f, arguments...) == 0
    end
end

@testset "calls for one key do not allocate: $K" for (K, key) in (
    UInt64 => UInt64(5), Int128 => 5, Padded => Padded(3, 4),
)
    map, set = HashMap{K,Float64}(capacity=100), HashSet{K}(capacity=100)
    multimap, counter = MultiMap(K[key], [1]), DistinctCounter{K}()
    for (f, arguments...) in (
        (add!, map, key, 1), (assign!, map, key, 2.0), (setindex!, map, 3, key),
        (getindex, map, key), (get, map, key, 0.0), (get!, map, key, 0), (haskey, map, key),
        (delete!, map, key), (insert!, set, key), (push!, set, key), (in, key, set),
        (erase!, set, key), (count, multimap, key), (add!, counter, key),
    )
        @test isconcretetype(only(Base.return_types(f, typeof.(arguments))))
        @test allocated(f, arguments...) == 0
    end
end

@testset "a kernel gets the block that single keys have grown the table to" begin
    map = HashMap{UInt64,Int}()
    foreach(key -> map[key] = key, 1:5000)
    @test run_kernel(Kernels.Each{probe}(), Int, UInt64[1, 5000, 5001], map) == [1, 5000, 0]
    @test length(map.storage.allocator.buffers) == 1
end

@testset "a table outlives its keys and its twin" begin
    indexes = [deepcopy(Index(shuffle(1:1000) .+ i)) for i in 1:20]
    GC.gc()
    @test all(sort(find(indexes[i], (1:1000) .+ i)) == 1:1000 for i in 1:20)
end

@testset "a view points into the table" begin
    index = Index(1:1000)
    words = KeyLink.View(index).words
    @test GC.@preserve index unsafe_load(Ptr{NTuple{16,UInt64}}(words[1]))[2:16] == words[2:16]
end
