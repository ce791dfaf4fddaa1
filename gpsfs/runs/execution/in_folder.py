"""A run that is recorded in a folder, from which it can be resumed."""

from pathlib import Path

from gpsfs.engine.generation import Generation
from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.execution.control import Context
from gpsfs.runs.execution.observers import ProgressSender
from gpsfs.runs.execution.recorder import Recorder
from gpsfs.runs.execution.session import Session, open_session
from gpsfs.runs.storage.checkpoint import Checkpoint
from gpsfs.runs.storage.folder import RunFolder, parameters_file
from gpsfs.runs.storage.protection import SafeWriter, check_new_run, clear
from gpsfs.runs.storage.result import Result


def start(config: RunConfig, path: Path, overwrite: bool, context: Context) -> Result:
    """Make a new run in a folder. Nothing is written until generation 0 has been scored."""
    folder = RunFolder(path)
    check_new_run(folder, config, overwrite)
    with open_session(config, context) as session:
        first = session.evolution.first()
        with folder.locked():
            check_new_run(folder, config, overwrite)  # another process may have come first
            clear(folder)
            SafeWriter(path, context.observer.notice).write(parameters_file(config))
            return search_in_folder(session, folder, first)


def search_in_folder(
    session: Session, folder: RunFolder, origin: Generation | Checkpoint, least_generation: int = 0
) -> Result:
    """Search and record to the end in a locked folder, from generation 0 or from a checkpoint.

    No budget ends the run before `least_generation`.
    """
    resumed = origin if isinstance(origin, Checkpoint) else None
    generation = origin.generation if isinstance(origin, Checkpoint) else origin
    earlier_seconds = resumed.seconds if resumed else 0.0
    max_generations = session.config.settings.max_generations
    progress = ProgressSender(session.context.observer, folder.path, max_generations)
    with Recorder(session, folder, resumed) as recorder:
        observers = [recorder, progress]
        ending = session.search(generation, observers, earlier_seconds, least_generation)
        return recorder.finish(ending)
