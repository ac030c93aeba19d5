import pickle

import numpy as np
import pytest

import keylink


def test_save_and_load(device, tmp_path):
    keylink.FrozenMap([7, 3], [0.5, 1.5], device=device).save(tmp_path / "map")
    table = keylink.load(tmp_path / "map", device=device)
    assert (type(table), table.device, table[3]) == (keylink.FrozenMap, device, 1.5)


def test_pickle_keeps_the_device_and_the_fields(device):
    keys = np.array([(1, 2), (3, 4)], [("a", "u2"), ("b", "u4")])
    index = pickle.loads(pickle.dumps(keylink.Index(keys, device=device)))
    assert (index.device, index.key_dtype, index[keys[1]]) == (device, keys.dtype, 1)


@pytest.mark.gpu
def test_moving():
    index = keylink.Index([7, 3]).to("cuda")
    assert (index.device, index[3], index.to("cpu")[3]) == ("cuda:0", 1, 1)
    assert index.to("cuda:0") is index


def test_bad_files(tmp_path):
    path = tmp_path / "index"
    with pytest.raises(OSError, match="index"):
        keylink.load(path)
    keylink.Index(range(100)).save(path)
    saved = path.read_bytes()
    path.write_bytes(saved[:-9])
    with pytest.raises(ValueError, match="truncated"):
        keylink.load(path)
    path.write_bytes(saved[:300] + bytes([saved[300] ^ 1]) + saved[301:])
    with pytest.raises(ValueError, match="damaged"):
        keylink.load(path)
