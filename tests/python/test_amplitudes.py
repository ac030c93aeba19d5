"""What selected CI needs of a `HashMap`: complex sums, and word of refused inserts."""

import numpy as np
import pytest

import keylink
from launching import launcher


def add_amplitude(i, table, keys, out):
    table.add(keys[i], np.complex64(1 - 2j))


def test_complex_values_add_up_in_bulk_in_a_merge_and_in_compiled_code(device):
    keys = np.arange(6400) % 10
    amplitudes = keylink.HashMap("int64", "complex64", 100, device=device)
    amplitudes.add(keys, (keys + 1j).astype(np.complex64))
    amplitudes.merge(amplitudes.to("cpu"), "add")
    launcher(add_amplitude, device)(len(keys), amplitudes, keys, np.zeros(1))
    assert np.array_equal(amplitudes.get(keys[:10], 0), 640 * (2 * keys[:10] + 1 + 0j))
    with pytest.raises(TypeError, match="real numbers"):
        amplitudes.min(keys, 0)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_refused_inserts_give_one_warning_unless_asked_about(device, tmp_path):
    keys, run = np.arange(1000), launcher(add_amplitude, device)

    def overfilled(count=1000):
        table = keylink.HashMap("int64", "complex64", device=device)
        run(count, table, keys, np.zeros(1))
        return table

    kind = keylink.HashMap
    for call in (len, kind.items, kind.freeze, lambda table: table.save(tmp_path / "map")):
        table = overfilled()
        with pytest.warns(RuntimeWarning, match="refused inserts") as caught:
            call(table)
        assert [warning.filename for warning in caught] == [__file__]
        call(table)

    assert len(overfilled(2)) == 2
    table = overfilled()
    assert table.was_full()
    assert len(table) < 1000
    table.clear()
    run(1000, table, keys, np.zeros(1))
    with pytest.warns(RuntimeWarning):
        len(table)
