# H x on the GPU. The index is one of the kernel's `arguments`, like any array.
using CUDA

function product!(y, row::F, x, arguments::Vararg{Any,N}) where {F,N}
    i = (Int(blockIdx().x) - 1) * blockDim().x + threadIdx().x
    if i <= length(y)
        @inbounds y[i] = row(x, i, arguments...)
    end
    return
end

function product(row, x::CuVector, arguments...)
    y = similar(x)
    @cuda threads=256 blocks=cld(length(y), 256) product!(y, row, x, arguments...)
    return y
end
