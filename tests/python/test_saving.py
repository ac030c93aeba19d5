import errno
import os
import pickle

import numpy as np
import pytest

import keylink
from kinds import CASES, KINDS, assert_finds, build
from samples import ROOT, run_function

VERSION_OFFSET = 128


def test_a_saved_table_of_times_opens(device):
    table = keylink.load(ROOT / "tests/data/format2/times.keylink", device=device)
    waits = table.get(np.array(["1969-12-31T00", "2020-02-29T00"], "M8[h]"))
    assert waits.dtype == "m8[ms]"
    assert waits.view("int64").tolist() == [-7, 5]


@pytest.mark.parametrize("kind", ["Index", "FrozenMap", "MultiMap", "HashSet", "HashMap"])
def test_times_keep_their_unit(kind, device, tmp_path, monkeypatch):
    days, waits = np.array(["2020-02-29", "1969-12-31"], "M8[D]"), np.array([5, -7], "m8[ms]")
    build(kind, days, device, waits).save(tmp_path / "table")
    table = keylink.load(tmp_path / "table", device=device)
    assert table.key_dtype == days.dtype
    assert getattr(table, "value_dtype", waits.dtype) == waits.dtype
    seconds = days.astype("M8[s]") + np.array([0, 1], "m8[s]")
    assert table.contains(seconds).tolist() == [True, False]
    assert table.contains(days.view("V8")).all()
    with pytest.raises(TypeError, match="timedelta64"):
        table.contains(waits)
    with pytest.raises(ValueError, match="format 2"):
        keylink.load(tmp_path / "table", format=1)

    monkeypatch.setenv("KEYLINK_FORMAT", "1")
    build(kind, days, device, waits).save(tmp_path / "table")
    plain = keylink.load(tmp_path / "table")
    assert plain.key_dtype == "V8"
    assert plain.contains(days).all()


@pytest.mark.parametrize("kind", KINDS)
def test_save_and_load(device, kind, tmp_path):
    table = build(kind, np.array([7, 3]), device)
    table.save(tmp_path / "table")
    loaded = keylink.load(tmp_path / "table", device=device)
    assert (type(loaded), loaded.device) == (type(table), device)
    assert_finds(loaded, [3, 4, 7], [1, -1, 0])


def flip(saved, offset, bit=0):
    return saved[:offset] + bytes([saved[offset] ^ 1 << bit]) + saved[offset + 1 :]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda saved: saved[:-9], "truncated"),
        (lambda saved: saved[:100], "truncated"),
        (lambda saved: flip(saved, 16), "damaged"),
        (lambda saved: flip(saved, 300), "damaged"),
        (lambda saved: flip(saved, VERSION_OFFSET, 7), "newer format"),
    ],
)
def test_a_bad_file_says_what_is_wrong(kind, spoil, message, tmp_path):
    path = tmp_path / "table"
    build(kind, np.arange(100), "cpu").save(path)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(ValueError, match=message):
        keylink.load(path)


def test_a_missing_file(tmp_path):
    with pytest.raises(OSError, match="absent"):
        keylink.load(tmp_path / "absent")


@pytest.mark.parametrize(
    ("call", "name", "error", "number"),
    [
        (keylink.load, "absent", FileNotFoundError, errno.ENOENT),
        (keylink.load, "file/table", NotADirectoryError, errno.ENOTDIR),
        (keylink.load, "folder", IsADirectoryError, errno.EISDIR),
        (keylink.Index([1]).save, "absent/table", FileNotFoundError, errno.ENOENT),
        (keylink.Index([1]).save, "folder", IsADirectoryError, errno.EISDIR),
    ],
)
def test_a_file_error_is_as_open_would_raise_it(call, name, error, number, tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "folder").mkdir()
    with pytest.raises(error) as raised:
        call(tmp_path / name)
    assert (raised.value.errno, raised.value.filename) == (number, str(tmp_path / name))


def meet_a_forbidden_file(folder):
    os.chdir(folder)
    index = keylink.Index([1])
    index.save("table")
    os.chmod("table", 0)
    os.chmod(".", 0o555)
    if os.geteuid() == 0:  # to whom nothing is forbidden
        os.seteuid(65534)
    for call, name in ((keylink.load, "table"), (index.save, "other")):
        with pytest.raises(PermissionError) as raised:
            call(name)
        assert (raised.value.errno, raised.value.filename) == (errno.EACCES, name)


def test_a_forbidden_file(tmp_path):
    run_function(meet_a_forbidden_file, str(tmp_path))


def test_pickle_keeps_the_device_and_the_fields(device):
    keys = np.array([(1, 2), (3, 4)], [("a", "u2"), ("b", "u4")])
    index = pickle.loads(pickle.dumps(keylink.Index(keys, device=device)))
    assert (index.device, index.key_dtype, index[keys[1]]) == (device, keys.dtype, 1)


@pytest.mark.gpu
def test_moving():
    index = keylink.Index([7, 3]).to("cuda")
    assert (index.device, index[3], index.to("cpu")[3]) == ("cuda:0", 1, 1)
    assert index.to("cuda:0") is index


def test_a_loaded_table_takes_the_records_whose_fields_it_has_lost(tmp_path):
    keys, queries, positions = CASES["padding"]
    keylink.Index(keys).save(tmp_path / "index")
    assert keylink.load(tmp_path / "index").find(queries).tolist() == positions
