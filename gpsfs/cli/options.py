"""Options that several commands share, and that apply in the order given."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import click

if TYPE_CHECKING:
    from gpsfs.config.parameters import Parameters
    from gpsfs.runs.configuration.config import RunConfig

Command = TypeVar("Command", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, readable=False)

_STEPS = {
    "file": (("-f", "--file"), "FILE", "Read a parameter file at this point."),
    "assignment": (("-p", "--param"), "KEY=VALUE", "Set a key."),
    "define": (("-d", "--define"), "SYMBOL", "Define a symbol for lil-gp's %ifdef."),
    "undefine": (("-u", "--undefine"), "SYMBOL", "Undefine a symbol."),
}
_LILGP_DEFAULT = Path("input.file")


class Sources(NamedTuple):
    """FILE arguments come first, with every -d and -u in force; then the options, in order."""

    files: list[Path]
    steps: list[tuple[str, str]]

    def apply(self, parameters: "Parameters") -> None:
        from gpsfs.config.errors import InputError, refuse
        from gpsfs.config.sources import add_assignment, add_file

        actions: dict[str, Callable[[str], None]] = {
            "file": lambda name: add_file(parameters, Path(name)),
            "assignment": lambda text: add_assignment(parameters, text),
            "define": parameters.symbols.add,
            "undefine": parameters.symbols.discard,
        }
        early = [step for step in self.steps if self.files and step[0].endswith("define")]
        faults = []
        for kind, text in [*early, *(("file", str(file)) for file in self.files), *self.steps]:
            try:
                actions[kind](text)
            except InputError as error:
                faults += error.faults
        refuse(faults)

    def configure(self) -> "RunConfig":
        from gpsfs.config.parameters import Parameters
        from gpsfs.runs.configuration.config import configure

        has_file = self.files or any(kind == "file" for kind, _ in self.steps)
        sources = self
        if not has_file and _LILGP_DEFAULT.exists():
            sources = self._replace(files=[_LILGP_DEFAULT])
        elif not has_file and not self.steps:
            raise click.UsageError("name a parameter file, such as params/eig10.yaml")
        parameters = Parameters()
        sources.apply(parameters)
        config = configure(parameters)
        for warning in config.warnings:
            click.echo(f"warning: {warning}", err=True)
        return config


class ParameterCommand(click.Command):
    """Takes -f, -p, -d and -u, and passes them with its FILES to the callback as `sources`."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.params[:0] = [
            click.Option([*flags, name], multiple=True, metavar=metavar, help=text)
            for name, (flags, metavar, text) in _STEPS.items()
        ]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # click groups values by option; only its parser knows how they were interleaved.
        _, _, order = self.make_parser(ctx).parse_args(list(args))
        rest = super().parse_args(ctx, args)
        values = {name: iter(ctx.params.pop(name) or ()) for name in _STEPS}
        steps = [
            (name, next(values[name])) for each in order if (name := each.name or "") in values
        ]
        ctx.params["sources"] = Sources(list(ctx.params.pop("files", None) or ()), steps)
        return rest


def with_files(command: Command) -> Command:
    return click.argument("files", nargs=-1, type=PATH)(command)


def with_run_options(command: Command) -> Command:
    for option in (
        click.option("-q", "--quiet", is_flag=True, help="Print only warnings and errors."),
        click.option("--require-solution", is_flag=True, help="Exit with 3 if a run is unsolved."),
        click.option("--workers", type=int, metavar="N", help="Cores to use [default: all]."),
    ):
        command = option(command)
    return command
