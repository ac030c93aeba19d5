# The spin-1/2 Heisenberg ring. A state is a word with a bit for each site, and half of them are 1.
# The functions that give one row of H x run unchanged on the CPU and in a kernel.
using KeyLink

"""
The index of the states, which are never listed. They are `UInt32` if that is enough, since a GPU
takes two instructions for each operation on 64 bits.
"""
function ring_basis(sites; options...)
    2 < sites < 64 || throw(ArgumentError("the ring has $sites sites, but needs 3 to 63"))
    rule = sum(KeyLink.Rule(sites), 1; equals=sites ÷ 2)
    return Index{sites <= 32 ? UInt32 : UInt64}(rule; options...)
end

"A word with only this bit set, from 0. The mask spares Julia's test for too long a shift."
@inline bit(::Type{State}, site) where {State} = one(State) << (site & (8 * sizeof(State) - 1))

"The state with each spin moved to the site before it."
@inline rotate(state::State, sites) where {State} =
    state >> 1 | (state & 0x1) * bit(State, sites - 1)

"""
Folds `f(total, neighbour)` over the states that exchanging two unlike adjacent spins gives.
Visiting only those bonds, rather than testing each site, keeps all of a warp's threads busy.
"""
@inline function fold_exchanges(f::F, total, state::State, sites) where {F,State}
    unlike = state ⊻ rotate(state, sites)  # bit b is set if sites b and b + 1 differ
    while unlike != 0
        site = bit(State, ~leading_zeros(unlike))
        next = site == bit(State, sites - 1) ? one(State) : site << 1
        unlike ⊻= site
        total = @inline f(total, state ⊻ site ⊻ next)
    end
    return total
end

"H's diagonal element: 1/4 for each bond of like spins, and -1/4 for each of the others."
@inline diagonal(state, sites) = (sites - 2 * count_ones(state ⊻ rotate(state, sites))) / 4

# An exchange never leaves the basis, so nothing here needs its check. One path that throws would
# cost a GPU two more instructions for every load in the kernel.
@inline function ring_row(x, i, index, sites)
    state = @inbounds key_at(index, i)
    exchanged = fold_exchanges(zero(eltype(x)), state, sites) do total, neighbour
        total + @inbounds x[index[neighbour]]
    end
    return diagonal(state, sites) * @inbounds(x[i]) + exchanged / 2
end

"The least rotation of a state, the steps that lead to it, and the state's period."
@inline function orbit(state, sites)
    least, steps, period = state, 0, 0
    rotated = state
    while true
        rotated = rotate(rotated, sites)
        period += 1
        rotated == state && return least, steps, period
        if rotated < least
            least, steps = rotated, period
        end
    end
end

"The states that stand for their rotations, and whose norm at momentum 2π `k` / `sites` is not 0."
momentum_basis(sites, k; options...) = KeyLink.filter_keys(ring_basis(sites; options...)) do states
    map(states) do state
        least, _, period = orbit(state, sites)
        least == state && k * period % sites == 0
    end
end

@inline function momentum_row(x, i, index, sites, k)
    state = key_at(index, i)
    _, _, period = orbit(state, sites)
    exchanged = fold_exchanges(zero(eltype(x)), state, sites) do total, neighbour
        least, steps, its_period = orbit(neighbour, sites)
        j = get(index, least, 0)
        j == 0 && return total  # a miss: that state has no norm at this momentum
        total + cispi(2 * k * steps / sites) * sqrt(period / its_period) * x[j]
    end
    return diagonal(state, sites) * x[i] + exchanged / 2
end
