"""What numba is taught for problems in plain Python. Only `gpsfs.compiler` imports this folder.

These files are the means, and `gpsfs.compiler` decides how they are used.

- `decorators.py`: how a user's functions, and the code around them, are compiled
- `dispatchers.py`: compiling a function before its first call, and reading its options
- `giving_up.py`: how compiled code hands an individual over to Python
- `rewriting.py`: two steps in numba's compiler, which replace operations in a user's functions
- `scalars.py`: operations on single numbers that numba lacks, such as a sum that notices overflow
- `recursion.py`: a function that calls itself by address
- `callables.py`: objects that compiled code can call
- `records.py`: objects whose fields compiled code can assign
- `symbols.py`: names that keep the machine code of different problems apart
- `internals.py`: the private names of numba that all of them depend on
"""
