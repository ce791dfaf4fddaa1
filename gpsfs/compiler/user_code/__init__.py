"""Loads a user's code, and finds all that it depends on.

To load a problem from a file, start at `loading.py`. `imported_modules.py` finds the user's own
modules that the file imports, so that an edit to one of them is noticed too.

To learn what some functions use, start at `dependencies.py`. It rests on a walk over everything
that they reach: `value_walk.py` goes through data, and `code_walk.py` through functions, classes
and modules. The walk also makes a digest, which names the compiled code in the cache.

`fingerprint.py` varies that walk, to notice edits that are in no file, as in a notebook. It leaves
out what the code itself writes to, which `writes.py` finds. Run folders keep these digests, so
`recorded_names.py` keeps them the same when gpsfs's own modules move.

`origin.py` tells the user's code from a library's, and `bytecode.py` reads what a function names.
"""
