"""numba's private names are used only in gpsfs/jit, and the loss of any one is a loud error."""

import ast
import inspect
import pkgutil
import runpy
import subprocess
import sys
import tomllib
from typing import NamedTuple

import pytest

from gpsfs.jit import checks
from gpsfs.jit.checks import TESTED_LLVMLITE, TESTED_NUMBA, UnsupportedNumbaError
from tests.support import EIG10, ROOT

JIT = ROOT / "gpsfs" / "jit"
LISTS = [JIT / "internals.py", JIT / "extensions" / "internals.py"]
IMMUTABLE_TYPE = 1 << 8  # a flag of classes

# What the rest of the package may use, all of which numba documents.
PUBLIC = {
    "numba",
    "numba.NumbaError",
    "numba.__version__",
    "numba.extending.overload",
    "numba.extending.overload_attribute",
    "numba.extending.register_jitable",
    "numba.from_dtype",
    "numba.njit",
    "numba.typeof",
    "numba.types",
}

# The variables in gpsfs/jit that always hold one of numba's or llvmlite's objects.
OWNERS = {
    "Dispatcher": "numba.core.dispatcher:Dispatcher",
    "FunctionIdentity": "numba.core.bytecode:FunctionIdentity",
    "builder": "llvmlite.ir:IRBuilder",
    "call_conv": "numba.core.callconv:CPUCallConv",
    "callconv": "numba.core.callconv",
    "cgutils": "numba.core:cgutils",
    "config": "numba.core:config",
    "context": "numba.core.cpu:CPUContext",
    "event": "numba.core:event",
    "ir_utils": "numba.core.ir_utils",
    "model": "numba.core.datamodel.models:DataModel",
    "numba_ir": "numba.core.ir",
    "randomimpl": "numba.cpython.randomimpl",
    "rewrites": "numba.core.rewrites",
    "rtsys": "numba.core.runtime:rtsys",
    "typing_context": "numba.core.typing.context:Context",
}


class Checks(NamedTuple):
    paths: set[str]
    attributes: set[tuple[str, str]]  # a path, and an attribute of what is there
    uses: set[tuple[str, str]]  # the path of a function, and a name in its code


def checks_in(*files):
    """What these lists of private names check, found by running them."""
    found = Checks(set(), set(), set())

    def require(path, attributes=""):
        found.paths.add(path)
        found.attributes.update((path, name) for name in attributes.split())

    def require_use(path, names):
        found.paths.add(path)
        found.uses.update((path, name) for name in names.split())

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checks, "require", require)
        patch.setattr(checks, "require_use", require_use)
        for file in files:
            runpy.run_path(file)
    return found


def assert_refused(file, name):
    with pytest.raises(UnsupportedNumbaError) as caught:
        runpy.run_path(file)
    message = str(caught.value)
    assert name in message
    assert f"tested with numba {TESTED_NUMBA} and llvmlite {TESTED_LLVMLITE}" in message


def remove_attribute(patch, owner, name):
    """It may be inherited, and from several classes."""
    classes = owner.__mro__ if isinstance(owner, type) else type(owner).__mro__
    for holder in (owner, *classes):
        is_written_in_c = isinstance(holder, type) and holder.__flags__ & IMMUTABLE_TYPE
        if name in vars(holder) and not is_written_in_c:
            patch.delattr(holder, name)


def renamed(names, old):
    return tuple("another_name" if name == old else name for name in names)


@pytest.fixture(params=LISTS, ids=["every run", "users' problems"])
def file(request):
    runpy.run_path(request.param)  # it passes, and has imported all that it needs
    return request.param


def test_the_loss_of_any_module_class_or_function_is_refused(file):
    for path in sorted(checks_in(file).paths):
        with pytest.MonkeyPatch.context() as patch:
            module, _, inner_path = path.partition(":")
            if inner_path:
                *outer_names, name = inner_path.split(".")
                owner = pkgutil.resolve_name(f"{module}:{'.'.join(outer_names)}")
                remove_attribute(patch, owner, name)
            else:
                package, _, name = module.rpartition(".")
                patch.setitem(sys.modules, module, None)
                patch.delattr(sys.modules[package], name)
            assert_refused(file, name)


def test_the_loss_of_any_attribute_is_refused(file):
    for path, name in sorted(checks_in(file).attributes):
        with pytest.MonkeyPatch.context() as patch:
            remove_attribute(patch, pkgutil.resolve_name(path), name)
            assert_refused(file, name)


def test_a_numba_that_stops_using_a_name_is_refused(file):
    for path, name in sorted(checks_in(file).uses):
        function = inspect.unwrap(pkgutil.resolve_name(path))
        function = getattr(function, "__func__", function)  # it may be a class method
        code = function.__code__
        changed = code.replace(
            co_names=renamed(code.co_names, name), co_consts=renamed(code.co_consts, name)
        )
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(function, "__code__", changed)
            assert_refused(file, f"the use of {name} in {path}")


def nodes_of(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def last_name(node):
    """The `b` of `a.b`, or of a plain `b`."""
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", None)


def test_each_attribute_that_jit_takes_from_numbas_objects_is_checked():
    for path in JIT.rglob("*.py"):
        found = checks_in(*LISTS) if path.parent.name == "extensions" else checks_in(LISTS[0])
        used_by_numba = {name for _, name in found.uses}
        for node in nodes_of(path):
            if isinstance(node, ast.Attribute) and last_name(node.value) in OWNERS:
                owner = OWNERS[last_name(node.value)]
                is_checked = (owner, node.attr) in found.attributes or node.attr in used_by_numba
                assert is_checked, f"{path.name}:{node.lineno} uses {node.attr}"


def names_from_numba(path):
    """The dotted names that a file imports from numba or llvmlite, or looks up in `numba`."""
    names = set()
    for node in nodes_of(path):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names.update(f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            names.add(f"{node.value.id}.{node.attr}")
    return {name for name in names if name.partition(".")[0] in ("numba", "llvmlite")}


def test_nothing_outside_jit_imports_numbas_internals_or_llvmlite():
    for path in (ROOT / "gpsfs").rglob("*.py"):
        if not path.is_relative_to(JIT):
            assert names_from_numba(path) <= PUBLIC, path
            modules = [node.module for node in nodes_of(path) if isinstance(node, ast.ImportFrom)]
            assert not {"gpsfs.jit.internals", "gpsfs.jit.extensions.internals"} & {*modules}, path


def test_jit_gets_numbas_internals_only_from_the_checked_lists():
    for path in JIT.rglob("*.py"):
        for name in names_from_numba(path) - PUBLIC:
            assert not name.startswith(("numba.core", "numba.cpython", "numba.np", "numba._")), path


def run_python(source):
    return subprocess.run(
        [sys.executable, "-c", source], cwd=ROOT, capture_output=True, text=True, check=False
    )


@pytest.mark.parametrize(
    ("removal", "parameters"),
    [
        ("numba.core.caching.Cache._load_overload", EIG10),
        ("numba.core.callconv.CPUCallConv.check_try_status", "examples/parity.yaml"),
    ],
    ids=["every run", "users' problems"],
)
def test_a_command_stops_and_names_what_is_gone(removal, parameters, tmp_path):
    arguments = ["run", parameters, "--out", str(tmp_path / "out")]
    done = run_python(
        f"import numba; del {removal}\nfrom gpsfs.cli.main import main; main({arguments})"
    )
    assert done.returncode != 0
    assert f"gpsfs needs {removal.rpartition('.')[2]}" in done.stderr
    assert not (tmp_path / "out").exists()


def test_other_problems_import_none_of_the_extensions():
    done = run_python(
        f"import sys, gpsfs; gpsfs.load({EIG10!r}).make_problem(); print(*sys.modules)"
    )
    assert "gpsfs.jit.internals" in done.stdout
    assert "gpsfs.jit.extensions" not in done.stdout


@pytest.mark.parametrize(
    ("package", "tested"), [("numba", TESTED_NUMBA), ("llvmlite", TESTED_LLVMLITE)]
)
def test_the_declared_versions_are_the_tested_ones(package, tested):
    first, last = tested.split(" to ")
    major, minor = last.split(".")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert f"{package}>={first},<{major}.{int(minor) + 1}" in project["dependencies"]
