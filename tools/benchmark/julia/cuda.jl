# Times the package under CUDA.jl: the examples' products, bulk lookups against a broadcast, and
# helpers that are and are not inlined. 32 sites take about 15 GB of GPU memory.
# usage: julia cuda.jl [SITES]    (with KeyLink and CUDA in the active project)
using CUDA, KeyLink, Printf

const EXAMPLES = joinpath(@__DIR__, "..", "..", "..", "examples", "julia")
include(joinpath(EXAMPLES, "heisenberg.jl"))
include(joinpath(EXAMPLES, "hall_sphere.jl"))
include(joinpath(EXAMPLES, "gpu.jl"))

"The median time of some calls, after one that compiles."
function seconds(f; calls=7)
    f()
    return sort([Float64(CUDA.@elapsed f()) for _ in 1:calls])[cld(calls, 2)]
end

report(f, name, count) = @printf("%-44s %7.1f G/s\n", name, count / seconds(f) / 1e9)

function each!(output, helper::F, table, input) where {F}
    i = (Int(blockIdx().x) - 1) * blockDim().x + threadIdx().x
    i <= length(output) && @inbounds output[i] = helper(table, input[i])
    return
end

function report_kernel(name, helper, table, input, output)
    blocks = cld(length(input), 256)
    report(name, length(input)) do
        @cuda threads=256 blocks=blocks each!(output, helper, table, input)
    end
end

@inline inlined_find(index, key) = find(index, key)
plain_find(index, key) = find(index, key)
@noinline called_find(index, key) = find(index, key)

@inline inlined_add!(map, key) = add!(map, key, 1).value
plain_add!(map, key) = add!(map, key, 1).value
@noinline called_add!(map, key) = add!(map, key, 1).value

function report_ring(name, index, sites)
    x = CUDA.ones(Float64, length(index))
    time = seconds(() -> CUDA.unsafe_free!(product(ring_row, x, index, sites)))
    @printf("%-44s %7.1f ms\n", "ring of $sites sites: $name", 1e3 * time)
    CUDA.unsafe_free!(x)
end

function report_hall(particles)
    index, weights = hall_basis(particles; device=CuArray), CuArray(pair_weights(particles))
    x = CUDA.ones(Float64, length(index))
    time = seconds(() -> CUDA.unsafe_free!(product(hall_row, x, index, weights)); calls=1)
    @printf("%-44s %7.1f ms\n", "Hall sphere of $particles particles: one product", 1e3 * time)
    CUDA.unsafe_free!(x)
end

function report_lookups(index, count)
    states = key_at.(index, mod1.(CuArray(1:count) .* 2654435761, length(index)))
    queries, positions = UInt64.(states), similar(states, Int)
    for keys in (states, queries)
        report(() -> find!(positions, index, keys), "find!, $(eltype(keys))", count)
        report(() -> positions .= find.(index, keys), "broadcast of find, $(eltype(keys))", count)
    end
    report_kernel("find in an @inline helper", inlined_find, index, queries, positions)
    report_kernel("find in a plain helper", plain_find, index, queries, positions)
    report_kernel("find in a @noinline helper", called_find, index, queries, positions)

    keys = queries .% 10^6
    map = HashMap{UInt64,Int}(capacity=10^6, device=CuArray)
    report_kernel("add! in an @inline helper", inlined_add!, map, keys, positions)
    report_kernel("add! in a plain helper", plain_add!, map, keys, positions)
    report_kernel("add! in a @noinline helper", called_add!, map, keys, positions)
end

build_indexes(sites) =
    map(tune -> ring_basis(sites; device=CuArray, tune), (:random, :products))

function report_all(sites, (index, tuned); count=2^27)
    println("Julia $VERSION, CUDA.jl $(pkgversion(CUDA)), $(CUDA.name(device()))")
    report_ring("one product", index, sites)
    report_ring("with tune=:products", tuned, sites)
    report_ring("tuned and specialised", KeyLink.specialize(tuned), sites)
    report_lookups(index, count)
    report_hall(sites ÷ 2 - 2)
end

if abspath(PROGRAM_FILE) == @__FILE__
    sites = parse(Int, get(ARGS, 1, "32"))
    report_all(sites, build_indexes(sites))
end
