from typing import Any, Unpack

from ._arrays import as_array
from ._keyed_table import KeyedTable, build
from ._library import lib
from ._options import Options
from ._values import Map, as_values


class FrozenMap(KeyedTable, Map, kind=(2, "map")):
    """An immutable table from each of the distinct `keys` to its value.

    The values are numbers, records, or the rows of a 2-D array.
    """

    def __init__(self, keys: Any, values: Any, **options: Unpack[Options]) -> None:
        keys, values = as_array(keys, "the keys"), as_values(values)
        self._adopt(*build(lib.keylink_build, keys, values, options))
