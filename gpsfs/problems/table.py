"""The built-in problems by name. Each is imported only when it is used."""

import pkgutil

from gpsfs.gp.problem import Problem

PROBLEMS = {
    "eigenvalue": "gpsfs.problems.eigenvalue:Eigenvalue",
}


def built_in(name: str) -> type[Problem]:
    problem: type[Problem] = pkgutil.resolve_name(PROBLEMS[name])
    return problem
