"""From parameters to a checked `RunConfig`. Start with `configure` in `config.py`.

- `settings.py` declares the keys that a run has besides those of the search.
- `aliases.py` and `lilgp_keys.py` rewrite some keys before they are validated.
- `unused_keys.py` warns of keys that are ignored or have no effect.
- `inputs.py` names and hashes the files and data that a run reads.
- `resolved.py` writes settings as plain values, and compares two sets of those.
- `reference.py` lists every key, for `gpsfs keys` and for spelling suggestions.
"""
