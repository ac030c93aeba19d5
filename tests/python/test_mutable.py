import operator
import pickle
from typing import Any

import numpy as np
import pytest

import keylink
from keylink import FULL, INSERTED, PRESENT, HashMap, HashSet
from kinds import assert_finds
from samples import as_dict

COMBINE: dict[str, Any] = {
    "insert": lambda held, given: held,
    "insert_or_assign": lambda held, given: given,
    "add": operator.add,
    "min": min,
    "max": max,
}


@pytest.mark.parametrize(("key", "value"), [("int32", "int32"), ("uint64", "float64")])
def test_random_operations_agree_with_a_dict(device, key, value):
    random = np.random.default_rng(7)
    table, model = HashMap(key, value, device=device), dict[int, int]()
    pool = np.arange(-300, 300).astype(key)  # with the keys that equal the table's markers
    for name in random.choice([*COMBINE, "erase", "erase", "rehash"], 120):
        keys, values = random.permutation(pool)[:90], random.integers(-99, 99, 90).astype(value)
        mask, outcomes = random.random(90) < 0.8, np.full(90, 9, np.uint8)
        chosen = list(zip(keys[mask].tolist(), values[mask].tolist(), strict=True))
        if name == "rehash":
            table.rehash()
            assert table.statistics()[:2] == (len(model), 0)
            continue
        was_present = [key in model for key, _ in chosen]
        if name == "erase":
            table.erase(keys, mask=mask, outcomes=outcomes)
            for each, _ in chosen:
                model.pop(each, None)
        else:
            getattr(table, name)(keys, values, mask=mask, outcomes=outcomes, out=values)
            for each, given in chosen:
                model[each] = COMBINE[name](model[each], given) if each in model else given
            assert values[mask].tolist() == [model[each] for each, _ in chosen]
        assert (outcomes[mask].tolist(), set(outcomes[~mask])) == (was_present, {9})
        assert (as_dict(table), len(table)) == (model, len(model))
    assert table.get(pool, 1000).tolist() == [model.get(each, 1000) for each in pool.tolist()]


def test_lookups_in_place_and_compacted(device):
    table = HashMap("uint32", "int64", device=device)
    table.add([5, 7, 5], 10)
    queries, out, found = [7, 2**32 + 5, -1, 5], np.full(4, -1), np.zeros(4, bool)
    table.find(queries, out, outcomes=found)
    assert (out.tolist(), found.tolist()) == ([10, -1, -1, 20], [True, False, False, True])
    table.contains([1, 1, 5, 1], out=found, mask=[False, True, True, True])
    assert found.tolist() == [True, False, True, False]
    assert (table[5], 7 in table, 2**200 in table) == (20, True, False)
    positions, values = np.zeros(2, np.int32), np.zeros(2, np.int64)
    assert table.compact(queries, positions, values) == 2
    assert sorted(zip(positions.tolist(), values.tolist(), strict=True)) == [(0, 10), (3, 20)]
    assert table.compact(queries, positions[:1], count=np.zeros((), np.int64)) == 2
    keys, _ = table.items(out=(np.zeros(9, np.uint32), np.zeros(9, np.int64)))
    assert sorted(keys) == [5, 7]


def test_numbering_starts_again_after_clear(device):
    table, ids = HashMap((np.int32, 3), "int32", device=device), np.zeros(3, np.int32)
    for _ in range(2):
        table.number([[1, 2, 3], [4, 5, 6], [1, 2, 3]], out=ids)
        assert ids.tolist() in ([0, 1, 0], [1, 0, 1])
        table.clear()
        assert table.size() == 0


@pytest.mark.parametrize("capacity", [0, 8])
@pytest.mark.parametrize("kind", ["HashSet", "HashMap"])
def test_a_full_table_loses_nothing(device, kind, capacity):
    keys, outcomes = np.arange(500), np.zeros(500, np.uint8)
    columns = (keys, keys) if kind == "HashMap" else (keys,)
    table = getattr(keylink, kind)(*(each.dtype for each in columns), capacity, device=device)
    table.set_growth(0)
    table.insert(*columns, outcomes=outcomes)
    stored = outcomes == INSERTED
    assert (set(outcomes.tolist()), table.was_full()) == ({INSERTED, FULL}, True)
    assert_finds(table, [*keys, 900], [*np.where(stored, keys, -1), -1])
    table.reserve(500)
    table.insert(*columns, outcomes=outcomes)
    assert np.array_equal(outcomes, np.where(stored, PRESENT, INSERTED))
    assert (table.capacity, table.was_full()) == (500, False)


def test_one_of_many_equal_keys_is_inserted(device):
    keys, outcomes = np.full(100_000, -1), np.zeros((2, 100_000), np.uint8)
    HashSet("int64", device=device).insert(keys, outcomes=outcomes[0])
    HashMap("int64", "int64", device=device).add(keys, 1, outcomes=outcomes[1])
    assert [np.bincount(each).tolist() for each in outcomes] == [[1, 99_999]] * 2


def test_growth_stops_at_its_limit(device):
    table = HashSet("int64", device=device)
    table.set_growth(1.5, limit=100)
    with pytest.raises(keylink.TableFullError, match="limit of 100"):
        table.insert(np.arange(5000))
    assert table.capacity == 100


@pytest.mark.parametrize("way", ["insert", "merge"])
def test_growth_from_another_tables_keys_in_slot_order(device, way):
    keys = np.arange(10**6)
    source, target = (HashMap("int64", "int64", device=device) for _ in range(2))
    source.insert(keys, keys + 1)
    if way == "merge":
        target.merge(source)
    else:
        target.insert(*source.items())
    assert len(target) == len(keys)
    np.testing.assert_array_equal(target.get(keys), keys + 1)


def test_a_full_table_can_be_rehashed(device):
    table = HashSet("int64", 1000, device=device)
    table.set_growth(0)
    table.insert(np.arange(50_000))
    held = sorted(table.keys())
    table.rehash()
    assert sorted(table.keys()) == held


@pytest.mark.parametrize(
    ("rule", "held"), [("keep", 5), ("replace", 3), ("add", 8), ("min", 3), ("max", 5)]
)
def test_merge(device, rule, held):
    table, other = HashMap("int64", "float32", device=device), HashMap("int64", "float32")
    table.insert([1, 2], [0.5, 5])
    other.insert([2, 3], 3)
    table.merge(other, rule)
    assert as_dict(table) == {1: 0.5, 2: held, 3: 3}


def test_freezing_saving_and_moving(device, tmp_path):
    table, keys = HashMap(keylink.uint128, "uint64", device=device), HashSet("int8", device=device)
    table.insert([2**128 - 1, 0], [0, 2**64 - 1])
    table.save(tmp_path / "map")
    loaded = keylink.load(tmp_path / "map", device=device)
    for copy in (loaded, pickle.loads(pickle.dumps(table)), table.to("cpu"), table.freeze()):
        assert copy.get([0, 2**128 - 1, 1], 7).tolist() == [2**64 - 1, 0, 7]
    loaded.insert(range(100), 1)
    assert (len(loaded), len(table)) == (101, 2)
    keys.insert([9, -3, 0, 9])
    keys.merge(keys.to("cpu"))
    assert keys.freeze().find([-3, 0, 9]).tolist() == [0, 1, 2]
    assert repr(keys).startswith("<keylink.HashSet: int8 keys, capacity")


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda t: HashSet((np.int64, 3)), TypeError, "at most 16 bytes"),
        (lambda t: HashMap("int32", "int8"), TypeError, "4 or 8 bytes"),
        (lambda t: HashSet("int32", -1), ValueError, "capacity is -1"),
        (lambda t: t.reserve(2**64), ValueError, "too large"),
        (lambda t: t.insert([1, 2], [1]), ValueError, r"\(2,\).*\(1,\)"),
        (lambda t: t.insert([1.5], [1]), TypeError, "must be integers"),
        (lambda t: t.insert([1], [0.5]), TypeError, "must be integers"),
        (lambda t: t.insert([1], np.ones(1)), TypeError, "float64"),
        (lambda t: t.insert([2**40], 1), OverflowError, "cannot hold"),
        (lambda t: t.insert(np.array([2**40]), 1), OverflowError, "does not fit"),
        (lambda t: t.insert([1], 1, where=[True]), TypeError, "no option 'where'"),
        (lambda t: t.contains([1], mask=[True]), TypeError, "needs out"),
        (lambda t: t.keys(out=np.zeros(0, np.int32)), ValueError, "room for 0"),
        (lambda t: t.merge(HashSet("int32")), TypeError, "HashSet into a HashMap"),
        (lambda t: HashSet("int32").compact([1], None, np.zeros(1)), TypeError, "no values"),
        (lambda t: t.merge(t, "sum"), ValueError, "rule is 'sum'"),
        (lambda t: t.set_growth(0.5), ValueError, "factor"),
        (lambda t: t[1], KeyError, "1"),
    ],
)
def test_bad_input_changes_nothing(misuse, error, message):
    table = HashMap("int32", "int32")
    table.insert(7, 8)
    with pytest.raises(error, match=message):
        misuse(table)
    assert as_dict(table) == {7: 8}
