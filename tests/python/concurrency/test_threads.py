"""Threads that share a table. A crash would end pytest, so each scenario has its own process."""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import keylink
from samples import as_dict, run_function

CHUNK = 20_000


def together(*tasks):
    with ThreadPoolExecutor(len(tasks)) as pool:
        for future in [pool.submit(task) for task in tasks]:
            future.result()


def while_writing(write, *reads):
    """Repeats each of `reads` in a thread of its own until `write` has returned."""
    done = threading.Event()

    def writer():
        try:
            write()
        finally:
            done.set()

    def repeated(read):
        def reader():
            # Without the pause, short calls retake the GIL before the writer can wake for it.
            while not done.wait(1e-4):
                read()

        return reader

    together(*map(repeated, reads), writer)


def add_to_one_growing_map(device):
    table, keys = keylink.HashMap("int64", "int64", device=device), np.arange(10 * CHUNK)

    def add():
        for chunk in keys.reshape(-1, CHUNK):
            table.add(chunk, 1)

    together(*[add] * 4)
    assert (len(table), set(table.get(keys).tolist())) == (len(keys), {4})


def read_a_map_that_moves(device):
    table, keys = keylink.HashMap("int64", "int64", device=device), np.arange(CHUNK)
    table.insert(keys, keys + 1)

    def write():
        for round in range(1, 16):
            table.insert(keys + round * CHUNK, 1)
            table.rehash(2 * round * CHUNK)
            table.erase(keys + round * CHUNK)

    def read_in_bulk():
        np.testing.assert_array_equal(table.get(keys), keys + 1)

    def read_one():
        assert (table[7], 8 in table, -1 in table) == (8, True, False)

    def read_all():
        sizes = len(table), len(table.keys()), len(pickle.loads(pickle.dumps(table)))
        assert {*sizes, len(table.freeze())} <= {CHUNK, 2 * CHUNK}

    while_writing(write, read_in_bulk, read_one, read_all)


def erase_a_key_while_it_is_being_read(device):
    class SlowMap(keylink.HashMap):
        def get(self, *arguments, **options):
            eraser.start()
            eraser.join(0.2)  # between the check for the key and the read of its value
            return super().get(*arguments, **options)

    table = SlowMap("int64", "int64", device=device)
    table.insert(7, 8)
    eraser = threading.Thread(target=table.erase, args=(7,))
    assert table[7] == 8
    eraser.join()
    assert 7 not in table


def read_a_multimap_during_extend(device):
    keys = np.arange(CHUNK)
    table = keylink.MultiMap(keys, keys, device=device)

    def extend():
        for _ in range(4):
            table.extend(keys, keys)

    def read():
        positions, values = table.retrieve(keys)
        np.testing.assert_array_equal(positions, values)
        assert (len(set(table.count(keys).tolist())), set(table[7].tolist())) == (1, {7})

    while_writing(lambda: together(extend, extend), read, read)
    assert len(table) == 9 * CHUNK


def merge_two_tables_into_each_other(device):
    first, second = (keylink.HashSet("int64", device=device) for _ in range(2))

    def fill(table, other, start):
        for chunk in np.arange(start, 2 * CHUNK, 2).reshape(100, -1):
            table.insert(chunk)
            table.merge(other)

    together(lambda: fill(first, second, 0), lambda: fill(second, first, 1))
    first.merge(second)
    assert sorted(first.keys()) == list(range(2 * CHUNK))


def add_to_one_builder(device):
    builder = keylink.IndexBuilder("int64", device=device)
    builder.add([-2, -1])
    starts, taken = iter(range(0, 40 * CHUNK, CHUNK)), []

    def add():
        for start in starts:
            try:
                builder.add(np.arange(start, start + CHUNK))
                taken.append(start)
            except ValueError:  # another thread's later chunk came first
                continue

    together(add, add, add)
    positions = builder.finish().find(sorted(taken))
    assert positions.tolist() == list(range(2, len(taken) * CHUNK, CHUNK))


@pytest.mark.parametrize(
    "scenario",
    [
        add_to_one_growing_map,
        read_a_map_that_moves,
        erase_a_key_while_it_is_being_read,
        read_a_multimap_during_extend,
        merge_two_tables_into_each_other,
        add_to_one_builder,
    ],
)
def test_threads_get_right_answers(device, scenario):
    run_function(scenario, device, MALLOC_PERTURB_="165")  # so that freed memory reads wrong


def run_compiled_code_on_a_map_that_moves():
    import numba

    @numba.njit(nogil=True)
    def total(table):
        return sum([table[key] for key in range(CHUNK)])

    table = keylink.HashMap("int64", "int64")
    table.insert(np.arange(CHUNK), 1)

    def read():
        assert total(table) == CHUNK

    def move():
        for capacity in [2 * CHUNK, 3 * CHUNK] * 30:
            table.rehash(capacity)

    read()
    while_writing(move, read, read)
    table.erase(0)
    with pytest.raises(KeyError):
        read()
    table.clear()  # the failed call has let go of the table


def test_compiled_code_keeps_a_table_in_place():
    run_function(run_compiled_code_on_a_map_that_moves, MALLOC_PERTURB_="165")


def test_readers_do_not_wait_for_each_other():
    table, answers = keylink.HashSet("int64"), []
    table.insert([1, 2])

    def read_in_another_thread(done, total):
        other = threading.Thread(target=lambda: answers.append(len(table)))
        other.start()
        other.join(10)
        assert not other.is_alive()

    table.freeze(progress=read_in_another_thread)
    assert set(answers) == {2}


def test_a_callback_may_read_the_table_but_not_change_it():
    table, sizes = keylink.HashMap("int64", "int64"), []
    table.insert([1, 2], 3)
    table.freeze(progress=lambda done, total: sizes.append(len(table)))
    with pytest.raises(RuntimeError, match="from inside another call"):
        table.freeze(progress=lambda done, total: table.clear())
    assert (set(sizes), as_dict(table)) == ({2}, {1: 3, 2: 3})
