"""Every key of a settings model, for `gpsfs keys` and for suggesting the nearest one."""

from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic.fields import FieldInfo

from gpsfs.config.methods import OneOf
from gpsfs.config.settings import Settings
from gpsfs.config.values import TypeName

ANY_ITEM = "[N]"  # stands for any number in a key, as in `breed[N].rate`


class KeyHelp(NamedTuple):
    """One row of the key reference, as the user reads it."""

    key: str
    type: str
    default: str
    meaning: str


def keys_of(model: type[Settings], prefix: str = "") -> Iterator[KeyHelp]:
    """Yield a row for each key of a model and of the groups in it, with `prefix` before the key."""
    for name, field in model.model_fields.items():
        # pydantic moves the extras of the outermost `Annotated` into `metadata`.
        parts = [*field.metadata, *_annotation_parts(field.annotation)]

        key = prefix + (field.alias or name)
        is_numbered = any(get_origin(part) is dict for part in parts)
        if is_numbered:
            key += ANY_ITEM

        type_name = _type_name(parts)
        groups = [part for part in parts if _is_subclass(part, Settings)]
        if groups and not type_name:
            yield from keys_of(groups[0], prefix=f"{key}.")
        else:
            yield KeyHelp(key, type_name, _default_text(field), field.description or "")


def _annotation_parts(annotation: Any) -> Iterator[Any]:
    """Yield an annotation and all that is nested in it, except the key types of dictionaries."""
    yield annotation
    arguments = get_args(annotation)
    if get_origin(annotation) is dict:
        arguments = arguments[1:]
    for argument in arguments:
        yield from _annotation_parts(argument)


def _is_subclass(part: Any, base: type) -> bool:
    return isinstance(part, type) and issubclass(part, base)


def _type_name(parts: list[Any]) -> str:
    """Return what the reference calls a type, or "" if none of its parts has a name."""
    names = [part.name for part in parts if isinstance(part, TypeName)]
    for name in names:
        if name.startswith("list"):  # the other names are those of its items
            return name
    if names:
        return names[-1]

    for part in parts:
        if isinstance(part, OneOf):
            return part.kind
        if get_origin(part) is Literal:
            return ", ".join(get_args(part))
        if _is_subclass(part, Enum):
            return ", ".join(member.value for member in part)
    return ""


def _default_text(field: FieldInfo) -> str:
    """Return a key's default as the user would write it."""
    if field.is_required():
        return "required"

    default = field.default
    if isinstance(default, bool):
        return "on" if default else "off"
    if default is None or isinstance(default, Mapping):
        return "none"
    if type(default) is tuple:  # a named tuple, such as a ramp, has a text of its own
        return ", ".join(str(value) for value in default)
    if isinstance(default, float):
        return f"{default:g}"
    return str(default)
