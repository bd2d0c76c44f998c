"""The study's `model`: a name or folder for the local back end, a server, or `none`."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Annotated

from pydantic import AfterValidator, Discriminator, Tag, ValidationInfo

from manyfolk.core.folders import cache_folder
from manyfolk.core.progress import Progress
from manyfolk.core.settings import Text, beside_study
from manyfolk.predictors.backends.protocol import Model
from manyfolk.predictors.backends.server.consent import DataFile, require_approval
from manyfolk.predictors.backends.server.settings import ServerSettings


def _name_or_folder(name: str, info: ValidationInfo) -> str:
    if name.casefold() == "none":
        return "none"
    folder: Path = beside_study(name, info)
    return str(folder) if folder.is_dir() else name


ModelSettings = Annotated[
    Annotated[Text, AfterValidator(_name_or_folder), Tag("<name>")] | Annotated[ServerSettings, Tag("<server>")],
    Discriminator(lambda value: "<server>" if isinstance(value, dict | ServerSettings) else "<name>"),
]


def is_folder(name: str) -> bool:
    """Whether a model's name is a folder's path, as a study or a run on any system gives it."""
    return name.startswith("./") or PurePosixPath(name).is_absolute() or PureWindowsPath(name).is_absolute()


def model_name(settings: ModelSettings) -> str:
    """What to call a model in a run or a pool. A folder goes by its own name, without the user's path to it."""
    if isinstance(settings, ServerSettings):
        return settings.name
    return PureWindowsPath(settings).name if is_folder(settings) else settings


def open_model(settings: ModelSettings, progress: Progress, files: Sequence[DataFile] = ()) -> Model | None:
    """The back end that the settings name, or None for `model: none`.

    `files` are those whose rows will be in the prompts. A server needs the user's approval for them and for its key.
    """
    if isinstance(settings, ServerSettings):
        from manyfolk.predictors.backends.server.backend import ServerModel

        require_approval(settings, files)
        return ServerModel(settings, cache_folder(), progress.say, progress.stalled)
    if settings == "none":
        return None
    from manyfolk.predictors.backends.local.backend import LocalModel

    return LocalModel(settings, progress)
