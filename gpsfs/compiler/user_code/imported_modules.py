"""Finds the user's own modules that a problem's file imports, and imports them as they were found.

A run keeps a digest of each such module, to notice edits. So what runs has to be the very content
that was digested, even if a function imports it an hour later. An import hook sees to that: it
reads each module's file once, and serves every import from what it has read.

Modules are found in two ways. The hook records each one that is imported while the problem's file
runs, and the sources are searched for `import` statements, which finds those inside functions.
"""

import ast
import functools
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.machinery import ExtensionFileLoader, ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from gpsfs.compiler.user_code.origin import is_users_file, is_users_module, top_package

_CACHED_SOURCES = 1024  # a study loads the same files for each of its combinations


class ModuleSource(NamedTuple):
    """The file of one of the user's modules, and what it held when it was found."""

    path: Path
    content: bytes
    is_package: bool = False


class _SourceLoader(SourceFileLoader):
    """Runs a `ModuleSource`. Python's bytecode files would miss an edit within the same second."""

    def __init__(self, name: str, source: ModuleSource) -> None:
        super().__init__(name, str(source.path))
        self.source = source

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.source.content, self.path, "exec", dont_inherit=True)


class ImportHook:
    """A finder for `sys.meta_path`, which serves the user's modules of one problem."""

    def __init__(self) -> None:
        self.sources: dict[str, ModuleSource] = {}  # by the module's name
        self.is_recording = True  # whether an import adds a module that is not in `sources`
        self._set_aside: dict[str, ModuleType] = {}  # its modules, while another hook is installed

    def install(self) -> None:
        """Make imports find this problem's modules, and no longer another problem's.

        Two problems may each have a module of one name, so only one hook is installed at a time.
        """
        if self in sys.meta_path:
            return
        for finder in list(sys.meta_path):
            if isinstance(finder, ImportHook):
                finder.uninstall()
        sys.modules.update(self._set_aside)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Install this hook for a block, if it has any modules, and then the one before it."""
        earlier = [finder for finder in sys.meta_path if isinstance(finder, ImportHook)]
        if self.sources:
            self.install()
        try:
            yield
        finally:
            for hook in earlier:
                hook.install()

    def uninstall(self) -> None:
        """Take the hook and its modules out of Python's tables, until it is installed again."""
        sys.meta_path.remove(self)
        self._set_aside = {name: sys.modules[name] for name in self.sources if name in sys.modules}
        for name in self._set_aside:
            _forget_module(name)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Python calls this for each import. None leaves the module to the other finders."""
        if self.is_recording and name not in self.sources:
            self._add_if_users(name, PathFinder.find_spec(name, path))
        if name not in self.sources:
            return None

        source = self.sources[name]
        is_reload = target is not None
        if is_reload and not self.is_recording:  # the user asks for the file as it is
            source = source._replace(content=source.path.read_bytes())

        spec = ModuleSpec(name, _SourceLoader(name, source), origin=str(source.path))
        spec.has_location = True
        if source.is_package:
            spec.submodule_search_locations = [str(source.path.parent)]
        return spec

    def add_imports_of(self, content: bytes) -> None:
        """Add the modules that a file imports, and those that they import, without running any."""
        waiting = deque(_imported_names(content, package=""))  # a problem's file is in no package
        for name in self.sources:
            waiting.extend(self._names_imported_by(name))

        while waiting:
            name = waiting.popleft()
            if name in self.sources:
                continue
            self._add_if_users(name, _locate(name))
            if name in self.sources:
                waiting.extend(self._names_imported_by(name))

    def forget_stale_modules(self) -> bool:
        """Drop the modules that were imported without this hook, and so perhaps before an edit.

        Returns whether any was dropped, to be imported anew.
        """
        stale = [name for name in self.sources if self._is_stale(name)]
        has_dropped = False
        for name in stale:
            if _forget_module(name):
                has_dropped = True
        return has_dropped

    def _is_stale(self, name: str) -> bool:
        if name not in sys.modules:
            return False
        loader = getattr(sys.modules[name], "__loader__", None)
        is_ours = isinstance(loader, _SourceLoader) and loader.source is self.sources[name]
        return not is_ours

    def _names_imported_by(self, name: str) -> list[str]:
        source = self.sources[name]
        package = name if source.is_package else name.rpartition(".")[0]
        return _imported_names(source.content, package)

    def _add_if_users(self, name: str, spec: ModuleSpec | None) -> None:
        """Read a module's file into `sources`, if it is a source file of the user's."""
        if spec is None or type(spec.loader) is not SourceFileLoader:
            return
        if not is_users_file(spec.origin):
            return
        imported = sys.modules.get(name)
        if name == "__main__" or (imported and not is_users_module(imported)):
            return  # the name is taken, so Python will not import the file

        path = Path(str(spec.origin)).absolute()
        is_package = bool(spec.submodule_search_locations)
        self.sources[name] = ModuleSource(path, path.read_bytes(), is_package)


def _forget_module(name: str) -> bool:
    """Make Python import a module anew when it is next asked for. Returns whether it will."""
    if _has_compiled_extensions(top_package(name)):  # such a package can't be imported twice
        return False
    module = sys.modules.pop(name, None)

    # `from parent import child` would still find it as an attribute.
    parent_name, _, child_name = name.rpartition(".")
    parent_attributes: dict[str, Any] = getattr(sys.modules.get(parent_name), "__dict__", {})
    if module and parent_attributes.get(child_name) is module:
        del parent_attributes[child_name]
    return True


def _has_compiled_extensions(package: str) -> bool:
    for name, module in list(sys.modules.items()):
        if top_package(name) == package:
            loader = getattr(module, "__loader__", None)
            if isinstance(loader, ExtensionFileLoader):
                return True
    return False


def _locate(name: str) -> ModuleSpec | None:
    """Find a module's file. Unlike `importlib.util.find_spec`, this imports no parent package."""
    parent_name, _, child_name = name.rpartition(".")
    if not parent_name:
        return _locate_top_level(name)

    parent = _locate(parent_name)
    if parent is None:
        return None
    folders = list(parent.submodule_search_locations or ())
    if not any(is_users_file(folder) for folder in folders):
        return None
    return PathFinder.find_spec(child_name, folders)


def _locate_top_level(name: str) -> ModuleSpec | None:
    """Ask all other finders, since a package that is installed as editable may have its own."""
    for finder in sys.meta_path:
        if not isinstance(finder, ImportHook):
            spec = finder.find_spec(name, None)
            if spec:
                return spec
    return None


@functools.lru_cache(_CACHED_SOURCES)
def _imported_names(content: bytes, package: str) -> list[str]:
    """The full names that a file in some package imports, each after those of its parents.

    Not all of them are modules: `from a import b` gives "a" and "a.b", whatever `b` is.
    """
    names = []
    with suppress(SyntaxError, ValueError):  # the import will report it
        for node in ast.walk(ast.parse(content)):
            for name in _names_in_import(node):
                with suppress(ImportError):  # it is relative, outside a package
                    names += _with_parents(resolve_name(name, package))
    return list(dict.fromkeys(names))


def _with_parents(name: str) -> list[str]:
    """Such as ["a", "a.b", "a.b.c"] for "a.b.c"."""
    parts = name.split(".")
    return [".".join(parts[:count]) for count in range(1, len(parts) + 1)]


def _names_in_import(node: ast.AST) -> list[str]:
    """What a statement or a call imports, as it is written: a relative name starts with dots."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]

    if isinstance(node, ast.ImportFrom):
        prefix = "." * node.level
        if node.module:
            prefix += f"{node.module}."
        return [prefix + alias.name for alias in node.names]

    if isinstance(node, ast.Call) and node.args:
        is_import = ast.unparse(node.func).endswith(("import_module", "__import__"))
        argument = node.args[0]
        if is_import and isinstance(argument, ast.Constant) and isinstance(argument.value, str):
            return [argument.value]
    return []
