"""Every key of a settings model, for `gpsfs keys` and for suggesting the nearest one."""

from collections.abc import Iterator
from enum import Enum
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic.fields import FieldInfo

from gpsfs.config.methods import OneOf
from gpsfs.config.settings import Settings
from gpsfs.config.values import Shown

ANY_ITEM = "[N]"


class KeyHelp(NamedTuple):
    key: str
    type: str
    default: str
    meaning: str


def keys_of(model: type[Settings], prefix: str = "") -> Iterator[KeyHelp]:
    for name, field in model.model_fields.items():
        key = prefix + (field.alias or name)
        parts = [*field.metadata, *_parts(field.annotation)]
        shown = _type_name(parts)
        models = [part for part in parts if isinstance(part, type) and issubclass(part, Settings)]
        key += ANY_ITEM * any(get_origin(part) is dict for part in parts)
        if models and not shown:
            yield from keys_of(models[0], f"{key}.")
        else:
            yield KeyHelp(key, shown, _default(field), field.description or "")


def _parts(annotation: Any) -> Iterator[Any]:
    """An annotation and all that is nested in it, but for the keys of dictionaries."""
    yield annotation
    for inner in get_args(annotation)[get_origin(annotation) is dict :]:
        yield from _parts(inner)


def _type_name(parts: list[Any]) -> str:
    if names := [part.name for part in parts if isinstance(part, Shown)]:
        return next((name for name in names if name.startswith("list")), names[-1])
    for part in parts:
        if isinstance(part, OneOf):
            return part.kind
        if get_origin(part) is Literal:
            return ", ".join(get_args(part))
        if isinstance(part, type) and issubclass(part, Enum):
            return ", ".join(member.value for member in part)
    return ""


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    match field.default:
        case bool(flag):
            return "on" if flag else "off"
        case None | {}:
            return "none"
        case [*items] if type(field.default) is tuple:
            return ", ".join(map(str, items))
        case float(number):
            return f"{number:g}"
    return str(field.default)
