using InteractiveUtils: code_llvm

@testset "$name" for (name, kernel, signature, table) in Kernels.catalogue()
    ptx = Compiler.ptx(kernel, signature)
    @test occursin("ld.global.nc", ptx)
    @test !occursin(r"\bcall\b|\.local\b", ptx)

    O = eltype(fieldtype(signature, 1))
    keys = Kernels.sample.(keytype(table), 3:3:1500)
    queries = Kernels.sample.(keytype(table), 1:1600)
    positions = something.(indexin(queries, keys), 0)
    if table isa FrozenMap
        expected = [O(-1); Kernels.sample_values(O)][positions .+ 1]
        @test all(run_kernel(kernel, O, queries, table) .=== expected)
    elseif kernel isa Kernels.Each{key_at}
        @test run_kernel(kernel, O, collect(1:500), table) == keys
    else
        @test run_kernel(kernel, O, queries, table) == positions
    end
end

@testset "$Q queries on $K keys" for (K, keys, Q, queries, positions) in (
    (UInt64, [5, typemax(UInt64)], Int8, [5, -1], [1, 0]),
    (Int8, [-3, 5], UInt128, [5, 253, UInt128(2)^64 + 5], [2, 0, 0]),
    (NTuple{2,Int16}, [(1, -2)], NTuple{2,Int}, [(1, -2), (2^16 + 1, -2)], [1, 0]),
)
    index = Index(Vector{K}(keys))
    @test run_kernel(Kernels.Each{find}(), Int, Vector{Q}(queries), index) == positions
end

checked(index, key) = index[key]
unchecked(index, key) = @inbounds index[key]

@testset "a miss throws, unless it is @inbounds" begin
    T = typeof(KeyLink.for_kernel(Index(1:3)))
    throws(f) = occursin("ijl_throw", sprint(code_llvm, f, (T, Int)))
    @test throws(checked)
    # Pkg.test sets --check-bounds=yes, which overrules @inbounds.
    @test throws(unchecked) == (Base.JLOptions().check_bounds == 1)
end
