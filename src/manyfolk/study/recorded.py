"""What a run folder says of the study that it ran."""

from functools import partial
from typing import Any

from pydantic import ValidationError

from manyfolk.core.errors import InputError, suggest
from manyfolk.models.settings import is_folder
from manyfolk.people.persona import Persona
from manyfolk.store.run_folder import RunFolder
from manyfolk.study.locations import locate_file, locate_model
from manyfolk.study.paths import with_files
from manyfolk.study.schema import StudySettings


def recorded_study(folder: RunFolder) -> StudySettings:
    """Keys that came with a later version have their defaults. Its files are named, and not looked for."""
    try:
        return StudySettings.model_validate(_with_model_found(folder))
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


def recorded_persona(folder: RunFolder) -> Persona:
    persona = folder.about["population"]["persona"]
    return Persona(tuple(persona["describe"]), tuple(persona["phrased"]))


def checked_arm(study: StudySettings, arm: str | None, replicate: int) -> str:
    """The arm, by default the first, if the run has it and the replicate."""
    if arm and arm not in study.arms:
        raise InputError(f"This run has no arm {arm!r}. {suggest(arm, study.arms)}")
    if not 0 <= replicate < study.replicates:
        raise InputError(f"This run's replicates are numbered from 0 to {study.replicates - 1}.")
    return arm or study.arms[0]
