"""Commands that the user can paste into a shell."""

import os
import shlex
import subprocess


def command_line(*words: object) -> str:
    """Return the words as one line, quoted for this system's shell."""
    texts = [str(word) for word in words]
    if os.name == "nt":
        return subprocess.list2cmdline(texts)
    return shlex.join(texts)
