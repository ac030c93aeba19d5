"""Known energies of small Hamiltonians, whose bases come from rules."""

import itertools
import math

import numpy as np
import pytest

from keylink import Index, Rule


class Hamiltonian:
    """A sparse matrix over a rule's states, built a term at a time."""

    def __init__(self, basis):
        self.index = Index(basis, key_dtype="int64") if isinstance(basis, Rule) else basis
        self.states = self.index.key_at(np.arange(len(self.index)))
        self.terms = []

    def site(self, site, bits=1):
        return self.states >> bits * site & (1 << bits) - 1

    def add(self, targets, amplitudes):
        """Each state leads to its target, wherever its amplitude is not 0."""
        (rows,) = np.nonzero(amplitudes)
        columns = self.index.find(targets[rows])
        assert (columns >= 0).all()
        self.terms.append((rows, columns, amplitudes[rows]))

    def lowest(self, count=1, steps=120):
        """By Lanczos iteration, with every vector kept orthogonal."""
        rows, columns, amplitudes = map(np.concatenate, zip(*self.terms, strict=True))
        size = len(self.states)
        vectors, products = np.zeros((2, steps, size))
        vector = np.random.default_rng(0).standard_normal(size)
        for step in range(steps):
            for _ in range(2):
                vector = vector - vectors[:step].T @ (vectors[:step] @ vector)
            vectors[step] = vector / np.linalg.norm(vector)
            products[step] = np.bincount(rows, amplitudes * vectors[step][columns], size)
            vector = products[step]
        return np.linalg.eigvalsh(vectors @ products.T)[:count]


def sign_below(states, site):
    return 1 - 2 * (np.bitwise_count(states & (1 << site) - 1).astype(int) % 2)


def hop(states, source, target):
    """The states after a fermion moves, and its sign, or 0 where it cannot."""
    emptied = states ^ 1 << source
    possible = (states >> source & 1) * (~emptied >> target & 1)
    return emptied | 1 << target, possible * sign_below(states, source) * sign_below(
        emptied, target
    )


@pytest.mark.parametrize(
    ("particles", "energies"),
    [(6, [0, 0.5857799673, 0.5867147601]), (7, [0, 0.5487487546, 0.5719455718])],
)
def test_hall_sphere(particles, energies):
    flux = 3 * (particles - 1)
    rule = Rule(flux + 1).sum(1, equals=particles)
    matrix = Hamiltonian(rule.sum(range(flux + 1), equals=particles * flux // 2))
    for total in range(1, 2 * flux):
        pairs = [(a, total - a) for a in range(max(0, total - flux), (total + 1) // 2)]
        weights = [(b - a) * math.sqrt(math.comb(flux, a) * math.comb(flux, b)) for a, b in pairs]
        state = list(zip(pairs, np.array(weights) / np.linalg.norm(weights), strict=True))
        for ((a, b), first), ((c, d), second) in itertools.product(state, state):
            rest = matrix.states ^ (1 << a | 1 << b)
            possible = matrix.site(a) * matrix.site(b) * (rest & (1 << c | 1 << d) == 0)
            sign = math.prod(sign_below(rest, site) for site in (a, b, c, d))
            matrix.add(rest | 1 << c | 1 << d, possible * sign * first * second)
    assert matrix.lowest(3, steps=300) == pytest.approx(energies, abs=1e-8)


def test_hubbard_ring():
    # A site holds an up electron in its low bit, and a down one in its high bit.
    rule = Rule(10, values=4).sum([[0, 1, 0, 1]] * 10, equals=5).sum([[0, 0, 1, 1]] * 10, equals=5)
    matrix = Hamiltonian(rule)
    matrix.add(matrix.states, sum(4.0 * (matrix.site(site, 2) == 3) for site in range(10)))
    for orbital, step in itertools.product(range(20), (2, -2)):
        targets, signs = hop(matrix.states, orbital, (orbital + step) % 20)
        matrix.add(targets, -1.0 * signs)
    assert matrix.lowest() == pytest.approx([-5.8343226358], abs=1e-8)


def test_bose_ring():
    matrix = Hamiltonian(Rule(8, values=9, bits=4).sum(1, equals=8))
    for site in range(8):
        here = matrix.site(site, 4)
        matrix.add(matrix.states, 2.0 * here * (here - 1))
        for other in ((site + 1) % 8, (site - 1) % 8):
            moved = matrix.states - 16**site + 16**other
            matrix.add(moved, -np.sqrt(here * (matrix.site(other, 4) + 1)))
    assert matrix.lowest() == pytest.approx([-7.4597906261], abs=1e-8)


def test_pxp_ring():
    rule = Rule(16)
    for site in range(16):
        rule = rule.forbid({site: 1, (site + 1) % 16: 1})
    matrix = Hamiltonian(rule)
    for site in range(16):
        flipped = matrix.states ^ 1 << site
        matrix.add(flipped, 1.0 * matrix.index.contains(flipped))
    assert matrix.lowest() == pytest.approx([-9.6569893038], abs=1e-8)


def test_frustrated_square_at_momentum_zero():
    cells = list(itertools.product(range(4), range(4)))

    def site(x, y):
        return x % 4 + y % 4 * 4

    def orbits(states):
        """The least translation of each state, and how many translations give it."""
        images = np.array(
            [
                sum((states >> site(x, y) & 1) << site(x + right, y + up) for x, y in cells)
                for right, up in cells
            ]
        )
        return images.min(0), (images == images.min(0)).sum(0)

    whole = Index(Rule(16).sum(1, equals=8), key_dtype="int64")
    matrix = Hamiltonian(whole.filter(lambda states: orbits(states)[0] == states))
    assert len(matrix.states) == 822
    own_ties = orbits(matrix.states)[1]
    bonds = [(1, 0, 1), (0, 1, 1), (1, 1, 0.5), (1, -1, 0.5)]
    for (x, y), (right, up, coupling) in itertools.product(cells, bonds):
        a, b = site(x, y), site(x + right, y + up)
        unlike = matrix.site(a) ^ matrix.site(b)
        matrix.add(matrix.states, coupling * (0.25 - unlike / 2))
        least, ties = orbits(matrix.states ^ (1 << a | 1 << b))
        matrix.add(least, coupling / 2 * unlike * np.sqrt(ties / own_ties))
    assert matrix.lowest() == pytest.approx([-8.4579233514], abs=1e-8)
