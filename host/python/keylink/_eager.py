"""Keeps torch.compile out of the package, whose pointers and streams it cannot trace."""

import functools
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def eager(method: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """In compiled code, the call ends the graph and runs as it would outside."""

    @functools.wraps(method)
    def call(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        torch = sys.modules.get("torch")
        if torch is None or not torch.compiler.is_compiling():
            return method(*arguments, **options)
        result: _Result = torch.compiler.disable(method)(*arguments, **options)
        return result

    return call
