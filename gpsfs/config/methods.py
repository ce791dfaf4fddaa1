"""Named methods with options, such as `crossover, select=(tournament, size=7)`."""

from collections.abc import Iterable
from typing import Any, ClassVar

from pydantic import GetCoreSchemaHandler
from pydantic_core import core_schema

from gpsfs.config.entries import MAX_NESTING
from gpsfs.config.errors import quoted
from gpsfs.config.parameters import NAME
from gpsfs.config.settings import Settings


class Method(Settings):
    """An operator or a selection method. Its fields are its options."""

    name: ClassVar[str]

    @classmethod
    def has_option(cls, option: str) -> bool:
        return option in cls.model_fields

    def __str__(self) -> str:
        options = self.model_dump(mode="json", exclude_none=True)
        return ", ".join([self.name, *(f"{name}={_show(text)}" for name, text in options.items())])


def _show(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"({value})" if "," in str(value) else str(value)


class OneOf:
    """Annotates a key whose value is a method string, or a mapping with a `name`."""

    def __init__(self, kind: str, methods: Iterable[type[Method]]) -> None:
        self.kind = kind
        self.table = {method.name: method for method in methods}

    def __get_pydantic_core_schema__(self, _: Any, __: GetCoreSchemaHandler) -> Any:
        return core_schema.no_info_plain_validator_function(
            self.choose, serialization=core_schema.to_string_ser_schema(when_used="unless-none")
        )

    def choose(self, value: Any) -> Method:
        if isinstance(value, Method):
            return value
        options = dict(value) if isinstance(value, dict) else {NAME: value}
        known = ", ".join(self.table)
        if not isinstance(text := options.pop(NAME, None), str):
            raise ValueError(f"expected one of {known}, as a string or under '{NAME}'")
        name, inline = parse_method(text)
        if name not in self.table:
            raise ValueError(f"unknown {self.kind} {quoted(name)}; choose from {known}")
        for option, inner in options.items():
            if isinstance(inner, dict) and NAME not in inner and option in inline:
                options[option] = {NAME: inline[option], **inner}
        method, options = self.table[name], inline | options
        if unknown := [quoted(option) for option in options if not method.has_option(option)]:
            known = ", ".join(method.model_fields) or "none"
            raise ValueError(f"{name} has no option {' or '.join(unknown)}; it has {known}")
        return method.model_validate(options)


def parse_method(text: str) -> tuple[str, dict[str, str]]:
    """A method's name and options. A nested method stays text, without its parentheses."""
    fields = _fields(text.lower())
    if len(fields) == 1:  # the whole may be in parentheses
        fields = _fields(fields[0])
    name, *rest = fields or [""]
    if len(rest) % 2:
        raise ValueError(f"expected a name and then ', option=value' for each, not {quoted(text)}")
    return name, dict(zip(rest[::2], rest[1::2], strict=True))


def _fields(text: str) -> list[str]:
    """As in lil-gp, a comma, `=` or a line break ends a field, and parentheses enclose one."""
    fields = [""]
    depth = 0
    for character in text:
        if character == ")":
            depth -= 1
        if not 0 <= depth <= MAX_NESTING:
            break
        if depth == 0 and character in ",=\n()":
            fields.append("")
        elif not character.isspace():
            fields[-1] += character
        if character == "(":
            depth += 1
    if depth:
        raise ValueError(f"the parentheses in {quoted(text)} don't match")
    return [field for field in fields if field]
