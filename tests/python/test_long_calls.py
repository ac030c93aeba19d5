import signal
import threading
import time

import numpy as np
import pytest

import keylink

SMALL_PASSES = 2**24


@pytest.fixture(scope="module")
def keys():
    return np.arange(4_000_000, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)


def test_ctrl_c_stops_a_build(keys):
    reports = []

    def interrupt(done, total):
        reports.append(done)
        signal.raise_signal(signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        keylink.Index(keys, scratch_bytes=SMALL_PASSES, progress=interrupt)
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    assert len(reports) == 1
    assert reports[0] < len(keys)


def test_an_error_in_progress_cancels_the_build(keys):
    with pytest.raises(ZeroDivisionError):
        keylink.Index(keys, progress=lambda done, total: 1 / 0)


def test_other_threads_run_during_a_lookup(keys):
    index = keylink.Index(keys)

    def sees_half_written_results():
        out = np.full(len(keys), -2)
        worker = threading.Thread(target=lambda: index.find(keys, out=out))
        worker.start()
        seen = False
        while worker.is_alive() and not seen:
            sample = out[::100_000].tolist()
            seen = -2 in sample and max(sample) >= 0
            time.sleep(0)
        worker.join()
        return seen

    assert any(sees_half_written_results() for _ in range(20))
