"""The command that gives a new user files to start from: init."""

from collections.abc import Iterator
from pathlib import Path

import click

from gpsfs.cli.options import PATH

_PACKAGE = Path(__file__).parents[2]
_SHIPPED_FOLDERS = ("params", "experiments", "examples")
_SHIPPED_SUFFIXES = (".yaml", ".py", ".csv")


@click.command()
@click.argument("directory", type=PATH, default=".")
def init(directory: Path) -> None:
    """Write the shipped params/, experiments/ and examples/ into DIRECTORY."""
    from gpsfs.runs.storage.files import write_atomically

    root = _shipped_root()
    for source in _shipped_files(root):
        content = source.read_bytes()
        target = directory / source.relative_to(root)
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, [content], sync=False)
            click.echo(f"wrote {target}")
        elif target.read_bytes() != content:
            click.echo(f"kept your {target}, which differs from the shipped one")

    click.echo(f"Next: gpsfs run {directory / 'params' / 'eig10.yaml'}")


def _shipped_root() -> Path:
    """A wheel has the folders in gpsfs/shipped/, and a checkout has them beside gpsfs/."""
    in_wheel = _PACKAGE / "shipped"
    return in_wheel if in_wheel.is_dir() else _PACKAGE.parent


def _shipped_files(root: Path) -> Iterator[Path]:
    for folder in _SHIPPED_FOLDERS:
        for path in sorted((root / folder).rglob("*")):
            if path.suffix in _SHIPPED_SUFFIXES:
                yield path
