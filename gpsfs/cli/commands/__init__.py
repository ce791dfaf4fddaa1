"""The commands. The docstring of each is its `--help`.

run.py       run, resume and compile
study.py     study and report
settings.py  check and keys
answer.py    eval, export and predict
init.py      init
"""
