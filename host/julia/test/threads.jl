# Tasks that share a table, garbage collection during a long call, and Ctrl-C.

"Runs `f(1)` to `f(count)` as tasks on any threads, and gives their results."
in_parallel(f, count) = fetch.([Threads.@spawn f(i) for i in 1:count])

@testset "tasks add to a growing map while others read it" for _ in 1:5
    map, keys = HashMap([0], [-1]), collect(1:20_000)
    @test all(in_parallel(6) do task
        all(Iterators.partition(keys, 500)) do part
            yield()
            task <= 2 ? foreach(key -> add!(map, key, 1), part) :
            task <= 4 ? add!(map, part, 1) :
            task == 5 ? (return all(_ -> map[0] == -1, part) && all(<=(4), get(map, part, 0))) :
            (return (0 => -1) in collect(map) && KeyLink.load(KeyLink.bytes(map))[0] == -1)
            true
        end
    end)
    @test length(map) == 20_001 && all(==(4), get(map, keys, 0))
end

@testset "each key is popped by one task" begin
    set = HashSet(1:4000)
    @test sort(reduce(vcat, in_parallel(_ -> [pop!(set) for _ in 1:1000], 4))) == 1:4000
end

@testset "opposite merges finish" begin
    sets = HashSet(1:100), HashSet(101:200)
    in_parallel(i -> foreach(_ -> union!(sets[i], sets[3 - i]), 1:2000), 2)
    @test sets[1] == sets[2] == Set(1:200)
end

@testset "tasks add to one counter" begin
    counter = DistinctCounter()
    in_parallel(i -> foreach(key -> add!(counter, key), i:4:40_000), 4)
    @test KeyLink.bytes(counter) == KeyLink.bytes(add!(DistinctCounter(), 1:40_000))
end

@testset "a multimap is read while it is extended" begin
    base = MultiMap(1:1000, 1:1000)
    @test all(in_parallel(4) do task
        all(1:20) do _
            isodd(task) ? equal_range(KeyLink.extend(base, [7], [0]), 7) == [7, 0] :
            retrieve(base, 1:1000).values == 1:1000
        end
    end)
end

@testset "a failed write leaves the table unlocked" begin
    set = KeyLink.set_growth!(HashSet{Int}(), 2; limit=10)
    @test_throws "capacity limit of 10" foreach(key -> push!(set, key), 1:1000)
    @test_throws "capacity limit of 10" insert!(set, 1:1000)
    @test !islocked(set.storage.lock.writer) && fetch(Threads.@spawn 1 in set)
    @test KeyLink.View(set).words[3] == KeyLink.capacity(set) == 10
end

const ENDLESS_CALL = joinpath(@__DIR__, "support", "endless_call.jl")

@testset "Ctrl-C ends a long call, which does not hold up garbage collection" begin
    julia = `$(Base.julia_cmd()) --threads=2 --project=$(Base.active_project())`
    @test read(ignorestatus(`$julia $ENDLESS_CALL`), String) ==
          "InterruptException()\nthe table still works\n"
end
