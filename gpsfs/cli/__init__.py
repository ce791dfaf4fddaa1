"""The `gpsfs` command: parse, call, print. Start reading at `main.py`.

`commands/` has the commands, and `display/` what they show of a search. `options.py` has the
options that several commands share. `given_parameters.py` turns FILES, -f, -p, -d and -u into
parameters, in the order that `option_order.py` finds.

A command imports what it needs only when it runs, so that `--help` waits for neither numba nor
pydantic.
"""
