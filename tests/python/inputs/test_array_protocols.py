"""Read-only arrays, versions of DLPack, PyTorch's lazy views, and outputs that overlap inputs."""

from typing import Any

import numpy as np
import pytest

import keylink

KEYS = np.array([3, 7, 9])


class DLPack:
    """Passes on whatever version the consumer asks for."""

    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class OnlyVersion1(DLPack):
    def __dlpack__(self, *, max_version=None, **options):
        if max_version is None or max_version < (1, 0):
            raise BufferError("this producer needs DLPack 1")
        return self.array.__dlpack__(max_version=max_version, **options)


class OnlyVersion0(DLPack):
    def __dlpack__(self, *, stream=None):  # type: ignore[override]
        return self.array.__dlpack__(stream=stream)


class Copying(DLPack):
    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options, copy=True)


def read_only(array):
    view = array.view()
    view.flags.writeable = False
    return view


needs_versions = pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="NumPy has no DLPack 1"
)


@needs_versions
@pytest.mark.parametrize(
    "export", [lambda array: DLPack(read_only(array)), OnlyVersion1, OnlyVersion0, Copying]
)
def test_inputs_from_any_dlpack_producer(export):
    table = keylink.FrozenMap(export(KEYS), export(KEYS * 2))
    assert table.get(export(KEYS[::-1])).tolist() == [18, 14, 6]


@needs_versions
@pytest.mark.parametrize("export", [OnlyVersion1, OnlyVersion0])
def test_outputs_from_any_dlpack_producer(export):
    out = np.zeros(3, np.int64)
    keylink.Index(KEYS).find(KEYS, out=export(out))
    assert out.tolist() == [0, 1, 2]


class ReadOnlyInterface:
    def __init__(self, array):
        self.array = read_only(array)

    @property
    def __cuda_array_interface__(self):
        return self.array.__array_interface__


@needs_versions
@pytest.mark.parametrize(
    "export", [lambda array: DLPack(read_only(array)), ReadOnlyInterface, Copying]
)
def test_an_output_that_cannot_be_written_is_refused(export):
    out = np.full(3, 8)
    with pytest.raises(ValueError, match="out is read-only"):
        keylink.Index(KEYS).find(KEYS, out=export(out))
    with pytest.raises(ValueError, match="out is read-only"):
        keylink.HashMap("int64", "int64").add(KEYS, 1, out=export(out))
    assert out.tolist() == [8, 8, 8]


def test_a_negated_or_conjugated_tensor_is_read_by_value(device):
    torch = pytest.importorskip("torch")
    numbers = torch.tensor([1 + 2j, 3 + 4j], device=device)
    negated = numbers.conj().imag
    assert negated.is_neg()
    assert keylink.FrozenMap([0, 1], negated).get([0, 1]).tolist() == [-2, -4]
    assert keylink.FrozenMap([0, 1], numbers.conj()).get([0, 1]).tolist() == [1 - 2j, 3 - 4j]
    index = keylink.Index([-7, 7], device=device)
    assert index.find(torch._neg_view(torch.tensor([7], device=device))).tolist() == [0]
    with pytest.raises(ValueError, match="negated or conjugated"):
        keylink.FrozenMap([0], np.ones(1, np.float32)).get([0, 1], out=negated)


def test_tensors_that_have_no_items_to_read():
    torch = pytest.importorskip("torch")
    index, dense = keylink.Index(KEYS), torch.as_tensor(KEYS)
    for tensor in (dense.to_sparse(), dense.to("meta")):
        with pytest.raises(BufferError, match="must be dense, on the CPU or CUDA"):
            index.find(tensor)
    with pytest.raises(TypeError, match="bfloat16"):
        keylink.FrozenMap(KEYS, dense.bfloat16())
    assert keylink.FrozenMap(KEYS, dense.float().requires_grad_())[7] == 7


COUNT = 50_000  # enough for several threads
OVERLAPS = {
    "ahead": lambda array: (array[:-1], array[1:]),
    "behind": lambda array: (array[1:], array[:-1]),
    "reversed": lambda array: (array, array[::-1]),
}


@pytest.mark.parametrize("overlap", OVERLAPS)
@pytest.mark.parametrize("call", ["find", "get", "count", "key_at", "add", "factorize"])
def test_an_output_that_overlaps_the_input_is_right_or_refused(device, call, overlap):
    place = np.asarray if device == "cpu" else pytest.importorskip("cupy").asarray
    keys = np.random.default_rng(0).permutation(COUNT)
    index = keylink.Index(keys, keep_keys=True, device=device)

    def add(queries, out):
        keylink.HashMap("int64", "int64", device=device).add(queries, queries + 1, out=out)

    calls: dict[str, Any] = {
        "find": index.find,
        "get": keylink.FrozenMap(keys, keys + 1, device=device).get,
        "count": keylink.MultiMap(keys // 2, keys, device=device).count,
        "key_at": index.key_at,
        "add": add,
        "factorize": keylink.factorize,
    }
    run = calls[call]
    queries, out = OVERLAPS[overlap](place(keys[::-1].copy()))
    expected, before = out.copy(), queries.tolist()
    run(queries.copy(), out=expected)
    try:
        run(queries, out=out)
    except ValueError as error:
        assert ("overlap" in str(error), queries.tolist()) == (True, before)  # noqa: PT017
    else:
        assert (out == expected).all()


def test_a_lookup_may_replace_its_queries(device):
    queries = np.array([9, 4, 3])
    assert keylink.Index(KEYS, device=device).find(queries, out=queries).tolist() == [2, -1, 0]
