"""The paths in a study. They say who its user is, so a run folder records each file by its name alone."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import Any

from manyfolk.core.errors import Key
from manyfolk.engine.settings.study import StudySettings
from manyfolk.predictors.backends.settings import is_folder, model_name


def short_names(study: StudySettings) -> dict[str, str]:
    """What a run calls each of the study's paths. Of two files with one name, the second is `2/NAME`."""
    names: dict[str, str] = {}
    for _, path in files_in(study.model_dump()):
        name = path.name.lstrip("~")  # Read back, it would stand for a home folder.
        numbered = (name if number == 1 else f"{number}/{name}" for number in count(1))
        names.setdefault(str(path), next(own for own in numbered if own not in names.values()))
    for model in (study.model, *study.other_models):
        if isinstance(model, str) and is_folder(model):
            # Without the dot, a folder that is gone would be taken for a model on huggingface.co.
            names[model] = f"./{model_name(model)}"
    return names


def without_paths(study: StudySettings) -> dict[str, Any]:
    """The study as a run records it."""
    names = short_names(study)
    data = with_files(study.model_dump(mode="json"), study, names.__getitem__)
    if isinstance(study.model, str):
        data["model"] = names.get(study.model, study.model)
    data["other_models"] = [names.get(own, own) if isinstance(own, str) else own for own in data["other_models"]]
    return data


def with_files(data: dict[str, Any], study: StudySettings, replacement: Callable[[str], str]) -> dict[str, Any]:
    """A copy of a study's `data` with each file replaced. `study` is that data as read, and says which are files."""
    data = deepcopy(data)
    for key, _ in files_in(study.model_dump()):
        block: Any = data
        for part in key[:-1]:
            block = block[part]
        block[key[-1]] = replacement(block[key[-1]])
    return data


def file_name(recorded: str) -> str:
    """The last part of a path that was written on any system."""
    return PureWindowsPath(recorded).name


def files_in(settings: Any, key: Key = ()) -> Iterator[tuple[Key, Path]]:
    """Each path in dumped settings, with its place."""
    if isinstance(settings, Path):
        yield key, settings
    elif isinstance(settings, dict):
        for name, value in settings.items():
            yield from files_in(value, (*key, name))
    elif isinstance(settings, list | tuple):
        for place, value in enumerate(settings):
            yield from files_in(value, (*key, place))
