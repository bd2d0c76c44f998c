"""Finds a model's files, in a folder or on the Hugging Face Hub."""

import hashlib
import json
from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError
from huggingface_hub.file_download import try_to_load_from_cache

from manyfolk.core.errors import InputError, suggest
from manyfolk.predictors.backends.protocol import DEFAULT_MODEL

_SMALL_FILES = ["*.json", "*.txt", "*.jinja", "tokenizer.model"]


def locate(name: str) -> Path:
    """The folder with the model's settings and tokenizer. Weights are left for `fetch_weights`."""
    if Path(name).is_dir():
        if not (Path(name) / "config.json").is_file():
            raise InputError(f"{name} has no config.json, so it is not a transformers model.", ("model",))
        return Path(name)
    try:
        # A copy on disk is used as it is: a later upload to the hub must not change a study's answers.
        cached = [try_to_load_from_cache(name, file) for file in ("config.json", "tokenizer_config.json")]
        if all(isinstance(file, str) for file in cached):
            return Path(str(cached[0])).parent
        return Path(snapshot_download(name, allow_patterns=_SMALL_FILES, ignore_patterns=["*/*"]))
    except (OSError, ValueError, LocalEntryNotFoundError) as error:
        raise InputError(
            f"The model {name!r} is not a folder, and could not be fetched from huggingface.co "
            f"({type(error).__name__}). {suggest(name, [DEFAULT_MODEL, 'none'])}",
            ("model",),
        ) from None


def weight_files(folder: Path) -> list[str]:
    index = folder / "model.safetensors.index.json"
    names = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else ["model.safetensors"]
    return sorted(set(names))


def fetch_weights(name: str, folder: Path) -> Path:
    needed = weight_files(folder)
    if not Path(name).is_dir() and not all((folder / file).exists() for file in needed):
        snapshot_download(name, revision=folder.name, allow_patterns=needed)
    return folder


def revision(name: str, folder: Path) -> str:
    """An identifier of a model's files, which changes whenever the weights may have."""
    if not Path(name).is_dir():
        return folder.name
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(folder.iterdir())]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]
