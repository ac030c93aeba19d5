"""Tables in the children of multiprocessing. Each parent is a process of its own."""

import multiprocessing
import threading
import warnings

import numpy as np
import pytest

import keylink
from kinds import KINDS, assert_finds, build
from samples import run_function

KEYS = np.arange(40_000) * 3  # enough for the library to start its threads


def in_forked_child(function):
    warnings.filterwarnings("ignore", ".*multi-threaded.*fork")
    child = multiprocessing.get_context("fork").Process(target=function)
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


def use_every_kind_before_and_after_a_fork():
    tables = [build(kind, KEYS, "cpu") for kind in KINDS if kind != "DistinctCounter"]

    def look_up():
        for table in [*tables, build("Index", KEYS, "cpu")]:
            assert_finds(table, KEYS, list(range(len(KEYS))))

    look_up()
    in_forked_child(look_up)
    look_up()


def test_a_child_can_use_its_parents_tables():
    run_function(use_every_kind_before_and_after_a_fork, OMP_NUM_THREADS="4")


def fork_while_other_threads_use_a_table():
    table, done = keylink.HashMap("int64", "int64"), threading.Event()
    table.insert(KEYS, 1)

    def repeat(step):
        while not done.is_set():
            step()

    def child():
        table.add(KEYS, 1)
        assert len(set(table.get(KEYS).tolist())) == 1  # no batch was caught half done

    steps = (lambda: table.add(KEYS, 1), lambda: table.get(KEYS))
    threads = [threading.Thread(target=repeat, args=(step,)) for step in steps]
    for thread in threads:
        thread.start()
    try:
        for _ in range(5):
            in_forked_child(child)
    finally:
        done.set()


def test_a_fork_waits_for_changes_and_leaves_no_lock_held():
    run_function(fork_while_other_threads_use_a_table, OMP_NUM_THREADS="1")


def use_gpu_tables_in_a_child():
    tables = [build(kind, KEYS, "cuda") for kind in KINDS]
    on_cpu = tables[0].to("cpu")

    def child():
        for table in tables:
            with pytest.raises(RuntimeError, match="fork"):
                assert_finds(table, [3], [1])
            with pytest.raises(RuntimeError, match="fork"):
                table.to("cpu")
        with pytest.raises(RuntimeError, match="fork"):
            keylink.HashSet("int64", device="cuda")
        tables.clear()
        assert_finds(on_cpu, [3], [1])

    in_forked_child(child)
    assert_finds(tables[0], [3], [1])


@pytest.mark.gpu
def test_a_gpu_table_in_a_child_is_a_clear_error():
    run_function(use_gpu_tables_in_a_child)
