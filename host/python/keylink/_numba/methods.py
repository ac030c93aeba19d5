"""The methods of tables, each written once and installed in both of Numba's targets."""

import inspect
from collections.abc import Callable
from typing import Any

from numba.core import types
from numba.core.errors import TypingError

from .code import Code, Target
from .table_type import TableType

Generate = Callable[..., Any]
Typed = tuple[Any, Generate]  # the Numba type of a method's result, and what generates its code
Method = Callable[..., Typed]

# By name or operator, then by kind of table.
_METHODS: dict[Any, dict[str, Method]] = {}
_ATTRIBUTES: set[str] = set()


def method(name: Any, *kinds: str) -> Callable[[Method], Method]:
    """Defines a method or an operator.

    The function takes the types of the table and of the arguments. It raises TypingError, or
    returns the result's type and a function that takes a `Code` and the arguments' values.
    """

    def register(function: Method) -> Method:
        _METHODS.setdefault(name, {}).update(dict.fromkeys(kinds, function))
        return function

    return register


def attribute(name: str, *kinds: str) -> Callable[[Method], Method]:
    """Defines an attribute, as a method with no arguments is defined."""
    _ATTRIBUTES.add(name)
    return method(name, *kinds)


def _resolve(name: Any, table: TableType, *arguments: Any) -> Typed:
    if table.kind not in _METHODS[name]:
        raise TypingError(f"{table} has no {name}")
    given = (None if isinstance(each, types.Omitted) else each for each in arguments)
    return _METHODS[name][table.kind](table, *given)


def _signature(templates: Any, name: Any, table: TableType, arguments: Any, keywords: Any) -> Any:
    parameters = inspect.signature(_METHODS[name][table.kind])
    try:
        bound = parameters.bind(table, *arguments, **keywords).arguments
    except TypeError as error:
        raise TypingError(f"{table}.{name}: {error}") from None
    arguments = [bound.get(each, types.Omitted(None)) for each in parameters.parameters]
    if callable(name):  # Numba fills in no defaults for an operator
        arguments = arguments[: len(bound)]
    given = list(parameters.parameters.values())[: len(arguments)]
    signature = templates.signature(_resolve(name, *arguments)[0], *arguments)
    return signature.replace(pysig=parameters.replace(parameters=given))


def _install_typing(templates: Any, registry: Any) -> None:
    def resolve(_: Any, table: TableType, name: str) -> Any:
        if table.kind not in _METHODS.get(name, ()):
            return None
        if name in _ATTRIBUTES:
            return _resolve(name, table)[0]

        def generic(_: Any, arguments: Any, keywords: Any) -> Any:
            return _signature(templates, name, table, arguments, keywords).as_method()

        members = {"key": (TableType, name), "generic": generic, "prefer_literal": True}
        return types.BoundFunction(type(name, (templates.AbstractTemplate,), members), table)

    members = {"key": TableType, "generic_resolve": resolve}
    registry.register_attr(type("TableMethods", (templates.AttributeTemplate,), members))

    for function in filter(callable, _METHODS):

        def generic(template: Any, arguments: Any, keywords: Any) -> Any:
            table = arguments[0] if arguments else None
            if isinstance(table, TableType) and table.kind in _METHODS[template.key]:
                return _signature(templates, template.key, table, arguments[1:], keywords)
            return None

        members = {"key": function, "generic": generic, "prefer_literal": True}
        template = type("TableOperator", (templates.AbstractTemplate,), members)
        registry.register_global(function, types.Function(template))


def _install_lowering(target: Target, registry: Any) -> None:
    for name in _ATTRIBUTES:

        def read(context: Any, builder: Any, table: TableType, value: Any, name: str = name) -> Any:
            return _resolve(name, table)[1](Code(target, context, builder, table, value))

        registry.lower_getattr(TableType, name)(read)

    for name in _METHODS.keys() - _ATTRIBUTES:

        def lower(context: Any, builder: Any, signature: Any, values: Any, name: Any = name) -> Any:
            code = Code(target, context, builder, signature.args[0], values[0])
            result = _resolve(name, *signature.args)[1](code, *values[1:])
            if target.has_owners:
                context.nrt.incref(builder, signature.return_type, result)
            return result

        key = name if callable(name) else (TableType, name)
        registry.lower(key, TableType, types.VarArg(types.Any))(lower)

    @registry.lower_constant(TableType)
    def refuse_constant(*_: Any) -> None:
        raise TypingError("pass the table as an argument: compiled code would outlive a global")


def install(target: Target, descriptor: Any, templates: Any, imputils: Any) -> None:
    """numba-cuda has its own copies of Numba's `templates` and `imputils`."""
    typing = templates.Registry()
    _install_typing(templates, typing)
    descriptor.typing_context.install_registry(typing)
    _install_lowering(target, imputils.builtin_registry)
