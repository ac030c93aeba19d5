import numpy as np
import pytest

import keylink


@pytest.mark.parametrize(
    "keys",
    [
        np.random.default_rng(1).integers(-50, 50, 5000),
        np.random.default_rng(2).integers(0, 2**64, 5000, np.uint64),
        np.random.default_rng(3).integers(-3, 3, (5000, 3), np.int16),
        np.arange(20, dtype=">i4")[::-2] // 5,
        np.empty(0, np.int8),
    ],
    ids=["few", "all distinct", "rows", "strided and big-endian", "empty"],
)
def test_it_agrees_with_numpy(keys, device):
    values, first, inverse, counts = np.unique(keys, True, True, True, axis=0)
    found = keylink.unique(keys, return_inverse=True, return_counts=True, device=device)
    for ours, theirs in zip(found, (values, inverse.ravel(), counts), strict=True):
        np.testing.assert_array_equal(ours, theirs)
    in_order = keylink.unique(keys, sorted=False, device=device)
    np.testing.assert_array_equal(in_order, keys[np.sort(first)])
    assert in_order.base is None


def test_keys_with_no_order_must_be_asked_for_unsorted():
    names = np.array(["b", "a", "b"])
    with pytest.raises(TypeError, match="unsorted"):
        keylink.unique(names)
    values, counts = keylink.unique(names, return_counts=True, sorted=False)
    assert (values.tolist(), counts.tolist()) == (["b", "a"], [2, 1])


@pytest.mark.gpu
@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_results_are_in_the_library_of_the_keys(library):
    xp = pytest.importorskip(library)
    keys = xp.asarray([7, 3, 7, -1], **({"device": "cuda"} if library == "torch" else {}))
    found = keylink.unique(keys, True, True)
    assert {type(array) for array in found} == {type(keys)}
    assert [array.tolist() for array in found] == [[-1, 3, 7], [2, 1, 2, 0], [1, 1, 2]]
