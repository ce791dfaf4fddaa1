"""Keys whose value is a method with options, such as an operator or a selection method.

The user writes either a *method string* in lil-gp's form, or a mapping with a `name`:

    operator: crossover, select=(tournament, size=7)
    operator: {name: crossover, select: {name: tournament, size: 7}}
"""

from collections.abc import Iterable
from typing import Any, ClassVar, TypeAlias

from pydantic import GetCoreSchemaHandler, ValidationInfo
from pydantic_core import CoreSchema, core_schema

from gpsfs.config.entries import MAX_NESTING, OBJECT_PREFIX
from gpsfs.config.errors import quoted
from gpsfs.config.key_tree import NAME_STEP
from gpsfs.config.settings import Settings

_FIELD_SEPARATORS = ",=\n()"


class Method(Settings):
    """An operator, a selection method, or a rule such as that of survival.

    A subclass sets `name` and declares its options as keys. `gpsfs keys` prints its docstring.
    """

    name: ClassVar[str]
    # Whether it reads each individual's errors by fitness case, which are costly to keep.
    needs_cases: ClassVar[bool] = False

    @classmethod
    def option_names(cls) -> list[str]:
        """Return the names of the method's options."""
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def has_option(cls, option: str) -> bool:
        """Tell whether the method takes an option of this name."""
        return option in cls.option_names()

    def __str__(self) -> str:
        """Return the method string, with every option but those that are none by default."""
        fields = [self.name]
        declared = type(self).model_fields
        defaults = {field.alias or name: field.default for name, field in declared.items()}
        for option, value in self.model_dump(mode="json", by_alias=True).items():
            if value is not None or defaults[option] is not None:
                fields.append(f"{option}={_format_option(value)}")
        return ", ".join(fields)


# A user's own methods, by their kind and their name. Validation gets this as its context.
OwnMethods: TypeAlias = dict[str, dict[str, type[Method]]]


def _format_option(value: object) -> str:
    if value is None:
        return "none"
    if isinstance(value, bool):
        return "on" if value else "off"
    text = str(value)
    return f"({text})" if "," in text else text


class OneOf:
    """The methods that a key can choose from, as in `Annotated[Method, OneOf("operator", ...)]`."""

    def __init__(self, kind: str, methods: Iterable[type[Method]]) -> None:
        """`kind` is what messages call such a method, for example "selection method"."""
        self.kind = kind
        self.table = {method.name: method for method in methods}

    def __get_pydantic_core_schema__(
        self, source_type: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        """Tell pydantic to read the key with `choose`, and to write it as a method string."""
        as_text = core_schema.to_string_ser_schema(when_used="unless-none")
        return core_schema.with_info_plain_validator_function(self.choose, serialization=as_text)

    def choose(self, value: Any, info: ValidationInfo | None = None) -> Method:
        """Return the method that a string or a mapping describes, or raise a `ValueError`."""
        if isinstance(value, Method):
            return value

        own_methods: OwnMethods = info.context if info and info.context else {}
        table = self.table | own_methods.get(self.kind, {})
        keyed_options = dict(value) if isinstance(value, dict) else {NAME_STEP: value}
        method_string = keyed_options.pop(NAME_STEP, None)
        if not isinstance(method_string, str):
            known = ", ".join(table) or "your own"
            raise ValueError(f"expected one of {known}, as a string or under '{NAME_STEP}'")

        name, inline_options = parse_method(method_string.removeprefix(OBJECT_PREFIX))
        if name not in table:
            raise ValueError(self._why_unknown(name, table, own_methods))

        method = table[name]
        options = _merge_options(inline_options, keyed_options)
        _refuse_unknown_options(method, options)
        return method.model_validate(options, context=own_methods)

    def _why_unknown(self, name: str, table: Iterable[str], own_methods: OwnMethods) -> str:
        for kind, methods in own_methods.items():
            if name in methods:
                return f"{quoted(name)} is no {self.kind}; its decorator says: {kind}"
        choices = f"choose from {', '.join(table)}, or " if table else ""
        advice = "mark a function of your own as one, and list its file under `plugins`"
        return f"unknown {self.kind} {quoted(name)}; {choices}{advice}"


def _merge_options(inline: dict[str, str], keyed: dict[str, Any]) -> dict[str, Any]:
    """Lay the options that have keys of their own over those in the method string.

    The key `select.size` changes one option of an inline `select=tournament`, which stays.
    """
    options: dict[str, Any] = dict(inline)
    for option, value in keyed.items():
        lacks_name = isinstance(value, dict) and NAME_STEP not in value
        if lacks_name and option in inline:
            options[option] = {NAME_STEP: inline[option], **value}
        else:
            options[option] = value
    return options


def _refuse_unknown_options(method: type[Method], options: Iterable[str]) -> None:
    unknown = [quoted(option) for option in options if not method.has_option(option)]
    if unknown:
        known = ", ".join(method.option_names()) or "none"
        raise ValueError(f"{method.name} has no option {' or '.join(unknown)}; it has {known}")


def parse_method(text: str) -> tuple[str, dict[str, str]]:
    """Split a method string into its name and its options. A nested method stays text.

    `crossover, select=(tournament, size=7)` gives "crossover" and {"select": "tournament,size=7"}.
    """
    fields = _split_fields(text.lower())
    if len(fields) == 1:  # the whole may be in parentheses
        fields = _split_fields(fields[0])
    if not fields:
        return "", {}

    name = fields[0]
    options = fields[1::2]
    values = fields[2::2]
    if len(options) != len(values):
        raise ValueError(f"expected a name and then ', option=value' for each, not {quoted(text)}")
    return name, dict(zip(options, values, strict=True))


def _split_fields(text: str) -> list[str]:
    """Split as lil-gp does: a comma, `=` or a line break ends a field, and parentheses enclose one.

    Spaces are dropped, and so are the outermost parentheses.
    """
    fields = [""]
    depth = 0  # of the parentheses around the character
    for character in text:
        if character == ")":
            depth -= 1
        if depth < 0 or depth > MAX_NESTING:
            break

        if depth == 0 and character in _FIELD_SEPARATORS:
            fields.append("")
        elif not character.isspace():
            fields[-1] += character

        if character == "(":
            depth += 1

    if depth != 0:
        raise ValueError(f"the parentheses in {quoted(text)} don't match")
    return [field for field in fields if field]
