"""The parameters of a user's problem function, as `app.*` keys.

    def even_parity(seed: int, bits: Annotated[int, "The number of inputs."] = 6): ...

has the one key `app.bits`, a whole number with that help and the default 6. The parameter `seed`
is no key: it gets the run's seed.
"""

import inspect
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, create_model

from gpsfs.config.errors import InputError
from gpsfs.config.settings import Settings
from gpsfs.config.values import (
    ExistingFile,
    Flag,
    OrNone,
    Real,
    Text,
    TypeName,
    WholeNumber,
    parse_words,
)

_SEED = "seed"
# Keeps a parameter such as `copy` or `_size` from clashing with pydantic's own names and rules.
FIELD_PREFIX = "key_"
_KEY_TYPES: dict[Any, Any] = {
    bool: Flag,
    int: WholeNumber,
    float: Real,
    str: Text,
    Path: ExistingFile,
}


def settings_model_of(function: Callable[..., Any]) -> type[Settings]:
    """Make the model that checks a function's keys. Raises InputError if a type can't be a key."""
    annotations = annotations_of(function)
    fields: dict[str, Any] = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if name != _SEED:
            annotation = annotations[name]
            key_type = _key_type(annotation, name)
            fields[FIELD_PREFIX + name] = (key_type, field_of(parameter, annotation))
    return create_model(function.__name__, __base__=Settings, **fields)


def arguments_for(function: Callable[..., Any], settings: Any, seed: int) -> dict[str, Any]:
    """The keyword arguments of a function, from an instance of its model or a dict of that."""
    arguments = {name.removeprefix(FIELD_PREFIX): value for name, value in dict(settings).items()}
    if _SEED in inspect.signature(function).parameters:
        arguments[_SEED] = seed
    return arguments


def annotations_of(function: Callable[..., Any]) -> dict[str, Any]:
    """The type of each parameter of a function: as it is annotated, or else that of its default."""
    parameters = inspect.signature(function).parameters
    defaults = {name: _type_from_default(parameter) for name, parameter in parameters.items()}
    return defaults | typing.get_type_hints(function, include_extras=True)


def _type_from_default(parameter: inspect.Parameter) -> type:
    """The type of a parameter without an annotation."""
    if parameter.default is parameter.empty or parameter.default is None:
        return str
    return type(parameter.default)


def field_of(parameter: inspect.Parameter, annotation: Any) -> Any:
    """Declare a key's name, default and help. The help is the strings in `Annotated`."""
    is_required = parameter.default is parameter.empty
    extras = getattr(annotation, "__metadata__", ())
    return Field(
        ... if is_required else parameter.default,  # `...` is pydantic's mark for no default
        alias=parameter.name.lower(),
        description=" ".join(extra for extra in extras if isinstance(extra, str)),
        validate_default=parameter.default is not None,
    )


def _key_type(annotation: Any, name: str) -> Any:
    """The type that reads a parameter's values from the text of a parameter file."""
    if annotation in _KEY_TYPES:
        return _KEY_TYPES[annotation]

    origin = typing.get_origin(annotation)
    arguments = typing.get_args(annotation)
    if origin is Annotated:
        inner, *extras = arguments
        return Annotated[_key_type(inner, name), *extras]
    if origin is Literal and all(isinstance(choice, str) for choice in arguments):
        return annotation
    if origin is list and arguments:
        item_type = _key_type(arguments[0], name)
        return Annotated[list[item_type], BeforeValidator(parse_words), TypeName("list")]  # type: ignore[valid-type]
    is_optional = len(arguments) == 2 and arguments[1] is type(None)
    if is_optional:
        return OrNone[_key_type(arguments[0], name)]  # type: ignore[misc]

    raise InputError(
        f"app.{name}: a key's type is bool, int, float, str, Path, a Literal of strings, a list of "
        f"those, or one of those or None; not {annotation}"
    )
