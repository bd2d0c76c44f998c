"""Finds the calibration that a study uses: a file that it names, the one that ships, or one from `check-model`."""

from base64 import b64decode, b64encode
from collections.abc import Mapping
from functools import cache
from pathlib import Path, PurePath
from typing import Any

from manyfolk.core.errors import InputError
from manyfolk.core.folders import cache_folder
from manyfolk.predictors.backends.protocol import DEFAULT_MODEL
from manyfolk.predictors.backends.settings import ModelSettings, model_name
from manyfolk.predictors.calibrated.calibration import Calibration
from manyfolk.predictors.effects.trust import CAUTIOUS, EffectTrust
from manyfolk.predictors.record import model_digest

SHIPPED = Path(__file__).parents[2] / "data" / "calibration.safetensors"


def find_calibration(
    model: ModelSettings, correct: bool | Path, replayed: Mapping[str, Any] | None = None
) -> Calibration | None:
    """The calibration for a study's `model` and `correct`. A replay, given its run.json, uses what that run did."""
    if model == "none" or correct is False or (replayed and not replayed.get("calibration")):
        return None
    if replayed and (kept := replayed["calibration"].get("contents")):
        return Calibration.of_bytes(b64decode(kept), "The run's calibration")
    if isinstance(correct, Path):
        calibration = _read(correct)
        calibration.check_identity({"name": model_name(model)})
        return calibration
    if is_default(model):
        return shipped_calibration()
    file = checked_file(model)
    return _read(file) if file.exists() else None


def find_effect_trust(
    model: ModelSettings, correct: bool | Path, calibration: Calibration | None, replayed: Mapping[str, Any] | None
) -> EffectTrust | None:
    """How far a study's model is trusted on effects. A replay of a run that corrected none corrects none."""
    if model == "none" or correct is False or (replayed and not replayed.get("effects")):
        return None
    return (calibration and calibration.about.effects) or CAUTIOUS


def is_default(model: ModelSettings) -> bool:
    """Whether this is the default model, or a folder that is named like it."""
    return isinstance(model, str) and PurePath(model_name(model)).name == PurePath(DEFAULT_MODEL).name


@cache
def shipped_calibration() -> Calibration:
    return _read(SHIPPED)


def checked_file(model: ModelSettings) -> Path:
    """Where `manyfolk check-model` keeps a model's calibration."""
    identity = {"name": model} if isinstance(model, str) else {"name": model.name, "server": model.server[0]}
    return cache_folder() / f"calibration-{model_digest(identity)}.safetensors"


def recorded_calibration(calibration: Calibration | None, correct: bool | Path, country: str | None) -> Any:
    """What run.json says of a calibration. One from `check-model` is no file of the study, so it goes in whole."""
    if calibration is None:
        return None
    about = calibration.about
    recorded: dict[str, Any] = {
        "learnt_from": about.learnt_from,
        "score": about.score.model_dump(),
        "digest": calibration.digest,
    }
    recorded["abroad"] = country != about.country
    if about.reads == "answers" and not isinstance(correct, Path):
        recorded["contents"] = b64encode(calibration.to_bytes()).decode()
    return recorded


def _read(file: Path) -> Calibration:
    try:
        return Calibration.of_bytes(file.read_bytes(), file.name)
    except OSError as error:
        raise InputError(
            f"{file} cannot be read: {error.strerror}. `manyfolk learn` writes one.", ("correct",)
        ) from None
