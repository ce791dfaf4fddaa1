"""How a tree grows a circuit.

A tree is a program that starts from a small graph, the embryo, and adds to it at the embryo's
sites. The embryo's own nodes are called *given*, and all others *added*.

    primitives.py     the functions and terminals of such trees, and what each does; start here
    development.py    a tree into a graph, in the next two steps
    structure.py      which nodes the graph has, and how they are joined
    values.py         the values of its parts
    tables.py         the tables that those steps read, and the buffers that they fill
    tidying.py        a grown graph without its redundant parts and junctions
    tree_writing.py   the way back, from a tidied graph to the simplest tree that grows it
    measures.py       a circuit's size, and a hash of its structure
    settings.py       the keys that say what may be added; `embryo.py` and `series.py` serve it
"""
