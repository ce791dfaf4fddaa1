"""Using what a run has found.

- `saved_run.py` exports a run's answer, and gives it as a model or as a program.
- `wanted.py` says which individual is meant, and `model_program.py` makes a function of a model.
- `scoring.py` scores one individual or design that the user gives.
"""
