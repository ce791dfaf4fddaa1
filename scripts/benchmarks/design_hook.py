"""A hook that ends the run of a task with an aim once the known figures are reached."""

import re

import numpy as np

import gpsfs

# By task, the standardized fitness to reach with at most so many parts. It is negative where the
# figure is to be raised. The quarter-car's last is clearly less than two parts can give.
KNOWN_FRONTS = {
    "matching": {3: -0.853},
    "absorber": {2: 4.590, 4: 3.62},
    "quarter-car": {1: 1.761, 2: 1.586, 6: 1.58},
}
_PART = re.compile(r"\([CLKDB] ")


@gpsfs.hook
def known_front(group, stop, memory, task: str = "matching"):
    for parts, figure in KNOWN_FRONTS[task].items():
        key = f"reached with {parts}"
        if not memory.get(key):
            members = np.flatnonzero(group.standardized <= figure).tolist()
            counts = (len(_PART.findall(str(group.tree(member)))) for member in members)
            memory[key] = any(count <= parts for count in counts)
    if all(memory[f"reached with {parts}"] for parts in KNOWN_FRONTS[task]):
        stop()
    return {}
