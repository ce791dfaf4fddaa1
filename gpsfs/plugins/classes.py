"""A plug-in as a subclass of `Method`, so that it is named, checked and listed as any other is.

    @gpsfs.selection
    def truncation(group, count, rng, share: float = 0.2): ...

gives the selection method `truncation`, with the one option `share`.
"""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from pydantic import BeforeValidator, StringConstraints, TypeAdapter, ValidationError, create_model

from gpsfs.compiler.diagnosis import location_prefix
from gpsfs.compiler.keys import FIELD_PREFIX, annotations_of, field_of
from gpsfs.compiler.user_code.imported_modules import ImportHook
from gpsfs.config.methods import OneOf
from gpsfs.config.values import Flag, OrNone, Real, TypeName, WholeNumber
from gpsfs.engine.methods import HOOKS, MIGRATION_RULES, SHARING_RULES, SURVIVAL_RULES
from gpsfs.gp.operators.table import OPERATORS
from gpsfs.gp.pedigree import Source
from gpsfs.gp.selection.table import SELECTIONS
from gpsfs.plugins.calling import PluginMethod
from gpsfs.plugins.declaration import Plugin, PluginKind
from gpsfs.plugins.operator import OperatorPlugin
from gpsfs.plugins.repeatability import check_repeatable
from gpsfs.plugins.rules import (
    HookPlugin,
    MigrationPlugin,
    SelectionPlugin,
    SharingPlugin,
    SurvivalPlugin,
)

# A method string, which is how params.yaml has a method, is in lower case and has no spaces.
_Word = Annotated[str, StringConstraints(pattern=r"^[\w.+-]+$", to_lower=True), TypeName("word")]
_OPTION_TYPES: dict[Any, Any] = {bool: Flag, int: WholeNumber, float: Real, str: _Word}


class _Form(NamedTuple):
    """What the plug-ins of one kind are like."""

    base: type[PluginMethod]
    table: OneOf  # of the built-in methods of that kind
    arguments: tuple[int, ...]  # how many it may take before its options, besides those `supplied`
    example: str
    supplied: tuple[str, ...] = ("rng", "memory")  # what it gets if it has such a parameter


FORMS = {
    PluginKind.SELECTION: _Form(SelectionPlugin, SELECTIONS, (2,), "(group, count, rng)"),
    PluginKind.OPERATOR: _Form(
        OperatorPlugin, OPERATORS, (1, 2), "(tree, rng) or (mother, father, rng)"
    ),
    PluginKind.SHARING: _Form(SharingPlugin, SHARING_RULES, (1,), "(group, rng)"),
    PluginKind.SURVIVAL: _Form(SurvivalPlugin, SURVIVAL_RULES, (2,), "(group, count, rng)"),
    PluginKind.MIGRATION: _Form(MigrationPlugin, MIGRATION_RULES, (1,), "(group, rng)"),
    PluginKind.HOOK: _Form(
        HookPlugin, HOOKS, (1,), "(group, stop)", supplied=("rng", "memory", "stop")
    ),
}


def method_class(
    plugin: Plugin, find_class: Callable[[], type[PluginMethod]], import_hook: ImportHook
) -> type[PluginMethod]:
    """The class of a plug-in. Raises ValueError, with its file and line, if it can't be one."""
    try:
        cls = _method_class(plugin)
    except (ValueError, NameError) as error:  # the latter is from an annotation that is text
        raise ValueError(f"{location_prefix(plugin.function)}{plugin.__name__}: {error}") from None
    cls.find_class = find_class
    cls.import_hook = import_hook
    return cls


def _method_class(plugin: Plugin) -> type[PluginMethod]:
    form = FORMS[plugin.kind]
    _check_name(plugin, form)
    parameters = inspect.signature(plugin.function).parameters
    arguments, options = _split_parameters(list(parameters.values()), form)

    # A hook that has no say in the run may well keep a list of what it has seen.
    if plugin.kind is not PluginKind.HOOK or "stop" in parameters or "memory" in parameters:
        check_repeatable(plugin.function)

    annotations = annotations_of(plugin.function)
    fields: dict[str, Any] = {}
    for option in options:
        if form.base.has_option(option.name.lower()) or option.name == "name":
            raise ValueError(f"gpsfs has an option {option.name} of its own; rename yours")
        annotation = annotations[option.name]
        option_type = _option_type(annotation, option.name)
        _check_default(option, option_type)
        fields[FIELD_PREFIX + option.name] = (option_type, field_of(option, annotation))

    cls: Any = create_model(plugin.__name__, __base__=form.base, **fields)
    cls.__doc__ = plugin.function.__doc__
    cls.name = plugin.__name__
    cls.needs_cases = plugin.needs_cases
    cls.plugin = plugin
    cls.parameters = list(parameters)
    cls.option_fields = {option.name: FIELD_PREFIX + option.name for option in options}
    if plugin.kind is PluginKind.OPERATOR:
        cls.parents = arguments
        cls.children = arguments if plugin.children is None else plugin.children
        if cls.children not in range(1, arguments + 1):
            raise ValueError("an operator has one child, or one for each parent")
    return cls  # type: ignore[no-any-return]


def _check_name(plugin: Plugin, form: _Form) -> None:
    if not plugin.__name__.isidentifier():
        raise ValueError("a plug-in needs a name, so write it with def")
    taken = list(form.table.table)
    if plugin.kind is PluginKind.OPERATOR:
        taken += [source.name.lower() for source in Source]  # pedigrees have these
    if plugin.__name__ in taken:
        raise ValueError(f"that is the name of a built-in {form.table.kind}; choose another")


def _split_parameters(
    parameters: list[inspect.Parameter], form: _Form
) -> tuple[int, list[inspect.Parameter]]:
    """The number of arguments that a function takes by position, and the parameters of its options.

    Those arguments end before the first parameter that is supplied by name, or has a default.
    """
    arguments = 0
    for parameter in parameters[: max(form.arguments)]:
        has_default = parameter.default is not parameter.empty
        is_number = parameter.annotation in (float, "float", int, "int")
        is_option = has_default or (is_number and arguments >= min(form.arguments))
        if is_option or parameter.name in form.supplied:
            break
        arguments += 1

    is_open = any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in parameters)
    if arguments not in form.arguments or is_open:
        raise ValueError(f"such a plug-in takes {form.example}, and then its options by name")
    options = [each for each in parameters[arguments:] if each.name not in form.supplied]
    for option in options:
        if option.default is option.empty and option.annotation is option.empty:
            cause = f"{option.name} would be an option, which needs a type or a default"
            raise ValueError(f"such a plug-in takes {form.example}; {cause}")
    return arguments, options


def _check_default(option: inspect.Parameter, option_type: Any) -> None:
    if option.default is option.empty:
        return
    try:
        TypeAdapter(option_type).validate_python(option.default)
    except ValidationError:
        cause = f"a parameter file could not give {option.name} its default, {option.default!r}"
        raise ValueError(f"{cause}; for no value, annotate it with `| None`") from None


def _option_type(annotation: Any, name: str) -> Any:
    """The type that reads an option's value from a method string."""
    if annotation in _OPTION_TYPES:
        return _OPTION_TYPES[annotation]

    arguments = get_args(annotation)
    if get_origin(annotation) is Annotated:
        return Annotated[_option_type(arguments[0], name), *arguments[1:]]
    if get_origin(annotation) is Literal and all(isinstance(word, str) for word in arguments):
        by_lower_case = {word.lower(): word for word in arguments}
        in_own_case = BeforeValidator(lambda word: by_lower_case.get(str(word).lower(), word))
        return Annotated[annotation, in_own_case]
    if len(arguments) == 2 and arguments[1] is type(None):
        return OrNone[_option_type(arguments[0], name)]  # type: ignore[misc]
    raise ValueError(
        f"the option {name} must be a bool, an int, a float, a str, a Literal of strings, or one "
        f"of those or None; not {annotation}"
    )
