# H x on the CPU, from a function that gives one row of it.
function product(row::F, x::Vector, arguments...) where {F}
    y = similar(x)
    Threads.@threads for i in eachindex(y)
        y[i] = row(x, i, arguments...)
    end
    return y
end
