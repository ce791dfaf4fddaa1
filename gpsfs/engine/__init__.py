"""The generation loop. It names no problem, and touches no file or terminal."""
