using InteractiveUtils: code_llvm

include("support/kernels.jl")
include("support/compiler.jl")

"The answers of a kernel's code, run on the CPU one item at a time."
function run_kernel(thread, O, input, table)
    output = Vector{O}(undef, length(input))
    GC.@preserve output input table for i in eachindex(input)
        invokelatest(thread, pointer(output, i), pointer(input, i), KeyLink.View(table).words)
    end
    return output
end

sample(::Type{K}, i) where {K<:Integer} = (K <: Signed ? K(-900) : typemax(K) - K(2000)) + K(i)
sample(::Type{K}, i) where {K<:Tuple} = map(F -> (F == UInt8 ? 1 : i) % F, fieldtypes(K))

sample_values(V) = V.(1:500)
sample_values(::Type{Float64}) = [reinterpret(Float64, KeyLink.UNLIKELY); 2:500]

@testset "$name" for (name, kernel, signature) in Kernels.catalogue()
    ptx = Compiler.ptx(kernel, signature)
    @test occursin("ld.global.nc", ptx)
    @test !occursin(r"\bcall\b|\.local\b", ptx)

    thread = Compiler.on_cpu(kernel, signature)
    O, T = eltype(fieldtype(signature, 1)), fieldtype(signature, 4)
    keys, queries = sample.(keytype(T), 3:3:1500), sample.(keytype(T), 1:1600)
    positions = something.(indexin(queries, keys), 0)
    for chosen in (keytype(T) <: Tuple ? (:hashed,) : LAYOUTS)
        if T <: FrozenMap
            values = sample_values(O)
            answers = run_kernel(thread, O, queries, FrozenMap(keys, values; layout=chosen))
            @test all(answers .=== [O(-1); values][positions .+ 1])
        elseif kernel isa Kernels.Each{key_at}
            index = Index(keys; layout=chosen, keep_keys=true)
            @test run_kernel(thread, O, collect(1:500), index) == keys
        else
            @test run_kernel(thread, O, queries, Index(keys; layout=chosen)) == positions
        end
    end
end

const find_in = Kernels.Each{Kernels.position}()

@testset "$Q queries on $K keys" for (K, keys, Q, queries, positions) in (
    (UInt32, [5], Int64, [5, 2^32 + 5, -1], [1, 0, 0]),
    (UInt64, [5, typemax(UInt64)], Int8, [5, -1], [1, 0]),
    (Int8, [-3, 5], UInt128, [5, 253, UInt128(2)^64 + 5], [2, 0, 0]),
    (NTuple{2,Int16}, [(1, -2)], NTuple{2,Int}, [(1, -2), (2^16 + 1, -2)], [1, 0]),
)
    thread = Compiler.on_cpu(find_in, Kernels.signature(UInt32, Q, Index{K,KeyLink.View}))
    @test run_kernel(thread, UInt32, Vector{Q}(queries), Index(Vector{K}(keys))) == positions
end

checked(index, key) = index[key]
unchecked(index, key) = @inbounds index[key]

@testset "a miss throws, unless it is @inbounds" begin
    throws(f) = occursin("ijl_throw", sprint(code_llvm, f, (Index{Int,KeyLink.View}, Int)))
    @test throws(checked)
    # Pkg.test sets --check-bounds=yes, which overrules @inbounds.
    @test throws(unchecked) == (Base.JLOptions().check_bounds == 1)
end
