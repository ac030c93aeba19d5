import numpy as np
import pytest

import keylink
from samples import LAYOUTS, WIDTHS, keys_and_absent


@pytest.mark.parametrize("dtype", WIDTHS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_and_width(device, layout, dtype):
    keys, absent = keys_and_absent(dtype)
    index = keylink.Index(keys, layout=layout, keep_keys=True, device=device)
    assert (len(index), index.layout, index.device) == (len(keys), layout, device)
    assert index.find(keys).tolist() == list(range(len(keys)))
    assert index.find(absent).tolist() == [-1] * len(absent)
    assert index.contains(keys).all()
    assert not index.contains(absent).any()
    np.testing.assert_array_equal(index.key_at(np.arange(len(keys))), keys, strict=True)


@pytest.mark.parametrize(
    "keys",
    [[], [0, 2**64 - 1, 1], [-3, 0, 9], [-1, 2**63 + 1, 2**63], [2**128 - 1, 0, 6]],
)
def test_python_integers_are_exact(device, keys):
    index = keylink.Index(keys, keep_keys=True, device=device)
    assert index.find(keys).tolist() == list(range(len(keys)))
    assert [index.key_at(i) for i in range(len(keys))] == keys
    assert index.find([2**63 + 2, -2, 2**200]).tolist() == [-1, -1, -1]
    assert index.find([]).shape == (0,)


def test_queries_are_compared_by_value():
    index = keylink.Index(np.array([5, 0], np.uint32))
    assert index.find([2**32 + 5, -1, 5, 2**64 + 5, -(2**300)]).tolist() == [-1, -1, 0, -1, -1]
    assert index.find([np.uint64(5), np.int64(-1)]).tolist() == [0, -1]
    assert index.find(2**200) == -1


def test_single_keys():
    index = keylink.Index([7, 3])
    assert (index[3], index.find(np.int8(7)), 3 in index, 4 in index) == (1, 0, True, False)
    with pytest.raises(KeyError, match="4"):
        index[4]
    with pytest.raises(TypeError, match="one key"):
        index[[7, 3]]
    with pytest.raises(TypeError, match="not iterable"):
        list(index)  # type: ignore[call-overload]


def test_results_have_the_shape_of_the_queries():
    index = keylink.Index(np.arange(24))
    queries = np.arange(24).reshape(2, 3, 4)
    for view in (queries, queries.T, queries[:, 1:], queries[:, :, ::2], queries[:0]):
        np.testing.assert_array_equal(index.find(view), view, strict=True)


def test_out():
    index = keylink.Index([7, 3])
    out = np.zeros(6, np.int32)
    assert index.find([3, 4, 7], out=out[::2]).base is out
    assert out.tolist() == [1, 0, -1, 0, 0, 0]


def test_rows(device):
    keys = np.array([[1, 2, 3], [3, 2, 1], [0, 0, 0]], np.int32)
    index = keylink.Index(np.asfortranarray(keys), device=device)
    assert index.find(np.stack([keys, keys + 1])).tolist() == [[0, 1, 2], [-1, -1, -1]]
    assert (index[3, 2, 1], (1, 1, 1) in index, index.key_shape) == (1, False, (3,))
    assert index.key_at([1]).tolist() == [[3, 2, 1]]
    with pytest.raises(TypeError, match=r"int32\[2\].*int32\[3\]"):
        index.find(keys[:, :2])


def test_factorize(device):
    codes, index = keylink.factorize([7, 3, 7, 9, 3], device=device)
    assert codes.tolist() == [0, 1, 0, 2, 1]
    assert index.key_at(range(3)).tolist() == [7, 3, 9]


def test_chunks(device):
    builder = keylink.IndexBuilder(np.uint32, device=device)
    builder.add([1, 5])
    with pytest.raises(ValueError, match="3"):
        builder.add([3])
    builder.add(np.array([8, 9], np.uint32))
    assert builder.finish().find([9, 3, 1]).tolist() == [3, -1, 0]


def test_options_reach_the_library():
    keys = np.random.default_rng(0).permutation(100_000) * 2**40
    assert keylink.Index(keys, assume_present=True).nbytes < keylink.Index(keys).nbytes
    assert keylink.Index(np.arange(4096), strides=[3, 4]).strides == (3, 4)


def test_repr():
    index = keylink.Index(np.arange(2000, dtype=np.uint32), layout="hashed")
    size = f"{index.nbytes / 1000:.1f} kB"
    assert repr(index) == f"<keylink.Index: 2,000 uint32 keys, hashed, {size} on cpu>"
