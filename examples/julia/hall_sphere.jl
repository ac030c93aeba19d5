# N fermions in the lowest Landau level of a sphere, at the flux 2Q = 3(N - 1) of the Laughlin state.
# A state has a bit for each of the 2Q + 1 orbitals. H projects each pair on its closest relative
# motion, so it moves a pair to any other pair with the same sum of orbitals.
using KeyLink

"The states with no angular momentum along the axis, which are never listed."
function hall_basis(particles; options...)
    flux = 3 * (particles - 1)
    rule = sum(KeyLink.Rule(flux + 1), 1; equals=particles)
    rule = sum(rule, 0:flux; equals=particles * flux ÷ 2)
    return KeyLink.specialize(Index(rule; tune=:products, options...))
end

"At `[a + 1, b + 1]`, the amplitude of orbitals a < b in the closest pair state with the sum a + b."
function pair_weights(particles)
    flux = 3 * (particles - 1)
    weight(a, b) = 0 <= a < b <= flux ? (b - a) * sqrt(1.0binomial(flux, a) * binomial(flux, b)) : 0.0
    norm(total) = sqrt(sum(a -> weight(a, total - a)^2, 0:flux))
    return [a < b ? weight(a, b) / norm(a + b) : 0.0 for a in 0:flux, b in 0:flux]
end

@inline orbital(a) = UInt64(1) << (a & 63)

"The weight of the pair a < b, with the sign from passing the `others` that lie between them."
@inline function signed_weight(weights, others, a, b)
    weight = @inbounds weights[a + 1, b + 1]
    return isodd(count_ones(others & (orbital(b) - orbital(a)))) ? -weight : weight
end

"Folds `f(total, orbital)` over the ones of a word."
@inline function fold_ones(f::F, total, word) where {F}
    while word != 0
        total = @inline f(total, trailing_zeros(word))
        word &= word - 1
    end
    return total
end

"One row of H x. It runs unchanged on the CPU and in a kernel."
@inline function hall_row(x, i, index, weights)
    state = @inbounds key_at(index, i)
    return fold_ones(0.0, state) do total, a
        fold_ones(total, state & -orbital(a + 1)) do total, b
            others = state ⊻ orbital(a) ⊻ orbital(b)
            vacant = ~others & (orbital(size(weights, 1)) - 1)
            # Bit c is set if c is the lower of two vacant orbitals that add up to a + b.
            targets = vacant & bitreverse(vacant) >> (63 - a - b) & (orbital((a + b + 1) ÷ 2) - 1)
            moved = fold_ones(0.0, targets) do moved, c
                d = a + b - c
                column = @inbounds index[others | orbital(c) | orbital(d)]
                moved + signed_weight(weights, others, c, d) * @inbounds x[column]
            end
            total + signed_weight(weights, others, a, b) * moved
        end
    end
end
