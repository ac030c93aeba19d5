import jax
import jax.numpy as jnp
import numpy as np
import pytest

import keylink
import keylink.jax as kj

KEYS = np.array([900, 17, 42])


@pytest.fixture
def queries(device):
    place = jax.devices("cpu" if device == "cpu" else "gpu")[0]
    return jax.device_put(np.array([[42, 5], [900, 17]], np.int32), place)


def test_lookups_are_traced(queries, device):
    index = keylink.Index(KEYS, device=device)
    pairs = keylink.FrozenMap(KEYS, np.array([[1, 2], [3, 4], [5, 6]], np.float32), device=device)

    def answer(keys):
        return (
            kj.find(index, keys) + 10 * kj.get(pairs, keys, 0.5).sum(-1) + kj.contains(index, keys)
        )

    expected = [[113, 9], [31, 72]]
    assert answer(queries).tolist() == jax.jit(answer)(queries).tolist() == expected
    assert jax.jit(jax.vmap(answer, 1, 1))(queries).tolist() == expected
    assert jax.vmap(jax.vmap(answer))(queries).tolist() == expected
    assert jax.lax.scan(lambda _, row: (None, answer(row)), None, queries)[1].tolist() == expected
    assert jax.jit(answer)(queries[:0]).shape == (0, 2)


def test_rows_are_on_the_last_axis(queries, device):
    index = keylink.Index(np.array([[900, 17], [1, 2]], np.int32), device=device)
    assert jax.jit(jax.vmap(lambda row: kj.find(index, row)))(queries).tolist() == [-1, 0]


def test_64_bits_are_refused_or_kept_whole():
    table = keylink.FrozenMap([2**40 + 1, 1], [0.1, 0.2])
    with pytest.raises(OverflowError, match="jax_enable_x64"):
        kj.contains(table, np.array([2**40 + 1]))
    with pytest.raises(TypeError, match="jax_enable_x64"):
        kj.get(table, jnp.array([1]))
    with jax.enable_x64():
        assert jax.jit(lambda keys: kj.get(table, keys))(np.array([2**40 + 1])).tolist() == [0.1]


def test_a_wrong_type_shows_while_tracing():
    with pytest.raises(TypeError, match="float"):
        jax.make_jaxpr(lambda keys: kj.find(keylink.Index(KEYS), keys))(jnp.zeros(3))
