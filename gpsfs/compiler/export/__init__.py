"""An evolved program as a Python module, for `gpsfs export --format python`.

An export must run none of the code that a run names. So it is made in two steps:

1. When a run ends, `recording.py` notes all that any program of its task needs, as text. That is
   the `TaskRecord` of `record.py`, which the run folder keeps.
2. `module.py` writes the module from that record and the text of an individual's trees, each of
   which `tree_code.py` turns into statements.

The record has the source of the primitives, which `source_copies.py` and `definitions.py` gather.
Where that can't be done, the module loads them from the problem's file, through `loaded_task.py`.
"""
