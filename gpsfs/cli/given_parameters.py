"""The parameters on a command line: FILES, and the options -f, -p, -d and -u.

As in lil-gp, the options apply in their order: in `-p pop_size=50 -f more.yaml`, the file wins.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from gpsfs.cli.option_order import GivenOption, options_in_order
from gpsfs.cli.options import PATH
from gpsfs.config.errors import Fault, InputError, raise_faults

if TYPE_CHECKING:
    from gpsfs.config.parameters import Parameters
    from gpsfs.runs.configuration.config import RunConfig

_LILGP_DEFAULT_FILE = Path("input.file")


def _repeatable_option(*flags: str, metavar: str, help: str) -> click.Option:
    return click.Option(flags, multiple=True, expose_value=False, metavar=metavar, help=help)


# click names each option after its long flag.
_OPTIONS = [
    _repeatable_option("-f", "--file", metavar="FILE", help="Read a parameter file at this point."),
    _repeatable_option("-p", "--param", metavar="KEY=VALUE", help="Set a key."),
    _repeatable_option(
        "-d", "--define", metavar="SYMBOL", help="Define a symbol for lil-gp's %ifdef."
    ),
    _repeatable_option("-u", "--undefine", metavar="SYMBOL", help="Undefine a symbol."),
]

# A decorator that gives a `ParameterCommand` its FILES.
with_files = click.argument("files", nargs=-1, type=PATH)


class GivenParameters(NamedTuple):
    """What a command line says about parameters. Nothing has been read or checked yet."""

    files: list[Path]  # the FILES arguments
    options: list[GivenOption]  # each -f, -p, -d and -u, in the order given

    def with_assignment(self, assignment: str) -> "GivenParameters":
        """Return a copy with `-p assignment` at the end."""
        return self._replace(options=[*self.options, GivenOption("param", assignment)])

    def apply(self, parameters: "Parameters") -> None:
        """Lay the FILES and then the options over `parameters`, and raise all faults together.

        Every -d and -u is in force for the FILES, wherever it stands.
        """
        steps: list[GivenOption] = []
        if self.files:
            steps += [option for option in self.options if option.name in ("define", "undefine")]
            steps += [GivenOption("file", str(path)) for path in self.files]
        steps += self.options

        faults: list[Fault] = []
        for option in steps:
            try:
                _apply_option(option, parameters)
            except InputError as error:
                faults += error.faults
        raise_faults(faults)

    def configure(self) -> "RunConfig":
        """Return the checked configuration of a run, and print its warnings."""
        from gpsfs.config.parameters import Parameters
        from gpsfs.runs.configuration.config import configure

        parameters = Parameters()
        self._with_default_file().apply(parameters)
        config = configure(parameters)
        print_warnings(config.warnings)
        return config

    def _with_default_file(self) -> "GivenParameters":
        """As in lil-gp, `input.file` is read if no file is named."""
        if self.files or any(option.name == "file" for option in self.options):
            return self
        if _LILGP_DEFAULT_FILE.exists():
            return self._replace(files=[_LILGP_DEFAULT_FILE])
        if not self.options:
            raise click.UsageError("name a parameter file, such as params/eig10.yaml")
        return self


def _apply_option(option: GivenOption, parameters: "Parameters") -> None:
    from gpsfs.config.sources import add_assignment, add_file

    match option.name:
        case "file":
            add_file(parameters, Path(option.value))
        case "param":
            add_assignment(parameters, option.value)
        case "define":
            parameters.symbols.add(option.value)
        case "undefine":
            parameters.symbols.discard(option.value)


def print_warnings(warnings: Iterable[str]) -> None:
    """Print each warning about the parameters to standard error."""
    for warning in warnings:
        click.echo(f"warning: {warning}", err=True)


class ParameterCommand(click.Command):
    """A command that takes -f, -p, -d and -u.

    Its function gets them, and its FILES if it has any, as one argument: `given: GivenParameters`.
    """

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.params = [*_OPTIONS, *self.params]

    def make_context(
        self,
        info_name: str | None,
        args: list[str],
        parent: click.Context | None = None,
        **extra: Any,
    ) -> click.Context:
        """Let click parse the command line, and then add `given` to the function's arguments."""
        words = list(args)  # click uses up the list that it is given
        context = super().make_context(info_name, args, parent, **extra)
        if context.resilient_parsing:  # the shell is completing an unfinished line
            return context

        names = {option.name for option in _OPTIONS}
        options = [option for option in options_in_order(self, words) if option.name in names]
        files = list(context.params.pop("files", ()))
        context.params["given"] = GivenParameters(files, options)
        return context
