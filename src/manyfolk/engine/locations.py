"""Finds a run's input files and model folder again. Where they were is noted in the user's config folder."""

import glob
import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from manyfolk.core.digests import file_digest
from manyfolk.core.folders import config_folder
from manyfolk.engine.paths import file_name
from manyfolk.store.run_folder import RunFolder


def note_locations(run: RunFolder, names: Mapping[str, str]) -> None:
    """Notes where a run's files are. `names` has the run's name for each path."""
    if not names:
        return
    with suppress(OSError):
        note = _note(run)
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(json.dumps({name: path for path, name in names.items()}), "utf-8")


def locate_file(run: RunFolder, name: str) -> str:
    """A file with the recorded contents. Failing that, one with the name, so that the refusal can say it differs."""
    places = [folder / file_name(name) for folder in _nearby(run)] + [_where_it_was(run, name)]
    for path in [*places, *_one_folder_down(run, name)]:
        with suppress(OSError):
            if (path.is_file() or path.is_dir()) and file_digest(path) == run.about["inputs"].get(name):
                return str(path)
    return next((str(path) for path in reversed(places) if path.exists()), name)


def locate_model(run: RunFolder, name: str) -> str:
    places = [_where_it_was(run, name), *(folder / file_name(name) for folder in _nearby(run))]
    return next((str(path.resolve()) for path in places if path.is_dir()), name)


def _nearby(run: RunFolder) -> list[Path]:
    """The run's folder, the two above it, of which the second usually holds the study, and the working folder."""
    folder = run.path.resolve()
    return [folder, *folder.parents[:2], Path.cwd()]


def _one_folder_down(run: RunFolder, name: str) -> Iterator[Path]:
    for folder in _nearby(run):
        yield from sorted(folder.glob(f"*/{glob.escape(file_name(name))}"))


def _where_it_was(run: RunFolder, name: str) -> Path:
    with suppress(OSError, ValueError, KeyError):
        return Path(json.loads(_note(run).read_bytes())[name])
    return Path(name)


def _note(run: RunFolder) -> Path:
    """It is named by the study as the run began, since a step sent to a live run changes the fingerprint."""
    first = [*run.about["amended_from"], run.about["fingerprint"]][0]
    digest = hashlib.sha256(json.dumps([first, run.about["started"]]).encode()).hexdigest()
    return config_folder() / "locations" / f"{digest[:32]}.json"
