# The shortest kernel: gather x by key.
using CUDA, KeyLink

function gather!(y, x, index, queries)
    i = threadIdx().x
    y[i] = x[index[queries[i]]]
    return
end

index = Index(CuArray(UInt64[900, 17, 42]))
x = CuArray([0.5, 1.5, 2.5])
y = CUDA.zeros(Float64, 2)
@cuda threads=2 gather!(y, x, index, CuArray(UInt64[42, 900]))
@show Array(y)  # gives [2.5, 0.5]
