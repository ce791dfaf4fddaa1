"""Code that can't be compiled, as users of DEAP write it, beside the rewrite that is advised.

Each case is the body of a function of `x`, a float, `xs`, an array, and `table`, a 2-D array. Every
line that is an obstacle ends in a comment with some of the words that it should get.
"""

HEAD = """\
import copy, functools, itertools, math, operator, random, statistics
from dataclasses import dataclass, field
from typing import NamedTuple
import numpy as np

LIST = [1.0, 2.0]
ROWS = [[1.0, 2.0], [3.0, 4.0]]
ARRAY = np.array(LIST)
TABLE = np.array(ROWS)
OPTIONS = {"rate": 0.5}
WALLS = {1, 2}
DEBUG = False
calls = 0

class Options(NamedTuple):
    rate: float

class Ant:
    def eat(self):
        return 1.0

@dataclass
class Cart:
    speed: float
    seen: np.ndarray = field(default_factory=lambda: np.zeros(2))
    def energy(self):
        return self.speed ** 2

@dataclass
class Diary:
    entries: list = field(default_factory=list)

def energy(cart):
    return cart.speed ** 2

def scale(a, factor=2.0):
    return a * factor

NAMED = Options(0.5)
ANTS = np.array([Ant(), Ant()])
DOUBLE = functools.partial(scale, factor=2.0)
CACHED = functools.cache(scale)
"""

CASES = {
    "except a division": (
        "try:\n    return 1 / x\nexcept ZeroDivisionError:  # test the divisor\n    return 1.0",
        "return 1 / x if x != 0 else 1.0",
    ),
    "except several": (
        "try:\n    return math.log(x)\nexcept (ValueError, OverflowError):  # a kind\n    return 1.0",
        "try:\n    return math.log(x)\nexcept Exception:\n    return 1.0",
    ),
    "except as": (
        "try:\n    return 1 / x\nexcept Exception as error:  # keeps the error\n    return 1.0",
        "try:\n    return 1 / x\nexcept Exception:\n    return 1.0",
    ),
    "raise again": (
        "try:\n    return 1 / x\nexcept Exception:\n    raise  # raised again",
        "if x == 0:\n    raise ValueError('zero')\nreturn 1 / x",
    ),
    "min by key": ("return min(xs, key=abs)  # np.argmin", "return xs[np.argmin(np.abs(xs))]"),
    "max with default": (
        "return max(xs, default=0.0)  # empty case",
        "return max(xs) if len(xs) else 0.0",
    ),
    "generator": ("return sum(a * a for a in xs)  # square", "return sum([a * a for a in xs])"),
    "map": ("return sum(map(abs, xs))  # an iterator", "return sum([abs(a) for a in xs])"),
    "any": ("return any([a > 0 for a in xs])  # np.any", "return np.any(xs > 0)"),
    "infinity": ("return float('inf')  # math.inf", "return math.inf"),
    "percent": ("print('%g' % x)  # with `%`", "print(x)"),
    "named digits": ("return round(x, ndigits=2)  # without the name", "return round(x, 2)"),
    "list and array": ("return xs - [x, x]  # np.asarray", "return xs - np.asarray([x, x])"),
    "captured": (
        "return sorted(xs, key=lambda a: a * x)  # np.argsort",
        "return xs[np.argsort(np.array([a * x for a in xs]))]",
    ),
    "list of arrays": (
        "return np.vstack([xs, xs])  # round brackets",
        "return np.vstack((xs, xs))",
    ),
    "keepdims": (
        "return table.sum(axis=1, keepdims=True)  # .reshape",
        "return table.sum(axis=1).reshape(-1, 1)",
    ),
    "float of a bool": ("return float(x > 0)  # 1.0 * flag", "return 1.0 * (x > 0)"),
    "array of an array": ("return np.array(table)  # .copy()", "return table.copy()"),
    "a list used twice": (
        "squares = [a * a for a in xs]\nreturn np.min(squares) + np.max(squares)  # np.asarray",
        "squares = [a * a for a in xs]\n"
        "return np.min(np.asarray(squares)) + np.max(np.asarray(squares))",
    ),
    "abs of an array": ("return abs(xs)  # np.abs", "return np.abs(xs)"),
    "list as an index": ("return xs[[0, 1]]  # np.asarray", "return xs[np.asarray([0, 1])]"),
    "fsum": ("return math.fsum(xs)  # np.sum", "return np.sum(xs)"),
    "set comprehension": (
        "return len({int(a) for a in xs})  # set([",
        "return len(set([int(a) for a in xs]))",
    ),
    "transposing": ("a, b = zip(*table)  # transposes\nreturn x", "a, b = table.T\nreturn a[0]"),
    "star": ("return scale(*xs)  # one by one", "return scale(xs[0], xs[1])"),
    "two stars": ("return scale(x, **{'factor': x})  # as keywords", "return scale(x, factor=x)"),
    "rest": ("first, *rest = xs  # a slice\nreturn first", "return xs[0] + xs[1:].sum()"),
    "global list": ("return LIST[0]  # np.array", "return ARRAY[0]"),
    "global rows": ("return ROWS[0][1]  # np.array", "return TABLE[0][1]"),
    "global dict": ("return OPTIONS['rate']  # named tuple", "return NAMED.rate"),
    "global set": ("return int(x) in WALLS  # is a set", "return int(x) in (1, 2)"),
    "array of objects": ("return len(ANTS)  # array of objects", "return len(ARRAY)"),
    "partial": ("return DOUBLE(x)  # functools.partial", "return scale(x, factor=2.0)"),
    "cache": ("return CACHED(x)  # decorator", "return scale(x)"),
    "assigned global": ("global calls\ncalls += 1  # lives outside\nreturn x", "return x + calls"),
    "written global": ("ARRAY[0] = x  # read-only", "mine = ARRAY.copy()\nmine[0] = x"),
    "class": ("Ant()  # make it a dataclass", "return Cart(x).speed"),
    "method": ("return Cart(x).energy()  # is a method", "return energy(Cart(x))"),
    "list field": ("Diary()  # make it an array", "return Cart(x).seen[0]"),
    "replaced field": (
        "cart = Cart(x)\ncart.seen = xs  # in place",
        "cart = Cart(x)\ncart.seen[:] = xs",
    ),
    "itertools": (
        "for a, b in itertools.product(xs, xs):  # nested loops\n    x += a * b",
        "for a in xs:\n    for b in xs:\n        x += a * b",
    ),
    "statistics": ("return statistics.mean(xs)  # np.mean", "return np.mean(xs)"),
    "deepcopy": ("return copy.deepcopy(xs)  # .copy()", "return xs.copy()"),
    "reversed": ("return list(reversed(xs))  # [::-1]", "return list(xs[::-1])"),
    "tuple": ("return tuple(xs)  # tuple", "return (xs[0], xs[1])"),
    "choice": ("return random.choice(xs)  # randrange", "return xs[random.randrange(len(xs))]"),
    "sample": (
        "return random.sample(list(xs), 2)  # permutation",
        "return xs[np.random.permutation(len(xs))[:2]]",
    ),
    "isclose": ("return math.isclose(x, 1)  # tolerance", "return abs(x - 1) <= 1e-9"),
    "format": ("print(f'{x:.2f}')  # with a format", "print(x)"),
    "float as text": ("print(f'{x}')  # into text", "print(x)"),
    "with": ("with np.errstate(all='ignore'):  # `with`\n    return xs / x", "return xs / x"),
    "import": ("import math  # top of the file\nreturn math.sin(x)", "return math.sin(x)"),
    "axis": ("return table.mean(axis=0)  # axis=", "return table.sum(axis=0) / len(table)"),
    "keyword": ("return np.std(xs, ddof=1)  # ddof=", "return np.std(xs)"),
    "list for an array": (
        "misses = []\nfor a in xs:\n    misses.append(a - x)\nreturn np.std(misses)  # np.asarray",
        "misses = []\nfor a in xs:\n    misses.append(a - x)\nreturn np.std(np.asarray(misses))",
    ),
    "clip of a number": ("return np.clip(x, -1, 1)  # min(max(", "return min(max(x, -1), 1)"),
    "tolist": ("return xs.tolist()  # .tolist", "return list(xs)"),
    "mixed list": (
        "for item in [x, 'a']:  # holds both\n    print(item)",
        "for item in [x, 1.0]:\n    print(item)",
    ),
    "mixed tuple": (
        "for step in (0, 0.5):  # mixed types\n    x += step",
        "for step in (0.0, 0.5):\n    x += step",
    ),
    "changing type": (
        "total = 0\nfor row in table:\n    total = total + row  # on one path\nreturn x",
        "total = np.zeros(2)\nfor row in table:\n    total = total + row\nreturn total",
    ),
    "mixed returns": (
        "if x < 0:\n    return 1e9\nreturn x, 1  # one type",
        "if x < 0:\n    return 1e9, 0\nreturn x, 1",
    ),
    "invert": ("return ~(x > 0)  # use `not`", "return not x > 0"),
    "gamma": ("return math.gamma(x)  # other numbers", "return math.exp(x)"),
}

# Code that compiles, though it looks like one of the cases above.
HARMLESS = [
    "return sorted(xs, key=lambda a: -a)[0]",
    "sign = -1\nreturn sorted(xs, key=lambda a: sign * a)[0]",
    "return list(map(lambda a: 2 * a, xs))",
    "pair = (x, 2.0)\nreturn scale(*pair)",
    "if DEBUG:\n    print(LIST)\nreturn x",
    "if DEBUG and math.fsum(xs) > 0:\n    print(LIST)\nreturn x",
    "return table[0, 0] if xs.ndim == 1 else xs[0, 0]",
    "best = None\nfor a in xs:\n    if best is None or a < best:\n        best = a\nreturn x",
    "x = xs\nx = x.sum()\nreturn x",
    "pair = [x, 'a']\nreturn pair[0]",
    "seen = {}\nseen[1] = x\nother = dict()\nother[1] = x\nreturn seen[1] + other[1]",
    "seen = set()\nseen.add(1)\nitems = list()\nitems.append(x)\nreturn len(seen) + items[0]",
    "try:\n    x = 1 / x\nexcept:\n    x = 1.0\nfinally:\n    x += 1\nreturn x",
    "if x < 0:\n    raise ValueError('negative')\nassert x < 9, 'large'\nreturn operator.add(x, 1)",
    "print(f'{len(xs)} cases')\nreturn np.zeros((2, 2), dtype=np.int64)[0, ::-1].astype(np.float64)",
    "def twice(a):\n    return a * x\nreturn twice(2)",
    "count = 0\ndef bump():\n    nonlocal count\n    count += 1\nbump()\nreturn count",
    "global calls\nreturn calls + isinstance(x, float) + math.pi + np.inf + Options(x).rate",
    "items = [0] * 3\nitems[0] = 1\nitems += [2]\nreturn np.linalg.norm(xs), np.float64(x)",
    "mixed = (1, 2.5)\nindex = 1\nreturn mixed[index] + {a: 1 for a in xs}[x]",
]
