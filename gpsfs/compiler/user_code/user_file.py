"""Runs a user's file, such as a problem's, and notes all that would make it an edit."""

import hashlib
import importlib
import sys
from pathlib import Path
from types import ModuleType

from gpsfs.compiler.diagnosis import users_traceback
from gpsfs.compiler.seeding import seeded
from gpsfs.compiler.user_code.imported_modules import ImportHook, ModuleSource
from gpsfs.config.errors import InputError


class UserFile:
    """A file that has run as the `module` of this name. Raises ValueError if it can't be loaded.

    `sources` lists the file, and then the user's modules that it imports, and `digests` has the
    SHA-256 of each. If those are not the `expected_digests`, an InputError is raised.
    """

    def __init__(self, path: Path, module_name: str, expected_digests: list[str] | None) -> None:
        main = ModuleSource(path, path.read_bytes())
        self.import_hook = ImportHook()
        self.module = _load(main, module_name, self.import_hook)

        sources = [main, *_imported_sources(self.import_hook, path.parent)]
        self.sources = tuple(source.path for source in sources)
        self.contents = {str(source.path): source.content for source in sources}
        self.digests = [hashlib.sha256(source.content).hexdigest() for source in sources]
        if expected_digests is not None and expected_digests != self.digests:
            raise InputError(
                f"{path}, or a module that it imports, has changed since the run started"
            )


def _load(main: ModuleSource, name: str, hook: ImportHook) -> ModuleType:
    """Run a file. Fills the hook with the user's modules that it imports, or may."""
    hook.install()
    folder = str(main.path.parent)
    sys.path.insert(0, folder)
    importlib.invalidate_caches()
    try:
        hook.add_imports_of(main.content)
        hook.forget_stale_modules()
        module = _execute(main, name)

        # The file may have added folders to `sys.path`, in which more modules are found. If it has
        # used a stale one of those, it has to run again.
        hook.add_imports_of(main.content)
        if hook.forget_stale_modules():
            module = _execute(main, name)
    finally:
        hook.is_recording = False
        # The folder stays, in the last place, for a function that imports by a computed name.
        sys.path.remove(folder)
        if folder not in sys.path:
            sys.path.append(folder)
    return module


def _execute(main: ModuleSource, name: str) -> ModuleType:
    module = ModuleType(name)
    module.__file__ = str(main.path)
    sys.modules[name] = module
    try:
        with seeded(0):  # not the run's seed, since a file is loaded once for a whole batch
            exec(compile(main.content, main.path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise ValueError(f"{main.path} can't be loaded:\n{users_traceback(error)}") from None
    return module


def _imported_sources(hook: ImportHook, folder: Path) -> list[ModuleSource]:
    """The user's modules, in the order in which checkpoints number them.

    Those in the file's folder that it has imported already come first, since checkpoints
    of format 1 know only of those.
    """
    first = []
    others = []
    for name in sorted(hook.sources):
        source = hook.sources[name]
        if source.path.is_relative_to(folder) and name in sys.modules:
            first.append(source)
        else:
            others.append(source)
    return first + others
