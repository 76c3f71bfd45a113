"""Offer a group of the table's options as a function's keywords, and check what is passed."""

from collections.abc import Callable, Collection, Mapping
from functools import cache, wraps
from inspect import Parameter, cleandoc, signature
from typing import Any, TypeVar, cast, get_args

from plaintree.errors import PlaintreeError, suggestion
from plaintree.options.table import Batching, FitOptions, Option, Options

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def options_of(group: type) -> dict[str, Option]:
    return {name: get_args(hint)[1] for name, hint in group.__annotations__.items()}


def only(group: type, given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if name in options_of(group)}


def check_values(given: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are not None, each in its one spelling."""
    table = options_of(FitOptions)
    return {
        name: table[name].values.checked(name, value)
        for name, value in given.items()
        if value is not None
    }


def check_names(given: Mapping[str, Any], offered: Collection[str], caller: str) -> None:
    for name, value in given.items():
        if name in offered:
            continue
        if name in options_of(Batching) and "task" in offered:  # It learns, but only in memory.
            if value:
                raise PlaintreeError(f"{name} applies only to fit: here the whole table is needed.")
        elif name in options_of(FitOptions) or name == "target":
            raise PlaintreeError(f"{name} does not apply to {caller}.{suggestion(name, offered)}")
        else:
            raise PlaintreeError(f"There is no option {name!r}.{suggestion(name, offered)}")


def takes_options(function: Function) -> Function:
    """For a function with `**options: Unpack[Group]`, which then gets only checked options."""
    own = frozenset(signature(function).parameters) - {"options"}
    offered = list_options(function)

    @wraps(function)
    def checking(*arguments: Any, **given: Any) -> Any:
        if given:
            check_names(given, offered, function.__name__)
            named = {name: given.pop(name) for name in own & given.keys()}
            given = named | check_values(given)
        return function(*arguments, **given)

    return cast(Function, checking)


def list_options(function: Any, **defaults: Any) -> Mapping[str, Parameter]:
    """Spell out `**options` in the signature and docstring, for `help` and for notebooks."""
    declared = signature(function)
    *parameters, rest = declared.parameters.values()
    (group,) = get_args(rest.annotation)
    lines = [cleandoc(function.__doc__ or ""), "", "Options:"]
    for name, option in options_of(group).items():
        default = defaults.get(name, getattr(Options, name, None))
        hint = get_args(group.__annotations__[name])[0]
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=hint))
        lines.append(f"    {name}: {option.explanation}")
    function.__signature__ = spelt_out = declared.replace(parameters=parameters)
    function.__doc__ = "\n".join(lines)
    return spelt_out.parameters
