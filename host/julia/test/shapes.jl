# The encodings for clustered keys, and kernels that are compiled for one shape of table.
using KeyLink: encoding, for_kernel, specialize

const SKEWED = (1:5000) .^ 5
const HALF_FILLED = filter(key -> count_ones(key) == 9, 0:(2^18 - 1))

@testset "format 1 has no new encoding" begin
    @test (layout(Index(SKEWED)), encoding(Index(SKEWED))) == (:sorted, :radix_tree)
    @test encoding(Index(SKEWED; format=1)) == :sorted
    @test encoding(KeyLink.load(KeyLink.bytes(Index(SKEWED)))) == :radix_tree
    @test_throws "in format 2" KeyLink.load(KeyLink.bytes(Index(SKEWED)); format=1)
    @test_throws "the format is 3" Index(SKEWED; format=3)
end

@testset "only a specialised table has its shape in its type" begin
    plain, tuned = Index(HALF_FILLED), Index(HALF_FILLED; tune=:products)
    @test typeof(for_kernel(plain)) == typeof(for_kernel(tuned))
    @test typeof(for_kernel(specialize(plain))) != typeof(for_kernel(specialize(tuned)))
    @test typeof(for_kernel(specialize(plain))) == typeof(for_kernel(specialize(Index(HALF_FILLED))))
    alone = specialize(Index(SKEWED))
    GC.gc()
    @test alone[32] == 2
end

@testset "$name" for (name, listed, options, loads) in (
    (:trie, HALF_FILLED, (; tune=:products), 2),
    (:sparse_trie, HALF_FILLED, (; tune=:products, layout=:sorted), 1),
    (:radix_tree, SKEWED, (;), nothing),
    (:dense, circshift(1:2000, 7), (; keep_keys=true), 1),
    (:packed, circshift(1:2000, 7) .* 1001, (; keep_keys=true), nothing),
)
    index, queries = Index(listed; options...), [listed[1:97:end]; listed[1:89:end] .+ 1; -1]
    @test encoding(index) == name
    for table in (index, specialize(index))
        @test run_kernel(Kernels.Each{find}(), Int, queries, table) == find(index, queries)
        @test run_kernel(Kernels.Each{key_at}(), Int, collect(1:50), table) == listed[1:50]
    end
    ptx = Compiler.ptx(Kernels.Each{find}(), Kernels.signature(Int, Int, specialize(index)))
    @test !occursin(r"\bcall\b|\.local\b", ptx)
    isnothing(loads) || @test count("ld.global.nc", ptx) == loads
end

@testset "rows in a $name table" for (name, rows) in (
    (:packed, [(i * 7919 % 1000 - 500, i, i % 3) for i in circshift(1:2000, 7)]),
    (:trie, [(up, down) for up in HALF_FILLED[1:60] for down in HALF_FILLED[1:60]]),
)
    index, Row = Index(rows), eltype(rows)
    @test encoding(index) == name
    queries = [rows[1:97:end]; map(row -> row .+ 2^40, rows[1:9])]
    for table in (index, specialize(index))
        @test run_kernel(Kernels.Each{find}(), Int, queries, table) == something.(indexin(queries, rows), 0)
        @test run_kernel(Kernels.Each{key_at}(), Row, collect(1:50), table) == rows[1:50]
        ptx = Compiler.ptx(Kernels.Each{find}(), Kernels.signature(Int, Row, table))
        @test !occursin(r"\bcall\b|\.local\b", ptx)
    end
    name == :trie && @test KeyLink.bytes(Index(Iterators.partition(rows, 700))) == KeyLink.bytes(index)
end
