"""Naive interpreters of s-expressions, written from the problems' descriptions."""

import math
import re
from itertools import count, product


def parse(text):
    """An s-expression as nested lists of words. A leaf is a word, and so is a vector like (3,4)."""
    open_lists = [[]]
    for token in re.findall(r"\(\d+,\d+\)|[()]|[^\s()]+", text):
        if token == "(":
            open_lists.append([])
        elif token == ")":
            finished = open_lists.pop()
            open_lists[-1].append(finished)
        else:
            open_lists[-1].append(token)
    return open_lists[0][0]


def split(tree):
    """The name at the root of a parsed tree, and the list of its children."""
    if isinstance(tree, str):
        return tree, []
    return tree[0], tree[1:]


def size(tree):
    """The number of nodes."""
    _, children = split(tree)
    return 1 + sum(size(child) for child in children)


def depth(tree):
    """The depth, which is 0 for a leaf."""
    _, children = split(tree)
    return max((1 + depth(child) for child in children), default=0)


def _guarded(function):
    """The function with the results of C's library in place of Python's exceptions."""

    def call(x):
        try:
            return function(x)
        except OverflowError:
            return math.inf
        except ValueError:
            return math.nan

    return call


ARITHMETIC = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": lambda a, b: a / b if b != 0 else 1.0,
    "sin": _guarded(math.sin),
    "cos": _guarded(math.cos),
    "exp": _guarded(math.exp),
    "rlog": lambda a: math.log(abs(a)) if a != 0 else 0.0,
}


def evaluate(tree, functions, names, adfs=(), constant=float):
    """The value of a parsed tree. Arguments are evaluated once, from left to right.

    A word is a call of one of the parsed `adfs`, a key of `functions`, a key of `names` with its
    value, or else a text that `constant` reads.
    """
    name, children = split(tree)
    values = [evaluate(child, functions, names, adfs, constant) for child in children]
    if name.startswith("ADF"):
        arguments = {f"ARG{number}": value for number, value in enumerate(values)}
        return evaluate(adfs[int(name.removeprefix("ADF"))], functions, arguments, adfs, constant)
    if name in functions:
        return functions[name](*values)
    return names[name] if name in names else constant(name)


def multiplexer_hits(tree):
    """In how many of the 2,048 cases a tree gives the data line that the address selects."""
    logic = {"and": min, "or": max, "not": lambda a: 1 - a, "if": lambda c, a, b: a if c else b}
    lines = ["a0", "a1", "a2", "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7"]
    hits = 0
    for case in product((0, 1), repeat=len(lines)):
        bits = dict(zip(lines, case, strict=True))
        address = bits["a0"] + 2 * bits["a1"] + 4 * bits["a2"]
        if evaluate(tree, logic, bits) == bits[f"d{address}"]:
            hits += 1
    return hits


def ant_food(tree, trail, maxtime):
    """How much food an ant eats. Places and headings are complex numbers, x + iy with y down."""
    height, width = trail.shape
    food = {complex(x, y) for y, x in zip(*trail.nonzero(), strict=True)}
    food_at_start = len(food)
    place = 0j
    heading = 1 + 0j
    time = 0

    def ahead():
        step = place + heading
        return complex(step.real % width, step.imag % height)

    def act(action):
        nonlocal place, heading, time
        time += 1
        if action == "move":
            place = ahead()
            food.discard(place)
        else:
            heading *= {"left": -1j, "right": 1j}[action]

    def run(node):
        name, children = split(node)
        if name == "if-food-ahead":
            with_food, without_food = children
            run(with_food if ahead() in food else without_food)
        elif children:
            for child in children:
                run(child)
        elif time < maxtime:
            act(name)

    while time < maxtime:
        run(tree)
    return food_at_start - len(food)


def lawn_mown(trees, width, height):
    """How many squares a mower mows, from its parsed main tree and ADFs."""
    x = 4
    y = 4
    heading = 0  # quarter turns to the left of north
    turns = 0
    moves = 0
    mown = set()

    def can_act():
        return turns <= 100 and moves <= 100

    def left():
        nonlocal heading, turns
        if can_act():
            heading = (heading + 1) % 4
            turns += 1
        return 0, 0

    def frog(jump):
        nonlocal x, y, moves
        if can_act():
            right, on = jump
            dx, dy = [(right, -on), (-on, -right), (-right, on), (on, right)][heading]
            x = (x + dx) % width
            y = (y + dy) % height
            moves += 1
            mown.add((x, y))
        return jump

    def mow():
        frog((0, 1))
        return 0, 0

    def read_vector(text):
        return tuple(int(part) for part in text.strip("()").split(","))

    functions = {
        "left": left,
        "frog": frog,
        "mow": mow,
        "vma": lambda a, b: ((a[0] + b[0]) % width, (a[1] + b[1]) % height),
        "prog2": lambda a, b: b,
    }
    main, *adfs = trees
    evaluate(main, functions, names={}, adfs=adfs, constant=read_vector)
    return len(mown)


def grow_design(tree, low=1e-6, high=1e6):
    """The graph that a tree grows from the default embryo, with every junction that it inserts.

    A primitive is named `verb_kind`, and acts at a site: a node's name, or a bond, which is a list
    of two names. Its arguments are a value, unless it makes a junction, and then one subtree for
    each site that it leaves.
    """
    kinds = {"in": "Se", "a": "1", "b": "0", "Rs": "R", "RL": "R"}
    values = {"Rs": 0.25, "RL": 50}
    middle_bond = ["a", "b"]
    bonds = [["in", "a"], ["a", "Rs"], middle_bond, ["b", "RL"]]
    new_names = map(str, count())

    def value_of(subtree):
        exponent = min(evaluate(subtree, ARITHMETIC, {}), 300)  # much more would overflow
        value = math.sqrt(low * high) * 10**exponent
        return min(max(value, low), high)

    def act(node, site):
        name, arguments = split(node)
        verb, kind = name.split("_")
        if verb == "end":
            return

        is_junction = kind.startswith("J")
        new = site if verb == "replace" else next(new_names)
        kinds[new] = kind.removeprefix("J")
        if not is_junction:
            values[new] = value_of(arguments[0])
            arguments = arguments[1:]

        if verb == "add":
            new_bond = [site, new]
            bonds.append(new_bond)
            sites = [site, new_bond, new]
        elif verb == "insert":
            new_bond = [new, site[1]]
            bonds.append(new_bond)
            site[1] = new
            sites = [site, new, new_bond] if is_junction else [site, new_bond]
        else:
            sites = [site]
        for argument, next_site in zip(arguments, sites, strict=True):
            act(argument, next_site)

    _, branches = split(tree)
    for branch, site in zip(branches, ["a", middle_bond, "b"], strict=True):
        act(branch, site)
    nodes = [
        {"id": name, "kind": kind, "value": values.get(name, 0)} for name, kind in kinds.items()
    ]
    return {"nodes": nodes, "bonds": bonds}
