"""The interpreter of trees that is generated for each task.

A task's primitives are the user's own functions, so each task gets an interpreter of its own, as
Python source. The same source is compiled by numba, or run as it is. Read in this order:

- `value_types.py`, `constants.py`, `layout.py`: a task becomes a language, and a table of what each
  opcode does
- `postfix.py`: an individual becomes postfix code
- `machine.py`: the memory in which that code runs
- `source.py`: the generated module, with an example
- `instructions.py`, `slots.py`: how the interpreter in it is written
- `building.py`: the module is compiled, or run as Python
- `evaluation.py`: individuals are scored with it
- `python_calls.py`, `program.py`: a fitness that runs as Python is called
- `returned.py`: what the fitness returns becomes scores

Those use `data.py` for the task's data, `state.py` and `runtime.py` for its state, and `nesting.py`
for deep calls.
"""
