"""The user's own modules that a problem's file imports, wherever they lie."""

import ast
import functools
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.machinery import ExtensionFileLoader, ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from gpsfs.compiler.user_code.origin import is_users_file, is_users_module


class Helper(NamedTuple):
    path: Path
    content: bytes
    is_package: bool = False


class _Loader(SourceFileLoader):
    """Python's own bytecode files would miss an edit that is made within the same second."""

    def __init__(self, name: str, helper: Helper) -> None:
        super().__init__(name, str(helper.path))
        self.helper = helper

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.helper.content, self.path, "exec", dont_inherit=True)


class Helpers:
    """An import hook. What runs is the content that was hashed, however late it is imported."""

    def __init__(self) -> None:
        self.found: dict[str, Helper] = {}  # by the module's name
        self.is_recording = True
        self._set_aside: dict[str, ModuleType] = {}

    def install(self) -> None:
        """Two problems may each have a module of one name, so only one's are imported at a time."""
        if self in sys.meta_path:
            return
        for other in [each for each in sys.meta_path if isinstance(each, Helpers)]:
            other.uninstall()
        sys.modules.update(self._set_aside)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def uninstall(self) -> None:
        sys.meta_path.remove(self)
        self._set_aside = {name: sys.modules[name] for name in self.found if name in sys.modules}
        for name in self._set_aside:
            _forget(name)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if self.is_recording and name not in self.found:
            self._add(name, PathFinder.find_spec(name, path))
        if name not in self.found:
            return None
        helper = self.found[name]
        if not self.is_recording and target is not None:  # the user reloads it
            helper = helper._replace(content=helper.path.read_bytes())
        spec = ModuleSpec(name, _Loader(name, helper), origin=str(helper.path))
        spec.has_location = True
        spec.submodule_search_locations = [str(helper.path.parent)] if helper.is_package else None
        return spec

    def add_imports_of(self, content: bytes) -> None:
        """Find them without running anything, so also those inside functions."""
        waiting = [("", content), *(self._source(name) for name in self.found)]
        for package, source in waiting:
            for name in _imported_names(source, package):
                if name not in self.found and self._add(name, _locate(name)):
                    waiting.append(self._source(name))

    def forget_stale(self) -> bool:
        """Drop those that were imported earlier, perhaps before an edit. True if there were any."""
        stale = [name for name in self.found if name in sys.modules and not self._has_loaded(name)]
        dropped = [name for name in stale if _forget(name)]
        return bool(dropped)

    def _has_loaded(self, name: str) -> bool:
        loader = getattr(sys.modules[name], "__loader__", None)
        return isinstance(loader, _Loader) and loader.helper is self.found[name]

    def _source(self, name: str) -> tuple[str, bytes]:
        helper = self.found[name]
        return name if helper.is_package else name.rpartition(".")[0], helper.content

    def _add(self, name: str, spec: ModuleSpec | None) -> bool:
        if not (spec and type(spec.loader) is SourceFileLoader and is_users_file(spec.origin)):
            return False
        imported = sys.modules.get(name)
        if name == "__main__" or (imported and not is_users_module(imported)):
            return False  # the name is taken, so Python will not import the file
        path = Path(str(spec.origin)).absolute()
        self.found[name] = Helper(path, path.read_bytes(), bool(spec.submodule_search_locations))
        return True


def _forget(name: str) -> bool:
    """A package with compiled extensions can't be imported twice."""
    package = name.partition(".")[0]
    members = (each for key, each in list(sys.modules.items()) if key.partition(".")[0] == package)
    if any(isinstance(getattr(each, "__loader__", None), ExtensionFileLoader) for each in members):
        return False
    module = sys.modules.pop(name, None)
    parent_name, _, attribute = name.rpartition(".")
    parent: dict[str, Any] = getattr(sys.modules.get(parent_name), "__dict__", {})
    if module and parent.get(attribute) is module:  # `from parent import name` would find it
        del parent[attribute]
    return True


def _locate(name: str) -> ModuleSpec | None:
    """Unlike `importlib.util.find_spec`, this imports no parent package."""
    parent, _, last = name.rpartition(".")
    if not parent:
        # An editable install may be found by a hook of its own.
        finders = (each for each in sys.meta_path if not isinstance(each, Helpers))
        return next(filter(None, (each.find_spec(name, None) for each in finders)), None)
    package = _locate(parent)
    folders = list(package.submodule_search_locations or ()) if package else []
    return PathFinder.find_spec(last, folders) if any(map(is_users_file, folders)) else None


@functools.lru_cache(1024)
def _imported_names(source: bytes, package: str) -> list[str]:
    """With their parent packages. Some may be attributes of a module, and no modules."""
    names = []
    with suppress(SyntaxError, ValueError):  # the import will report it
        for node in ast.walk(ast.parse(source)):
            for name in _named_by(node):
                with suppress(ImportError):  # it is relative, outside a package
                    parts = resolve_name(name, package).split(".")
                    names += [".".join(parts[: count + 1]) for count in range(len(parts))]
    return list(dict.fromkeys(names))


def _named_by(node: ast.AST) -> Iterable[str]:
    if isinstance(node, ast.Import):
        return [each.name for each in node.names]
    if isinstance(node, ast.ImportFrom):
        prefix = "." * node.level + (f"{node.module}." if node.module else "")
        return [prefix + each.name for each in node.names]
    return _imported_by_call(node) if isinstance(node, ast.Call) else ()


def _imported_by_call(call: ast.Call) -> Iterator[str]:
    if ast.unparse(call.func).endswith(("import_module", "__import__")):
        for argument in call.args[:1]:
            if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                yield argument.value
