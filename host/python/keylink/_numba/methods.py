"""The methods of tables, each written once and installed in every compiler."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from .typed_table import TypedTable

Generate = Callable[..., Any]
Typed = tuple[Any, Generate]  # the type of a method's result, and what generates its code
Method = Callable[..., Typed]

NOT_AN_ARGUMENT = "pass the table as an argument: compiled code would outlive a global"

# By name or operator, then by kind of table.
_METHODS: dict[Any, dict[str, Method]] = {}
_ATTRIBUTES: set[str] = set()


def method(name: Any, *kinds: str) -> Callable[[Method], Method]:
    """Defines a method or an operator.

    The function takes the types of the table and of the arguments. It raises TypeError, or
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


def attribute_names() -> set[str]:
    return _ATTRIBUTES


def lowering_keys(table_type: type) -> Iterator[tuple[Any, Any]]:
    """For each method and operator, the key by which a compiler seeks its code, and its name."""
    for name in _METHODS.keys() - _ATTRIBUTES:
        yield name if callable(name) else (table_type, name), name


def resolve(name: Any, table: TypedTable, *arguments: Any) -> Typed:
    if table.kind not in _METHODS[name]:
        raise table.typing_error(f"{table} has no {name}")
    given = (None if isinstance(each, table.types.Omitted) else each for each in arguments)
    try:
        return _METHODS[name][table.kind](table, *given)
    except TypeError as error:
        raise table.typing_error(str(error)) from error


def bind(
    name: Any,
    table: TypedTable,
    arguments: Sequence[Any],
    keywords: Mapping[str, Any],
    omitted: Any,
) -> list[Any]:
    """The arguments after the table, in the order of the method's parameters."""
    parameters = inspect.signature(_METHODS[name][table.kind])
    try:
        bound = parameters.bind(table, *arguments, **keywords).arguments
    except TypeError as error:
        raise table.typing_error(f"{table}.{name}: {error}") from None
    # Numba fills in no defaults for an operator.
    return [
        bound.get(each, omitted) for each in (bound if callable(name) else parameters.parameters)
    ][1:]


def _signature(templates: Any, name: Any, table: TypedTable, arguments: Any, keywords: Any) -> Any:
    arguments = [table, *bind(name, table, arguments, keywords, table.types.Omitted(None))]
    parameters = inspect.signature(_METHODS[name][table.kind])
    given = list(parameters.parameters.values())[: len(arguments)]
    signature = templates.signature(resolve(name, *arguments)[0], *arguments)
    return signature.replace(pysig=parameters.replace(parameters=given))


def install_typing(table_type: type[TypedTable], templates: Any, registry: Any) -> None:
    types = table_type.types

    def resolve_member(_: Any, table: TypedTable, name: str) -> Any:
        if table.kind not in _METHODS.get(name, ()):
            return None
        if name in _ATTRIBUTES:
            return resolve(name, table)[0]

        def generic(_: Any, arguments: Any, keywords: Any) -> Any:
            return _signature(templates, name, table, arguments, keywords).as_method()

        members = {"key": (table_type, name), "generic": generic, "prefer_literal": True}
        return types.BoundFunction(type(name, (templates.AbstractTemplate,), members), table)

    members = {"key": table_type, "generic_resolve": resolve_member}
    registry.register_attr(type("TableMethods", (templates.AttributeTemplate,), members))

    for function in filter(callable, _METHODS):

        def generic(template: Any, arguments: Any, keywords: Any) -> Any:
            table = arguments[0] if arguments else None
            if isinstance(table, table_type) and table.kind in _METHODS[template.key]:
                return _signature(templates, template.key, table, arguments[1:], keywords)
            return None

        members = {"key": function, "generic": generic, "prefer_literal": True}
        template = type("TableOperator", (templates.AbstractTemplate,), members)
        registry.register_global(function, types.Function(template))
