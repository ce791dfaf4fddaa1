"""Lets `python -m gpsfs` stand for the `gpsfs` command."""

from gpsfs.cli.main import main

main(prog_name="gpsfs")
