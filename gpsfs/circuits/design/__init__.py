"""`problem: circuit`: what is given, what may be added, and a list of goals.

kind.py              picks the problem for the settings; start here
settings.py          its keys
search_space.py      from those, the kinds and values that the search may choose
requirements.py      the goals together, and the error that stands for them
goal_problem.py      scoring and fitting by the goals, for any way of growing circuits
netlist_problem.py   that problem where a netlist is given
graph_problem.py     and where a bond graph is
inexact_parts.py     whether a circuit has the wanted yield
analysis.py          all that is found out about one design
report.py            that as tables, details and advice
design_file.py       `design.json`
"""
