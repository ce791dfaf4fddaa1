"""Symbolic regression: the search for a formula that predicts one column of a table.

Start with `functions.py`, the table of all that a formula can be made of, and `problem.py`.

    functions.py     each function's value, notation and SymPy form
    vocabulary.py    the primitives of a run, and the names that columns have in trees
    settings.py      the keys under `app`
    dataset.py       a run's columns, split into training rows and held-out rows
    problem.py       what all searches for a formula share
    regression.py    the search on a user's table
    formula.py       an evolved formula, which needs neither its problem nor its data
    formula_file.py  `formula.json`, in which a finished run keeps its formulas
    model.py         a formula's predictions on new rows

    scoring/         the compiled code: a tree's values, its fitness, and the fit of its constants
    answer/          which formula a run stands for, and what is said about it
    exports/         a formula as text, Python, SymPy, LaTeX or a drawing
"""
