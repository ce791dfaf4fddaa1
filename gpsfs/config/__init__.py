"""From what the user wrote to checked settings, with a file and line for each mistake.

The text passes through three forms. Start reading at `sources.py`.

1. Entries (`entries.py`): single keys and their text, read by `yaml_syntax.py` or
   `lilgp_syntax.py`. `sources.py` opens the files and follows `include`.
2. Parameters (`parameters.py`, `key_tree.py`): the entries of all sources merged, still as text.
3. Settings (`settings.py`): pydantic models, whose keys have the types of `values.py` and
   `methods.py`. `validation.py` makes them from the parameters.

`reference.py` lists the keys of a model. `errors.py` has the exceptions, and `yaml_errors.py` and
`suggestions.py` word their hints. The keys themselves are declared beside the code that uses them.
"""
