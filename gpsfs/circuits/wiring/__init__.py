"""How trees grow netlists. A tree is a list of the added parts, each with its nodes and its value:

    (circuit (L @in @out 0.3 (C @out @0 -0.1 end)))

`rules.py` holds what may be added, and `language.py` the primitives. `part_list.py` reads and
writes trees, `tidying.py` simplifies them, and `checks.py` says which are allowed. `edits.py`
changes them, for `edit_operator.py`. `development.py` makes circuits of them, and `naming.py` names
what they add. `growth.py` offers all that to a problem.
"""
