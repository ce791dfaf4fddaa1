"""What makes compiled code give the results that Python would.

Python defines what a user's code means, and numba departs from it: integers wrap around at 64 bits,
`math.log(-1)` raises no error, sums are rounded in another order. So each such operation is
replaced by a substitute as it is compiled. A substitute gives Python's result, raises an error
where Python does, or gives up, and the individual is then run again as Python.

- `function_copies.py`: the copies of a user's functions that are compiled in this way
- `substitutes.py`: which substitute stands in for which operation; start here
- `integers.py`, `floats.py`, `sequences.py`, `summation.py`, `draws.py`: the substitutes
- `conversions.py`: how a number that enters a tree gets its declared type

The steps in numba's compiler that do the replacing are in `gpsfs/jit/extensions/rewriting.py`.
"""
