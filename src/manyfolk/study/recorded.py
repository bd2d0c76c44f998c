"""What a run folder says of the study that it ran."""

from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from manyfolk.core.errors import InputError
from manyfolk.engine.locations import locate_file, locate_model
from manyfolk.engine.paths import with_files
from manyfolk.engine.results.run import FinishedRun
from manyfolk.engine.settings.study import StudySettings
from manyfolk.predictors.backends.settings import is_folder
from manyfolk.store.run_folder import RunFolder
from manyfolk.study.schema import TABLES, JoinedStudy


def run_folder(path: Path) -> RunFolder:
    """The folder of a run that may not have finished."""
    return RunFolder(path, TABLES)


def open_run(path: Path) -> FinishedRun:
    """A finished run, with its study. Any other folder is refused."""
    folder = RunFolder.finished(path, TABLES)
    return FinishedRun(folder, recorded_study(folder))


def recorded_study(folder: RunFolder) -> StudySettings:
    """The study that a run recorded. Later keys have their defaults, and its files are not looked for."""
    try:
        return JoinedStudy.model_validate(_with_model_found(folder))
    except ValidationError:
        raise InputError(
            f"The study in {folder.path / 'run.json'} is not as this manyfolk writes it. Undo any edit, or upgrade."
        ) from None


def study_to_replay(run: RunFolder) -> dict[str, Any]:
    """The recorded study with its files found on this machine, so that it can be run again."""
    study = recorded_study(run)
    return with_files(_with_model_found(run), study, partial(locate_file, run))


def _with_model_found(run: RunFolder) -> Any:
    study: Any = run.about.get("study")
    match study:
        case {"model": str(model)} if is_folder(model):
            return study | {"model": locate_model(run, model)}
    return study
