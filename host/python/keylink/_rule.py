"""Sets of keys that are given by a rule."""

import ctypes
import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ._handle import Handle
from ._library import lib
from ._structs import CRuleInfo, CSum

_MOST_SITES = 128


def _int64(number: Any, what: str) -> int:
    try:
        exact = operator.index(number)
    except TypeError:
        raise TypeError(f"{what} must be integers, but one is {number!r}") from None
    if not -(2**63) <= exact < 2**63:
        raise OverflowError(f"{what} must fit 64 bits, but one is {exact}")
    return exact


def _c_array(numbers: Iterable[Any], what: str) -> "ctypes.Array[ctypes.c_int64]":
    exact = [_int64(number, what) for number in numbers]
    return (ctypes.c_int64 * len(exact))(*exact)


def _is_list(numbers: Any) -> bool:
    return isinstance(numbers, Iterable) and getattr(numbers, "ndim", 1) != 0


def _for_each_site(numbers: Any, sites: int, what: str) -> "ctypes.Array[ctypes.c_int64]":
    listed = _c_array(numbers if _is_list(numbers) else [numbers] * sites, what)
    if len(listed) != sites:
        raise ValueError(f"{what} are {len(listed)} numbers, but there are {sites} sites")
    return listed


class Rule:
    """A set of keys, such as a physics basis. `Index(rule)` indexes them without listing them.

    A key is a row of `sites`, with site 0 in its lowest bits. Each has `values` values from 0, in
    `bits` bits, by default the fewest. Either is one number for all sites, or a list. A rule never
    changes: each call gives a new one.
    """

    def __init__(
        self, sites: int, values: int | Iterable[int] = 2, bits: int | Iterable[int] | None = None
    ) -> None:
        if not 1 <= operator.index(sites) <= _MOST_SITES:
            raise ValueError(f"a rule has from 1 to {_MOST_SITES} sites, not {sites}")
        counts = _for_each_site(values, sites, "the values")
        widths = None if bits is None else _for_each_site(bits, sites, "the bits")
        self._values = list(counts)
        self._handle = Handle(lib.keylink_rule_destroy)
        lib.keylink_rule_create(sites, counts, widths, self._handle.pointer)

    def sum(
        self,
        charges: Any,
        *,
        equals: int | None = None,
        between: tuple[int, int] | None = None,
        mod: int | None = None,
    ) -> "Rule":
        """The keys whose charges add up to `equals`, or lie `between` two ends, which both count.

        `charges` is one integer for all sites, or one for each, and multiplies the site's value.
        Or it has a row for each site, with the charge of each value. With `mod`, the sum need only
        be congruent to such a number.
        """
        if (equals is None) == (between is None):
            raise TypeError("give either equals= or between=")
        ends = _c_array((equals, equals) if between is None else between, "the sums")
        if len(ends) != 2:
            raise ValueError(f"between is {between!r}, but must be (least, most)")
        modulus = 0 if mod is None else _int64(mod, "the moduli")
        if mod is not None and modulus < 1:
            raise ValueError(f"mod is {mod}, but must be positive")
        if isinstance(charges, Mapping | set):
            raise TypeError("the charges must be in the order of the sites, as in a list")
        rows = list(charges) if _is_list(charges) else [charges] * len(self._values)
        if len(rows) != len(self._values):
            raise ValueError(f"there are {len(rows)} charges for {len(self._values)} sites")
        columns = max(self._values) if _is_list(rows[0]) else 0
        flat = _c_array(self._padded(rows, columns) if columns else rows, "the charges")
        condition = CSum(ctypes.sizeof(CSum), flat, len(rows), columns, *ends, modulus)
        return self._derive(lib.keylink_rule_sum, condition)

    def forbid(self, pattern: Mapping[int, int]) -> "Rule":
        """Leaves out the keys in which every site of `{site: value}` has its value."""
        if not isinstance(pattern, Mapping):
            raise TypeError("the pattern must map sites to values, as {3: 1, 4: 1} does")
        sites, values = _c_array(pattern, "the sites"), _c_array(pattern.values(), "the values")
        return self._derive(lib.keylink_rule_forbid, len(sites), sites, values)

    def __or__(self, other: "Rule") -> "Rule":
        """The keys of either rule."""
        if not isinstance(other, Rule):
            return NotImplemented
        return self._derive(lib.keylink_rule_union, other._handle.pointer)

    def count(self) -> int:
        """The exact number of keys, which needs no table."""
        return sum(word << 64 * place for place, word in enumerate(self._info().count))

    @property
    def bits(self) -> int:
        """The bits that all the sites take."""
        return int(self._info().bits)

    def __repr__(self) -> str:
        return f"<keylink.Rule: {self.count():,} keys of {len(self._values)} sites>"

    def __reduce__(self) -> Any:
        raise TypeError("a Rule cannot be pickled or copied; pickle its Index, or make it again")

    def _info(self) -> CRuleInfo:
        info = CRuleInfo(ctypes.sizeof(CRuleInfo))
        lib.keylink_rule_get_info(self._handle.pointer, info)
        return info

    def _padded(self, rows: list[Any], columns: int) -> list[Any]:
        """A table of charges, row by row, with `columns` in each."""
        flat = []
        for site, (row, values) in enumerate(zip(rows, self._values, strict=True)):
            charges = list(row) if _is_list(row) else [row]
            if len(charges) not in (values, columns):
                raise ValueError(f"site {site} has {values} values, but {len(charges)} charges")
            flat += charges + [0] * (columns - len(charges))
        return flat

    def _derive(self, function: Callable[..., None], *arguments: Any) -> "Rule":
        rule = object.__new__(Rule)
        rule._values, rule._handle = self._values, Handle(lib.keylink_rule_destroy)
        function(self._handle.pointer, *arguments, rule._handle.pointer)
        return rule
