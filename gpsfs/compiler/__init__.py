"""Turns a problem that is written as plain Python functions into one that runs compiled.

The way from a user's function to a running kernel, and the order in which to read:

1. `task.py` has what the user declares: primitives, constants and ADFs, gathered in a `Task`.
2. `definition.py` has the `@problem` decorator, for the function that returns the task. That
   function's parameters become the `app.*` keys, in `keys.py`. If it stands in a file,
   `user_code/loading.py` runs the file and finds it.
3. `problem.py` makes of the task a `Problem`, which is all that the engine sees.
4. `interpreter/` gives each primitive an opcode, and writes the source of a module for this one
   task: an interpreter of its trees, and a kernel that calls the fitness for each individual.
5. `user_code/dependencies.py` finds every function and value that the user's code uses. Their
   digest goes into that source, so an edit gives a new entry in the cache of compiled code.
6. `semantics/` gives numba copies of those functions. Where compiled code would depart from
   Python, as when an integer overflows, a copy raises an error, and the individual is scored again
   as Python.
7. `modes.py` tries to compile the kernel. If numba can't, the fitness runs as Python, and so do
   the programs if they have to. `process_evaluator.py` then spreads the work over processes, and
   `obstacles/` finds every line that is in the way.

Beside that way, `seeding.py` seeds the random numbers that the user's code draws, `fitting.py`
offers a task's residuals for tuning, `objectives.py` and `further_scores.py` check its objectives
and its scores, and `diagnosis.py` words errors in terms of the user's files.

After a run, `loaded_program.py` makes a function of an individual, and `export/` a Python module.
"""
