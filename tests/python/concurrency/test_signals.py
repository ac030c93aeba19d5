"""Ctrl-C and other signals during long calls."""

import contextlib
import pickle
import signal

import numpy as np
import pytest

import keylink
from samples import run_function

# Broadcast keys take no memory, and a call on this many would take many minutes.
ENDLESS = np.broadcast_to(np.int64(7), 2**38)


@contextlib.contextmanager
def alarm(handler, seconds=0.05):
    """A timer, unlike a thread that sends a signal, needs no turn with the GIL."""
    before = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def interrupt_endless_calls():
    table, counter = keylink.HashMap("int64", "int64"), keylink.DistinctCounter()
    table.insert(7, 0)
    calls = [
        lambda: table.add(ENDLESS, 1),
        lambda: table.compact(ENDLESS, np.zeros(1, np.int64)),
        lambda: table.erase(np.broadcast_to(np.int64(8), ENDLESS.shape)),
        lambda: counter.add(ENDLESS),
    ]
    for call in calls:
        with alarm(signal.default_int_handler), pytest.raises(KeyboardInterrupt):
            call()
    added = table[7]
    assert 0 < added < len(ENDLESS)
    table.add(7, 1)
    assert (table[7], round(counter.estimate())) == (added + 1, 1)


def test_ctrl_c_stops_a_bulk_call_and_leaves_the_table_usable():
    run_function(interrupt_endless_calls)


def interrupt_a_lookup():
    index, out = keylink.Index([3, 7]), np.zeros(2**28, np.int32)
    with alarm(signal.default_int_handler, 0.01), pytest.raises(KeyboardInterrupt):
        index.find(ENDLESS[: len(out)], out=out)
    assert (out[0], out[-1]) == (1, 0)


def test_ctrl_c_stops_a_lookup():
    run_function(interrupt_a_lookup, OMP_NUM_THREADS="2")


def save_and_exit_from_a_handler():
    table, saved = keylink.HashMap("int64", "int64"), []

    def checkpoint(number, frame):
        saved.append(pickle.dumps(table))
        raise SystemExit

    with alarm(checkpoint), pytest.raises(SystemExit):
        table.add(ENDLESS, 1)
    assert pickle.loads(saved[0])[7] == table[7] > 0


def test_a_handler_can_save_the_table_that_is_changing():
    run_function(save_and_exit_from_a_handler)


def test_a_handler_that_returns_does_not_stop_the_call():
    table, calls = keylink.HashMap("int64", "int64"), []
    with alarm(lambda number, frame: calls.append(number), 0.001):
        table.add(ENDLESS[: 2**23], 1)
    assert (table[7], calls) == (2**23, [signal.SIGALRM])


def test_any_handlers_exception_stops_a_build():
    keys = np.arange(4_000_000, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    reports = []

    def give_up(number, frame):
        raise TimeoutError

    with alarm(give_up, 0.005), pytest.raises(TimeoutError):
        keylink.Index(keys, scratch_bytes=2**24, progress=lambda done, _: reports.append(done))
    assert len(keys) not in reports
