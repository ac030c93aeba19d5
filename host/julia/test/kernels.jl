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

"Whether Julia compiles a call of `f` to a throw of `E`, on some path."
function may_throw(E, f, arguments...)
    code, _ = only(code_typed(f, typeof.(arguments)))
    value(x) = x isa GlobalRef ? getglobal(x.mod, x.name) : x isa QuoteNode ? x.value : x
    return any(line -> value(line isa Expr ? get(line.args, 2, nothing) : line) isa E, code.code)
end

@testset "what would trap in the device code throws first" begin
    hashed, map = KeyLink.for_kernel.((Index([3, 1, 2]), HashMap([1], [2])))
    @test may_throw(KeyLink.KeysNotKept, key_at, hashed, 1)
    @test may_throw(KeyLink.KeysNotKept, iterate, hashed, 1)
    @test !may_throw(KeyLink.KeysNotKept, key_at, KeyLink.for_kernel(Index(1:3)), 1)
    @test may_throw(KeyLink.NotInTable, iterate, hashed, 0)
    @test may_throw(KeyLink.KeysNotKept, (index, i) -> @inbounds(key_at(index, i)), hashed, 1)
    @test may_throw(KeyLink.NoSuchThread, empty!, map, 1, 1)
    @test may_throw(KeyLink.Misaligned, KeyLink.placed_at, map, Ptr{UInt8}(0))
end

tally!(map, key) = add!(map, key, 1).value
position_of(index, key) = index[key]
value_of(map, key) = get(map, key, 0)
remember!(set, key) = insert!(set, key) == KeyLink.INSERTED

# A helper that is not inlined gets its table through each thread's local memory.
@testset "Julia inlines a helper around one call: $helper" for (helper, table) in (
    tally! => HashMap{UInt64,Int}(), tally! => HashMap{Int32,Float32}(),
    position_of => Index(UInt64[3, 1, 2]), value_of => FrozenMap(UInt64[1], [0.5]),
    value_of => HashMap{UInt64,Float64}(), remember! => HashSet{UInt64}(),
)
    caller(table, key) = helper(table, key)
    signature = (typeof(KeyLink.for_kernel(table)), UInt64)
    code, _ = only(code_typed(caller, signature))
    @test !any(line -> Meta.isexpr(line, :invoke) && occursin("$helper", "$line"), code.code)
end
