"""Finds a model's files, in a folder or on the Hugging Face Hub."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import get_cached_repo_tree, snapshot_download
from huggingface_hub.errors import (
    CachedRepoTreeNotFoundError,
    GatedRepoError,
    IncompleteSnapshotError,
    LocalEntryNotFoundError,
)

from manyfolk.core.errors import InputError, suggest
from manyfolk.predictors.backends.protocol import DEFAULT_MODEL

_SMALL_FILES: dict[str, Any] = {
    "allow_patterns": ["*.json", "*.txt", "*.jinja", "tokenizer.model"],
    "ignore_patterns": ["*/*"],
}


def locate(name: str) -> Path:
    """The folder with the model's settings and tokenizer. Weights are left for `fetch_weights`."""
    if Path(name).is_dir():
        if not (Path(name) / "config.json").is_file():
            raise InputError(f"{name} has no config.json, so it is not a transformers model.", ("model",))
        return Path(name)
    try:
        return _small_files(name)
    except (OSError, ValueError) as error:
        raise InputError(
            f"The model {name!r} is not a folder, and could not be fetched from huggingface.co "
            f"({type(error).__name__}). {suggest(name, [DEFAULT_MODEL, 'none'])}",
            ("model",),
        ) from None


def _small_files(name: str) -> Path:
    """A copy on disk is completed but never updated: a later upload to the hub must not change a study's answers."""
    try:
        folder = Path(snapshot_download(name, local_files_only=True, **_SMALL_FILES))
    except IncompleteSnapshotError as error:
        folder = Path(error.snapshot_path)
    except LocalEntryNotFoundError:
        return _download(name, **_SMALL_FILES)
    else:
        # Without its list of the files, as after another program's download, the hub takes any copy for whole.
        with suppress(CachedRepoTreeNotFoundError):
            get_cached_repo_tree(name, revision=folder.name)
            return folder
    try:
        return _download(name, revision=folder.name, **_SMALL_FILES)
    except OSError as error:
        raise InputError(
            f"The download of {name} is unfinished, and the rest could not be fetched from huggingface.co "
            f"({type(error).__name__}). Check your connection, and run this again.",
            ("model",),
        ) from None


def _download(name: str, **which: Any) -> Path:
    try:
        return Path(snapshot_download(name, **which))
    except GatedRepoError:
        raise InputError(
            f"{name} is a gated model. Accept its licence at https://huggingface.co/{name}, and run `hf auth login`.",
            ("model",),
        ) from None


def weight_files(folder: Path) -> list[str]:
    index = folder / "model.safetensors.index.json"
    names = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else ["model.safetensors"]
    return sorted(set(names))


def fetch_weights(name: str, folder: Path) -> Path:
    needed = weight_files(folder)
    if not Path(name).is_dir() and not all((folder / file).exists() for file in needed):
        _download(name, revision=folder.name, allow_patterns=needed)
    return folder


def revision(name: str, folder: Path) -> str:
    """An identifier of a model's files, which changes whenever the weights may have."""
    if not Path(name).is_dir():
        return folder.name
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(folder.iterdir())]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]
