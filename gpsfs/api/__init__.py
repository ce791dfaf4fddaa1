"""What the commands do, for Python programs. Users call these as `gpsfs.run` and so on.

Bad input raises `InputError`, and an exception in a user's code raises `UserCodeError`.
"""
