"""Names all that keeps a task from compiling, each with its line and what to write instead.

numba stops at the first thing that it can't compile. So after it has failed, the user's functions
are gone through one operation at a time, with the types that their variables would have, and numba
is asked about each operation alone. It stays the judge, and the tables here only supply the words.
An operation on a value of unknown type is passed over, since it may well compile.

- `search.py`: from a task to its obstacles; start here
- `statements.py`, `expressions.py`, `calls.py`: the walk through a function
- `values.py`, `results.py`: what the walk knows of a value, also behind an obstacle
- `trials.py`: numba is asked about one operation
- `repairs.py`: small changes to a call are tried, such as an array in the place of a list
- `sources.py`: the syntax tree of a function
- `advice.py`, `outside_values.py`, `complaints.py`: the words for code, for globals and data, and
  for numba's own messages
- `obstacle.py`, `listing.py`, `storage.py`: an obstacle, the list for the user, and its cache
"""
