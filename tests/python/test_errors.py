import numpy as np
import pytest

import keylink
from keylink import FrozenMap, Index

READ_ONLY = np.broadcast_to(np.int64(0), (1,))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Index([1.0]), TypeError, "float"),
        (lambda: Index(["a"]), TypeError, "str"),
        (lambda: Index(5), ValueError, "one axis"),
        (lambda: Index(np.zeros((1, 1, 1), int)), ValueError, "one axis"),
        (lambda: Index([2**128]), OverflowError, "128 bits"),
        (lambda: Index([1], layout="tree"), ValueError, "'tree'"),  # type: ignore[arg-type]
        (lambda: Index([1], layot="trie"), TypeError, "layot"),  # type: ignore[call-arg]
        (lambda: Index([1], device="gpu"), ValueError, "'gpu'"),
        (lambda: Index([1], device="cuda:99"), RuntimeError, "cuda:99"),
        (lambda: Index([1], stream="main"), TypeError, "stream"),
        (lambda: Index([1], scratch_bytes=-1), ValueError, "scratch_bytes"),
        (lambda: Index([1], strides=[300]), ValueError, "strides"),
        (lambda: Index([1], strides=[1.5]), TypeError, "float"),  # type: ignore[list-item]
        (lambda: Index([1]).find(1.0), TypeError, "float"),
        (lambda: Index([1]).find([1], out=np.zeros(2, int)), ValueError, r"\(2,\).*\(1,\)"),
        (lambda: Index([1]).find([1], out=np.zeros(1)), TypeError, "float64"),
        (lambda: Index([1]).find([1], out=[0]), TypeError, "list"),
        (lambda: Index([1]).find([1], out=READ_ONLY), ValueError, "read-only"),
        (lambda: Index([1]).key_at(-1), IndexError, "-1"),
        (lambda: Index([2, 3, 1]).key_at(0), ValueError, "keep_keys"),
        (lambda: 1 in Index([2, 3, 1], assume_present=True), ValueError, "assume_present"),
        (lambda: FrozenMap([1], [None]), TypeError, "Python objects"),
        (lambda: FrozenMap([1], [0.5]).get([2], "1.5"), TypeError, "default: float64 cannot hold"),
        (lambda: keylink.emit("index_7"), ValueError, "index_64"),
        (lambda: keylink.cuda.argument(Index([1])), ValueError, "on cpu.*on cuda:0"),
        (lambda: keylink.cuda.pointer(Index([1])), ValueError, "on cpu.*on cuda:0"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()
