"""A table's block as an array, and a table over an array or a mapped file."""

import gc
import weakref

import numpy as np
import pytest

import keylink
from keylink._buffers import share
from keylink._devices import parse_device


def aligned(nbytes, offset=0):
    room = np.zeros(nbytes + 128, np.uint8)
    return room[-room.ctypes.data % 64 + offset :][:nbytes]


def fixed_map(device="cpu"):
    table = keylink.HashMap("int64", "int32", capacity=10, device=device)
    table.set_growth(0)
    table[7] = 70
    return table


def test_a_buffer_shares_the_table_and_keeps_it_alive(device):
    buffer = fixed_map(device).buffer()
    gc.collect()
    one, other = keylink.from_buffer(buffer), keylink.from_buffer(buffer)
    one[8] = 80
    assert (other.device, other[7], other[8]) == (device, 70, 80)


@pytest.mark.parametrize("offset", [0, 8])
def test_a_copy_of_a_buffer_is_a_table_at_any_alignment(offset):
    buffer = keylink.Index([900, 17, 42]).buffer()
    copy = aligned(buffer.size, offset)
    copy[:] = buffer
    index, is_alive = keylink.from_buffer(copy), weakref.ref(copy)
    del copy
    assert index[42] == keylink.from_buffer(buffer.tobytes())[42] == 2
    assert (is_alive() is not None) == (offset == 0)


def test_a_table_that_changes_needs_a_buffer_that_can():
    buffer = fixed_map().buffer()
    askew, frozen = aligned(buffer.size, 8), aligned(buffer.size)
    askew[:] = frozen[:] = buffer
    frozen.flags.writeable = False
    for array in (askew, frozen):
        with pytest.raises(ValueError, match="writable and aligned"):
            keylink.from_buffer(array)


def test_a_table_never_moves_from_under_its_buffer():
    with pytest.raises(BufferError, match=r"set_growth\(0\)"):
        keylink.HashSet("int64").buffer()
    table = fixed_map()
    buffer = table.buffer()
    for move in (table.set_growth, lambda: table.reserve(99), lambda: table.rehash(5)):
        with pytest.raises(BufferError, match="buffer is in use"):
            move()
    table.rehash()
    table[9] = 90
    assert keylink.from_buffer(buffer)[9] == 90
    del buffer
    table.reserve(99)
    assert table.capacity >= 99


def test_what_is_no_table_is_refused():
    buffer = keylink.Index([900, 17, 42]).buffer()
    for array, message in ((buffer[:-64], "truncated"), (buffer[64:], "not a"), (b"", "empty")):
        with pytest.raises(ValueError, match=message):
            keylink.from_buffer(array)
    with pytest.raises(TypeError, match="uint8"):
        keylink.from_buffer(buffer.view(np.int64))


def test_a_mapped_table_leaves_its_file_as_it_was(tmp_path):
    path = tmp_path / "map.keylink"
    fixed_map().save(path)
    saved = path.read_bytes()
    table = keylink.load(path, mmap=True)
    table[8] = 80
    table.insert(np.arange(100, 1100), 1)
    assert (table[7], table[8], len(table), path.read_bytes()) == (70, 80, 1002, saved)
    with pytest.raises(FileNotFoundError):
        keylink.load(tmp_path / "none", mmap=True)
    with pytest.raises(ValueError, match="mmap needs"):
        keylink.load(path, mmap=True, device="cuda:0")


def test_the_words_of_a_view_begin_with_the_address_of_the_block():
    index = keylink.Index([900, 17, 42])
    words, buffer = index.view_words(), index.buffer()
    assert words[0] == buffer.ctypes.data
    np.testing.assert_array_equal(words[1:], buffer.view(np.uint64)[1:16])


def test_the_buffer_of_a_gpu_table_opens_as_it_is():
    """The library asks the driver where an address is, so host memory can stand in."""
    table = fixed_map()
    buffer = share(table._handle, table._info.block, table.nbytes, parse_device("cuda:0"))
    assert keylink.from_buffer(buffer)[7] == 70
