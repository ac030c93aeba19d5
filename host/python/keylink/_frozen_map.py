from typing import Any, Unpack

from ._arrays import Call, as_array
from ._keyed_table import KeyedTable, job_for, native
from ._library import lib
from ._options import Options
from ._table import create
from ._values import Map, as_values


class FrozenMap(KeyedTable, Map, kind=(2, "map")):
    """An immutable table from each of the distinct `keys` to its value.

    The values are numbers, records, or the rows of a 2-D array.
    """

    def __init__(self, keys: Any, values: Any, **options: Unpack[Options]) -> None:
        keys, values = as_array(keys, "the keys"), as_values(values)
        call = Call(options.get("stream"), keys, values)
        key_items = call.read_column(keys, "the keys")
        value_items = call.read_column(values, "the values")
        job = job_for(call, key_items, options)
        handle = create(job, lib.keylink_build, key_items.c, value_items.c)
        self._adopt(handle, (native(key_items), native(value_items)))
