# The spin-1/2 Heisenberg ring. A state is a word with a bit for each site, and half of them are 1.
# The functions that give one row of H x run unchanged on the CPU and in a kernel.
using KeyLink

"The next larger word with as many ones."
function next_state(state)
    carried = state + (state & -state)
    return carried | (state ⊻ carried) >> (trailing_zeros(state) + 2)
end

"The states in ascending order, in chunks, so that they never all exist at once."
function basis_chunks(sites)
    2 < sites < 64 || throw(ArgumentError("the ring has $sites sites, but needs 3 to 63"))
    first_state = UInt64(1) << (sites ÷ 2) - 1
    return Channel{Vector{UInt64}}() do chunks
        state = first_state
        while state >> sites == 0
            chunk = UInt64[]
            while state >> sites == 0 && length(chunk) < 2^22
                push!(chunk, state)
                state = next_state(state)
            end
            put!(chunks, chunk)
        end
    end
end

"The bits of a site and of its neighbour."
@inline bond(site, sites) = UInt64(1) << (site - 1) | UInt64(1) << (site == sites ? 0 : site)

@inline function ring_row(x, i, index, sites)
    state = key_at(index, i)
    total = zero(eltype(x))
    for site in 1:sites
        pair = bond(site, sites)
        if count_ones(state & pair) == 1
            total += x[index[state ⊻ pair]] / 2 - x[i] / 4
        else
            total += x[i] / 4
        end
    end
    return total
end

"The least rotation of a state, the steps that lead to it, and the state's period."
@inline function orbit(state, sites)
    least, steps, period = state, 0, 0
    rotated = state
    while true
        rotated = rotated >> 1 | (rotated & 1) << (sites - 1)
        period += 1
        rotated == state && return least, steps, period
        if rotated < least
            least, steps = rotated, period
        end
    end
end

"The states that stand for their rotations, and whose norm at momentum 2π `k` / `sites` is not 0."
momentum_chunks(sites, k) = Iterators.map(basis_chunks(sites)) do chunk
    filter!(chunk) do state
        least, _, period = orbit(state, sites)
        least == state && k * period % sites == 0
    end
end

@inline function momentum_row(x, i, index, sites, k)
    state = key_at(index, i)
    _, _, period = orbit(state, sites)
    total = zero(eltype(x))
    for site in 1:sites
        pair = bond(site, sites)
        if count_ones(state & pair) != 1
            total += x[i] / 4
            continue
        end
        total -= x[i] / 4
        least, steps, its_period = orbit(state ⊻ pair, sites)
        j = get(index, least, 0)
        j == 0 && continue  # a miss: that state has no norm at this momentum
        total += cispi(2 * k * steps / sites) * sqrt(period / its_period) * x[j] / 2
    end
    return total
end

"H x on the CPU, from a function that gives one row of it."
function product(row::F, x::Vector, arguments...) where {F}
    y = similar(x)
    Threads.@threads for i in eachindex(y)
        y[i] = row(x, i, arguments...)
    end
    return y
end
