from typing import Any, Unpack

from ._arrays.conversion import as_array, as_values
from ._keyed_table import Specializable
from ._library import lib
from ._options import Options
from ._values import Map


class FrozenMap(Specializable, Map, kind="map"):
    """An immutable table from each of the distinct `keys` to its value.

    The keys are as in `Index`, so float rows match bit by bit. The values are numbers, records,
    or the rows of a 2-D array.
    """

    def __init__(self, keys: Any, values: Any, **options: Unpack[Options]) -> None:
        keys, values = as_array(keys, "the keys"), as_values(values)
        self._build(lib.keylink_build, keys, values, options)
